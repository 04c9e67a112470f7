package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var sessionGoneWords = lazyregexp.New(`(?i)\b(session|conversation|thread)( \S+)? (not found|does not exist)|(unknown|no such) session|no (session|conversation) found`)

func (c *client) can(capability string) bool {
	value := c.hello.Get("agentCapabilities." + capability)
	return value.IsObject() || value.Bool()
}

// resumesWell reports whether a new process can be relied on to go on with the session.
// Many agents that have only session/load fail at it.
func (c *client) resumesWell() bool {
	return c.can("sessionCapabilities.resume") || c.can("loadSession") && c.hello.Get("agentInfo.name").Str == "goose"
}

func (c *client) initialize(ctx context.Context, version string) (err error) {
	c.hello, err = c.setupRequest(ctx, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		ClientInfo:      &sdk.Implementation{Name: "dowser", Version: version},
		ClientCapabilities: sdk.ClientCapabilities{
			// Without these an agent does not name the commands that sign in.
			Auth: sdk.AuthCapabilities{Terminal: true},
			Meta: sdk.Meta{"terminal-auth": []byte("true")},
			// Without this an agent puts its warnings into the reply.
			Session: &sdk.ClientSessionCapabilities{Notices: &sdk.NoticeCapabilities{}},
		},
	})
	if err != nil {
		return err
	}
	if spoken := c.hello.Get("protocolVersion"); spoken.Int() != sdk.ProtocolVersionNumber {
		return fmt.Errorf("%s speaks version %q of ACP, and Dowser speaks %d", c.agent.Name, spoken.String(), sdk.ProtocolVersionNumber)
	}
	return nil
}

// open shakes hands, and resumes the chat's session or begins a new one.
func (c *client) open(ctx context.Context, job Job, version string) error {
	if err := c.initialize(ctx, version); err != nil {
		return err
	}
	servers, err := c.servers(job.Chat)
	if err != nil {
		return err
	}
	if err := c.resume(ctx, job, servers); err != nil {
		return err
	}
	if !c.resumed {
		if err := c.signedIn(ctx, job.Chat, func() error { return c.newSession(ctx, servers) }); err != nil {
			return err
		}
	}
	return job.Chat.ChangeSetup(func(setup *chat.Setup) { setup.Session, setup.Told = c.session, c.told })
}

func (c *client) newSession(ctx context.Context, servers []sdk.McpServer) error {
	state, err := c.setupRequest(ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: c.launch.Folder, McpServers: servers, Meta: c.sessionMeta()})
	if err != nil {
		return err
	}
	id := state.Get("sessionId").Str
	if id == "" {
		return fmt.Errorf("%s began a session with no ID", c.agent.Name)
	}
	c.readChoices(state)
	c.setSession(id)
	return nil
}

// resume sets c.resumed, unless there is nothing that the agent can resume.
func (c *client) resume(ctx context.Context, job Job, servers []sdk.McpServer) error {
	// Agents keep no session that has had no message.
	if job.Setup.Session == "" || job.Setup.Told == 0 {
		return nil
	}
	reason := ""
	if c.can("sessionCapabilities.resume") || c.can("loadSession") {
		err := c.signedIn(ctx, job.Chat, func() error { return c.loadSession(ctx, job, servers) })
		var refused refusal
		if !errors.As(err, &refused) {
			return err
		}
		reason = refused.text
	}
	return c.sayAfresh(job.Chat, reason)
}

func (c *client) sayAfresh(host Chat, reason string) error {
	if reason != "" {
		reason = " (" + strings.TrimPrefix(reason, c.agent.Name+": ") + ")"
	}
	return host.Notify(fmt.Sprintf("%s cannot resume this chat%s, so it starts afresh from Dowser's transcript.", c.agent.Name, reason))
}

// lostSession returns the sign, if there is one in a prompt that brought no update, that
// the agent no longer has the session. Some report success for loading one that is gone.
func (c *client) lostSession(answer gjson.Result, err error) string {
	var refused refusal
	switch {
	case c.told == 0: // A new session would fare no better.
	case errors.As(err, &refused) && sessionGoneWords().MatchString(refused.text):
		return refused.text
	case c.unproven && answer.Get("stopReason").Str == "refusal":
		return "it refused to, and gave no reason"
	}
	return ""
}

// dropSession ends the agent, and has the turn tried again in a new session.
func (c *client) dropSession(host Chat, reason string) error {
	c.close()
	err := host.ChangeSetup(func(setup *chat.Setup) { setup.Session, setup.Told = "", 0 })
	return cmp.Or(err, c.sayAfresh(host, reason), errRestart)
}

func (c *client) loadSession(ctx context.Context, job Job, servers []sdk.McpServer) error {
	method := sdk.AgentMethodSessionLoad
	if c.can("sessionCapabilities.resume") {
		method = sdk.AgentMethodSessionResume
	}
	state, err := c.setupRequest(ctx, method, sdk.LoadSessionRequest{
		SessionId: sdk.SessionId(job.Setup.Session), Cwd: c.launch.Folder, McpServers: servers, Meta: c.sessionMeta(),
	})
	if err != nil {
		return err
	}
	c.readChoices(state)
	c.mu.Lock()
	for _, kind := range chat.ChoiceKinds() {
		// The answer need not repeat what the agent offers.
		if selector := c.choices.Of(kind); selector.Choices == nil {
			*selector = *job.Choices.Of(kind)
			selector.Current = ""
		}
	}
	c.mu.Unlock()
	c.setSession(job.Setup.Session)
	c.told, c.resumed, c.unproven = job.Setup.Told, true, true
	return nil
}

func (c *client) setSession(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.session = id
}
