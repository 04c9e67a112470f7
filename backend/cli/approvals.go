package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
)

func (p *program) approvalsCommand() *cobra.Command {
	list := listing[chat.Grant, grantJSON]{
		short:   "List what you have allowed always, or for a chat",
		empty:   "No approval is remembered.",
		load:    func(h *host.Host) ([]chat.Grant, error) { return h.Servers.Grants() },
		toJSON:  newGrantJSON,
		heading: []string{"SUBJECT", "SERVER", "SCOPE", "CHAT"},
		row: func(grant chat.Grant) []string {
			return []string{grant.Subject, cmp.Or(grant.Server, "built in"), cmp.Or(grant.Scope, "any"), cmp.Or(grant.ChatID, "all")}
		},
	}
	var all bool
	revoke := &cobra.Command{
		Use: "revoke (SUBJECT [SCOPE] | SERVER | --all)", Short: "Forget approvals, so that they are asked for again", Args: cobra.MaximumNArgs(2),
		Example: "  dowser approvals revoke notes__delete\n  dowser approvals revoke fetch example.com",
		RunE: func(_ *cobra.Command, args []string) error {
			if all == (len(args) > 0) || !all && args[0] == "" {
				return usageError{errors.New("give either what to revoke, or --all")}
			}
			return p.withHost(func(h *host.Host) error { return p.revoke(h, args) })
		},
	}
	revoke.Flags().BoolVar(&all, "all", false, "revoke every approval")
	return group("approvals", "List and revoke remembered approvals", list.command(p), revoke)
}

func (p *program) revoke(h *host.Host, args []string) error {
	grants, err := h.Servers.Grants()
	if err != nil {
		return err
	}
	count := 0
	for _, grant := range grants {
		if len(args) > 0 && args[0] != grant.Subject && args[0] != grant.Server || len(args) > 1 && args[1] != grant.Scope {
			continue
		}
		if err := h.Servers.Revoke(grant); err != nil {
			return err
		}
		count++
	}
	if count == 0 && len(args) > 0 {
		return fmt.Errorf("no approval is for %s; `dowser approvals list` shows them", quoteWords(args))
	}
	p.Out.Linef(console.Plain, "Revoked %s.", counted(count, "approval"))
	return nil
}
