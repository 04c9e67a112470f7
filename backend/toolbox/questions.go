package toolbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dowser-app/dowser/backend/chat"
)

// appRefusalMemory is how long a no to an App holds before it may ask again.
const appRefusalMemory = time.Minute

const maxReasonLength = 10_000

var errQuestionClosed = fmt.Errorf("that question is no longer open: %w", chat.ErrNotFound)

// question is an open Approval. Those who would ask the same share one.
type question struct {
	approval chat.Approval
	grant    chat.Grant
	// server is the one that had the approval's name when it was asked, if any had.
	server  chat.Server
	waiters int
	// answered closes once decision is set.
	answered chan struct{}
	reply
	// option is the ID of the approval's option that was chosen, if one was.
	option string
	// failure is set if the question lost its server before it was answered.
	failure error
}

// reply is what the user said to a question.
type reply struct {
	decision chat.Decision
	// values are those of a form.
	values map[string]any
	// reason may come with a no.
	reason string
}

// await returns once q is answered, or withdraws it when its last waiter leaves.
func (t *Toolbox) await(ctx context.Context, q *question) error {
	select {
	case <-q.answered:
		return q.failure
	case <-ctx.Done():
		t.mu.Lock()
		defer t.mu.Unlock()
		q.waiters--
		if q.waiters == 0 && t.questions[q.approval.ID] != nil {
			t.settle(q, chat.DecisionDeny)
		}
		return ctx.Err()
	}
}

// join opens a question, or joins the one that an App of the same server has
// open. It returns nil if there is nothing to ask.
func (t *Toolbox) join(grant chat.Grant, approval chat.Approval) (*question, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if granted, err := t.granted(approval.ChatID, grant); err != nil || granted {
		return nil, err
	}
	if granted, err := t.readingGranted(approval.Reads, approval.Server); err != nil || granted {
		return nil, err
	}
	maps.DeleteFunc(t.refusedApps, func(_ int64, last time.Time) bool { return time.Since(last) > appRefusalMemory })
	if _, refused := t.refusedApps[approval.ItemID]; refused {
		return nil, ErrDenied
	}
	for _, q := range t.questions {
		if coversServer(approval) && q.grant == grant {
			q.waiters++
			return q, nil
		}
	}
	server, err := t.serverNamed(approval.Server)
	if err != nil {
		return nil, err
	}
	approval.ID = rand.Text()
	if err := t.options.Journal.AddApproval(approval); err != nil {
		return nil, err
	}
	q := &question{approval: approval, grant: grant, server: server, waiters: 1, answered: make(chan struct{})}
	t.questions[approval.ID] = q
	return q, nil
}

// Answer gives the user's decision on an open approval.
func (t *Toolbox) Answer(approvalID string, decision chat.Decision) error {
	return t.answer(approvalID, func(q *question) error { return t.decide(q, decision, nil) })
}

// Deny says no to an open approval. If a model made the call, it is told the reason, which may be empty.
func (t *Toolbox) Deny(approvalID, reason string) error {
	if utf8.RuneCountInString(reason) > maxReasonLength {
		return fmt.Errorf("the reason is longer than the limit of %d characters", maxReasonLength)
	}
	return t.answer(approvalID, func(q *question) error {
		q.reason = strings.TrimSpace(reason)
		return t.decide(q, chat.DecisionDeny, nil)
	})
}

// SubmitForm accepts a server's form with a JSON object of values. If they do not fit, the form stays open.
func (t *Toolbox) SubmitForm(approvalID string, values json.RawMessage) error {
	return t.answer(approvalID, func(q *question) error { return t.decide(q, chat.DecisionOnce, values) })
}

// answer runs settle on an open question, with t.mu held.
func (t *Toolbox) answer(approvalID string, settle func(*question) error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	q := t.questions[approvalID]
	if q == nil {
		return errQuestionClosed
	}
	if t.closeIfServerIsGone(q) { // Another process has removed it.
		return q.failure
	}
	return settle(q)
}

