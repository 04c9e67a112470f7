package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	usualShellSeconds = 120
	maxShellSeconds   = 3600
	maxCommandBytes   = 100_000
	// drainTime ends the wait for a daemon that holds the output open.
	drainTime = time.Second
)

var aboutSignIn = lazyregexp.New(`(?i)\bauth\b|authenticat|authori[sz]|_token|(access|api|auth)[ _-]?(token|key)|credential|password|secret|(log|sign)(ged|ed)? ?in\b|\b40[13]\b`)

func shellProgram() (name string, options []string) {
	if runtime.GOOS == "windows" {
		return "powershell", []string{"-NoProfile", "-NonInteractive", "-Command"}
	}
	return "/bin/sh", []string{"-c"}
}

func (w *workspace) shell() Tool {
	program, _ := shellProgram()
	tool := w.tool(&mcp.Tool{
		Name: "shell", Title: "Run a command",
		Description: "Run a command with " + program + " in the chat's folder, and get its output. It has no input, terminal or editor, keeps no state between calls, " +
			"gets no variable that is a credential, and whatever it starts ends with it. Prefer the file tools to read, search and edit.",
		InputSchema: json.RawMessage(`{"type": "object", "required": ["command"], "properties": {"command": {"type": "string"},
			"timeout": {"type": "integer", "minimum": 1, "maximum": 3600, "description": "Seconds to wait; 120 if not given"}, ` + accessProperty + `}}`),
	}, w.reviewShell, w.runShell)
	tool.Group = "shell"
	return tool
}

func parseShell(arguments json.RawMessage) (command string, timeout time.Duration, err error) {
	var asked struct {
		Command string
		Timeout int
	}
	// Of two commands, an approval might show the one that does not run.
	commands := 0
	for name := range gjson.ParseBytes(arguments).ForEach {
		if strings.EqualFold(name.Str, "command") {
			commands++
		}
	}
	if commands > 1 {
		return "", 0, errors.New(`"command" is given more than once`)
	}
	err = json.Unmarshal(arguments, &asked)
	command = strings.TrimSpace(asked.Command)
	if err != nil || command == "" || len(command) > maxCommandBytes || asked.Timeout < 0 || asked.Timeout > maxShellSeconds {
		return "", 0, fmt.Errorf(`shell needs "command", of up to %d bytes, and may have "timeout", from 1 to %d seconds`, maxCommandBytes, maxShellSeconds)
	}
	return command, time.Duration(cmp.Or(asked.Timeout, usualShellSeconds)) * time.Second, nil
}

func (w *workspace) reviewShell(call Call) Review {
	command, _, err := parseShell(call.Arguments)
	if err != nil {
		return Review{Exempt: true, Refusal: err}
	}
	folder, err := w.open(call.Folder)
	if err != nil {
		return Review{Exempt: true, Refusal: err}
	}
	defer func() { _ = folder.Close() }() // Nothing is written through it.
	scope, former := commandScope(command, func(path string) bool {
		_, err := folder.resolve(path)
		return err == nil
	})
	review := Review{Command: command, Scope: scope + " in " + call.Folder, Confinable: true, Needs: askedAccess(call.Arguments)}
	if former != "" {
		review.FormerScope = former + " in " + call.Folder
	}
	return review
}

// unattended returns the variables under which a program fails or goes on, where
// it would wait for a person in an editor, a pager or a password dialog.
func unattended() map[string]string {
	return map[string]string{
		"EDITOR": "false", "VISUAL": "false", "GIT_EDITOR": "false", "GIT_SEQUENCE_EDITOR": "false", "HGEDITOR": "false", "SVN_EDITOR": "false",
		"PAGER": "cat", "GIT_PAGER": "cat", "MANPAGER": "cat", "NO_COLOR": "1",
		"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never", "SUDO_ASKPASS": "", "GPG_TTY": "",
	}
}

func (w *workspace) runShell(ctx context.Context, call Call) (string, error) {
	command, timeout, err := parseShell(call.Arguments)
	if err != nil {
		return "", err
	}
	program, options := shellProgram()
	child, err := w.launcher.Start(ctx, process.Spec{
		Command: program, Args: append(options, command), Dir: call.Folder, UserEnviron: true, Withhold: secrets.IsVariable,
		Env: unattended(), Confine: w.confinementOf(call),
	})
	if err != nil {
		return "", err
	}
	_ = child.Stdin.Close() // A command that reads gets the end of input at once.
	output := w.readOutput(call, child.Stdout, child.Stderr)
	// failure is for the model, and end for the person.
	var failure string
	var end chat.CommandOutput
	select {
	case <-child.Exited():
		cutOff := time.AfterFunc(drainTime, child.Close)
		output.readers.Wait()
		cutOff.Stop()
		end = exitOf(child.State())
		if !child.State().Success() {
			failure = "The command failed: " + child.State().String()
			if withheld := w.withheld(ctx, command+"\n"+output.String()); withheld != "" {
				end.Note = "Dowser keeps these credentials from every command: " + withheld + "."
				failure += ".\nDowser keeps these credentials of the user's from every command: " + withheld +
					". If it needs one, ask the user to run it, or to use the program's own sign-in, such as `gh auth login`"
			}
		}
	case <-time.After(timeout):
		failure = fmt.Sprintf("The command was ended after %v. A larger timeout gives it longer", chat.SpellDuration(timeout))
		end.Ending = fmt.Sprintf("Timed out after %v", chat.SpellDuration(timeout))
	case <-ctx.Done():
		failure = "The command was stopped before its end"
		end.Ending = "Stopped"
	}
	child.Close()
	forPerson, forModel := explainConfinement(call, child, failure != "" && ctx.Err() == nil, output.String())
	end.Note = sentences(end.Note, forPerson)
	output.finish(end)
	if failure != "" {
		return "", fmt.Errorf("%s\n%s", sentences(failure+".", forModel), output.String())
	}
	result := cmp.Or(output.String(), "[The command succeeded, with no output.]")
	if forModel != "" {
		result = "[" + forModel + "]\n" + result
	}
	return result, nil
}

// withheld names the variables that a failed command did not get, if its text or output speaks of signing in.
func (w *workspace) withheld(ctx context.Context, said string) string {
	if !aboutSignIn().MatchString(said) {
		return ""
	}
	var names []string
	for _, entry := range w.launcher.Environ(ctx) {
		name, value, _ := strings.Cut(entry, "=")
		if secrets.IsVariable(name, value) && !strings.HasPrefix(name, "DOWSER_") {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
