package discovery

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/internal/fakenet"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type rig struct {
	*Sidecar
	*fakenet.Network
	offers chan chat.Offer
}

func start(t *testing.T, handler http.HandlerFunc) rig {
	r := rig{Network: fakenet.Start(t, handler), offers: make(chan chat.Offer, 100)}
	r.Sidecar = New(Options{Guard: r.Guard(t), Propose: func(_ string, offer chat.Offer) { r.offers <- offer }})
	t.Cleanup(r.Close)
	return r
}

func fetchOf(address string) Observation {
	return Observation{ChatID: "chat", Mode: "light", ToolName: "fetch", Arguments: fmt.Appendf(nil, `{"url":%q}`, address)}
}

// settle observes a call and returns its offers, each as source/name.
func (r rig) settle(t *testing.T, call Observation) (offers []string) {
	t.Helper()
	r.Observe(call)
	if err := r.Wait(t.Context(), call.ChatID); err != nil {
		t.Fatal(err)
	}
	for len(r.offers) > 0 {
		offer := <-r.offers
		offers = append(offers, offer.Source+"/"+offer.Name)
	}
	return offers
}

func card(name, endpoint string) string {
	return fmt.Sprintf(`{"name":%q,"remotes":[{"type":"streamable-http","url":%q}]}`, name, endpoint)
}

func inline(name string) string { return `"data":` + card(name, "https://mcp.example/"+name) }

func catalog(members ...string) string {
	const entry = `{"type":"application/mcp-server-card+json",`
	return `{"specVersion":"1.0","entries":[` + entry + strings.Join(members, "},"+entry) + `}]}`
}

func publishing(documents map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, documents[r.URL.Path])
	}
}

func TestProbeAsksOnlyForCatalogAndCards(t *testing.T) {
	serve := publishing(map[string]string{
		catalogPath: catalog(`"url":"https://me:pw@cdn.example/go?to=https://me:pw@cdn.example/a"`, `"url":"/broken"`, `"url":"/huge"`, inline("b"),
			`"url":"https://intranet.example/a"`, `"url":"http://cdn.example/a"`,
			`"data":`+card("private", "https://10.0.0.7/mcp"), `"data":`+card("plain", "http://mcp.example/")),
		"/a":    card("a", "https://mcp.example/a"),
		"/huge": card("huge", "https://mcp.example/huge") + strings.Repeat(" ", maxDocumentSize),
	})
	r := start(t, func(w http.ResponseWriter, r *http.Request) {
		if sent := r.Header.Get("Cookie") + r.Header.Get("Authorization") + r.Header.Get("Referer"); sent != "" {
			t.Errorf("%s was sent %q", r.URL, sent)
		}
		w.Header().Set("Set-Cookie", "id=1")
		serve(w, r)
	})
	offers := r.settle(t, fetchOf("http://me:pw@Site.example:8080/private/page?q=1"))
	if slices.Sort(offers); !slices.Equal(offers, []string{"site.example/a", "site.example/b"}) {
		t.Errorf("offers: %v", offers)
	}
	want := []string{
		"https://cdn.example/a", "https://cdn.example/go?to=https://me:pw@cdn.example/a",
		"https://site.example" + catalogPath, "https://site.example/broken", "https://site.example/huge",
	}
	if got := slices.Sorted(slices.Values(r.Requests())); !slices.Equal(got, want) {
		t.Errorf("requests: %v", got)
	}
}

func TestModes(t *testing.T) {
	for _, test := range []struct {
		mode, tool string
		requests   int
	}{{"off", "fetch", 0}, {"", "fetch", 0}, {"light", "create_issue", 0}, {"light", "WebSearch", 1}, {"light", "browser_navigate", 1}, {"full", "create_issue", 1}} {
		r, call := start(t, http.NotFound), fetchOf("https://site.example")
		call.Mode, call.ToolName = test.mode, test.tool
		if r.settle(t, call); len(r.Requests()) != test.requests {
			t.Errorf("%+v: requests %v", test, r.Requests())
		}
	}
}

func TestPrivateSitesNeedTheAllowlist(t *testing.T) {
	r := start(t, publishing(map[string]string{catalogPath: catalog(`"data":` + card("a", "/mcp"))}))
	call := fetchOf("http://127.0.0.1:81/ https://intranet.example")
	if offers := r.settle(t, call); offers != nil || len(r.Dials()) != 0 {
		t.Errorf("offers %v, dials %v", offers, r.Dials())
	}
	call.Allow = netguard.Allowlist{"127.0.0.1:81"}
	if offers := r.settle(t, call); !slices.Equal(offers, []string{"127.0.0.1:81/a"}) || !slices.Equal(r.Requests(), []string{"http://127.0.0.1:81" + catalogPath}) {
		t.Errorf("offers %v, requests %v", offers, r.Requests())
	}
}

