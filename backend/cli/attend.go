package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/journal"
)

// attendant puts the host's questions to the user.
type attendant struct {
	*console.Console
	host   *host.Host
	events *journal.Subscription
	// talk is where Dowser itself speaks to the user.
	talk *console.Printer
	// unattended declines every question, and declined then says why.
	unattended bool
	declined   error
	// progress is that of a call outside a chat, which makes no events.
	progress <-chan chat.Progress
	// reviewed holds the calls whose diffs a question has shown.
	reviewed map[int64]bool
}

// attend runs work outside any chat, with questions on standard error.
func (p *program) attend(ctx context.Context, h *host.Host, progress <-chan chat.Progress, work func(context.Context) error) error {
	a := &attendant{Console: p.Console, host: h, events: h.Events.Subscribe(), talk: p.Err, unattended: !p.Attended(), progress: progress, reviewed: map[int64]bool{}}
	defer a.events.Close()
	err := a.during(ctx, work)
	return errors.Join(a.declined, err)
}

// during runs work that is no turn, and meanwhile shows sign-ins and asks its questions.
func (a *attendant) during(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- work(ctx) }()
	for {
		select {
		case err := <-done:
			for _, event := range a.events.Take() {
				a.showSignIn(event)
			}
			return err
		case progress := <-a.progress:
			printProgress(a.talk, progress)
		case <-a.events.Ready():
			if err := a.react(ctx, a.events.Take()); err != nil {
				cancel()
				return cmp.Or(err, <-done)
			}
		}
	}
}

