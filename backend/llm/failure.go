package llm

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

// maxErrorText keeps a proxy's error page out of the transcript.
const maxErrorText = 500

// A failure is a provider's refusal, or with status 0 a lost connection.
// Providers share no error codes, so its methods go by their words.
type failure struct {
	status int
	// complaint is the provider's own words, from inside any gateway's wrapping.
	complaint string
	// words is the complaint and its codes in lower case, less the model's name.
	words string
	// isPage says that the body was a web page, as a firewall or a proxy sends.
	isPage bool
	// sent is the body of the request.
	sent []byte
	// wait is how long the provider asked to be left alone, if hasWait.
	wait    time.Duration
	hasWait bool
}

func (f *failure) mentions(phrases ...string) bool { return containsAny(f.words, phrases...) }

// find returns the match of pattern in the failure's words, then its groups.
// Patterns are compiled here, so that they cost nothing until a request fails.
func (f *failure) find(pattern string) []string {
	return regexp.MustCompile(pattern).FindStringSubmatch(f.words)
}

func (f *failure) matches(pattern string) bool { return f.find(pattern) != nil }

// number returns what the group of the first matching pattern holds, or 0.
func (f *failure) number(patterns ...string) int64 {
	for _, pattern := range patterns {
		if match := f.find(pattern); match != nil {
			number, _ := strconv.ParseInt(strings.ReplaceAll(match[1], ",", ""), 10, 64)
			return number
		}
	}
	return 0
}

// had reports whether the request held a field of that name.
func (f *failure) had(field string) bool { return bytes.Contains(f.sent, []byte(`"`+field+`":`)) }

// isRefusal reports whether the status can mean that the request itself is at
// fault. Local servers answer 500 for much that is.
func (f *failure) isRefusal() bool {
	if f.mentions("is loading", "loading model", "temporar", "overloaded") {
		return false
	}
	switch f.status {
	case http.StatusBadRequest, http.StatusPaymentRequired, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusRequestEntityTooLarge,
		http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusNotImplemented:
		return true
	}
	return false
}

func (f *failure) noTools() bool {
	return f.mentions("not support tools", "support tool use", "tools is not supported", "tools are not supported", "tool calling is not supported",
		"function calling is not enabled", "not support function calling", "enable-auto-tool-choice", "tools param requires")
}

func (f *failure) noCredit() bool {
	// Gemini words its limits per minute as OpenAI words an empty account, but says when to retry.
	return f.status == http.StatusPaymentRequired ||
		f.mentions("credit balance", "insufficient_quota", "insufficient balance", "insufficient credit") ||
		f.mentions("exceeded your current quota") && !f.hasWait && !f.mentions("resource_exhausted")
}

// noQuota reports a plan that allows no request at all to this model.
func (f *failure) noQuota() bool {
	return f.status == http.StatusTooManyRequests && f.matches(`limit: 0(?:[^\d.]|\.\D|\.?$)`)
}

// dailyQuota reports a limit that lasts until tomorrow, whatever wait Gemini names.
func (f *failure) dailyQuota() bool {
	return f.status == http.StatusTooManyRequests && f.mentions("perday", "per-day")
}

// botchedCall reports that the provider could not read its own model's tool call.
func (f *failure) botchedCall() bool {
	return f.mentions("tool_use_failed", "tool call validation failed", "error parsing tool call", "malformed_function_call")
}

func (f *failure) wantsResponses() bool {
	return f.mentions("/responses", "responses api", "responses endpoint", "chatcompletion operation does not work", "requested operation is unsupported")
}

// isTemporary reports whether the same request may work in a moment.
func (f *failure) isTemporary() bool {
	busy := f.status == 0 || f.status == http.StatusRequestTimeout || f.status == http.StatusTooManyRequests || f.status >= http.StatusInternalServerError
	lasting := f.noCredit() || f.noQuota() || f.dailyQuota() || f.contextFull() || f.noTools() || f.outOfMemory() || f.templateFailed()
	return (busy || f.botchedCall()) && !lasting
}

// templateFailed reports a local model whose chat template refuses the request, which its server gives the status 500.
func (f *failure) templateFailed() bool { return f.mentions("jinja", "chat template") }

func (f *failure) outOfMemory() bool {
	return f.mentions("requires more system memory", "out of memory", "unable to allocate", "failed to allocate")
}

func (f *failure) Is(target error) bool { return target == ErrContextFull && f.contextFull() }

func (f *failure) summary() string {
	if f.status == 0 {
		return fmt.Sprintf("the connection to the model provider was lost (%.*s)", maxErrorText, f.complaint)
	}
	return fmt.Sprintf("the model provider answered %d (%.*s)", f.status, maxErrorText, f.complaint)
}

func (f *failure) Error() string {
	if advice := f.advice(); advice != "" {
		return f.summary() + "; " + advice
	}
	return f.summary()
}

func (f *failure) advice() string {
	switch {
	case f.wantsResponses() && f.had("messages"):
		return "set api to responses in the model settings"
	case f.noTools():
		return "this model cannot call tools, so choose one that can"
	case f.noQuota():
		return "the account's plan has no quota for this model, so choose another model or plan"
	case f.dailyQuota():
		return "today's quota is used up, so switch the model or wait until it renews"
	case f.noCredit():
		return "add credit to the account, or choose another provider"
	case f.outOfMemory():
		return "free some memory, or choose a smaller model"
	case f.templateFailed():
		return "the model's chat template cannot take this request, so update the model or its server, or choose another model"
	case f.mentions("anthropic-workspace-id"):
		return "add the header anthropic-workspace-id, with the workspace's ID, in the model settings"
	case f.mentions("deploymentnotfound"):
		return "give the name of an Azure deployment as the model"
	case f.status == http.StatusForbidden && f.isPage:
		return "something in front of the provider blocked the request, so check any VPN or proxy, and the base URL"
	case f.status == http.StatusForbidden && f.mentions("country", "your region", "your location", "flagged", "moderation"):
		return "" // The key is not at fault, and the provider has said what is.
	case f.status == http.StatusUnauthorized, f.status == http.StatusForbidden, f.mentions("api key") && !f.isTemporary():
		return "check the API key in the model settings"
	case f.mentions("model") && (f.status == http.StatusNotFound || f.mentions("not a valid model", "invalid model", "not exist", "not found")):
		return "choose a model from the provider's list"
	case f.status == http.StatusNotFound:
		return "check the base URL and the model's name"
	case f.isTemporary() && f.wait > maxWait:
		return fmt.Sprintf("try again in %s, or switch the model", chat.SpellDuration(f.wait.Round(time.Second)))
	case f.isTemporary():
		return "try again later, or switch the model"
	}
	return ""
}
