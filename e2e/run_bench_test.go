//go:build e2e && linux

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/internal/scriptedmodel"
	"github.com/dowser-app/dowser/internal/testserver"
)

const gooseVersion = "1.52.0"

// goose installs Goose into build/tools, since no test needs it, and returns its program.
func goose(b *testing.B) string {
	name := "@aaif/goose-binary-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	prefix, err := filepath.Abs(filepath.Join("..", "build", "tools", "goose-"+gooseVersion))
	must(b, err)
	program := filepath.Join(prefix, "node_modules", name, "bin", "goose")
	if _, err := os.Stat(program); err == nil {
		return program
	}
	fmt.Fprintln(os.Stderr, "Installing Goose into build/tools.")
	output, err := exec.Command("npm", "install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", name+"@"+gooseVersion).CombinedOutput()
	if err != nil {
		b.Fatalf("installing Goose: %v\n%s", err, output)
	}
	return program
}

// timedRun runs a command to its end, in an empty folder.
func timedRun(b *testing.B, environ []string, args ...string) (output string, milliseconds, peakMiB float64) {
	peak := filepath.Join(b.TempDir(), "peak")
	// A child of this process would start with this process's own peak.
	command := exec.Command("time", append([]string{"-f", "%M", "-o", peak}, args...)...)
	command.Env, command.Dir = environ, b.TempDir()
	began := time.Now()
	text, err := command.Output()
	milliseconds = time.Since(began).Seconds() * 1000
	must(b, err)
	kib, err := os.ReadFile(peak)
	must(b, err)
	_, err = fmt.Sscan(string(kib), &peakMiB)
	must(b, err)
	return string(text), milliseconds, peakMiB / 1024
}

// BenchmarkRun compares `dowser run` with each peer's, in alternation: one
// turn with one call to an HTTP MCP server, in wall time and peak resident memory.
func BenchmarkRun(b *testing.B) {
	model := scriptedmodel.Start(b, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if request.Last().Role == "user" && len(request.Tools) > 0 {
			return call("echo", `{"text":"pong"}`)
		}
		return scriptedmodel.ByPrompt(nil)(request)
	})
	server := testserver.New()
	compare := func(b *testing.B, rounds int, address string, peerSettings []string, peer ...string) {
		environ := slices.Concat(usedHome(b, model, 0, 0), peerSettings)
		timedRun(b, environ, built(b, "dowser"), "server", "add", "test", address)
		var wall, memory [2][]float64
		for round := range rounds + 1 {
			for i, command := range [][]string{peer, {built(b, "dowser"), "run", "ping"}} {
				output, milliseconds, peak := timedRun(b, environ, command...)
				must(b, contains(output, "Result: pong"))
				if round > 0 { // The first round fills caches.
					wall[i], memory[i] = append(wall[i], milliseconds), append(memory[i], peak)
				}
			}
		}
		b.ReportMetric(0, "ns/op")
		reportRatio(b, "ms", wall)
		reportRatio(b, "MiB", memory)
	}
	b.Run("OpenCode", func(b *testing.B) {
		address := server.Listen(b, server.Handler("")).URL
		settings := append(openCode(b, model), fmt.Sprintf(`OPENCODE_CONFIG_CONTENT={"mcp": {"test": {"type": "remote", "url": %q}}}`, address))
		compare(b, 5, address, settings, "opencode", "run", "ping")
	})
	b.Run("Goose", func(b *testing.B) {
		// A server with sessions refuses the protocol version in Goose's tools/list.
		stateless := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server.Server }, &mcp.StreamableHTTPOptions{Stateless: true})
		address := server.Listen(b, stateless).URL
		settings := []string{
			"GOOSE_PROVIDER=openai", "GOOSE_MODEL=scripted", "OPENAI_HOST=" + model.Origin, "OPENAI_API_KEY=dummy",
			"GOOSE_DISABLE_KEYRING=1", "GOOSE_TELEMETRY_OFF=1", "GOOSE_MODE=auto",
		}
		compare(b, 11, address, settings, goose(b), "run", "--with-streamable-http-extension", address, "--text", "ping")
	})
}
