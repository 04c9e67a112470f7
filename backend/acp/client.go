// Package acp runs external agents that speak the Agent Client Protocol, one
// process for each chat. What they send is read leniently: a field that Dowser
// does not know must not cost the user a reply.
package acp

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/process"
)

const (
	maxMessageBytes = 64 << 20
	// setupTimeout bounds each request but a prompt and a sign-in.
	setupTimeout = 2 * time.Minute
	// cancelGrace is how long an agent has to stop before its process is ended.
	cancelGrace = 3 * time.Second
	stderrLines = 8
)

// client is one running agent, with one session.
type client struct {
	agent      chat.ExternalAgent
	launch     Launch
	gateway    endpoint
	process    *process.Process
	connection *sdk.Connection
	readers    sync.WaitGroup
	// stderr and readErr may be read after close.
	stderr  []string
	readErr error
	// hello is the answer to initialize.
	hello gjson.Result
	// session is set once, under mu; told is the last item that it knows of.
	session string
	told    int64
	// resumed holds from the loading of a session until the chat's choices are applied.
	resumed bool
	// unproven holds from then until the session has answered a prompt.
	unproven         bool
	saidWithoutTools bool
	// toldAppContext says that the last prompt had an App's context, which the session remembers.
	toldAppContext bool

	// delivering keeps updates in order while a turn begins or ends. It is taken before mu.
	delivering sync.Mutex
	// lastNotice is the agent's latest. delivering guards it.
	lastNotice string

	mu      sync.Mutex
	choices chat.Choices
	// home is the chat, for what happens between turns. It is set before the first prompt.
	home Chat
	inbox
}

func start(ctx context.Context, launcher *process.Launcher, launch Launch, gateway endpoint) (*client, error) {
	agent := launch.Agent
	child, err := launcher.Start(ctx, process.Spec{
		Command: agent.Command, Args: launch.arguments(), Env: launch.codexVariables(gateway), Dir: launch.Folder, UserEnviron: true,
	})
	if err != nil {
		if agent.Install != "" && !launcher.Finds(ctx, agent.Command) {
			err = fmt.Errorf("the command %q was not found. To install it: %s", agent.Command, agent.Install)
		}
		return nil, fmt.Errorf("%s could not start: %w", agent.Name, err)
	}
	c := &client{agent: agent, launch: launch, gateway: gateway, process: child}
	rest, toRest := io.Pipe()
	c.connection = sdk.NewConnection(c.handle, child.Stdin, rest)
	c.connection.SetLogger(slog.New(slog.DiscardHandler))
	c.readers.Go(func() {
		defer func() { _ = toRest.Close() }()
		c.read(toRest)
	})
	c.readers.Go(func() {
		<-c.connection.Done()
		_ = rest.Close() // Frees read, if the SDK stopped first.
	})
	c.readers.Go(func() {
		process.ReadLines(child.Stderr, func(line string) { c.stderr = append(c.stderr[max(0, len(c.stderr)-stderrLines+1):], line) })
	})
	return c, nil
}

// read handles updates itself and in order, and gives the SDK only requests and
// answers. The SDK's queue would overflow in a burst, and lag behind a crash.
func (c *client) read(rest io.Writer) {
	lines := bufio.NewScanner(c.process.Stdout)
	lines.Buffer(nil, maxMessageBytes)
	for lines.Scan() {
		line := withoutNoise(lines.Text())
		switch message := gjson.Parse(line); {
		case !json.Valid([]byte(line)): // A banner or a log line.
		case message.Get("method").Str == sdk.ClientMethodSessionUpdate:
			c.receive(message.Get("params"))
		case message.Get("id").Exists() || message.Get("method").Str == "$/cancel_request":
			if _, err := io.WriteString(rest, line+"\n"); err != nil {
				c.readErr = errors.New("it sent a request or an answer larger than 10 MiB")
				return
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		c.readErr = fmt.Errorf("it sent an update larger than %d MiB", maxMessageBytes>>20)
	}
}

// withoutNoise drops what precedes a message on its line, such as a byte order mark or a terminal's title.
func withoutNoise(line string) string {
	if at := strings.Index(line, `{"`); at > 0 && gjson.Get(line[at:], "jsonrpc").Exists() {
		return line[at:]
	}
	return line
}

// handle answers the one request that Dowser offers: agents use their own files and shell.
func (c *client) handle(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	outcome := map[string]string{"outcome": "cancelled"}
	if t := c.turnForQuestion(ctx); t != nil {
		if option := t.permit(ctx, gjson.ParseBytes(params)); option != "" {
			outcome = map[string]string{"outcome": "selected", "optionId": option}
		}
	}
	return map[string]any{"outcome": outcome}, nil
}

// refusal is an agent's error, in its own words.
type refusal struct {
	code int
	text string
	data gjson.Result
}

func (r refusal) Error() string { return r.text }

func (c *client) request(ctx context.Context, method string, params any) (gjson.Result, error) {
	answer, err := sdk.SendRequest[json.RawMessage](c.connection, ctx, method, params)
	var failure *sdk.RequestError
	switch {
	case err == nil:
		return gjson.ParseBytes(answer), nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case c.gone() || c.deaf():
		err = c.exitReason()
	case errors.As(err, &failure):
		data := gjson.ParseBytes(failure.Data)
		detail := cmp.Or(data.Get("details").Str, data.Get("message").Str, data.Get("error").Str, data.Get("error.message").Str, data.String())
		if strings.Contains(failure.Message, detail) {
			detail = ""
		}
		err = refusal{failure.Code, strings.TrimSuffix(c.agent.Name+": "+failure.Message+": "+detail, ": "), data}
	}
	return gjson.Result{}, err
}

func (c *client) setupRequest(ctx context.Context, method string, params any) (gjson.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, setupTimeout, fmt.Errorf("%s did not answer %s within %s; is its command one that speaks ACP?", c.agent.Name, method, chat.SpellDuration(setupTimeout)))
	defer cancel()
	return c.request(ctx, method, params)
}

func (c *client) gone() bool {
	select {
	case <-c.connection.Done():
		return true
	default:
		return false
	}
}

// deaf tells a failed write from an agent's error, which the SDK reports alike.
func (c *client) deaf() bool {
	_, err := c.process.Stdin.Write(nil)
	if err != nil {
		return true
	}
	select {
	case <-c.connection.Done():
		return true
	case <-time.After(50 * time.Millisecond):
		return false
	}
}

func (c *client) exitReason() error {
	c.drain() // A write can fail before the end of its output has been read.
	c.close()
	if c.readErr != nil {
		return fmt.Errorf("%s was stopped: %w", c.agent.Name, c.readErr)
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("%s ended unexpectedly (%s). Your next message starts it again.\n%s",
		c.agent.Name, c.process.State(), strings.Join(c.stderr, "\n"))))
}

// drain waits for the last output of an agent that is ending, and ends it if that takes long.
func (c *client) drain() {
	limit := time.AfterFunc(time.Second, c.process.Close)
	defer limit.Stop()
	c.readers.Wait()
}

func (c *client) close() {
	if c.gone() {
		c.drain()
	}
	c.process.Close()
	c.readers.Wait()
}
