package acpserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolbox"
)

func allow(name string) acp.PermissionOption {
	return acp.PermissionOption{OptionId: acp.PermissionOptionId(chat.DecisionOnce), Kind: acp.PermissionOptionKindAllowOnce, Name: name}
}

func lasting(decision chat.Decision, name string) acp.PermissionOption {
	return acp.PermissionOption{OptionId: acp.PermissionOptionId(decision), Kind: acp.PermissionOptionKindAllowAlways, Name: name}
}

func reject(name string) acp.PermissionOption {
	return acp.PermissionOption{OptionId: acp.PermissionOptionId(chat.DecisionDeny), Kind: acp.PermissionOptionKindRejectOnce, Name: name}
}

// ask returns the option that was chosen, or "" if none of them was.
func (s *session) ask(ctx context.Context, call acp.ToolCallUpdate, options ...acp.PermissionOption) chat.Decision {
	answer, err := s.client.RequestPermission(ctx, acp.RequestPermissionRequest{SessionId: acp.SessionId(s.chatID), ToolCall: call, Options: options})
	chosen := answer.Outcome.Selected
	if err != nil || chosen == nil || !slices.ContainsFunc(options, func(option acp.PermissionOption) bool { return option.OptionId == chosen.OptionId }) {
		return ""
	}
	return chat.Decision(chosen.OptionId)
}

// card is a question of its own. ACP has permission requests only for tool calls, so it shows as one.
type card struct {
	id          acp.ToolCallId
	title, text string
}

func (c card) start() acp.SessionUpdate {
	return acp.StartToolCall(c.id, c.title, acp.WithStartKind(acp.ToolKindOther), acp.WithStartStatus(acp.ToolCallStatusPending), acp.WithStartContent(plain(c.text)))
}

func (c card) question() acp.ToolCallUpdate {
	return acp.ToolCallUpdate{ToolCallId: c.id, Title: acp.PatchSet(c.title), Content: acp.PatchSet(plain(c.text))}
}

func (c card) end(status acp.ToolCallStatus, outcome string) acp.SessionUpdate {
	return acp.UpdateToolCall(c.id, acp.WithUpdateStatus(status), acp.WithUpdateContent(plain(c.text+"\n\n"+outcome)))
}

// settle answers a turn's approval. If that cannot be done it stops the turn, which would wait for ever.
func (s *session) settle(ctx context.Context, approval chat.Approval) {
	decision := s.decide(ctx, approval)
	if ctx.Err() != nil {
		return
	}
	if err := s.host.Tools.Answer(approval.ID, decision); err != nil && !errors.Is(err, chat.ErrNotFound) {
		s.host.Turns.Stop(s.chatID)
	}
}

// answer is the [toolbox.Answerer] of requests outside a turn.
func (s *session) answer(ctx context.Context, approval chat.Approval) (map[string]any, error) {
	if s.decide(ctx, approval) == chat.DecisionDeny {
		return nil, toolbox.ErrDenied
	}
	return map[string]any{}, nil
}

func (s *session) decide(ctx context.Context, approval chat.Approval) chat.Decision {
	if approval.Kind != "" {
		return s.decideForServer(ctx, approval)
	}
	call := acp.ToolCallUpdate{ToolCallId: callID(approval.ItemID), Title: acp.PatchSet(approval.CatalogName), RawInput: acp.PatchSet(approval.Arguments)}
	content := diffsOf(approval.Diffs)
	if shell := approval.Shell; shell != nil {
		call.Title, call.Kind = acp.PatchSet("Run a command"), acp.PatchSet(acp.ToolKindExecute)
		content = slices.Concat(plain(strings.Join(shell.Details, "\n")), plain(shell.Command))
	}
	if approval.Warning != "" {
		content = append(content, plain(approval.Warning)...)
	}
	if notes := approval.Confinability.Notes(); notes != "" {
		content = append(content, plain(notes)...)
	}
	if content != nil {
		call.Content = acp.PatchSet(content)
	}
	return cmp.Or(s.ask(ctx, call, append(waysToAllow(approval), reject("Deny"))...), chat.DecisionDeny)
}

// waysToAllow puts "always" first among the lasting answers, for an editor that picks by kind.
func waysToAllow(approval chat.Approval) []acp.PermissionOption {
	switch {
	case approval.Needs == chat.AccessNetwork:
		return []acp.PermissionOption{allow("Allow the network once"), lasting(chat.DecisionChat, "Allow the network in this chat")}
	case approval.Needs != "":
		return []acp.PermissionOption{allow("Allow once, unconfined")}
	}
	scope := cmp.Or(chat.Reveal(approval.Scope), "this tool")
	options := []acp.PermissionOption{allow("Allow once"), lasting(chat.DecisionAlways, "Always allow "+scope)}
	if approval.Reads {
		options = append(options, lasting(chat.DecisionReads, "Always allow reading from "+approval.Server))
	}
	if approval.ForChat {
		options = append(options, lasting(chat.DecisionChat, "Allow "+scope+" for this chat"))
	}
	if approval.CanConfine() {
		options = append(options, lasting(chat.DecisionConfine, "Run commands and edits in this chat without asking, confined to the folder"))
	}
	return options
}

func (s *session) decideForServer(ctx context.Context, approval chat.Approval) chat.Decision {
	asked := card{id: acp.ToolCallId("question-" + rand.Text()), title: "The server " + approval.Server + " asks", text: approval.Message}
	yes := "Agree"
	switch approval.Kind {
	case chat.ApprovalSignIn:
		asked.text, yes = "Sign in through your browser? The call then goes on.", "Sign in"
	case chat.ApprovalLink:
		asked.text, yes = strings.TrimSpace(fmt.Sprintf("%s\nOpen %s in your browser?", approval.Message, approval.URL)), "Open"
	default: // The server's message is the question.
	}
	if s.update(ctx, asked.start()) != nil {
		return chat.DecisionDeny
	}
	decision, ending := chat.DecisionDeny, asked.end(acp.ToolCallStatusFailed, "Declined.")
	if len(gjson.GetBytes(approval.Schema, "properties").Map()) > 0 {
		ending = asked.end(acp.ToolCallStatusFailed, "Declined: this is a form, which needs the Dowser window or `dowser chat`.")
	} else if s.ask(ctx, asked.question(), allow(yes), reject("Decline")) == chat.DecisionOnce {
		decision, ending = chat.DecisionOnce, asked.end(acp.ToolCallStatusCompleted, "Accepted.")
	}
	_ = s.update(ctx, ending) // It fails only if the client has gone.
	return decision
}
