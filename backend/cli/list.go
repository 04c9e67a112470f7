package cli

import (
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
)

// listing describes a `list [--json]` command.
type listing[Entry, JSON any] struct {
	short, empty string
	load         func(*host.Host) ([]Entry, error)
	toJSON       func(Entry) JSON
	heading      []string
	row          func(Entry) []string
}

func (l listing[Entry, JSON]) command(p *program) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "list [--json]", Short: l.short, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return p.withHost(func(h *host.Host) error {
				entries, err := l.load(h)
				if err != nil {
					return err
				}
				return l.print(p, entries, asJSON)
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return command
}

func (l listing[Entry, JSON]) print(p *program, entries []Entry, asJSON bool) error {
	objects, rows := []JSON{}, [][]string{l.heading}
	for _, entry := range entries {
		objects, rows = append(objects, l.toJSON(entry)), append(rows, l.row(entry))
	}
	switch {
	case asJSON:
		return printJSON(p.Out, objects)
	case len(entries) == 0:
		p.Err.Line(console.Plain, l.empty)
	default:
		printTable(p.Out, rows)
	}
	return nil
}

func printTable(to *console.Printer, rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = console.OneLine(cell, remarkLimit)
		}
		_, _ = table.Write([]byte(strings.Join(row, "\t") + "\n")) // A Builder takes all.
	}
	_ = table.Flush()
	for line := range strings.Lines(text.String()) {
		to.Line(console.Plain, strings.TrimRight(line, " \n"))
	}
}

func localTime(ms int64) string { return time.UnixMilli(ms).Format("2006-01-02 15:04") }

// changeCommand returns a command that makes one change to what its argument
// names, and then prints done, a format for that name.
func (p *program) changeCommand(use, short, done string, change func(*host.Host, string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return p.withHost(func(h *host.Host) error {
				if err := change(h, args[0]); err != nil {
					return err
				}
				p.Out.Linef(console.Plain, done, args[0])
				return nil
			})
		},
	}
}
