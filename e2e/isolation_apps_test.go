//go:build e2e && linux

package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAppsAreKeptApart(t *testing.T) {
	t.Parallel()
	first, second := serveApp(t, plainApp), serveApp(t, plainApp)
	w := open(t)
	keeper := showAppOf(w, "keeper", first)
	inAppOf(w, keeper, func() {
		w.Eval(nil, `document.title = localStorage.note = "private"; document.cookie = "note=private"`)
	})
	other := showAppOf(w, "other", second)
	inAppOf(w, other, func() {
		for route, read := range map[string]string{
			"the other's storage":  `localStorage.note`,
			"the other's cookies":  `document.cookie`,
			"the other's page":     `top[0][0].document.title`,
			"the window's page":    `top.document.title`,
			"the proxy's address":  `parent.location.href`,
			"the proxy's referrer": `document.referrer`,
		} {
			if got := textOf(w, `try { return `+read+` ?? "" } catch { return "" }`); got != "" {
				t.Errorf("the App read %s: %q", route, got)
			}
		}
		w.Eval(nil, `
			const forged = {jsonrpc: "2.0", method: "forged"};
			top[0][0].postMessage(forged, "*");
			top[0].postMessage({...forged, method: "forged-through-proxy"}, "*");`)
	})
	w.SetTheme("dark") // The keeper hears of this after the forged messages.
	inAppOf(w, keeper, func() {
		heard := func() string { return textOf(w, `return JSON.stringify(heard)`) }
		w.Until("the App hears the host", func() error { return contains(heard(), `"theme":"dark"`) })
		for _, method := range []string{"forged", "forged-through-proxy"} {
			if strings.Contains(heard(), `"`+method+`"`) {
				t.Errorf("the App heard %s", method)
			}
		}
	})
}

func TestAppReachesOnlyWhatItDeclared(t *testing.T) {
	t.Parallel()
	forbidden := forbiddenSite(t)
	declared := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.WriteHeader(http.StatusAccepted)
	}))
	t.Cleanup(declared.Close)
	url := serveAppWith(t, plainApp, map[string]any{"csp": map[string]any{"connectDomains": []string{declared.URL}}})
	w := open(t)
	view := showAppOf(w, "net", url)
	w.InApp(func() {
		w.Eval(nil, `
			const [site] = arguments, add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
			for (const tag of ["script", "img", "iframe"]) add(tag, {src: site + "/" + tag});
			add("link", {rel: "stylesheet", href: site + "/style"});
			add("iframe", {name: "sink"}).contentWindow.fetch(site + "/nested-fetch").catch(() => {});
			add("form", {action: site + "/form", target: "sink"}).submit();
			fetch(site + "/fetch").catch(() => {});
			try { navigator.sendBeacon(site + "/beacon") } catch {}
			try { new WebSocket(site.replace("http", "ws") + "/socket") } catch {}
			add("script", {text: "throw new Error('a slip')"});`, forbidden)
		if got := textOf(w, `return fetch(arguments[0]).then(r => r.status + " " + document.compatMode)`, declared.URL); got != "202 CSS1Compat" {
			t.Errorf("the declared site and the page's mode are %q", got)
		}
	})
	if t.Failed() {
		return
	}
	w.Click(view + " @app-inspect")
	w.Click("@inspector-logs")
	w.Having("@app-inspector", "a slip")
	w.Click("@inspector-blocked")
	w.Having("@app-inspector", "img-src")
}

func TestAppCannotNavigate(t *testing.T) {
	t.Parallel()
	forbidden, url := forbiddenSite(t), serveApp(t, plainApp)
	w := open(t)
	for _, route := range []struct{ name, script string }{
		{"away", `location = site + "/own-frame"`},
		{"assets", `location = "wails://wails/"`},
		{"window", `top.location = site + "/window"`},
	} {
		view := showAppOf(w, route.name, url)
		inAppOf(w, view, func() {
			w.Eval(nil, `const [site] = arguments;
				document.querySelector("button").onclick = () => setTimeout(() => { `+route.script+` }, 300)`, forbidden)
			w.Click("button")
		})
		// A refused navigation has no event to wait for.
		got := textOf(w, `return new Promise(done => setTimeout(done, 1500)).then(() => {
			try { return document.querySelector(arguments[0]).contentWindow[0].location.href } catch { return "" }
		})`, css(view+" @app-frame"))
		if got != "" {
			t.Errorf("%s: the App's frame now shows %s", route.name, got)
		}
	}
	w.Wait("@composer")
}

func TestAppGetsADeviceOnlyIfDeclaredAndAgreed(t *testing.T) {
	t.Parallel()
	url := serveAppWith(t, plainApp, map[string]any{"permissions": map[string]any{"camera": map[string]any{}}})
	w := open(t)
	showAppOf(w, "camera", url)
	expect := func(kind, want string) {
		t.Helper()
		w.InApp(func() {
			w.Click("button")
			got := textOf(w, `return navigator.mediaDevices.getUserMedia({[arguments[0]]: true}).then(() => "given", e => e.name)`, kind)
			if got != want {
				t.Errorf("%s: %s, want %s", kind, got, want)
			}
		})
	}
	expect("video", "NotAllowedError")
	w.Click("@app-devices-allow")
	w.Wait("@app-frame[allow^=camera]")
	expect("video", "given")
	expect("audio", "NotAllowedError")
}

func TestAppMayReloadItself(t *testing.T) {
	t.Parallel()
	url := serveApp(t, plainApp+`<script>
		addEventListener("message", ({data}) => {
			if (data.method !== "ui/notifications/tool-result") return;
			parent.postMessage({jsonrpc: "2.0", method: "ui/notifications/size-changed", params: {height: sessionStorage.again ? 123 : 200}}, "*");
			document.querySelector("button").onclick = () => { sessionStorage.again = 1; setTimeout(() => location.reload(), 300) };
		});</script>`)
	w := open(t)
	showAppOf(w, "again", url)
	w.InApp(func() { w.Click("button") })
	w.Until("the App has its result again", func() error {
		return contains(textOf(w, `return String(document.querySelector("iframe").clientHeight)`), "123")
	})
}
