//go:build interop && linux

package interop

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const official = "npx -y @modelcontextprotocol/server-"

var backends = []string{"bubblewrap", "landlock"}

// In these, NOTES stands for a folder with a git repository.
var confinedServers = map[string]struct{ flags, command, tool, arguments, want string }{
	"filesystem": {"--no-network", official + "filesystem@2026.8.31 NOTES", "write_file", `{"path":"NOTES/new.txt","content":"eggs"}`, "Successfully wrote"},
	"memory":     {"", official + "memory@2026.8.31", "create_entities", `{"entities":[{"name":"Ada","entityType":"person","observations":[]}]}`, "Ada"},
	"everything": {"", official + "everything@2026.8.31 stdio", "echo", `{"message":"milk"}`, "Echo: milk"},
	"thinking":   {"", official + "sequential-thinking@2026.8.31", "sequentialthinking", `{"thought":"a","nextThoughtNeeded":false,"thoughtNumber":1,"totalThoughts":1}`, "thoughtHistoryLength"},
	"vanillajs":  {"", official + "basic-vanillajs@2.0.3 --stdio", "get-time", `{}`, "Z"},
	"budget":     {"", official + "budget-allocator@2.0.3 --stdio", "get-budget-data", `{}`, "Marketing"},
	"cohorts":    {"", official + "cohort-heatmap@2.0.3 --stdio", "get-cohort-data", `{}`, "etention"},
	"git":        {"", "uvx mcp-server-git@2026.10.19 --repository NOTES", "git_status", `{"repo_path":"NOTES"}`, "list.txt"},
	"time":       {"--no-network", "uvx mcp-server-time@2026.10.19", "convert_time", `{"source_timezone":"UTC","time":"12:00","target_timezone":"Asia/Tokyo"}`, "T21:00:00+09:00"},
	"sqlite":     {"--grant NOTES", "uvx --with mcp<2 mcp-server-sqlite@2025.4.25 --db-path NOTES/shop.db", "create_table", `{"query":"CREATE TABLE orders (id)"}`, "created"},
}

// TestConfinedServers has npx and uvx download each server into its own folder, and run it there.
func TestConfinedServers(t *testing.T) {
	t.Parallel()
	for _, backend := range backends {
		for name, server := range confinedServers {
			t.Run(backend+"/"+name, func(t *testing.T) {
				u := newUser(t)
				u.setenv("DOWSER_CONFINEMENT=" + backend)
				u.useRegistry()
				// npm looks for a project in the folders above the server's own.
				u.write("package.json", "{}")
				notes := filepath.Dir(u.write("notes/list.txt", "milk"))
				u.run("", "git", "init", notes).expect(0)
				fill := strings.NewReplacer("NOTES", notes).Replace

				u.dowser(strings.Fields(fill("server add real --confine "+server.flags+" -- "+server.command))...).expect(0, "Confined")
				u.dowser("server", "tools", "real").expect(0, "real__"+server.tool)
				u.dowser("call", "real__"+server.tool, fill(server.arguments)).expect(0, server.want)
				for _, cache := range []string{".npm", ".cache"} {
					require.NoDirExists(t, filepath.Join(u.home, cache))
				}
				u.dowser("server", "remove", "real").expect(0)
				left, err := os.ReadDir(filepath.Join(u.home, "dowser", "servers"))
				require.NoError(t, err)
				require.Empty(t, left)
			})
		}
	}
}

// TestARealServerIsToldWhatItLacks gives the filesystem server a folder that Dowser has not granted.
func TestARealServerIsToldWhatItLacks(t *testing.T) {
	t.Parallel()
	for _, backend := range backends {
		t.Run(backend, func(t *testing.T) {
			u := newUser(t)
			u.setenv("DOWSER_CONFINEMENT=" + backend)
			u.useRegistry()
			diary := u.write(".diary/today", "a-canary")
			u.dowser(strings.Fields("server add real --confine -- "+official+"filesystem@2026.8.31 "+filepath.Dir(diary))...).expect(0, "It names")
			read := func() outcome { return u.dowser("call", "real__read_text_file", `{"path":"`+diary+`"}`) }
			denied := read().expect(1)
			require.Contains(t, denied.stderr, "dowser server confine real --grant")
			t.Log(denied.stderr)
			u.dowser("server", "confine", "real", "--grant-read", filepath.Dir(diary)).expect(0)
			read().expect(0, "a-canary")
		})
	}
}

