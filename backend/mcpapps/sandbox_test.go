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
	guest.HTML = func() (string, error) { return appHTML, nil }
	frame, err := s.Mount(guest)
	if err != nil {
		t.Fatal(err)
	}
	return frame.URL, guestOf(t, get(t, frame.URL, ""))
}

func guestOf(t *testing.T, proxy reply) *url.URL {
	t.Helper()
	match := regexp.MustCompile(`data-guest="([^"]+)"`).FindStringSubmatch(proxy.body)
	if match == nil {
		t.Fatal("the proxy page names no guest")
	}
	guestURL, err := url.Parse(match[1])
	if err != nil {
		t.Fatal(err)
	}
	return guestURL
}

func TestThePageGoesOnlyToTheGuestAndOnlyOnce(t *testing.T) {
	s := startSandbox(t)
	meta := []byte(`{"csp":{"connectDomains":["https://api.example.com"]}}`)
	proxyURL, replaced := mountApp(t, s, Guest{Server: "a", Meta: meta})

	proxy := get(t, proxyURL, "")
	guestURL := guestOf(t, proxy)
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
	if !strings.HasSuffix(guest.body, appHTML) || directives(guest.header.Get("Content-Security-Policy"))["connect-src"] != "https://api.example.com" {
		t.Errorf("the guest got %+v", guest)
	}
	for _, spent := range []string{guestURL.String(), replaced.String()} {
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
		"no mount":                 {s.Origin() + proxyPath + "?secret=" + s.secret, ""},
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
	if got := get(t, guestURL.String(), ""); !strings.HasSuffix(got.body, appHTML) {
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
	s.lifetime = -time.Second
	if _, guestURL := mountApp(t, s, Guest{}); get(t, guestURL.String(), "").status != http.StatusForbidden {
		t.Error("the address still works")
	}
}

func TestReloadsAndMountsAreBounded(t *testing.T) {
	s := startSandbox(t)
	reloading, _ := mountApp(t, s, Guest{})
	for loads := 1; loads <= maxLoads; loads++ {
		if got := get(t, reloading, ""); (got.status == http.StatusOK) != (loads < maxLoads) {
			t.Fatalf("after %d loads: status %d", loads, got.status)
		}
	}
	oldest, _ := mountApp(t, s, Guest{})
	for range maxMounts {
		if _, err := s.Mount(Guest{}); err != nil {
			t.Fatal(err)
		}
	}
	if get(t, oldest, "").status != http.StatusForbidden {
		t.Error("the oldest mount still loads")
	}
}

func TestADeviceMustBeDeclaredAndAgreed(t *testing.T) {
	s := startSandbox(t)
	meta := []byte(`{"permissions":{"camera":{},"clipboardWrite":{},"geolocation":false,"usb":{}}}`)
	frame, err := s.Mount(Guest{Meta: meta, Agreed: []string{"clipboardWrite", "microphone", "geolocation", "usb"}})
	if err != nil || strings.Join(frame.Asks, " ") != "camera" || len(frame.Granted) != 1 || frame.Granted["clipboardWrite"] == nil {
		t.Fatalf("got %+v, %v", frame, err)
	}
	proxy := get(t, frame.URL, "")
	if want := "clipboard-write " + s.Origin() + " http://" + guestOf(t, proxy).Host; frame.Allow != want {
		t.Errorf("allow is %q, want %q", frame.Allow, want)
	}
	if got := proxy.header.Get("Permissions-Policy"); !strings.Contains(got, "camera=()") || strings.Contains(got, "clipboard-write") {
		t.Errorf("Permissions-Policy is %q", got)
	}
}

func TestThePreludeFollowsTheDoctypeOnOneLine(t *testing.T) {
	for page, before := range map[string]string{
		"<p>bare":                            "",
		"\ufeff\r\n<!DOCTYPE html>\r\n<p>":   "\r\n<!DOCTYPE html>",
		"<!-- licence --><!doctype html><p>": "<!-- licence --><!doctype html>",
		"<script>'<!doctype html>'</script>": "",
	} {
		parts := withPrelude(page)
		if parts[0] != before || parts[0]+parts[2] != strings.TrimPrefix(page, "\ufeff") || strings.Contains(parts[1], "\n") {
			t.Errorf("%q became %q", page, parts)
		}
	}
}

func TestMountReportsWhatTheAppAskedFor(t *testing.T) {
	meta := []byte(`{"prefersBorder":false,"csp":{"connectDomains":["http://localhost:3000"]}}`)
	frame, err := startSandbox(t).Mount(Guest{Discovered: true, Meta: meta})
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
		if _, err := s.Mount(Guest{Meta: []byte(meta)}); err == nil {
			t.Errorf("mounted with %s", meta)
		}
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Mount(Guest{}); !errors.Is(err, ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
