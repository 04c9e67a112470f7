package cli_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/scriptedmodel"
	"github.com/dowser-app/dowser/internal/testserver"
)

const clientsDir = "../../e2e/clients"

// TestOfficialClients runs the suites in e2e/clients, in which the official
// TypeScript SDKs drive this program. It starts the model and the sites for them.
func TestOfficialClients(t *testing.T) {
	if _, err := os.Stat("../../e2e/node_modules/@agentclientprotocol/sdk"); err != nil && os.Getenv("TEST_TOOLS_INSTALLED") == "" {
		t.Skip("the SDKs are missing; build/task test installs them")
	}
	_, err := os.ReadDir(clientsDir) // The test cache then notices a changed script.
	require.NoError(t, err)
	program, err := filepath.Abs(os.Args[0])
	require.NoError(t, err)
	for _, suite := range []string{"mcp", "serve", "acp"} {
		t.Run(suite, func(t *testing.T) {
			u := newUser(t)
			call := func(name, arguments string) scriptedmodel.Reply {
				return scriptedmodel.Reply{Calls: []scriptedmodel.Call{{Name: name, Arguments: arguments}}}
			}
			u.useModel(map[string]scriptedmodel.Reply{
				"echo": call("echo", `{"text":"milk"}`), "chart": call("chart", "{}"), "wait": call("hang", "{}"),
				"hang": {Text: "Thinking hard", Hang: true}, "fail": {Text: "No such model", Status: http.StatusNotFound},
			})
			open, locked, slow := serveShop(t, "", false), serveShop(t, shopToken, false), serveShop(t, "", true)
			node := exec.CommandContext(t.Context(), "node", filepath.Join(clientsDir, suite+".test.mjs"))
			node.Env = u.env
			node.Env = append(node.Env, "PROGRAM="+program, "SHOP_TOKEN="+shopToken,
				"OPEN_SHOP=http://"+open, "LOCKED_SHOP=http://"+locked, "SLOW_SHOP=http://"+slow,
				"DOWSER_DISCOVERY_ALLOW_HOSTS="+open+","+locked+","+slow)
			output, err := node.CombinedOutput()
			require.NoError(t, err, "%s", output)
			t.Logf("%s", output)
		})
	}
}

// serveShop starts a site whose card offers its server at /mcp, and returns its
// host. A slow one holds the card back until /release is requested.
func serveShop(t *testing.T, token string, slow bool) string {
	server := testserver.New()
	server.AddTool(&mcp.Tool{Name: "confirm", InputSchema: map[string]any{"type": "object"}}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		fields := map[string]any{}
		if strings.Contains(string(request.Params.Arguments), "form") {
			fields["size"] = map[string]any{"type": "string"}
		}
		answer, err := request.Session.Elicit(ctx, &mcp.ElicitParams{Message: "Go on?", RequestedSchema: map[string]any{"type": "object", "properties": fields}})
		if err != nil {
			return nil, err
		}
		return testserver.Text(answer.Action), nil
	})
	headers := "[]"
	if token != "" {
		headers = `[{"name":"Authorization","isRequired":true,"isSecret":true}]`
	}
	released, release := context.WithCancel(t.Context())
	t.Cleanup(release)
	mux := http.NewServeMux()
	mux.Handle("/mcp", server.Handler(token))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "A shop") })
	mux.HandleFunc("/release", func(http.ResponseWriter, *http.Request) { release() })
	mux.HandleFunc("/.well-known/mcp/server-card.json", func(w http.ResponseWriter, r *http.Request) {
		if slow {
			<-released.Done()
		}
		_, _ = fmt.Fprintf(w, `{"name":"test.shop/shop","title":"Shop","remotes":[{"type":"streamable-http","url":%q,"headers":%s}]}`, "http://"+r.Host+"/mcp", headers)
	})
	return server.Listen(t, mux).Listener.Addr().String()
}
