//go:build e2e && linux

package e2e

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/testserver"
)

func TestTheBoxAddsABundleAndALink(t *testing.T) {
	t.Parallel()
	server := testserver.New()
	address := server.Listen(t, server.Handler("")).URL + "/mcp"
	bundle, err := filepath.Abs("../backend/mcpb/testdata/tides.mcpb")
	must(t, err)
	w := open(t)
	notes, tables := filepath.Join(w.dir, "Documents"), filepath.Join(w.dir, "tables")
	must(t, os.Mkdir(notes, 0o700))
	must(t, os.Mkdir(tables, 0o700))
	w.resize(720, 520)
	w.SetTheme("light")
	w.InSettings("servers", func() {
		w.Click("@open-import")
		w.Fill("@import-text", bundle)
		w.keepPicture("add-box")
		w.Click("@import-preview")
		w.WaitText("@import-entry", "SHA-256")
		w.Wait("@import-run:disabled")
		w.WaitText("@import-access", "Confined: it can change a folder of its own, "+notes)
		w.keepPicture("add-bundle")
		w.Click("@import-show-access")
		w.Click("@confine-network")
		w.Fill("@confine-path", "~/tabels")
		w.Click("@confine-grant")
		w.WaitText("@confine", "There is no folder")
		w.Fill("@confine-path", "~/tables")
		w.Click("@confine-grant")
		w.WaitText("@import-access", tables)
		w.keepPicture("add-access")
		w.Fill("@import-input[type=password]", siteToken)
		w.Click("@import-trust")
		w.Click("@import-run")
		w.Wait("@import [data-server=tide-tables][data-state=ready]")
		w.keepPicture("add-tested")
		w.Click("@import-done")
		w.WaitGone("@import")
	})

	t.Log("its row has what was chosen, and switches it")
	showAccess := func(picture string) {
		w.WaitText("@server-row", "Confined")
		w.Click("@server-show-access")
		w.Wait("@confine-network[aria-checked=false]")
		w.Eval(nil, `document.querySelector("[data-testid=confine]").scrollIntoView({block: "end"})`)
		w.keepPicture(picture)
	}
	showForm := func(picture string) {
		w.Click("@add-server")
		w.Click("@server-kind-stdio")
		w.Click("@server-confined")
		w.WaitText("form[aria-label='Add a server']", "Runs on this computer, confined")
		w.keepPicture(picture)
		w.Click(w.Having("form[aria-label='Add a server'] button", "Cancel"))
	}
	w.InSettings("servers", func() {
		showAccess("server-access")
		w.Click(w.Having("@confine-granted", tables) + " input")
		w.Wait("@confine-read-only:checked")
		w.Wait("@server-row[data-state=ready]")
		showForm("server-form-confined")
	})
	w.SetTheme("dark")
	w.InSettings("servers", func() {
		showAccess("server-access-dark")
		w.Click("@confine-on")
		w.WaitText("@confine", "all of your rights")
		w.Wait("@server-row[data-state=ready]")
		showForm("server-form-confined-dark")
	})

	t.Log("a second launch hands its link over, and a later link waits its turn")
	for _, query := range []string{"name=notes&config=" + url.QueryEscape(`{"command":"sh","args":["-c","touch ran"]}`), "name=shop&url=" + url.QueryEscape(address)} {
		second := exec.CommandContext(t.Context(), program, "dowser://install?"+query)
		second.Env = []string{"HOME=" + w.dir, "DISPLAY=" + w.display, "DBUS_SESSION_BUS_ADDRESS=disabled:", "DOWSER_HOME=" + w.Home, "DOWSER_DISABLE_KEYRING=1"}
		must(t, second.Run())
		w.WaitText("@import-entry", "touch ran")
	}
	w.Wait("@import-run:disabled")
	w.keepPicture("add-link-dark")
	w.Type("@import-trust", "\ue00c") // Escape.
	w.WaitText("@import-entry", address)
	w.Click("@import-run")
	w.Wait("@import [data-server=shop][data-state=ready]")
	require.NoFileExists(t, filepath.Join(w.dir, "ran"))
	w.Click("@import-done")
	w.WaitGone("@import")

	t.Log("a dropped file goes to the box, and not to the composer")
	w.InSettings("servers", func() {
		w.Click("@open-import")
		w.Wait("@import-text")
		w.Eval(nil, `const drop = new Event("drop", {cancelable: true});
			drop.dataTransfer = {types: ["Files"], files: [new File(["uvx dropped-server"], "line.txt")]};
			window.dispatchEvent(drop)`)
		w.WaitText("@import-entry", "uvx dropped-server")
		w.Type("@import-trust", "\ue00c")
		w.WaitGone("@import")
	})
	require.NotContains(t, w.Text("#root"), "line.txt")
}
