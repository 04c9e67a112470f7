package chat

import (
	"fmt"
	"time"
)

// OutputInterval is how often the output of a running command is shown anew.
const OutputInterval = 100 * time.Millisecond

// CommandOutput is the end of what a command has printed. The call's result has the rest.
type CommandOutput struct {
	// Tail holds the last lines, with no control character but line feeds and tabs.
	Tail string `json:"tail"`
	// Earlier counts the lines before Tail.
	Earlier int `json:"earlier,omitempty"`
	// ExitCode is set if the command exited by itself.
	ExitCode *int `json:"exitCode,omitempty"`
	// Ending says in a few words how the command ended, if that is known.
	Ending string `json:"ending,omitempty"`
	// Note is what Dowser has to add, such as why the command may have failed.
	Note string `json:"note,omitempty"`
}

// Exited records the command's exit code.
func (o *CommandOutput) Exited(code int) { o.ExitCode, o.Ending = &code, fmt.Sprintf("Exit %d", code) }
