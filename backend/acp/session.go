package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	// serverName is not "dowser", under which a user may have given the agent
	// `dowser mcp`, whose calls only the agent asks about.
	serverName       = "dowser-chat"
	codeAuthRequired = -32000
)

func (c *client) can(capability string) bool {
	value := c.hello.Get("agentCapabilities." + capability)
	return value.IsObject() || value.Bool()
}

// open shakes hands, and resumes the chat's session or begins a new one.
func (c *client) open(ctx context.Context, job Job, version string) (err error) {
	c.hello, err = c.setupRequest(ctx, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "dowser", Version: version},
	})
	if err != nil {
		return err
	}
	if spoken := c.hello.Get("protocolVersion"); spoken.Int() != sdk.ProtocolVersionNumber {
		return fmt.Errorf("%s speaks version %q of ACP, and Dowser speaks %d", c.agent.Name, spoken.String(), sdk.ProtocolVersionNumber)
	}
	url, token, err := job.Chat.Gateway()
	if err != nil {
		return err
	}
	servers := []sdk.McpServer{}
	if c.can("mcpCapabilities.http") {
		servers = append(servers, sdk.McpServer{Http: &sdk.McpServerHttpInline{
			Type: "http", Name: serverName, Url: url, Headers: []sdk.HttpHeader{{Name: "Authorization", Value: "Bearer " + token}},
		}})
	} else if err := job.Chat.Notify(c.agent.Name + " cannot connect to MCP servers over HTTP, so it has only its own tools. You can still run Dowser's with /tool."); err != nil {
		return err
	}
	state, err := c.resume(ctx, job, servers)
	if err == nil && c.session == "" {
		state, err = c.signedIn(ctx, job.Chat, func() (gjson.Result, error) {
			return c.setupRequest(ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: c.folder, McpServers: servers})
		})
		if c.session = state.Get("sessionId").Str; err == nil && c.session == "" {
			err = fmt.Errorf("%s began a session with no ID", c.agent.Name)
		}
	}
	if err != nil {
		return err
	}
	mode, modes := c.readModes(state)
	return job.Chat.ChangeSetup(func(setup *chat.Setup) {
		setup.Session, setup.Told, setup.Modes = c.session, c.told, modes
		// The mode that the user chose outlives the process.
		if !slices.ContainsFunc(modes, func(offered chat.Mode) bool { return offered.ID == setup.Mode }) {
			setup.Mode = mode
		}
	})
}

// resume leaves c.session empty if there is nothing that the agent can resume.
func (c *client) resume(ctx context.Context, job Job, servers []sdk.McpServer) (gjson.Result, error) {
	if job.Setup.Session == "" {
		return gjson.Result{}, nil
	}
	method, reason := sdk.AgentMethodSessionLoad, ""
	if c.can("sessionCapabilities.resume") {
		method = sdk.AgentMethodSessionResume
	}
	if c.can("sessionCapabilities.resume") || c.can("loadSession") {
		state, err := c.signedIn(ctx, job.Chat, func() (gjson.Result, error) {
			return c.setupRequest(ctx, method, sdk.LoadSessionRequest{SessionId: sdk.SessionId(job.Setup.Session), Cwd: c.folder, McpServers: servers})
		})
		if err == nil {
			c.session, c.told = job.Setup.Session, job.Setup.Told
		}
		var refused refusal
		if !errors.As(err, &refused) || refused.code == codeAuthRequired {
			return state, err
		}
		reason = " (" + strings.TrimPrefix(refused.text, c.agent.Name+": ") + ")"
	}
	return gjson.Result{}, job.Chat.Notify(fmt.Sprintf("%s cannot resume this chat%s, so it starts afresh from Dowser's transcript.", c.agent.Name, reason))
}

// signedIn makes a request, and again after a sign-in if the agent needs one.
func (c *client) signedIn(ctx context.Context, host Chat, request func() (gjson.Result, error)) (gjson.Result, error) {
	answer, err := request()
	var refused refusal
	if !errors.As(err, &refused) || refused.code != codeAuthRequired {
		return answer, err
	}
	question := chat.Approval{Kind: chat.ApprovalAgentSignIn, Agent: c.agent.Name, Title: "Sign in to " + c.agent.Name, Caller: chat.CallerModel}
	for _, method := range c.hello.Get("authMethods").Array() {
		if kind := method.Get("type").Str; kind == "" || kind == "agent" {
			question.Options = append(question.Options, chat.Option{
				ID: method.Get("id").Str, Name: method.Get("name").Str, Description: method.Get("description").Str, Decision: chat.DecisionOnce,
			})
		}
	}
	unsigned := fmt.Errorf("%s needs you to sign in. Do so in its own program, then send your message again (%w)", c.agent.Name, refused)
	if len(question.Options) == 0 {
		return answer, unsigned
	}
	chosen, err := host.Ask(ctx, question)
	if err != nil || chosen.ID == "" {
		return answer, cmp.Or(err, unsigned)
	}
	if _, err := c.request(ctx, sdk.AgentMethodAuthenticate, sdk.AuthenticateRequest{MethodId: sdk.AuthMethodId(chosen.ID)}); err != nil {
		return answer, fmt.Errorf("not signed in: %s", err.Error()) // Not a refusal of the request.
	}
	return request()
}

// readModes reads a session's modes, which newer agents give as a config option.
func (c *client) readModes(state gjson.Result) (current string, modes []chat.Mode) {
	c.mu.Lock()
	defer c.mu.Unlock()
	current, offered := state.Get("modes.currentModeId").Str, state.Get("modes.availableModes").Array()
	if option := state.Get(`configOptions.#(category=="mode")`); option.Exists() {
		c.modeOption, current, offered = option.Get("id").Str, option.Get("currentValue").Str, nil
		for _, entry := range option.Get("options").Array() {
			if group := entry.Get("options"); group.Exists() {
				entry = group
			}
			offered = append(offered, entry.Array()...)
		}
	}
	for _, mode := range offered {
		modes = append(modes, chat.Mode{ID: cmp.Or(mode.Get("id").Str, mode.Get("value").Str), Name: mode.Get("name").Str, Description: mode.Get("description").Str})
	}
	c.mode = cmp.Or(current, c.mode)
	return current, modes
}

func (c *client) noteMode(mode string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mode = mode
}

func (c *client) setMode(ctx context.Context, mode string) error {
	c.mu.Lock()
	current, option := c.mode, c.modeOption
	c.mu.Unlock()
	if mode == "" || mode == current {
		return nil
	}
	method, params := sdk.AgentMethodSessionSetMode, map[string]string{"sessionId": c.session, "modeId": mode}
	if option != "" {
		method, params = sdk.AgentMethodSessionSetConfigOption, map[string]string{"sessionId": c.session, "configId": option, "value": mode}
	}
	_, err := c.setupRequest(ctx, method, params)
	if err == nil {
		c.noteMode(mode)
	}
	return err
}
