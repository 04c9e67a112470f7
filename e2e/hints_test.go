//go:build e2e && linux

package e2e

import "testing"

func TestASilentFetchSaysWhy(t *testing.T) {
	t.Parallel()
	host := publish(t, nil)
	w := open(t, "DOWSER_DISCOVERY_ALLOW_HOSTS="+host)
	w.Click("@try-demo")
	w.Click("@demo-fetch")
	w.Click(shownNudge + " @nudge-never")
	w.Wait("@undo-bar")

	t.Log("a muted demo site")
	w.Click("@new-chat")
	w.Click("@try-demo")
	w.Click("@demo-fetch")
	w.WaitText("@silence-hint", "Never for this site")
	w.Click("@silence-undo")
	w.WaitGone("@silence-hint")

	t.Log("the first fetch with discovery off")
	visit(w, host)
	w.WaitText("@silence-hint", "Discovery is off, so "+host)
	w.Click("@silence-undo")
	w.WaitGone("@silence-hint")
	w.InSettings("discovery", func() { w.Wait("@settings @discovery-light input:checked") })
}
