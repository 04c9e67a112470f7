package toolbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpconn"
)

// maxSignIns ends the demands of a server that no token satisfies.
const maxSignIns = 2

// Asker says on whose behalf a server is used, and so where its questions show.
type Asker struct {
	ChatID, Server string
	ItemID         int64
	Caller         chat.Caller
}

func (a Asker) approval(kind chat.ApprovalKind) chat.Approval {
	return chat.Approval{Kind: kind, ChatID: a.ChatID, ItemID: a.ItemID, Caller: a.Caller, Server: a.Server, Title: a.Server, Arguments: json.RawMessage("{}")}
}

func appAsker(app chat.AppInstance) Asker {
	return Asker{ChatID: app.ChatID, Server: app.Server, ItemID: app.ID, Caller: chat.CallerApp}
}

// Use runs use on the server's connection. It runs it again only where the
// server cannot have acted: after a new connection, or after a sign-in.
func (t *Toolbox) Use(ctx context.Context, asker Asker, use func(*mcpconn.Conn, mcpconn.Attendant) error) error {
	attendant := mcpconn.Attendant{Ask: func(asking context.Context, question mcpconn.Question) (map[string]any, bool, error) {
		// A server's own request does not descend from ctx.
		return t.elicit(context.WithValue(asking, answererKey{}, ctx.Value(answererKey{})), asker, question)
	}}
	// An Answerer belongs to one request, so that request is its own audience.
	if ctx.Value(answererKey{}) == nil {
		attendant.Audience = asker.ChatID
	}
	for signIns, reconnected := 0, false; ; {
		round := t.nextSignIn(asker.Server)
		conn, err := t.connect(ctx, asker.ChatID, asker.Server)
		if err == nil {
			err = use(conn, attendant)
		}
		refusal, refused := errors.AsType[*mcpconn.RefusalError](err)
		switch {
		case ctx.Err() != nil:
			return err
		case refused && signIns < maxSignIns && t.options.CanSignIn(ctx, asker.Server, refusal):
			if err := t.signIn(ctx, asker, round, refusal); err != nil {
				return err
			}
			signIns++
		case errors.Is(err, mcpconn.ErrNotDelivered) && !reconnected:
			reconnected = true
		default:
			return err
		}
	}
}

// callServer runs a server's tool, and again if the user pins the protocol version that it needs.
func (t *Toolbox) callServer(ctx context.Context, asker Asker, tool entry, arguments json.RawMessage, progress func(chat.Progress)) (json.RawMessage, error) {
	if tool.conn.IsAPI() {
		return t.callAPI(ctx, asker, tool, arguments, progress)
	}
	result, err := t.callOnce(ctx, asker, tool, arguments, progress)
	failure := failureOf(result, err)
	if tool.conn.IsStateful() || !lacksBackChannel().MatchString(failure) {
		return result, err
	}
	if strings.Contains(failure, "sampling") { // No pin would help.
		return nil, fmt.Errorf("%s\n%w", failure, mcpconn.ErrNoSampling)
	}
	if err := t.offerPin(ctx, asker, failure); err != nil {
		return nil, err
	}
	// The older version may word the definition otherwise, and the user has just said to run it.
	tool, err = t.find(ctx, asker.ChatID, tool.CatalogName, asker.Caller)
	if err != nil {
		return nil, err
	}
	return t.callOnce(ctx, asker, tool, arguments, progress)
}

// callOnce makes the call. What was approved is a definition, so a new connection must still have that one.
func (t *Toolbox) callOnce(ctx context.Context, asker Asker, tool entry, arguments json.RawMessage, progress func(chat.Progress)) (result json.RawMessage, err error) {
	err = t.Use(ctx, asker, func(conn *mcpconn.Conn, attendant mcpconn.Attendant) error {
		if now := definitionOf(conn, tool.Name); now != tool.definition && fingerprint(now) != fingerprint(tool.definition) {
			return errors.New("the tool's definition changed before it ran; call it again")
		}
		attendant.Progress = progress
		result, err = conn.Call(ctx, tool.Name, arguments, attendant)
		return err
	})
	return result, err
}

func (t *Toolbox) elicit(ctx context.Context, asker Asker, question mcpconn.Question) (map[string]any, bool, error) {
	approval := asker.approval(chat.ApprovalForm)
	approval.Message, approval.Schema = question.Message, question.Schema
	if question.URL != "" {
		link, err := url.Parse(question.URL)
		if err != nil || link.Scheme != "https" && link.Scheme != "http" || link.User != nil {
			return nil, false, errors.New("the link is not a web address")
		}
		approval.Kind, approval.URL = chat.ApprovalLink, link.String()
	}
	values, err := t.question(ctx, chat.Grant{}, approval)
	switch {
	case errors.Is(err, ErrDenied):
		return nil, false, nil
	case err == nil && approval.Kind == chat.ApprovalLink:
		return nil, true, t.options.OpenLink(approval.URL)
	}
	return values, err == nil, err
}

// Request is [mcpconn.Conn.Request] through Use.
func (t *Toolbox) Request(ctx context.Context, asker Asker, method string, params json.RawMessage) (result json.RawMessage, err error) {
	err = t.Use(ctx, asker, func(conn *mcpconn.Conn, _ mcpconn.Attendant) error {
		result, err = conn.Request(ctx, method, params)
		return err
	})
	return result, err
}