// decide acts on a decision and closes q, which an error leaves open. The caller holds t.mu.
func (t *Toolbox) decide(q *question, decision chat.Decision, values json.RawMessage) error {
	var err error
	if q.approval.Kind == chat.ApprovalForm && decision != chat.DecisionDeny {
		q.values, err = readForm(q.approval.Schema, values)
		if err != nil {
			return err
		}
	}
	hasGrant := q.grant != (chat.Grant{})
	switch {
	case decision == chat.DecisionReads:
		return t.allowReading(q)
	case decision == chat.DecisionConfine && q.approval.CanConfine():
		err = t.Confinements.Set(q.approval.ChatID, chat.AccessConfined)
	case decision == chat.DecisionChat && q.approval.ForChat:
		err = t.remember(q, q.approval.ChatID)
	case decision == chat.DecisionAlways && hasGrant, decision == chat.DecisionOnce && coversServer(q.approval):
		err = t.remember(q, q.grant.ChatID)
	case decision == chat.DecisionDeny && q.approval.Caller == chat.CallerApp && hasGrant:
		t.refusedApps[q.approval.ItemID] = time.Now()
	case decision != chat.DecisionOnce && decision != chat.DecisionAlways && decision != chat.DecisionDeny:
		err = fmt.Errorf("%q is no decision on this question; use once, always or deny", decision)
	}
	if err == nil {
		t.settle(q, decision)
	}
	return err
}

// remember stores q's grant for one chat, or with "" for all, and allows the
// parallel calls that have asked the same meanwhile. The caller holds t.mu.
func (t *Toolbox) remember(q *question, chatID string) error {
	grant := q.grant
	grant.ChatID = chatID
	if err := t.options.Journal.AddGrant(grant); err != nil {
		return err
	}
	for _, other := range t.questions {
		if other != q && other.grant == q.grant && (chatID == "" || other.approval.ChatID == chatID) {
			t.settle(other, chat.DecisionOnce)
		}
	}
	return nil
}

// CloseApps withdraws the tools and the open questions of the chosen Apps. A call that is running goes on.
func (t *Toolbox) CloseApps(chosen func(appID int64) bool) {
	t.unmount(chosen)
	t.withdraw(func(approval chat.Approval) bool { return approval.Caller == chat.CallerApp && chosen(approval.ItemID) })
}

// withdrawFromChat denies every open question of a chat that is going away.
func (t *Toolbox) withdrawFromChat(chatID string) {
	t.withdraw(func(approval chat.Approval) bool { return approval.ChatID == chatID })
}

func (t *Toolbox) withdraw(chosen func(chat.Approval) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, q := range t.questions {
		if chosen(q.approval) {
			t.settle(q, chat.DecisionDeny)
		}
	}
}

// withdrawFromGoneServers closes the questions about servers that were removed, replaced or switched off.
func (t *Toolbox) withdrawFromGoneServers() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, q := range t.questions {
		t.closeIfServerIsGone(q)
	}
}

// closeIfServerIsGone reports whether it has closed q. The caller holds t.mu.
func (t *Toolbox) closeIfServerIsGone(q *question) bool {
	server, err := t.serverNamed(q.approval.Server)
	gone := err == nil && (server.ID != q.server.ID || server.Disabled && !q.server.Disabled)
	if gone {
		q.failure = fmt.Errorf("the server %s was removed, replaced or switched off before this was answered", q.approval.Server)
		t.settle(q, chat.DecisionDeny)
	}
	return gone
}

// serverNamed returns the zero Server if there is none, as for a built-in tool or the App of a removed server.
func (t *Toolbox) serverNamed(name string) (chat.Server, error) {
	if name == "" {
		return chat.Server{}, nil
	}
	server, err := t.options.Journal.Server(name)
	if errors.Is(err, chat.ErrNotFound) {
		return chat.Server{}, nil
	}
	return server, err
}

// settle closes a question. The caller holds t.mu.
func (t *Toolbox) settle(q *question, decision chat.Decision) {
	delete(t.questions, q.approval.ID)
	q.decision = decision
	t.options.Journal.CloseApproval(q.approval)
	close(q.answered)
}
