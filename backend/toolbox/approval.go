package toolbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
)

// ErrDenied reports that the user said no to a call.
var ErrDenied = errors.New("the user denied this call")

// denialError is ErrDenied with the user's reason.
type denialError struct{ reason string }

func (e *denialError) Error() string { return ErrDenied.Error() + ": " + e.reason }
func (e *denialError) Unwrap() error { return ErrDenied }

// denialText is the result of a denied call.
func denialText(err error) string {
	const denied = "The user denied this call. It did not run."
	if denial, ok := errors.AsType[*denialError](err); ok {
		return denied + " The user says: " + denial.reason
	}
	return denied
}

// permit returns once a call may run, and notes in call what it may do. If asks
// is false, only what goes beyond a chat's confinement is asked about.
func (t *Toolbox) permit(ctx context.Context, item *chat.Item, tool entry, call *builtin.Call, asks bool) error {
	confinement, err := t.Confinements.forTool(item.ChatID, tool)
	if err != nil {
		return err
	}
	if !confinement.On {
		decision, err := t.askIfMoved(ctx, item, tool, call)
		if err == nil && decision == "" && asks {
			decision, err = t.approve(ctx, item, tool, call)
		}
		if err != nil {
			return err
		}
		// The chat may have been confined while the question was open.
		confinement, err = t.Confinements.forTool(item.ChatID, tool)
		if err != nil {
			return err
		}
		confinement.On = confinement.On || decision == chat.DecisionConfine
	}
	if !confinement.On {
		return nil
	}
	return t.approveConfined(ctx, item, tool, call, confinement)
}

// approve returns once a model's call may run, and notes in call what was approved.
// The decision is empty if nobody had to be asked.
func (t *Toolbox) approve(ctx context.Context, item *chat.Item, tool entry, call *builtin.Call) (decision chat.Decision, err error) {
	var review builtin.Review
	if tool.builtin != nil && tool.builtin.Review != nil {
		review = tool.builtin.Review(*call)
	}
	if !review.Exempt {
		decision, err = t.confirm(ctx, item, tool, *call, review)
		if err != nil {
			return decision, err
		}
	}
	call.Approved, call.Reviewed = !review.Exempt, review.Diffs
	call.Confirm = func(ctx context.Context, further builtin.Review) error {
		if _, err := t.confirm(ctx, item, tool, *call, further); err != nil {
			return err
		}
		item.Status = chat.StatusRunning
		return t.save(item)
	}
	return decision, review.Refusal
}

// confirm returns once a person has said yes to what review describes, now or earlier.
func (t *Toolbox) confirm(ctx context.Context, item *chat.Item, tool entry, call builtin.Call, review builtin.Review) (chat.Decision, error) {
	grant := tool.grant(item.ChatID, review.Scope)
	grant.Subject = cmp.Or(review.Subject, grant.Subject)
	if granted, err := t.granted(item.ChatID, grant); err != nil || granted {
		return "", err
	}
	if review.FormerScope != "" {
		former := grant
		former.Scope = review.FormerScope
		if granted, err := t.options.Journal.Granted(former); err != nil || granted {
			return "", err
		}
	}
	if granted, err := t.readingGranted(tool.reads(), tool.Server); err != nil || granted {
		return "", err
	}
	approval := approvalOf(item, tool, call, review)
	approval.Scope, approval.Reads = review.Scope, tool.reads()
	approval.ForChat = item.ChatID != "" && grant.ChatID == ""
	if review.Confinable {
		approval.Confinability = new(t.Confinements.Check(call.Folder))
	}
	return t.askAbout(ctx, item, grant, approval)
}

// approvalOf describes a call, and as yet offers nothing but a yes and a no.
func approvalOf(item *chat.Item, tool entry, call builtin.Call, review builtin.Review) chat.Approval {
	approval := chat.Approval{
		ChatID: item.ChatID, Caller: call.Caller, Server: tool.Server, CatalogName: tool.CatalogName,
		Title: tool.Title, Arguments: call.Arguments, Warning: review.Warning, Diffs: review.Diffs,
	}
	if review.Command != "" {
		approval.Shell = chat.NewShellCall(review.Command, call.Folder, call.Arguments, "command")
	}
	return approval
}

// askAbout records a call as waiting, and returns the user's yes.
func (t *Toolbox) askAbout(ctx context.Context, item *chat.Item, grant chat.Grant, approval chat.Approval) (chat.Decision, error) {
	item.Status = chat.StatusWaiting
	if err := t.save(item); err != nil {
		return "", err
	}
	approval.ItemID = item.ID
	given, err := t.awaitReply(ctx, grant, approval)
	return given.decision, err
}

// granted reports whether a grant is remembered as it is, or for this chat.
func (t *Toolbox) granted(chatID string, grant chat.Grant) (bool, error) {
	granted, err := t.options.Journal.Granted(grant)
	if err != nil || granted || grant.ChatID == chatID {
		return granted, err
	}
	grant.ChatID = chatID
	return t.options.Journal.Granted(grant)
}

// grant returns what "always" means for a tool.
func (e entry) grant(chatID, scope string) chat.Grant {
	grant := chat.Grant{Server: e.Server, Subject: e.CatalogName, Scope: scope}
	if e.builtin == nil {
		// Dowser's own tools change with its updates, which need no new yes.
		grant.Fingerprint = fingerprint(e.definition)
	}
	if e.appItem != 0 {
		grant.ChatID, grant.Subject = chatID, chat.CatalogName(e.Server+appMark, e.Name)
	}
	return grant
}

// coversServer reports whether any yes to this question holds for all of a server's Apps.
func coversServer(approval chat.Approval) bool {
	return approval.Caller == chat.CallerApp && approval.Kind == ""
}

func fingerprint(definition any) string {
	text, _ := json.Marshal(definition) // Cannot fail: it was decoded from JSON.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// ask waits for the user's answer, unless grant is already given.
func (t *Toolbox) ask(ctx context.Context, grant chat.Grant, approval chat.Approval) error {
	_, err := t.question(ctx, grant, approval)
	return err
}

// question is ask that also returns a form's values. The zero grant is never remembered.
func (t *Toolbox) question(ctx context.Context, grant chat.Grant, approval chat.Approval) (map[string]any, error) {
	given, err := t.awaitReply(ctx, grant, approval)
	return given.values, err
}

// awaitReply returns the user's yes, or the zero reply if grant is already given. A no is ErrDenied.
func (t *Toolbox) awaitReply(ctx context.Context, grant chat.Grant, approval chat.Approval) (reply, error) {
	if answer, ok := ctx.Value(answererKey{}).(Answerer); ok {
		values, err := answer(ctx, approval)
		return reply{decision: chat.DecisionOnce, values: values}, err
	}
	q, err := t.join(grant, approval)
	if q == nil {
		return reply{}, err
	}
	if err := t.await(ctx, q); err != nil {
		return reply{}, err
	}
	switch {
	case q.decision != chat.DecisionDeny:
		return q.reply, nil
	case q.reason != "":
		return reply{}, &denialError{q.reason}
	}
	return reply{}, ErrDenied
}