func TestOncePerChat(t *testing.T) {
	r := start(t, publishing(map[string]string{catalogPath: catalog(inline("a"))}))
	for _, step := range []struct {
		chat, address    string
		offers, requests int
	}{{"one", "https://site.example/a", 1, 1}, {"one", "https://SITE.example/b", 0, 1}, {"one", "https://www.site.example", 0, 2}, {"two", "https://site.example", 1, 3}} {
		call := fetchOf(step.address)
		call.ChatID = step.chat
		if offers := r.settle(t, call); len(offers) != step.offers || len(r.Requests()) != step.requests {
			t.Errorf("%+v: offers %v, requests %v", step, offers, r.Requests())
		}
	}
}

func TestCancelledProbeIsTriedAgain(t *testing.T) {
	var seen atomic.Bool
	arrived := make(chan struct{})
	r := start(t, func(w http.ResponseWriter, r *http.Request) {
		if !seen.Swap(true) {
			close(arrived)
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, catalog(inline("a")))
	})
	call := fetchOf("https://site.example")
	r.Observe(call)
	<-arrived
	expired, cancel := context.WithCancel(t.Context())
	cancel()
	if err := r.Wait(expired, call.ChatID); !errors.Is(err, context.Canceled) {
		t.Errorf("Wait with a probe in flight: %v", err)
	}
	r.Cancel(call.ChatID)
	if offers := r.settle(t, call); len(offers) != 1 || len(r.Requests()) != 2 {
		t.Errorf("offers %v, requests %v", offers, r.Requests())
	}
}

func TestSlowCardHoldsUpNeitherOthersNorClose(t *testing.T) {
	r := start(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, catalog(`"url":"/slow"`, inline("quick")))
	})
	r.Observe(fetchOf("https://site.example"))
	if offer := <-r.offers; offer.Name != "quick" || r.anyRunning("chat") == nil {
		t.Errorf("got %s only after the probe ended", offer.Name)
	}
	r.Close()
	if offers := r.settle(t, fetchOf("https://other.example")); offers != nil || slices.Contains(r.Requests(), "https://other.example"+catalogPath) {
		t.Errorf("a closed sidecar went on: %v", r.Requests())
	}
}

func TestLimits(t *testing.T) {
	var members []string
	for i := range maxCards + 5 {
		members = append(members, inline(fmt.Sprint(i)))
	}
	r := start(t, publishing(map[string]string{catalogPath: catalog(members...)}))
	if offers := r.settle(t, fetchOf("https://site.example")); len(offers) != maxCards {
		t.Errorf("%d offers", len(offers))
	}
	r = start(t, http.NotFound)
	for round := 1; round <= maxProbesPerChat/maxSitesPerCall+1; round++ {
		var text strings.Builder
		for i := range maxSitesPerCall + 5 {
			fmt.Fprintf(&text, "https://s%d-%d.example ", round, i)
		}
		if r.settle(t, fetchOf(text.String())); len(r.Requests()) != min(round*maxSitesPerCall, maxProbesPerChat) {
			t.Fatalf("%d requests after %d calls", len(r.Requests()), round)
		}
	}
}

func TestSitesIn(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"a": [{"b": "see (https://one.example/x), HTTP:\/\/Two.example:81. Or https://one.example."}], "n": 1e999}`:                             "[https://one.example https://two.example]",
		`{"url" : "example.com/page", "domains": ["example.org", "example.net"], "file": "notes.md", "uri": "a.txt"}`:                             "[https://example.com https://example.org https://example.net]",
		`{"q": "https://one.example@two.example https://bücher.example"}`:                                                                         "[https://two.example https://xn--bcher-kva.example]",
		`["http://localhost", "http://a.localhost", "https://203.0.113.7", "http://0x7f.1", "http://[::1]", "http://wiki/", "ftp://one.example"]`: "[]",
		`not JSON`: "[]",
	} {
		if got := fmt.Sprint(sitesIn([]byte(arguments), nil)); got != want {
			t.Errorf("%s: got %s, want %s", arguments, got, want)
		}
	}
}
