package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
)

const webSearchChoices = "exa | parallel | searxng URL | off"

func webSearchCommand(p *program) *cobra.Command {
	return &cobra.Command{
		Use:       "web-search [" + webSearchChoices + "]",
		Short:     "List the search engines and who sees the queries, or turn one on or off",
		Args:      cobra.MaximumNArgs(2),
		ValidArgs: []string{"exa", "parallel", "searxng", "off"},
		RunE: func(command *cobra.Command, words []string) error {
			return p.withHost(func(h *host.Host) error { return listOrChooseSearch(command.Context(), h, p.Out, words) })
		},
	}
}

// chooseSearchInChat is /web-search.
func chooseSearchInChat(d *dialogue, ctx context.Context, argument string) error { //nolint:revive // It has the form of a method of dialogue.
	return listOrChooseSearch(ctx, d.host, d.talk, strings.Fields(argument))
}

func listOrChooseSearch(ctx context.Context, h *host.Host, to *console.Printer, words []string) error {
	if len(words) == 0 {
		return listSearchEngines(h, to)
	}
	id, address := strings.ToLower(words[0]), strings.Join(words[1:], " ")
	switch {
	case id == "searxng", address == "" && (id == "exa" || id == "parallel"):
	case address == "" && id == "off":
		if err := h.WebSearch.TurnOff(); err != nil {
			return err
		}
		to.Line(console.Plain, "Web search is off.")
		return nil
	default:
		return usageError{errors.New("give one of " + webSearchChoices)}
	}
	if err := h.WebSearch.TurnOn(ctx, id, address); err != nil {
		return err
	}
	engines, err := h.WebSearch.Engines()
	for _, engine := range engines {
		if engine.ID == id {
			to.Linef(console.Plain, "Web search is on in all chats, through %s. %s", engine.Address, engine.Privacy)
		}
	}
	return err
}

func listSearchEngines(h *host.Host, to *console.Printer) error {
	engines, err := h.WebSearch.Engines()
	if err != nil {
		return err
	}
	states := map[string]string{"on": "on", "some": "on in some chats", "off": "off"}
	for _, engine := range engines {
		to.Line(console.Bold, strings.TrimSpace(engine.ID+" ("+states[engine.State]+") "+engine.Address))
		to.Line(console.Plain, "  "+engine.Privacy)
	}
	to.Line(console.Dim, "To choose, add one of: "+webSearchChoices)
	return nil
}
