package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
)

var errUnattended = errors.New("there is no terminal to ask on")

func (p *program) runCommand() *cobra.Command {
	var earlier earlierChat
	var asJSON bool
	command := &cobra.Command{
		Use:   "run [--continue | --resume ID] [--json] PROMPT",
		Short: "Run one turn and print the answer",
		Long: "Run one turn. The answer goes to standard output, and progress to standard error.\n" +
			"Standard input is read only if PROMPT is absent or ends in a lone -.",
		Example: `  dowser run "What is on example.com?"
  git diff | dowser run "Review this:" -`,
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			var changes *chat.Changes
			var author *chat.Author
			prompt, err := p.readPrompt(ctx, args)
			if err == nil {
				err = p.withHost(func(h *host.Host) error {
					id, err := p.chatID(h, earlier)
					if err != nil {
						return err
					}
					return p.converse(ctx, h, id, h.Chats.CreateRun, func(c *conversation) error {
						defer func() { changes, author = c.changes, c.author }()
						return c.runOnce(ctx, prompt, asJSON)
					})
				})
			}
			if asJSON {
				jsonView{p.Out}.done(changes, author, cmp.Or(context.Cause(ctx), err))
			}
			return err
		},
	}
	p.addChatFlags(command, &earlier)
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON event a line")
	return command
}

func (p *program) readPrompt(ctx context.Context, args []string) (string, error) {
	var piped string
	if len(args) == 0 || args[len(args)-1] == "-" {
		if p.Typed() {
			return "", usageError{errors.New("give a PROMPT, or pipe one in")}
		}
		var err error
		if piped, err = p.ReadAll(ctx); err != nil {
			return "", err
		}
		args = args[:max(0, len(args)-1)]
	}
	prompt := strings.TrimSpace(strings.Join(args, " "))
	// /tool asks nobody, and piped text may be a page or a mail.
	if name, _ := chat.SplitCommand(piped); prompt == "" && name == chat.CommandTool {
		return "", usageError{errors.New("piped text cannot run a tool: give /tool NAME as the PROMPT")}
	}
	prompt = strings.TrimSpace(prompt + "\n\n" + piped)
	if prompt == "" {
		return "", usageError{errors.New("the prompt is empty")}
	}
	return prompt, nil
}

func (c *conversation) runOnce(ctx context.Context, prompt string, asJSON bool) error {
	c.view, c.talk = textView{answer: c.Out, progress: c.Err, reviewed: c.reviewed}, c.Err
	showNudge := func(offer chat.Offer) {
		offers := offer.Source + " offers"
		switch offer.Via {
		case chat.ViaDirectory:
			offers = "Under " + offer.Standing.Label(offer.Source) + ", the directory lists"
		case chat.ViaConvention:
			offers = "On the domain of " + offer.Source + ", Dowser found"
		case chat.ViaPublished:
		}
		c.Err.Linef(console.Dim, "%s %s%s. To answer: dowser chat --resume %s", offers, offerTitle(offer), fixtureBadge(offer.Fixture), c.id)
	}
	if asJSON {
		events := jsonView{c.Out}
		events.started(c.id)
		c.view, showNudge = events, events.nudge
	}
	c.unattended = !c.Attended()
	prompt, err := c.completeToolCommand(ctx, prompt)
	if err != nil {
		return err
	}
	err = c.explainPause(c.send(ctx, prompt))
	if ctx.Err() != nil && !asJSON {
		c.Err.Line(console.Dim, "Stopped.")
	}
	nudges, nudgesErr := c.host.Offers.Pending(c.id)
	for _, nudge := range nudges {
		showNudge(nudge.Offer)
	}
	return errors.Join(c.declined, err, nudgesErr)
}
