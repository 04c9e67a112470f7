package builtin

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/termtext"
)

// commandOutput collects what a command prints, and reports it to the call as it comes.
type commandOutput struct {
	*termtext.Screen
	call             Call
	readers, watcher sync.WaitGroup
	stopWatching     context.CancelFunc
}

// readOutput reads streams until they end. The caller must call finish.
func (w *workspace) readOutput(call Call, streams ...io.Reader) *commandOutput {
	ctx, cancel := context.WithCancel(context.Background())
	output := &commandOutput{Screen: termtext.NewScreen(w.redactor()), call: call, stopWatching: cancel}
	for _, stream := range streams {
		writer := output.Stream()
		output.readers.Go(func() { _, _ = io.Copy(writer, stream) }) // Copying fails only after the stream was closed.
	}
	if call.Printed != nil {
		output.watcher.Go(func() { output.watch(ctx) })
	}
	return output
}

func (o *commandOutput) watch(ctx context.Context) {
	// Each report carries the arguments too.
	ticker := time.NewTicker(max(chat.OutputInterval, chat.SaveInterval(len(o.call.Arguments))))
	defer ticker.Stop()
	var reported chat.CommandOutput
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if now := o.Running(); now != reported {
			reported = now
			o.call.Printed(now)
		}
	}
}

// finish waits for the streams to end, and reports the last lines with how the command ended.
func (o *commandOutput) finish(end chat.CommandOutput) {
	o.readers.Wait()
	o.stopWatching()
	o.watcher.Wait()
	if o.call.Printed != nil {
		last := o.Ended()
		end.Tail, end.Earlier = last.Tail, last.Earlier
		o.call.Printed(end)
	}
}

// exitOf says how a command ended that Dowser did not end.
func exitOf(state *os.ProcessState) (end chat.CommandOutput) {
	if !state.Exited() {
		return chat.CommandOutput{Ending: "Ended by " + state.String()}
	}
	end.Exited(state.ExitCode())
	return end
}
