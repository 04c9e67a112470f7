package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/discovery"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/internal/userpath"
)

func (p *program) discoverCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "discover SITE [--json]", Short: "Show what a site publishes, whatever the discovery mode", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return p.withHost(func(h *host.Host) error {
				findings, err := h.Offers.Discover(command.Context(), args[0])
				if err != nil {
					return fmt.Errorf("%.200s: %w", args[0], err)
				}
				if err := p.printFindings(findings, asJSON); err != nil {
					return err
				}
				if site := findings.Site; len(findings.Entries) == 0 && site.Outcome != chat.OutcomeNothing {
					return fmt.Errorf("%s was not read: %s", site.Name, site.Detail)
				}
				return nil
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func (p *program) checkCommand() *cobra.Command {
	var asJSON bool
	var address string
	command := &cobra.Command{
		Use: "check FILE [--base URL] [--json]", Short: "Read one catalog, card or skills index, and fetch nothing", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			var base *url.URL
			var err error
			if address != "" {
				if base, err = netguard.ParseURL(address); err != nil {
					return usageError{fmt.Errorf("--base: %w", err)}
				}
			}
			data, err := p.readFile(command.Context(), args[0], format.MaxSize+1)
			if err != nil {
				return err
			}
			document := format.Read(data, base)
			findings := discovery.Findings{Entries: document.Entries}
			for _, problem := range document.Problems {
				findings.Problems = append(findings.Problems, discovery.Problem{Path: problem.Path, Message: problem.Message})
			}
			return p.printFindings(findings, asJSON)
		},
	}
	command.Flags().StringVar(&address, "base", "", "the `URL` at which the file is published, for relative addresses")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

// readFile returns up to limit bytes of a file, or piped input for "-".
func (p *program) readFile(ctx context.Context, name string, limit int64) ([]byte, error) {
	if name == "-" {
		text, err := p.ReadAll(ctx)
		return []byte(text), err
	}
	path, err := userpath.File(name, userpath.Home(p.environ))
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, limit))
	return data, errors.Join(err, file.Close())
}

func (p *program) printFindings(findings discovery.Findings, asJSON bool) error {
	report := newFindingsJSON(findings)
	if asJSON {
		return printJSON(p.Out, report)
	}
	if len(report.Entries) == 0 {
		p.Out.Line(console.Plain, "Nothing is published.")
	}
	for _, entry := range report.Entries {
		p.Out.Linef(console.Bold, "%s: %s%s", cmp.Or(entry.Format, entry.Kind), cmp.Or(entry.Name, "(no name)"), fixtureBadge(entry.Fixture))
		for _, row := range [][2]string{{"address", entry.URL}, {"endpoint", entry.Endpoint}, {"calls", entry.APIURL}, {"auth", entry.Auth}, {"via", entry.Via}, {"not offered", entry.Note}} {
			if row[1] != "" {
				p.Out.Linef(console.Plain, "  %-12s %s", row[0], console.OneLine(row[1], remarkLimit))
			}
		}
	}
	if len(report.Problems) > 0 {
		p.Out.Line(console.Yellow, "\nProblems")
	}
	var document string
	for _, problem := range report.Problems {
		if problem.Document != document {
			document = problem.Document
			p.Out.Line(console.Dim, document)
		}
		p.Out.Linef(console.Plain, "  %s: %s", cmp.Or(problem.Path, "/"), problem.Message)
	}
	return nil
}
