package mcpconn

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/openapi"
)

// apiLink is a server in this process, made of an API's description.
type apiLink struct {
	*localLink
	server *openapi.Server
}

func startAPI(ctx context.Context, c *Conn, stale chan<- struct{}) (link, error) {
	options := openapi.Options{
		Launch: c.target.Launch, Transport: c.target.Transport, File: c.target.DescriptionFile,
		Note: func(text string) { c.note("dowser", text) },
		Changed: func() {
			select {
			case stale <- struct{}{}:
			default:
			}
		},
	}
	if c.target.Account != nil {
		options.Tokens = c.target.Account
	}
	server, err := openapi.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	local, err := startLocal(ctx, c, server.Connect, server.Close)
	if err != nil {
		return nil, err
	}
	return &apiLink{localLink: local, server: server}, nil
}

// toolsOf takes an API's tools as they are, which spares thousands of schemas a trip through JSON.
func (c *Conn) toolsOf(ctx context.Context, wire link, session *mcp.ClientSession) ([]*mcp.Tool, error) {
	api, isAPI := wire.(*apiLink)
	if !isAPI {
		return c.listTools(ctx, session)
	}
	redactor := c.redactor()
	if redactor.IsEmpty() {
		return api.server.Tools(), nil
	}
	// Some sites write the reader's own key into the description's examples.
	var tools []*mcp.Tool
	for _, tool := range api.server.Tools() {
		tools = append(tools, cleanTool(*tool, redactor))
	}
	return tools, nil
}

// IsAPI reports whether the server is one that Dowser made of an API's description.
func (c *Conn) IsAPI() bool { return c.server.API != nil }

// Server returns the record that the connection was made for.
func (c *Conn) Server() chat.Server { return c.server }

// Problems says what a ready API's description has that Dowser cannot use.
func (c *Conn) Problems() []string {
	if state, _ := c.State(); state != chat.ServerReady || !c.IsAPI() {
		return nil
	}
	var problems []string
	for _, problem := range c.wire.(*apiLink).server.Problems() {
		problems = append(problems, c.redactor().String(problem))
	}
	return problems
}

// apiCause returns the *RefusalError or *openapi.MovedError behind an API's failed call, or nil.
func (c *Conn) apiCause(err error) error {
	if !c.IsAPI() {
		return nil
	}
	cause := openapi.Cause(err)
	if refused, ok := errors.AsType[*openapi.RefusedError](cause); ok {
		return &RefusalError{host: refused.Host, status: refused.Status, detail: c.redactor().String(refused.Words), Challenge: refused.Challenge}
	}
	return cause
}
