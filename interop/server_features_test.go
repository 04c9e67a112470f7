//go:build interop && linux

package interop

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// featureServer serves standard streams or, given a port, HTTP.
const featureServer = `
import asyncio, pathlib, sys
from datetime import timedelta
import mcp_types as types
from fastmcp import Context, FastMCP
from fastmcp.dependencies import Progress
from fastmcp.utilities.tasks import TaskConfig
from fastmcp_tasks import TasksExtension

server = FastMCP("features")
server.add_extension(TasksExtension())
task = TaskConfig(mode="required", poll_interval=timedelta(milliseconds=100))

@server.tool
def successor(n: int = 1234567890123456789) -> dict:
    return {"next": n + 1}

@server.tool
async def ask(ctx: Context) -> str:
    answer = await ctx.elicit("Which order?", response_type=int)
    return f"order {answer.data}"

@server.tool(task=task)
async def brew(ctx: Context, progress: Progress = Progress()) -> str | types.InputRequiredResult:
    if not ctx.input_responses:
        schema = {"type": "object", "properties": {"cups": {"type": "integer"}}, "required": ["cups"]}
        question = types.ElicitRequest(params=types.ElicitRequestFormParams(message="How many?", requested_schema=schema))
        return types.InputRequiredResult(input_requests={"cups": question})
    await progress.set_message("grinding beans")
    await asyncio.sleep(3)
    return f"brewed {ctx.input_responses['cups'].content['cups']}"

@server.tool(task=task)
async def forever(progress: Progress = Progress()) -> str:
    await progress.set_message("under way")
    try:
        await asyncio.sleep(600)
    except asyncio.CancelledError:
        pathlib.Path("cancelled").touch()
        raise

@server.tool(task=task)
async def spill() -> str:
    raise ValueError("the pot is cracked")

if len(sys.argv) > 1:
    server.run("http", host="127.0.0.1", port=int(sys.argv[1]), show_banner=False)
else:
    server.run(show_banner=False)
`

// addFeatureServer adds it as features. Over HTTP, restart ends it and starts it again.
func (u *user) addFeatureServer(transport string, options ...string) (restart func()) {
	script := u.write("features.py", featureServer)
	add := append([]string{"server", "add", "features"}, options...)
	if transport == "stdio" {
		u.dowser(append(add, "--", "python", script)...).expect(0)
		return nil
	}
	port := freePort(u.t)
	stop := u.listen(port, "python", script, port)
	u.dowser(append(add, "http://127.0.0.1:"+port+"/mcp")...).expect(0)
	return func() {
		stop()
		stop = u.listen(port, "python", script, port)
	}
}

// terminalChat is a running `dowser chat`.
type terminalChat struct {
	t       testing.TB
	input   io.Writer
	output  *bufio.Reader
	process *os.Process
}

func (u *user) startChat() *terminalChat {
	command := u.command("dowser", "chat")
	input, err := command.StdinPipe()
	require.NoError(u.t, err)
	output, err := command.StdoutPipe()
	require.NoError(u.t, err)
	command.Stderr = command.Stdout
	require.NoError(u.t, command.Start())
	u.t.Cleanup(func() { _ = command.Wait() }) // The end of the test kills it.
	return &terminalChat{t: u.t, input: input, output: bufio.NewReader(output), process: command.Process}
}

// say types a line, and reads until the output has had wanted.
func (c *terminalChat) say(line, wanted string) {
	c.t.Helper()
	_, err := io.WriteString(c.input, line+"\n")
	require.NoError(c.t, err)
	var seen strings.Builder
	for !strings.Contains(seen.String(), wanted) {
		letter, err := c.output.ReadByte()
		require.NoError(c.t, err, "waiting for %q after:\n%s", wanted, seen.String())
		seen.WriteByte(letter)
	}
}

func overBothTransports(t *testing.T, test func(t *testing.T, u *user)) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			u := newUser(t)
			u.addFeatureServer(transport)
			test(t, u)
		})
	}
}

func TestServerThatStartsSlowly(t *testing.T) {
	u := newUser(t)
	u.dowser("server", "add", "time", "--", "sh", "-c", "sleep 6; exec mcp-server-time").expect(0)
	u.dowser("call", "time__get_current_time", `{"timezone":"UTC"}`).expect(0, "UTC")
}

func TestServerIsPinnedForElicit(t *testing.T) {
	overBothTransports(t, func(_ *testing.T, u *user) {
		u.run("/tool features__ask {}\ny\ny\n1234567890123456789\n", "dowser", "chat").expect(0, "Pin the server", "Which order?", "order 1234567890123456789")
		u.dowser("server", "list", "--json").expect(0, `"protocol":"2025-11-25"`)
	})
}

func TestServerTasks(t *testing.T) {
	overBothTransports(t, func(t *testing.T, u *user) {
		chat := u.run("/tool features__brew {}\ny\n2\n/tool features__spill {}\n", "dowser", "chat")
		chat.expect(0, "How many?", "grinding beans", "brewed 2")
		require.Contains(t, chat.stderr, "the pot is cracked")
	})
}

func TestServerTaskIsCancelledByStop(t *testing.T) {
	u := newUser(t)
	u.addFeatureServer("http") // It outlives Dowser, so only tasks/cancel can end its task.
	chat := u.startChat()
	chat.say("/tool features__forever {}", "under way")
	require.NoError(t, chat.process.Signal(os.Interrupt))
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(u.folder, "cancelled"))
		return err == nil
	}, time.Minute, 50*time.Millisecond)
}

func TestServerRestartCostsNoCall(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			u := newUser(t)
			restart := u.addFeatureServer("http", "--protocol", version)
			chat := u.startChat()
			chat.say("/tool features__successor {}", "1234567890123456790")
			restart()
			chat.say(`/tool features__successor {"n":1234567890123456790}`, "1234567890123456791")
		})
	}
}
