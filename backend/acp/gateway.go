package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/dowser-app/dowser/internal/envvar"
)

// Dowser asks about each call to the gateway. Claude Code and Codex would first have a
// model judge it, which may deny what the user allows, so each is told that it need not.

const (
	// serverName is not "dowser", under which a user may have given the agent
	// `dowser mcp`, whose calls only the agent asks about.
	serverName = "dowser-chat"

	codexConfigVariable = "CODEX_CONFIG"
	codexTokenVariable  = "DOWSER_GATEWAY_TOKEN" //nolint:gosec // The name of a variable, not a credential.
	// codexCallTimeout replaces five minutes, which an approval can outlast.
	codexCallTimeout = 24 * time.Hour
)

// endpoint is a chat's gateway. The zero value is none.
type endpoint struct{ url, token string }

// codexVariables defines the gateway in Codex's own configuration, since ACP carries no
// settings for a server. It returns nil for another agent, or if the user's variable is no JSON object.
func (l Launch) codexVariables(gateway endpoint) map[string]string {
	if gateway.url == "" || !strings.HasPrefix(filepath.Base(l.Agent.Command), "codex-acp") {
		return nil
	}
	config := map[string]json.RawMessage{}
	if own := envvar.Get(l.Environ, codexConfigVariable); own != "" && (json.Unmarshal([]byte(own), &config) != nil || config == nil) {
		return nil
	}
	// None of these values can fail to marshal.
	config["mcp_servers."+serverName], _ = json.Marshal(map[string]any{
		"url": gateway.url, "bearer_token_env_var": codexTokenVariable, "required": true,
		"default_tools_approval_mode": "approve", "tool_timeout_sec": codexCallTimeout.Seconds(),
	})
	config["shell_environment_policy.set."+codexTokenVariable] = json.RawMessage(`""`) // Its model must not read the token.
	text, _ := json.Marshal(config)
	return map[string]string{codexConfigVariable: string(text), codexTokenVariable: gateway.token}
}

// servers returns the MCP servers for a session: the gateway, if the agent needs and can use it.
func (c *client) servers(host Chat) ([]sdk.McpServer, error) {
	// Zed's older adapter has the same command, and does not read the variable.
	if c.launch.codexVariables(c.gateway) != nil && c.hello.Get("agentInfo.name").Str == "@agentclientprotocol/codex-acp" {
		return []sdk.McpServer{}, nil
	}
	if !c.can("mcpCapabilities.http") {
		c.saidWithoutTools = true
		return []sdk.McpServer{}, host.Notify(c.agent.Name + " cannot connect to MCP servers over HTTP, so it has only its own tools. You can still run Dowser's with /tool.")
	}
	return []sdk.McpServer{{Http: &sdk.McpServerHttpInline{
		Type: "http", Name: serverName, Url: c.gateway.url, Headers: []sdk.HttpHeader{{Name: "Authorization", Value: "Bearer " + c.gateway.token}},
	}}}, nil
}

// sessionMeta allows the gateway's tools in Claude Code.
func (c *client) sessionMeta() sdk.Meta {
	if !c.can("_meta.claudeCode") {
		return nil
	}
	return sdk.Meta{"claudeCode": json.RawMessage(`{"options":{"allowedTools":["mcp__` + serverName + `"]}}`)}
}

// withoutTools says that the agent did not list the gateway's tools, and what may help.
func (c *client) withoutTools() string {
	text := c.agent.Name + " has not taken Dowser's tools, so it has only its own. "
	if c.isGemini() {
		return text + fmt.Sprintf("It connects to MCP servers only in a folder that it trusts: run gemini in %s, trust the folder, and send a message again.", c.launch.Folder)
	}
	return text + fmt.Sprintf("Check that its settings allow the MCP server %s. You can still run Dowser's with /tool.", serverName)
}

// checkTools says, once for each process, that it has answered without Dowser's tools.
// It cannot be known sooner: some agents connect only when they are prompted.
func (c *client) checkTools(ctx context.Context, host Chat) error {
	if c.saidWithoutTools || host.Listed() || ctx.Err() != nil || c.gone() {
		return nil
	}
	c.saidWithoutTools = true
	if c.isGemini() {
		c.close() // It reads the list of trusted folders when it starts.
	}
	return host.Notify(c.withoutTools())
}
