package cli

import (
	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
)

type providerJSON struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	BaseURL string `json:"base_url"`
	Model   string `json:"model"`
	Default bool   `json:"default"`
}

// providerCommands is `dowser providers`.
type providerCommands struct{ *program }

func (p providerCommands) command() *cobra.Command {
	var asJSON bool
	list := &cobra.Command{
		Use: "list [--json]", Short: "List the providers that are set up", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return p.withHost(func(h *host.Host) error { return p.list(h, asJSON) })
		},
	}
	list.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	remove := &cobra.Command{
		Use: "remove ID", Short: "Forget a provider, with its key and headers", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return p.withHost(func(h *host.Host) error {
				if err := h.Models.Remove(args[0]); err != nil {
					return err
				}
				p.Out.Linef(console.Plain, "Removed %s. In its chats, /model chooses another model.", args[0])
				return nil
			})
		},
	}
	return group("providers", "List or remove the providers of models; `dowser configure` adds one", list, remove)
}

func (p providerCommands) list(h *host.Host, asJSON bool) error {
	providers, err := h.Models.SavedProviders()
	if err != nil {
		return err
	}
	objects, rows := []providerJSON{}, [][]string{{"ID", "BASE URL", "MODEL", "NOTES"}}
	for _, provider := range providers {
		note := ""
		if provider.Default {
			note = "default for new chats"
		}
		objects = append(objects, providerJSON{provider.ID, provider.Name, provider.Address, provider.Model, provider.Default})
		rows = append(rows, []string{provider.ID, provider.Address, provider.Model, note})
	}
	switch {
	case asJSON:
		return printJSON(p.Out, objects)
	case len(objects) == 0:
		p.Out.Line(console.Plain, "No provider is set up. `dowser configure` adds one.")
	default:
		printTable(p.Out, rows)
	}
	return nil
}
