package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
)

func (p *program) agentCommand() *cobra.Command {
	list := listing[chat.ExternalAgent, agentJSON]{
		short: "List the external agents", load: func(h *host.Host) ([]chat.ExternalAgent, error) { return h.Agents.List() }, toJSON: newAgentJSON,
		heading: []string{"ID", "NAME", "COMMAND", "STATE"},
		row: func(agent chat.ExternalAgent) []string {
			state := "available"
			if !agent.Available {
				state = strings.TrimSuffix("not found: "+agent.Install, ": ")
			}
			return []string{agent.ID, agent.Name, quoteWords(append([]string{agent.Command}, agent.Args...)), state}
		},
	}
	add := &cobra.Command{
		Use: "add NAME -- COMMAND...", Short: "Add a command that speaks ACP", Args: cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			return p.withHost(func(h *host.Host) error {
				agent, err := h.Agents.Add(args[0], args[1], args[2:])
				if err != nil {
					return err
				}
				if !agent.Available {
					p.Err.Linef(console.Yellow, "The command %q was not found.", agent.Command)
				}
				p.Out.Linef(console.Plain, "Added %s. To use it: dowser chat --agent %s", agent.Name, agent.ID)
				return nil
			})
		},
	}
	remove := &cobra.Command{
		Use: "remove NAME", Short: "Remove an agent that you added", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			err := p.withHost(func(h *host.Host) error { return h.Agents.Remove(args[0]) })
			if err == nil {
				p.Out.Linef(console.Plain, "Removed %s.", args[0])
			}
			return err
		},
	}
	return group("agent", "List, show, add and remove external agents", list.command(p), p.agentShowCommand(), add, remove)
}

func (p *program) addSetupFlags(command *cobra.Command, resume *string) {
	command.Flags().StringVar(resume, "resume", "", "continue the chat with this `ID`")
	command.Flags().StringArrayVar(&p.attached, "attach", nil, "send this document, image or text `FILE` with the first message; may be repeated")
	command.Flags().StringVar(&p.setup.Agent, "agent", "", "run the chat on the agent with this `ID`; dowser is the built-in one")
	command.Flags().StringVar(&p.setup.Folder, "folder", "", "let the agent work in this `FOLDER`; \"\" is none")
	command.Flags().StringVar(&p.setup.Mode, "mode", "", "put an external agent in this `MODE`; see dowser agent show")
	command.Flags().StringVar(&p.setup.Model, "agent-model", "", "have an external agent use this `MODEL`")
	command.Flags().StringVar(&p.setup.Effort, "effort", "", "have the chat's model reason with this `EFFORT`")
	command.Flags().BoolVar(&p.confine, "confine", false, "run commands confined to the folder, and change its files, without asking")
	command.Flags().Func("instructions", "give the chat this `TEXT` as its own instructions; \"\" removes them", func(text string) error {
		p.instructions = &text
		return nil
	})
	completeFlag(command, "resume", p.completeChatID)
	completeFlag(command, "agent", p.completeAgent)
	completeFlag(command, "folder", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	command.PreRun = func(*cobra.Command, []string) { p.folderGiven = command.Flags().Changed("folder") }
}

// withSetup runs use once the chat is as the flags ask.
func (p *program) withSetup(ctx context.Context, c *conversation, use func(*conversation) error) error {
	for _, path := range p.attached {
		if err := c.attachFile(ctx, path); err != nil {
			return err
		}
	}
	if p.instructions != nil {
		if err := c.host.Instructions.Set(c.id, *p.instructions); err != nil {
			return err
		}
	}
	if p.folderGiven && p.setup.Folder == "" {
		if err := c.host.Agents.SetChatFolder(c.id, ""); err != nil {
			return err
		}
	}
	for _, step := range []struct {
		value string
		set   func(chatID, value string) error
	}{{p.setup.Agent, c.host.Agents.SetChatAgent}, {p.setup.Folder, c.host.Agents.SetChatFolder}} {
		if step.value == "" {
			continue
		}
		if err := step.set(c.id, step.value); err != nil {
			return err
		}
	}
	for _, kind := range chat.ChoiceKinds() {
		if id := *p.setup.Chosen(kind); id != "" {
			if err := c.chooseByFlag(ctx, kind, id); err != nil {
				return err
			}
		}
	}
	if p.confine {
		if err := p.startConfined(c); err != nil {
			return err
		}
	}
	return use(c)
}

// choose asks an agent's question. Anything but an option's number or a yes is a no.
func (a *attendant) choose(ctx context.Context, approval chat.Approval) error {
	a.Interject(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if approval.Kind == chat.ApprovalAgentSignIn {
		a.talk.Linef(console.Accent, "%s needs you to sign in.", approval.Agent)
		a.quote(approval.Message)
		for _, command := range approval.Commands {
			a.talk.Linef(console.Plain, "  %s: run this in another terminal: %s", console.OneLine(command.Name, nameLimit), console.OneLine(command.Line, remarkLimit))
		}
	} else {
		a.talk.Linef(console.Accent, "%s wants to run a tool of its own:", approval.Agent)
		if approval.Shell == nil {
			a.quote(chat.Reveal(approval.Title))
		}
		a.showRequest(approval)
	}
	a.showChanges(approval)
	for i, option := range approval.Options {
		a.talk.Linef(console.Plain, "  %d  %s", i+1, console.OneLine(strings.TrimSuffix(option.Name+": "+option.Description, ": "), remarkLimit))
	}
	answer, err := a.Ask(ctx, fmt.Sprintf("Which? [1-%d/y/N]", len(approval.Options)))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	if number, _ := strconv.Atoi(answer); number >= 1 && number <= len(approval.Options) {
		return unlessClosed(a.host.Tools.Choose(approval.ID, approval.Options[number-1].ID))
	} else if answer == "y" || answer == "yes" {
		return unlessClosed(a.host.Tools.Answer(approval.ID, chat.DecisionOnce))
	}
	return unlessClosed(a.host.Tools.Answer(approval.ID, chat.DecisionDeny))
}

// callName prefers the title of an agent's own tool, whose name is only its kind.
func callName(call *chat.ToolCall) string {
	if call.Agent != "" {
		return cmp.Or(call.Title, call.CatalogName)
	}
	return call.CatalogName
}

func (v textView) thought(text string) {
	v.answer.EndLine()
	v.progress.Line(console.Dim, "Thought: "+console.OneLine(text, remarkLimit))
}

func (v textView) plan(steps []chat.PlanStep) {
	marks := map[string]string{"pending": "[ ] ", "in_progress": "[>] ", "completed": "[x] "}
	v.answer.EndLine()
	v.progress.Line(console.Dim, "Plan:")
	for _, step := range steps {
		v.progress.Line(console.Dim, "  "+marks[step.Status]+console.OneLine(step.Text, remarkLimit))
	}
}
