package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var noWithReason = lazyregexp.New(`(?is)^no?[\s,:.]+(.+)`)

// offerAnswers prints the rarer answers to a question about a call, and returns the question.
func (a *attendant) offerAnswers(approval chat.Approval) string {
	if approval.CanConfine() {
		a.talk.Line(console.Dim, "  f         work confined: in this chat, commands and edits need no approval, but get only this folder and no network")
	}
	if approval.ForChat && approval.Needs == "" {
		a.talk.Line(console.Dim, "  c         as a, but only in this chat")
	}
	if approval.Caller == chat.CallerModel {
		a.talk.Line(console.Dim, "  n REASON  deny, and tell the model why")
	}
	if notes := approval.Confinability.Notes(); notes != "" {
		a.talk.Line(console.Dim, "  "+chat.RevealLine(notes))
	}
	switch {
	case approval.Needs == chat.AccessNetwork:
		return "Let it use the network, still confined? y once, c every command of this chat, n deny [y/c/N]"
	case approval.Needs != "" && approval.Shell != nil:
		return "Run it unconfined, with all of your rights, this once? [y/N]"
	case approval.Needs != "":
		return "Allow it this once? [y/N]"
	case approval.Reads:
		return "Allow it? y once, a always for this tool, r always for all reading operations of this API, n deny [y/a/r/N]"
	}
	return fmt.Sprintf("Allow it? y once, a always for %s, n deny [y/a/N]", chat.RevealLine(cmp.Or(approval.Scope, "this tool")))
}

// readDecision takes whatever is none of the question's answers for a no.
func readDecision(approval chat.Approval, answer string) (decision chat.Decision, reason string) {
	answer = strings.TrimSpace(answer)
	if match := noWithReason().FindStringSubmatch(answer); match != nil {
		return chat.DecisionDeny, match[1]
	}
	var offered bool
	switch strings.ToLower(answer) {
	case "y", "yes", "o", "once":
		decision, offered = chat.DecisionOnce, true
	case "a", "always":
		decision, offered = chat.DecisionAlways, approval.Kind == "" && approval.Needs == ""
	case "r", "reading":
		decision, offered = chat.DecisionReads, approval.Reads
	case "c", "chat":
		decision, offered = chat.DecisionChat, approval.ForChat
	case "f", "confine", "confined":
		decision, offered = chat.DecisionConfine, approval.CanConfine()
	}
	if !offered {
		return chat.DecisionDeny, ""
	}
	return decision, ""
}
