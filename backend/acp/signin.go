package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	codeAuthRequired = -32000
	// optionSignedIn is the answer of a user who has run a command.
	optionSignedIn = "dowser/signed-in"
)

var (
	// signedOutWords are those of agents that report a lost or missing sign-in as an internal error.
	signedOutWords = lazyregexp.New(`(?i)failed to authenticate|authentication (is )?(required|failed)|authentication_(error|failed)|(sign|log) ?in again|run /login|not (logged|signed) in|401 unauthorized|configuration value not found`)
	// commandInDescription marks a method that only tells the user what to run.
	commandInDescription = lazyregexp.New("(?i)\\brun `([^`\n]+)`")
	plainWord            = lazyregexp.New(`^[\w@%+=:,./\\-]+$`)
)

func needsSignIn(err error) bool {
	var refused refusal
	if !errors.As(err, &refused) {
		return false
	}
	return refused.code == codeAuthRequired || refused.data.Get("codexErrorInfo").Str == "unauthorized" || signedOutWords().MatchString(refused.text)
}

// signedIn makes a request, and again after a sign-in if the agent needs one.
func (c *client) signedIn(ctx context.Context, host Chat, request func() error) error {
	cause := request()
	if !needsSignIn(cause) {
		return cause
	}
	question := chat.Approval{
		Kind: chat.ApprovalAgentSignIn, Agent: c.agent.Name, Title: "Sign in to " + c.agent.Name, Caller: chat.CallerModel,
		Message: strings.TrimPrefix(cause.Error(), c.agent.Name+": "), Commands: c.signInCommands(),
	}
	for _, method := range c.hello.Get("authMethods").Array() {
		if c.commandOf(method) == "" && c.canAuthenticate(method) {
			question.Options = append(question.Options, chat.Option{
				ID: method.Get("id").Str, Name: method.Get("name").Str, Description: method.Get("description").Str, Decision: chat.DecisionOnce,
			})
		}
	}
	if len(question.Commands) > 0 {
		question.Options = append(question.Options, chat.Option{ID: optionSignedIn, Name: "I have signed in", Decision: chat.DecisionOnce})
	}
	if len(question.Options) == 0 {
		return c.signedOut(cause)
	}
	chosen, err := host.Ask(ctx, question)
	switch {
	case err != nil:
		return err
	case chosen.ID == "":
		return c.signedOut(cause)
	case chosen.ID == optionSignedIn:
		return errRestart // An agent reads its credentials when it starts.
	}
	if _, err := c.request(ctx, sdk.AgentMethodAuthenticate, sdk.AuthenticateRequest{MethodId: sdk.AuthMethodId(chosen.ID)}); err != nil {
		return c.signedOut(err)
	}
	if err = request(); needsSignIn(err) {
		return c.signedOut(err)
	}
	return err
}

// signedOut says how to sign in. It quotes its cause and does not wrap it, being no refusal of one request.
func (c *client) signedOut(cause error) error {
	var ways []string
	for _, command := range c.signInCommands() {
		ways = append(ways, "run `"+command.Line+"` in a terminal")
	}
	for _, name := range c.hello.Get(`authMethods.#(type=="env_var")#.vars.0.name`).Array() {
		ways = append(ways, "start Dowser with "+name.Str+" set")
	}
	how := cmp.Or(strings.Join(ways, ", or "), "do so in its own program")
	return fmt.Errorf("%s needs you to sign in: %s, then try again (%s)", c.agent.Name, how, strings.TrimPrefix(cause.Error(), c.agent.Name+": "))
}

// canAuthenticate reports whether the request authenticate is all that a method needs.
func (c *client) canAuthenticate(method gjson.Result) bool {
	if kind := method.Get("type").Str; kind != "" && kind != "agent" {
		return false
	}
	switch provider := method.Get("_meta.api-key.provider").Str; {
	case method.Get("_meta.gateway").Exists(): // This method needs a gateway's address from the client.
		return false
	case provider == "openai":
		return c.launch.hasAny("CODEX_API_KEY", "OPENAI_API_KEY")
	case provider == "google":
		return c.launch.hasAny("GEMINI_API_KEY")
	case method.Get("id").Str == "vertex-ai":
		return c.launch.hasAny("GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT")
	}
	return true
}

// signInCommands returns the agent's own commands or, if it names none, its preset's.
func (c *client) signInCommands() (commands []chat.Command) {
	for _, method := range c.hello.Get("authMethods").Array() {
		if line := c.commandOf(method); line != "" {
			commands = append(commands, chat.Command{Name: strings.TrimSpace(method.Get("name").Str), Line: line})
		}
	}
	if len(commands) == 0 && c.agent.SignIn != "" {
		commands = append(commands, chat.Command{Name: c.agent.Name, Line: c.agent.SignIn})
	}
	return commands
}

// commandOf returns what the user must run for a method, or "" if nothing.
func (c *client) commandOf(method gjson.Result) string {
	if method.Get("type").Str == "terminal" {
		return commandLine(slices.Concat([]string{c.agent.Command}, c.agent.Args), method)
	}
	if older := method.Get("_meta.terminal-auth"); older.Get("command").Str != "" {
		return commandLine([]string{older.Get("command").Str}, older)
	}
	if match := commandInDescription().FindStringSubmatch(method.Get("description").Str); match != nil {
		return match[1]
	}
	return ""
}

// commandLine adds the args and env of more to a command, and quotes it for a shell.
func commandLine(command []string, more gjson.Result) string {
	var words []string
	variables := more.Get("env").Map()
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		words = append(words, shellWord(name)+"="+shellWord(variables[name].Str))
	}
	for _, word := range command {
		words = append(words, shellWord(word))
	}
	for _, argument := range more.Get("args").Array() {
		words = append(words, shellWord(argument.Str))
	}
	return strings.Join(words, " ")
}

func shellWord(word string) string {
	if plainWord().MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