// TestNoStrangersPackageStandsInForAPrivateOne has a private index that hides its packages from whoever is not signed in.
// The loopback mirror stands for the public registry.
func TestNoStrangersPackageStandsInForAPrivateOne(t *testing.T) {
	u := newUser(t)
	u.useRegistry()
	var signedIn atomic.Bool
	private := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "a-canary" {
			signedIn.Store(true)
		}
		http.NotFound(w, r)
	}))
	defer private.Close()
	address := strings.Replace(private.URL, "://", "://me:a-canary@", 1)
	u.setenv("UV_INDEX=" + address)
	u.dowser("server", "add", "plain", "--confine", "--", "uvx", "mcp-server-time@2026.10.19").expect(0)
	refused := u.dowser("server", "status", "plain").expect(1)
	require.Contains(t, refused.stdout+refused.stderr, "not given your sign-in for 127.0.0.1")
	require.NotContains(t, refused.stdout+refused.stderr, "a-canary")
	require.False(t, signedIn.Load())

	u.dowser("server", "add", "told", "--confine", "--env", "UV_INDEX="+address, "--", "uvx", "mcp-server-time@2026.10.19").expect(0)
	u.dowser("server", "status", "told").expect(0, "ready")
	require.True(t, signedIn.Load())
}

// TestAnInstallThatWasCutShortIsMended leaves what npx has written before its last step.
func TestAnInstallThatWasCutShortIsMended(t *testing.T) {
	u := newUser(t)
	u.useRegistry()
	u.dowser(strings.Fields("server add real --confine -- " + official + "memory@2026.8.31")...).expect(0)
	u.dowser("server", "status", "real").expect(0, "ready")
	marks, _ := filepath.Glob(filepath.Join(u.home, "dowser/servers/*/.dowser-connected"))
	require.Len(t, marks, 1)
	manifests, _ := filepath.Glob(filepath.Join(u.home, "dowser/servers/*/.npm/_npx/*/package.json"))
	require.Len(t, manifests, 1)
	require.NoError(t, os.Remove(manifests[0]))
	require.NoError(t, os.RemoveAll(filepath.Join(filepath.Dir(manifests[0]), "node_modules/.bin")))
	u.dowser("server", "status", "real").expect(0, "ready")
}

// BenchmarkConfinedStart starts a downloaded npx server confined and unconfined in turn. Each time is
// that of a whole `dowser server status`, so it includes finding out how this computer confines.
func BenchmarkConfinedStart(b *testing.B) {
	for _, backend := range backends {
		b.Run(backend, func(b *testing.B) {
			u := userOf(b)
			u.setenv("DOWSER_CONFINEMENT=" + backend)
			u.useRegistry()
			command := strings.Fields("-- " + official + "memory@2026.8.31")
			u.dowser(append([]string{"server", "add", "confined", "--confine"}, command...)...).expect(0)
			u.dowser(append([]string{"server", "add", "plain"}, command...)...).expect(0)
			start := func(name string) float64 {
				began := time.Now()
				u.dowser("server", "status", name).expect(0, "ready")
				return time.Since(began).Seconds()
			}
			order := []string{"confined", "plain"}
			for _, name := range order {
				start(name) // This one downloads.
			}
			var ratios, plain []float64
			for b.Loop() {
				slices.Reverse(order)
				took := map[string]float64{}
				for _, name := range order {
					took[name] = start(name)
				}
				ratios, plain = append(ratios, took["confined"]/took["plain"]), append(plain, took["plain"])
			}
			slices.Sort(ratios)
			slices.Sort(plain)
			b.ReportMetric(ratios[len(ratios)/2], "confined/plain")
			b.ReportMetric(1000*plain[len(plain)/2], "plain-ms")
		})
	}
}
