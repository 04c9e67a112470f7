package mcpapps

import (
	"crypto/rand"
	"crypto/subtle"
	_ "embed" // for proxy.js
	"fmt"
	"io"
	"net/http"
)

const (
	proxyPath = "/mcp-app-proxy"
	guestPath = "/mcp-app-guest"

	// guestSandbox leaves out pop-ups, dialogs, downloads and navigating the
	// window. Forms are in so that submit events fire; the policy's
	// form-action keeps them from going anywhere.
	guestSandbox = "allow-scripts allow-same-origin allow-forms"
	// deniedFeatures backs up the frames' missing allow attribute.
	deniedFeatures = "camera=(), microphone=(), geolocation=(), display-capture=(), clipboard-read=(), clipboard-write=()"
)

//go:embed proxy.js
var proxyScript string

// Neither policy has frame-ancestors: web views do not match the window's
// wails:// origin reliably. The secret and the token decide who may frame.
const (
	proxyPolicy = "default-src 'none'; script-src 'nonce-%[1]s'; style-src 'nonce-%[1]s'; frame-src %[2]s; base-uri 'none'; form-action 'none'"
	proxyPage   = `<!doctype html>
<html lang="en">
<title>App sandbox</title>
<style nonce="%[1]s">html, body, iframe { display: block; width: 100%%; height: 100%%; margin: 0; border: 0; overflow: hidden }</style>
<body data-guest="%[2]s" data-sandbox="%[3]s">
<script type="module" nonce="%[1]s">%[4]s</script>
`
)

// route answers GET at path and refuses all else.
func route(path string, serve http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-DNS-Prefetch-Control", "off")
		header.Set("Permissions-Policy", deniedFeatures)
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
	token := query.Get("token")
	m := s.peek(token)
	if subtle.ConstantTimeCompare([]byte(query.Get("secret")), []byte(s.secret)) != 1 || m == nil {
		refuse(w)
		return
	}
	nonce := rand.Text()
	guestURL := m.origin.Origin() + guestPath + "?token=" + token
	writePage(w, fmt.Sprintf(proxyPolicy, nonce, m.origin.Origin()), fmt.Sprintf(proxyPage, nonce, guestURL, guestSandbox, proxyScript))
}

func (s *Sandbox) serveGuest(w http.ResponseWriter, r *http.Request) {
	m := s.take(r.URL.Query().Get("token"), r.Host)
	if m == nil {
		refuse(w)
		return
	}
	writePage(w, m.policy, m.html)
}

func writePage(w http.ResponseWriter, policy, html string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", policy)
	_, _ = io.WriteString(w, html) // It fails only if the frame has gone.
}

// refuse carries a policy too: an App could script a same-origin error page
// that had none, and reach the network from there.
func refuse(w http.ResponseWriter) {
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	http.Error(w, "This App's address is not valid, or has been used.", http.StatusForbidden)
}
