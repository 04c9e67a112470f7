package mcpapps

import (
	"crypto/rand"
	"crypto/subtle"
	_ "embed" // for proxy.js
	"fmt"
	"io"
	"net/http"
	"strconv"
)

const (
	proxyPath = "/mcp-app-proxy"
	guestPath = "/mcp-app-guest"

	// guestSandbox leaves out pop-ups, dialogs, downloads and navigating the
	// window. Forms are in so that submit events fire; the policy's
	// form-action keeps them from going anywhere.
	guestSandbox = "allow-scripts allow-same-origin allow-forms"
	// windowOrigins are the window's own: on Linux and macOS, and on Windows.
	windowOrigins = "wails: http://wails.localhost:*"
)

//go:embed proxy.js
var proxyScript string

const (
	proxyPolicy = "default-src 'none'; script-src 'nonce-%[1]s'; style-src 'nonce-%[1]s'; frame-src %[2]s; base-uri 'none'; form-action 'none'; frame-ancestors " + windowOrigins
	proxyPage   = `<!doctype html>
<html lang="en">
<title>App sandbox</title>
<style nonce="%[1]s">html, body, iframe { display: block; width: 100%%; height: 100%%; margin: 0; border: 0; overflow: hidden }</style>
<body data-guest="%[2]s" data-sandbox="%[3]s" data-allow="%[5]s">
<script type="module" nonce="%[1]s">%[4]s</script>
`
	// The page behind a spent token only tells the proxy so.
	spentPolicy = "default-src 'none'; script-src 'nonce-%s'; sandbox allow-scripts"
	spentPage   = `<!doctype html><script nonce="%s">parent.postMessage("dowser/spent", "*")</script>`
)

// route answers GET at path and refuses all else.
func route(path string, serve http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-DNS-Prefetch-Control", "off")
		// The proxy's address holds the secret, and would be the guest's referrer.
		header.Set("Referrer-Policy", "no-referrer")
		if r.Method != http.MethodGet || r.URL.Path != path {
			refuse(w)
			return
		}
		serve(w, r)
	})
}

func (s *Sandbox) serveProxy(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if !sameSecret(query.Get("secret"), s.secret) {
		refuse(w)
		return
	}
	m, token := s.issue(query.Get("mount"))
	if m == nil {
		refuse(w)
		return
	}
	nonce, origin := rand.Text(), m.origin.Origin()
	sandbox := guestSandbox
	if m.isPreview {
		sandbox = previewSandbox
	}
	w.Header().Set("Permissions-Policy", permissionsPolicy(m.devices))
	setPolicy(w, fmt.Sprintf(proxyPolicy, nonce, origin))
	send(w, fmt.Sprintf(proxyPage, nonce, origin+guestPath+"?token="+token, sandbox, proxyScript, allowAttribute(m.devices, origin)))
}

func (s *Sandbox) serveGuest(w http.ResponseWriter, r *http.Request) {
	m := s.spend(r.URL.Query().Get("token"), r.Host)
	if m == nil {
		nonce := rand.Text()
		setPolicy(w, fmt.Sprintf(spentPolicy, nonce))
		w.WriteHeader(http.StatusForbidden)
		send(w, fmt.Sprintf(spentPage, nonce))
		return
	}
	html, err := m.html()
	if err != nil {
		refuse(w)
		return
	}
	storage, err := m.storage.script()
	if err != nil {
		refuse(w)
		return
	}
	if m.origin.maybeReused.Swap(false) {
		w.Header().Set("Clear-Site-Data", `"cookies", "storage"`)
	}
	w.Header().Set("Permissions-Policy", permissionsPolicy(m.devices))
	setPolicy(w, m.policy)
	if m.isPreview {
		send(w, withPrelude(html, previewScript)...)
		return
	}
	prepare := withPrelude
	if m.forChatGPT {
		prepare = withOpenAI
	}
	send(w, prepare(html, storage)...)
}

func setPolicy(w http.ResponseWriter, policy string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
}

// send states the page's length. WebKitGTK takes half as long again to read a large page that has none.
func send(w http.ResponseWriter, parts ...string) {
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	w.Header().Set("Content-Length", strconv.Itoa(length))
	for _, part := range parts {
		_, _ = io.WriteString(w, part) // It fails only if the frame has gone.
	}
}

// refuse carries a policy too: an App could script a same-origin error page
// that had none, and reach the network from there.
func refuse(w http.ResponseWriter) {
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	http.Error(w, "This App's address is not valid, or has been used.", http.StatusForbidden)
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
