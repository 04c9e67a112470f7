//go:build e2e && linux

package e2e

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/dowser-app/dowser/e2e/webdriver"
)

// tryDemo starts the demo from the palette, as one does once a model is set.
func (w *window) tryDemo() {
	w.t.Helper()
	w.Click("@open-palette")
	w.Type("@palette input", "Try the demo"+webdriver.Enter)
}

func TestInstructionsAndWebSearch(t *testing.T) {
	t.Parallel()
	var hasJSON atomic.Bool
	searxng := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !hasJSON.Load() {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		_, _ = w.Write([]byte(`{"results": [{"title": "Rain in Lisbon", "url": "https://example.org/rain"}]}`))
	}))
	t.Cleanup(searxng.Close)
	w, model := openWithModel(t, replies{"News?": call("offer_search_engine", `{}`), "Weather?": call("web_search", `{"query": "rain"}`)})
	w.Wait("@welcome")
	if w.Count("@try-demo") > 0 {
		t.Error("a new chat with a model advertises the demo")
	}

	t.Log("instructions before the first message; Escape keeps what was typed")
	w.Click("@open-instructions")
	w.Type("@chat-instructions:focus", "Answer in French."+webdriver.Escape)
	w.WaitGone("@instructions")
	w.Click("@open-instructions")
	w.Click("@chat-instructions-save")
	w.WaitText("@told[data-source=chat]", "Answer in French.")
	w.Click("@edit-standing")
	w.Fill("@standing-instructions", "Use metric units."+webdriver.Enter+"Be brief.")
	w.Click("@standing-instructions-save")
	w.WaitText("@standing-instructions-status", "Saved")
	w.Click("@settings-tab-approvals")
	w.Click("@approval-mode-auto")
	w.Click("@close-settings")

	t.Log("the model asks for a way to search")
	w.Send("News?")
	w.WaitText("@nudge", "Exa will see what the model searches for")
	must(t, contains(model.Requests()[0].Messages[0].Content, "Use metric units.\nBe brief."))
	must(t, contains(model.Requests()[0].Messages[0].Content, "Answer in French."))

	t.Log("the person's own SearXNG, from the Tools menu")
	w.Click("@open-tools")
	w.Click("@open-web-search")
	const own = "@search-engine[data-engine=searxng]"
	w.Fill("@searxng-address", searxng.URL)
	w.Click(own + " @search-on")
	w.WaitText(own, "settings.yml")
	hasJSON.Store(true)
	w.Click(own + " @search-on")
	w.Wait(own + "[data-state=on]")
	w.Click("@close-settings")
	w.WaitGone("@nudge")
	w.Send("Weather?")
	w.Having("@item[data-kind=assistant]", "Rain in Lisbon")
	w.InSettings("search", func() {
		w.Click("@search-off")
		w.Wait(own + "[data-state=off]")
	})
}
