//go:build e2e && linux

package e2e

import "testing"

// planInDemo goes from the welcome screen to the planner App, with no model.
func planInDemo(w *window, budget string) {
	w.t.Helper()
	w.Wait("@welcome")
	if w.Count("@try-demo") > 0 {
		w.Click("@try-demo")
	} else {
		w.tryDemo()
	}
	w.Click("@demo-fetch")
	w.Wait("@item[data-tool=fetch][data-status=done]")
	w.Click(w.Install(planner) + " @nudge-tool[data-tool$=__plan_budget]")
	w.Fill("@tool-form @tool-field-monthly_budget", budget)
	w.Click("@tool-run")
	w.Wait("@item[data-tool$=__plan_budget][data-status=done]")
}

func TestDemoWithNoModel(t *testing.T) {
	t.Parallel()
	w := open(t)
	planInDemo(w, "36000")
	w.WaitText("@item[data-tool$=__plan_budget] @tool-toggle", planner)
	forecast(w, "$36,000")
	installCalculator(w)

	w.Send(`/tool loan-calculator__calculate_loan {"amount": 1200, "annual_rate": 0, "years": 1}`)
	w.WaitText("@item[data-tool$=__calculate_loan][data-status=done]", "$100.00 a month")

	// The demo turns discovery on for its own chat only.
	w.InSettings("discovery", func() { w.Wait("@settings @discovery-off input:checked") })
}

func TestTheModelSeesAndMovesTheDemosSliders(t *testing.T) {
	t.Parallel()
	w, model := openWithModel(t, replies{"set marketing to 30%": call("set_share", `{"team":"marketing","percent":30}`)}, "DOWSER_APPROVAL_MODE=auto")
	planInDemo(w, "10000")
	w.InApp(func() { w.WaitText("#total", "$10,000") })
	w.Until("the App's tool", func() error {
		w.Send("hello")
		w.WaitText("@item", "You said: hello")
		return contains(lastRequest(model).Body, "set_share")
	})
	w.Send("set marketing to 30%")
	w.InApp(func() { w.Wait(`#share-marketing[aria-valuetext="30%, $3,000"]`) })
	w.Send("and now?")
	w.WaitText("@item", "You said: and now?")
	must(t, contains(lastRequest(model).Body, "reports its state"))
}