func (a *attendant) react(ctx context.Context, events []chat.Event) error {
	for _, event := range events {
		a.showSignIn(event)
		if event.Type == chat.EventApproval && !slices.ContainsFunc(events, func(other chat.Event) bool {
			return other.Type == chat.EventApprovalClosed && other.Approval.ID == event.Approval.ID
		}) {
			if err := a.answer(ctx, *event.Approval); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *attendant) showSignIn(event chat.Event) {
	if event.Type == chat.EventSignIn && event.SignIn.URL != "" {
		a.talk.Linef(console.Accent, "Sign in to %s in your browser; Ctrl-C gives up. If no browser opens, go to:", cmp.Or(event.SignIn.Title, event.SignIn.Server))
		a.talk.Line(console.Plain, "  "+event.SignIn.URL)
	}
}

// answer settles one approval. The end of input is a no.
func (a *attendant) answer(ctx context.Context, approval chat.Approval) error {
	if len(approval.Options) > 0 && !a.unattended {
		return a.choose(ctx, approval)
	}
	for {
		decision, reason, err := a.decide(ctx, approval)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if decision == chat.DecisionDeny {
			return unlessClosed(a.host.Tools.Deny(approval.ID, reason))
		}
		if approval.Kind != chat.ApprovalForm {
			return unlessClosed(a.host.Tools.Answer(approval.ID, decision))
		}
		if err = unlessClosed(a.submitForm(ctx, approval)); err == nil || ctx.Err() != nil {
			return err
		} else if errors.Is(err, io.EOF) {
			return unlessClosed(a.host.Tools.Answer(approval.ID, chat.DecisionDeny))
		}
		a.talk.Linef(console.Red, "  %s", console.OneLine(err.Error(), remarkLimit))
	}
}

// unlessClosed overlooks an answer to a question that was withdrawn meanwhile.
func unlessClosed(err error) error {
	if errors.Is(err, chat.ErrNotFound) {
		return nil
	}
	return err
}

func (a *attendant) submitForm(ctx context.Context, approval chat.Approval) error {
	if approval.Schema == nil {
		return a.host.Tools.SubmitForm(approval.ID, nil)
	}
	values, err := a.fillForm(ctx, approval.Schema, []byte("null"))
	if err != nil {
		return err
	}
	text, err := encodeJSON(values, "")
	if err != nil {
		return err
	}
	return a.host.Tools.SubmitForm(approval.ID, []byte(text))
}

// decide shows the whole of what is asked, and reads the user's decision. A no may have a reason.
func (a *attendant) decide(ctx context.Context, approval chat.Approval) (decision chat.Decision, reason string, err error) {
	if a.unattended {
		a.declined = whyDeclined(approval)
		return chat.DecisionDeny, "", nil
	}
	a.Interject(ctx)
	if ctx.Err() != nil {
		return chat.DecisionDeny, "", context.Cause(ctx)
	}
	answer, err := a.Ask(ctx, a.describe(approval))
	if err != nil {
		return chat.DecisionDeny, "", err
	}
	decision, reason = readDecision(approval, answer)
	return decision, reason, nil
}

// describe prints an approval and returns its question.
func (a *attendant) describe(approval chat.Approval) string {
	server := serverTitle(a.host, approval.Server)
	switch approval.Kind {
	case chat.ApprovalPin:
		a.talk.Linef(console.Accent, "%s has a question that it can ask only with protocol %s. The tool has stopped there.", server, approval.Scope)
		return "Pin the server to that version, and run the tool again? [y/N]"
	case chat.ApprovalSignIn:
		a.talk.Linef(console.Accent, "%s needs you to sign in. The call then goes on.", server)
		return "Sign in through your browser? [y/N]"
	case chat.ApprovalForm:
		a.talk.Linef(console.Accent, "The server %s asks:", server)
		a.quote(approval.Message)
		if approval.Schema == nil {
			return "Agree? [y/N]"
		}
		return "Fill in its form? [y/N]"
	case chat.ApprovalLink:
		a.talk.Linef(console.Accent, "The server %s asks you to open a page:", server)
		a.quote(approval.Message)
		a.talk.Linef(console.Plain, "  Address: %s", console.OneLine(approval.URL, len(approval.URL)))
		if link, err := url.Parse(approval.URL); err == nil {
			a.talk.Linef(console.Bold, "  Site:    %s", console.OneLine(link.Host, len(link.Host)))
		}
		return "Open it in your browser? [y/N]"
	default:
		a.talk.Linef(console.Accent, "The model wants to run %s", console.OneLine(approval.CatalogName, remarkLimit))
		a.talk.Linef(console.Plain, "  Server:    %s", cmp.Or(server, "built into Dowser"))
		if len(approval.Diffs) == 0 {
			a.showRequest(approval)
		}
		a.showChanges(approval)
		if approval.Warning != "" {
			a.talk.Linef(console.Yellow, "  %s", console.OneLine(approval.Warning, remarkLimit))
		}
		return a.offerAnswers(approval)
	}
}

// showRequest prints a call's command if it has one, and else its arguments.
func (a *attendant) showRequest(approval chat.Approval) {
	const linesAtAGlance = 10
	shell := approval.Shell
	if shell == nil && string(approval.Arguments) == "{}" {
		return
	}
	if shell == nil {
		a.talk.Linef(console.Plain, "  Arguments: %s", strings.ReplaceAll(showJSON(approval.Arguments, "  "), "\n", "\n  "))
		return
	}
	for _, detail := range shell.Details {
		a.talk.Line(console.Dim, "  "+detail)
	}
	a.talk.Line(console.Plain, "  Command:")
	a.quote(shell.Command)
	if lines := strings.Count(shell.Command, "\n") + 1; lines > linesAtAGlance {
		a.talk.Linef(console.Yellow, "  The command has %d lines. Read it from its start.", lines)
	}
}

func (a *attendant) showChanges(approval chat.Approval) {
	for _, diff := range approval.Diffs {
		a.talk.Line(console.Bold, "  "+chat.RevealLine(diff.Path))
		printDiff(a.talk, diff, 0)
		a.reviewed[approval.ItemID] = true
	}
}

// quote marks each line, so that none of a server's passes for Dowser's own.
func (a *attendant) quote(text string) {
	for line := range strings.Lines(console.Clean(text)) {
		a.talk.Line(console.Plain, "  | "+line)
	}
}

func whyDeclined(approval chat.Approval) error {
	message := console.OneLine(approval.Message, remarkLimit)
	switch approval.Kind {
	case chat.ApprovalAgentSignIn:
		return fmt.Errorf("%s needs a sign-in, and %w. Run this in a terminal", approval.Agent, errUnattended)
	case chat.ApprovalPin:
		return fmt.Errorf("%s can ask its question only with protocol %s. Run `dowser server pin %[1]s %[2]s` first", approval.Server, approval.Scope)
	case chat.ApprovalSignIn:
		return fmt.Errorf("%s needs a sign-in, and %w. Run `dowser server login %[1]s` first", approval.Server, errUnattended)
	case chat.ApprovalForm:
		return fmt.Errorf("declined a question of %s (%q): %w. Run this in a terminal", approval.Server, message, errUnattended)
	case chat.ApprovalLink:
		return fmt.Errorf("declined to open %s for %s (%q): %w. Run this in a terminal", approval.URL, approval.Server, message, errUnattended)
	default:
		if approval.Needs != "" {
			return fmt.Errorf("denied a call of %s: it goes beyond the chat's confinement, and %w. Run this in a terminal", approval.CatalogName, errUnattended)
		}
		return fmt.Errorf("denied a call of %s: it needs approval, and %w. "+
			"Run this in a terminal, or allow every call with --approval-mode auto (the approval_mode setting)", approval.CatalogName, errUnattended)
	}
}
