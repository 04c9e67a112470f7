package mcpapps

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/dowser-app/dowser/backend/chat"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const appHTML = "<p>the App itself"

func startSandbox(t *testing.T) *Sandbox {
	t.Helper()
	s, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

type reply struct {
	status int
	header http.Header
	body   string
}

// get requests address, under another Host header if host is set.
func get(t *testing.T, address, host string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host, request.Close = host, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return reply{response.StatusCode, response.Header, string(body)}
}

// mountApp returns the proxy's address, and the guest's as the proxy page has it.
func mountApp(t *testing.T, s *Sandbox, guest Guest) (proxyURL string, guestURL *url.URL) {
	t.Helper()
	guest.Page.HTML = appHTML
	frame, err := s.Mount(guest)
	if err != nil {
		t.Fatal(err)
	}
	match := regexp.MustCompile(`data-guest="([^"]+)"`).FindStringSubmatch(get(t, frame.URL, "").body)
	if match == nil {
		t.Fatal("the proxy page names no guest")
	}
	if guestURL, err = url.Parse(match[1]); err != nil {
		t.Fatal(err)
	}
	return frame.URL, guestURL
}

func TestThePageGoesOnlyToTheGuestAndOnlyOnce(t *testing.T) {
	s := startSandbox(t)
	meta := []byte(`{"csp":{"connectDomains":["https://api.example.com"]}}`)
	proxyURL, guestURL := mountApp(t, s, Guest{Server: "a", Page: chat.AppPage{Meta: meta}})

	proxy := get(t, proxyURL, "")
	if strings.Contains(proxy.body, appHTML) {
		t.Error("the proxy page holds the App")
	}
	if got := directives(proxy.header.Get("Content-Security-Policy"))["frame-src"]; got != "http://"+guestURL.Host {
		t.Errorf("the proxy may frame %q", got)
	}
	if proxy.header.Get("Referrer-Policy") != "no-referrer" || strings.Contains(guestURL.String(), s.secret) {
		t.Error("the guest can learn the secret")
	}

	guest := get(t, guestURL.String(), "")
	if guest.body != appHTML || directives(guest.header.Get("Content-Security-Policy"))["connect-src"] != "https://api.example.com" {
		t.Errorf("the guest got %+v", guest)
	}
	for _, spent := range []string{guestURL.String(), proxyURL} {
		if again := get(t, spent, ""); again.status != http.StatusForbidden || again.header.Get("Content-Security-Policy") == "" {
			t.Errorf("a second load got %+v", again)
		}
	}
}

func TestWrongRequestsAreRefusedAndSpendNothing(t *testing.T) {
	s := startSandbox(t)
	proxyURL, guestURL := mountApp(t, s, Guest{Server: "a"})
	_, other := mountApp(t, s, Guest{Server: "b"})
	for name, c := range map[string]struct{ url, host string }{
		"no secret":                {s.Origin() + proxyPath + "?" + guestURL.RawQuery, ""},
		"wrong secret":             {strings.Replace(proxyURL, s.secret, strings.Repeat("A", len(s.secret)), 1), ""},
		"no token":                 {"http://" + guestURL.Host + guestPath, ""},
		"proxy under another name": {proxyURL, "rebound.example"},
		"guest under another name": {guestURL.String(), "rebound.example"},
		"guest on proxy's origin":  {strings.Replace(proxyURL, proxyPath, guestPath, 1), ""},
		"proxy on guest's origin":  {strings.Replace(proxyURL, s.Origin(), "http://"+guestURL.Host, 1), ""},
		"another server's origin":  {strings.Replace(guestURL.String(), guestURL.Host, other.Host, 1), ""},
	} {
		if got := get(t, c.url, c.host); got.status != http.StatusForbidden {
			t.Errorf("%s: status %d", name, got.status)
		}
	}
	if got := get(t, guestURL.String(), ""); got.body != appHTML {
		t.Errorf("the right request then got %+v", got)
	}
}

func TestEachServerHasItsOwnOrigin(t *testing.T) {
	s := startSandbox(t)
	origins := map[string]bool{s.Origin(): true}
	for _, guest := range []Guest{{Server: "a"}, {Server: "a"}, {Server: "b"}, {Server: "a", Discovered: true}} {
		_, address := mountApp(t, s, guest)
		origins["http://"+address.Host] = true
	}
	if len(origins) != 4 {
		t.Errorf("got %v, want the proxy's origin and three more", origins)
	}
}

func TestAnUnusedTokenExpires(t *testing.T) {
	s := startSandbox(t)
	s.lifetime = time.Millisecond
	frame, err := s.Mount(Guest{})
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); get(t, frame.URL, "").status != http.StatusForbidden; {
		if time.Now().After(deadline) {
			t.Fatal("the address still works")
		}
	}
}

func TestMountReportsWhatTheAppAskedFor(t *testing.T) {
	meta := []byte(`{"prefersBorder":false,"csp":{"connectDomains":["http://localhost:3000"]}}`)
	frame, err := startSandbox(t).Mount(Guest{Discovered: true, Page: chat.AppPage{Meta: meta}})
	if err != nil || frame.PrefersBorder == nil || *frame.PrefersBorder || len(frame.Blocked) != 1 {
		t.Errorf("got %+v, %v", frame, err)
	}
}

func TestMountRefuses(t *testing.T) {
	s := startSandbox(t)
	for _, meta := range []string{
		`{"csp":{"connectDomains":"*"}}`,
		`{"csp":{"connectDomains":[` + strings.Repeat(`"a.com",`, maxDomains) + `"a.com"]}}`,
	} {
		if _, err := s.Mount(Guest{Page: chat.AppPage{Meta: []byte(meta)}}); err == nil {
			t.Errorf("mounted with %s", meta)
		}
	}
	for n := range maxWaiting + 1 {
		if _, err := s.Mount(Guest{}); (err != nil) != (n == maxWaiting) {
			t.Fatalf("with %d waiting: %v", n, err)
		}
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Mount(Guest{}); !errors.Is(err, ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
