package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/toolresult"
)

func (p *program) callCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "call SERVER__TOOL [JSON]",
		Short:   "Call one tool, with no model and no chat",
		Long:    "Call one tool and print the text of its result. JSON is its arguments, or - to read them from a pipe.",
		Example: `  dowser call fetch '{"url": "https://example.com"}'`,
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			ctx, text := command.Context(), strings.Join(args[1:], "")
			if text == "-" {
				var err error
				if text, err = p.ReadAll(ctx); err != nil {
					return err
				}
			}
			arguments, err := parseArguments(text)
			if err != nil {
				return usageError{err}
			}
			return p.withHost(func(h *host.Host) error {
				return p.call(ctx, h, args[0], arguments, asJSON)
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the whole result as JSON")
	return command
}

func (p *program) call(ctx context.Context, h *host.Host, name string, arguments json.RawMessage, asJSON bool) error {
	var item chat.Item
	progress := make(chan chat.Progress, 1)
	report := func(latest chat.Progress) {
		select {
		case progress <- latest:
		default: // The terminal is behind, or waits for an answer.
		}
	}
	err := p.attend(ctx, h, progress, func(ctx context.Context) (err error) {
		item, err = h.Tools.CallForUser(ctx, name, arguments, report)
		return err
	})
	if !item.Status.Final() || item.Call == nil {
		return err
	}
	return errors.Join(err, p.printResult(item, asJSON))
}

func parseArguments(text string) (json.RawMessage, error) {
	var arguments json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(text), "{}")), &arguments); err != nil {
		return nil, fmt.Errorf("the arguments are not JSON: %w", err)
	}
	if arguments[0] != '{' {
		return nil, errors.New(`the arguments must be a JSON object, such as {"name": "value"}`)
	}
	return arguments, nil
}

func (p *program) printResult(item chat.Item, asJSON bool) error {
	if asJSON {
		if err := printJSON(p.Out, item.Call.Result); err != nil {
			return err
		}
	}
	if item.Status != chat.StatusDone {
		return callError(item)
	}
	if !asJSON {
		p.Out.Line(console.Plain, toolresult.ForUser(item.Call))
		if item.Call.App != nil {
			p.Err.Line(console.Dim, "This tool has an App, which shows when you call it in the Dowser window.")
		}
	}
	return nil
}
