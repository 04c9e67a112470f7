package agents_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
)

func TestAnAgentsCommandHasItsLastLinesAndExitCode(t *testing.T) {
	t.Parallel()
	const begun = `{"sessionUpdate":"tool_call","toolCallId":"1","title":"make","kind":"execute","content":[{"type":"content","content":{"type":"text","text":"Builds it"}}]},`
	const update = `{"sessionUpdate":"tool_call_update","toolCallId":"1",`
	const fence = "```"
	f := hosttest.StartAgent(t, nil)
	for steps, want := range map[string]*chat.CommandOutput{
		update + `"_meta":{"terminal_output_delta":{"data":"1%\r\u001b[3"}}},` + update + `"_meta":{"terminal_output_delta":{"data":"1mbad\n"}}},` +
			update + `"status":"failed","_meta":{"terminal_exit":{"exit_code":2}}}`: {Tail: "bad", ExitCode: new(2), Ending: "Exit 2"},
		update + `"status":"completed","content":[{"type":"content","content":{"type":"text","text":"` + fence + `console\nbuilt\n` + fence + `"}}]}`: {Tail: "built"},
		update + `"_meta":{"terminal_output_delta":{"data":"cut short"}}}`:                                                                            {Tail: "cut short"},
		update + `"status":"completed"}`: nil,
	} {
		require.NoError(t, play(f, begun+steps))
		calls := f.ItemsOf(chat.KindTool)
		last := calls[len(calls)-1]
		require.Equal(t, want, last.Call.Output, steps)
		if want != nil {
			require.Contains(t, hosttest.ResultOf(last), want.Tail)
		}
	}
}
