package offers_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/internal/fakenet"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/testserver"
)

// startWithEngines gives Dowser a network on which every host is a search server.
func startWithEngines(t *testing.T, discoveryMode string) (*hosttest.Fixture, *fakenet.Network) {
	engine := mcp.NewServer(&mcp.Implementation{Name: "engine"}, nil)
	mcp.AddTool(engine, &mcp.Tool{Name: "web_search"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return testserver.Text("Sunny"), nil, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return engine }, &mcp.StreamableHTTPOptions{DisableLocalhostProtection: true})
	network := fakenet.Start(t, handler.ServeHTTP)
	f := hosttest.Start(t, hosttest.Script{
		"news":   hosttest.Calls(chat.OfferSearchTool, `{}`),
		"search": hosttest.Calls("web_search", `{}`),
		"water":  hosttest.Calls("web_search", `{"query": "water & air"}`),
		"hi":     {Text: "Hello"},
	}, "DOWSER_DISCOVERY_MODE="+discoveryMode, "DOWSER_APPROVAL_MODE=auto")
	require.NoError(t, f.Close())
	h, err := host.Open(host.Options{Environ: f.Environ, Guard: network.Guard(t), Version: "test"})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, h.Close()) })
	f.Host = h
	return f, network
}

func engineStates(f *hosttest.Fixture) (states []string) {
	engines, err := f.WebSearch.Engines()
	require.NoError(f.T, err)
	for _, engine := range engines {
		states = append(states, engine.State)
	}
	return states
}

func TestWebSearchSendsNothingBeforeTheClick(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"off", "light", "full"} {
		f, network := startWithEngines(t, mode)
		require.Equal(t, []string{"off", "off", "off"}, engineStates(f))
		require.Contains(t, f.Say("news").Text, "offered to the user")
		nudge := f.Nudges()[0]
		require.Contains(t, nudge.Offer.Description, "Exa will see what the model searches for")
		require.NoError(t, f.Offers.Dismiss(nudge.ID))
		require.Contains(t, f.Say("news").Text, "declined")
		require.NoError(t, f.Offers.Restore(nudge.ID))
		require.Empty(t, network.Dials(), mode)

		_, err := f.Offers.Install(t.Context(), nudge.ID, nil)
		require.NoError(t, err)
		require.Contains(t, network.Requests(), "https://mcp.exa.ai/mcp")
		require.Equal(t, []string{"some", "off", "off"}, engineStates(f))
		require.Contains(t, f.Say("search").Text, "Sunny")
		require.Empty(t, f.LastRequest().Tool(chat.OfferSearchTool), "a model that can search")
	}
}

func TestOneSearchEngineIsOnAtATime(t *testing.T) {
	t.Parallel()
	f, network := startWithEngines(t, "off")
	require.NoError(t, f.WebSearch.TurnOn(t.Context(), "parallel", ""))
	for _, request := range network.Requests() {
		require.Equal(t, "https://search.parallel.ai/mcp", request)
	}
	require.NoError(t, f.WebSearch.TurnOn(t.Context(), "exa", ""))
	require.Equal(t, []string{"on", "off", "off"}, engineStates(f))

	require.NoError(t, f.WebSearch.TurnOff())
	require.Contains(t, f.Say("news").Text, "is off in this chat")
	require.Empty(t, f.LastRequest().Tool("web_search"))
	require.Empty(t, f.Snapshot().Nudges, "whoever turned it off is not asked again")

	require.NoError(t, f.WebSearch.TurnOn(t.Context(), "parallel", ""))
	require.Equal(t, []string{"off", "on", "off"}, engineStates(f))
	require.Len(t, f.ServerNames(), 2)
	require.Contains(t, f.Say("search").Text, "Sunny")
}

func TestSearXNGOnAPrivateAddressWithAPassword(t *testing.T) {
	t.Parallel()
	var hasJSON atomic.Bool
	instance := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch {
		case password != "open-sesame-42":
			w.WriteHeader(http.StatusUnauthorized)
		case !hasJSON.Load():
			w.WriteHeader(http.StatusForbidden)
		case r.FormValue("q") == "":
			http.Error(w, `{"error": "No query"}`, http.StatusBadRequest)
		default:
			_, _ = w.Write([]byte(`{"results": [{"title": "All about ` + r.FormValue("q") + `"}]}`))
		}
	}))
	t.Cleanup(instance.Close)
	address := strings.Replace(instance.URL, "://", "://me:open-sesame-42@", 1)
	f, _ := startWithEngines(t, "off")
	require.NoError(t, f.WebSearch.TurnOn(t.Context(), "exa", ""))
	require.ErrorContains(t, f.WebSearch.TurnOn(t.Context(), "searxng", instance.URL), "asks for a password")
	require.ErrorContains(t, f.WebSearch.TurnOn(t.Context(), "searxng", address), "add json to the list formats")
	require.Equal(t, []string{"on", "off", "off"}, engineStates(f), "a failure changes nothing")

	hasJSON.Store(true)
	require.NoError(t, f.WebSearch.TurnOn(t.Context(), "searxng", address+"/search?q=old"))
	require.Equal(t, []string{"off", "off", "on"}, engineStates(f))
	require.NoError(t, f.WebSearch.TurnOff())
	require.NoError(t, f.WebSearch.TurnOn(t.Context(), "searxng", ""))
	f.Restart()
	require.Contains(t, f.Say("water").Text, "1. All about water & air")
	for _, file := range f.FilesWith("open-sesame-42") {
		require.Contains(t, file, "secrets.json")
	}
}
