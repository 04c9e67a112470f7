//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

const rates = "Exchange Rates"

func TestAnAPIIsInstalledFromTheDemoAndFromAFile(t *testing.T) {
	t.Parallel()
	w, _ := openWithModel(t, replies{
		"list":   call("listCurrencies", `{}`),
		"dollar": call("getCurrency", `{"code":"USD"}`),
		"order":  call("createOrder", `{"code":"USD","euros":10}`),
	})
	w.resize(720, 520)
	w.tryDemo()
	w.Click("@demo-fetch")
	w.WaitText("@nudge-stack", rates)
	w.Dismiss(w.Having("@nudge", planner))
	w.Dismiss(w.Having("@nudge", calculator))
	w.WaitText(w.Having("@nudge", rates)+" @provenance", "Calls 127.0.0.1:")
	w.audit("api-nudge")
	w.Dismiss(w.Install(rates))

	t.Log("reading is allowed at once, and a change is asked about")
	w.Send("list")
	w.Wait("@approve-reads")
	w.audit("api-approval")
	w.Click("@approve-reads")
	w.Wait("@item[data-tool$=__listCurrencies][data-status=done]")
	w.Wait("@send")
	w.Send("dollar")
	w.Wait("@item[data-tool$=__getCurrency][data-status=done]")
	w.Wait("@send")
	w.Send("order")
	w.Wait("@approve-once")
	if w.Count("@approve-reads") > 0 {
		t.Error("a change can be allowed as reading")
	}
	w.Click("@approve-deny")

	t.Log("the box takes a file, and the row shows what was left out")
	file := filepath.Join(t.TempDir(), "shop.yaml")
	must(t, os.WriteFile(file, []byte(`openapi: 3.0.3
info: {title: Shop}
servers: [{url: "http://`+publish(t, nil)+`/v1"}]
security: [{key: []}]
components: {securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}}
paths: {/items: {get: {operationId: list}, put: broken}}`), 0o600))
	w.InSettings("servers", func() {
		w.Click("@open-import")
		w.Fill("@import-text", file)
		w.Click("@import-preview")
		w.Fill("@import-input[type=password]", siteToken)
		w.audit("api-add")
		w.Click("@import-run")
		w.WaitText("@import [data-server=shop][data-state=ready] @server-api", "shop.yaml")
		w.Click("@import @server-show-problems")
		w.WaitText("@import [data-server=shop]", "left out PUT /items")
		w.audit("api-row")
		w.Click("@import-done")
		w.WaitGone("@import")
	})
}
