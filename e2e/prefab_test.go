//go:build e2e && interop && linux

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestPrefabApps needs the FastMCP that build/interop installs. It leaves a picture of each App in e2e/out.
func TestPrefabApps(t *testing.T) {
	root, err := filepath.Abs("..")
	must(t, err)
	w, model := openWithModel(t, nil)
	w.InSettings("servers", func() {
		w.Click("@add-server")
		w.Fill("@server-name", "prefab")
		w.Click("@server-kind-stdio")
		w.Fill("@server-command", fmt.Sprintf("%q -B %q", root+"/build/tools/interop/python/bin/python", root+"/e2e/testdata/prefab.py"))
		w.Click("@server-save")
		w.Wait("@server-row[data-state=ready]")
	})
	show := func(tool, arguments string, steps func()) {
		w.Click("@new-chat")
		w.WaitGone("@item")
		w.Send("/tool prefab__" + tool + " " + arguments)
		w.InApp(steps)
	}
	press := func(label string) { w.Click(w.Having("button", label)) }

	show("request_approval", `{"summary": "Ship the release"}`, func() { press("Approve") })
	w.WaitText("@item[data-kind=assistant]", "I selected: Approve")
	w.keepPicture("prefab-approval")
	require.Contains(t, lastRequest(model).Body, "prefab__shop_dashboard")
	require.NotRegexp(t, `save_contact|store_files|add_up|\$prefab`, lastRequest(model).Body, "an App's tools and its view are not for the model")

	show("choose", `{"prompt": "Which fruit?", "options": ["Apples", "Pears"]}`, func() { press("Pears") })
	w.WaitText("@item[data-kind=assistant]", "I selected: Pears")

	show("shop_contact", `{}`, func() {
		w.Click("input[name=name]")
		w.Fill("input[name=name]", "Ada")
		w.Fill("input[name=city]", "London")
		press("Submit")
	})
	w.Click("@approve-once")
	w.WaitText("@item[data-kind=assistant]", "Saved Ada of London")
	w.keepPicture("prefab-form")

	w.SetTheme("dark")
	show("file_manager", `{}`, func() {
		w.Wait("input[type=file]")
		// WebDriver cannot reach the system's file dialog.
		w.Eval(nil, `const picked = new DataTransfer(), input = document.querySelector("input[type=file]");
			picked.items.add(new File(["three pears"], "order.txt", {type: "text/plain"}));
			input.files = picked.files;
			input.dispatchEvent(new Event("change", {bubbles: true}))`)
		press("Upload to Server")
	})
	w.Click("@approve-once")
	w.InApp(func() { w.WaitText("body", "11 B") })
	w.keepPicture("prefab-files")
	w.Send(`/tool prefab__read_file {"name": "order.txt"}`)
	w.WaitText("@transcript", "three pears")

	show("shop_dashboard", `{}`, func() {
		w.waitTrue(`document.querySelectorAll(".recharts-bar-rectangle").length === 3`)
		w.WaitText("table", "April")
		press("Add up")
	})
	w.Click("@approve-once")
	w.Wait("@app-context")
	w.InApp(func() { w.WaitText("body", "63 pears in all") })
	w.keepPicture("prefab-dashboard")
	w.InApp(func() { press("Enlarge") })
	w.Wait("@app-stage[data-mode=fullscreen]")
}
