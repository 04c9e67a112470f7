package llm

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// ErrContextFull reports a request that is longer than the model can read.
var ErrContextFull = errors.New("the request is longer than the model's context")

// A failure is a provider's refusal, or with status 0 a lost connection.
type failure struct {
	status int
	// complaint is the provider's own words.
	complaint string
	// wait is how long the provider asked to be left alone, if hasWait.
	wait    time.Duration
	hasWait bool
}

func (f *failure) mentions(phrases ...string) bool {
	complaint := strings.ToLower(f.complaint)
	for _, phrase := range phrases {
		if strings.Contains(complaint, phrase) {
			return true
		}
	}
	return false
}

// Providers share no error codes, so these go by their words.

func (f *failure) contextFull() bool {
	return f.status == http.StatusRequestEntityTooLarge || f.status != http.StatusTooManyRequests && f.mentions(
		"context length", "context_length", "context window", "context size", "context limit", "prompt is too long", "input is too long",
		"exceeds the maximum number of tokens", "maximum prompt length")
}

func (f *failure) noTools() bool {
	return f.mentions("not support tools", "support tool use", "tools is not supported", "tools are not supported", "tool calling is not supported",
		"function calling is not enabled", "not support function calling", "enable-auto-tool-choice", "tools param requires")
}

func (f *failure) noCredit() bool {
	// Gemini words its limits per minute as OpenAI words an empty account, but says when to retry.
	return f.status == http.StatusPaymentRequired || f.mentions("credit balance", "insufficient_quota", "exceeded your current quota") && !f.mentions("retry in")
}

// passing reports whether the same request may work in a moment.
func (f *failure) passing() bool {
	busy := f.status == 0 || f.status == http.StatusRequestTimeout || f.status == http.StatusTooManyRequests || f.status >= http.StatusInternalServerError
	return busy && !f.noCredit() && !f.contextFull() && !f.noTools()
}

func (f *failure) Is(target error) bool { return target == ErrContextFull && f.contextFull() }

func (f *failure) summary() string {
	if f.status == 0 {
		return fmt.Sprintf("the model provider cannot be reached (%.*s)", maxErrorText, f.complaint)
	}
	return fmt.Sprintf("the model provider answered %d (%.*s)", f.status, maxErrorText, f.complaint)
}

func (f *failure) Error() string {
	var advice string
	switch {
	case f.noTools():
		advice = "; this model cannot call tools, so choose one that can"
	case f.noCredit():
		advice = "; add credit to the account, or choose another provider"
	case f.status == http.StatusUnauthorized, f.status == http.StatusForbidden, f.mentions("api key"):
		advice = "; check the API key in the model settings"
	case f.mentions("model") && (f.status == http.StatusNotFound || f.mentions("not a valid model", "invalid model", "not exist", "not found")):
		advice = "; choose a model from the provider's list"
	case f.status == http.StatusNotFound:
		advice = "; check the base URL and the model's name"
	case f.passing() && f.wait > maxWait:
		advice = fmt.Sprintf("; try again in %s, or switch the model", f.wait.Round(time.Second))
	case f.passing():
		advice = "; try again later, or switch the model"
	}
	return f.summary() + advice
}
