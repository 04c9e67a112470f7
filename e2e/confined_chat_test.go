//go:build e2e && linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/confine"
	"github.com/dowser-app/dowser/e2e/webdriver"
)

func TestAChatWorksConfined(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	hook := filepath.Join(folder, ".git", "hook")
	must(t, os.Mkdir(filepath.Dir(hook), 0o700))
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(site.Close)
	// Under Landlock the window's own program is the supervisor, which no other test runs.
	backend := confine.Landlock
	if !confine.New([]string{"DOWSER_CONFINEMENT=" + backend}).Level().Available() {
		backend = ""
	}
	w, _ := openWithModel(t, replies{
		"Look":     call("list_files", `{}`),
		"Test":     call("shell", `{"command": "go test ./..."}`),
		"Plant":    call("shell", `{"command": "touch .git/hook"}`),
		"Download": call("shell", fmt.Sprintf(`{"command": "git ls-remote %s/r.git"}`, site.URL)),
	}, "DOWSER_CONFINEMENT="+backend)
	w.Send("Hello")
	w.Wait("@item[data-kind=assistant][data-status=done]")
	w.Until("the chat has the folder", func() error {
		var outcome string
		w.Eval(&outcome, `const { App, Agents } = window.go.main
			return App.Chats().then(([chat]) => Agents.SetChatFolder(chat.id, arguments[0])).then(() => "set", String)`, folder)
		return contains(outcome, "set")
	})
	w.WaitText("@open-confinement", "Not confined")
	w.Send("Look")
	w.Click("@approve-chat")
	w.Wait("@item[data-tool=list_files][data-status=done]")

	t.Log("a no takes a reason, in the smallest window")
	w.resize(720, 520)
	w.Send("Test")
	w.Wait("@approve-confine")
	w.keepPicture("confined-offer-small")
	w.Click("@deny-with-reason")
	w.Type("@deny-reason:focus", webdriver.Escape)
	w.Wait("@deny-with-reason:focus")
	w.Click("@deny-with-reason")
	w.Type("@deny-reason:focus", "Use make")
	w.keepPicture("confined-reason-small")
	w.Type("@deny-reason:focus", webdriver.Enter)
	w.Having("@item[data-kind=assistant]", "The user says: Use make")

	t.Log("a command that confinement stops runs unconfined only after a yes")
	w.Send("Plant")
	w.Click("@approve-confine")
	w.Wait("@open-confinement[data-confined=true]")
	w.WaitText("@stopped-command", "touch .git/hook")
	w.keepPicture("confined-stopped-small")
	w.SetTheme("dark")
	w.resize(1100, 760)
	w.Click("@run-again")
	w.WaitText("@approval", "Run this command unconfined?")
	w.keepPicture("confined-lift-dark")
	require.NoFileExists(t, hook)
	w.Click("@approve-once")
	w.Wait("@item[data-tool=shell][data-status=done]")
	require.FileExists(t, hook)

	w.Send("Download")
	w.WaitText("@run-again", "Allow the network")
	w.Click("@run-again")
	w.WaitText("@open-confinement", "Confined, with network")
	w.InSettings("approvals", func() {
		w.Having("@grant", "Confined commands may use the network")
		w.keepPicture("confined-grants-dark")
	})
	w.Click("@open-confinement")
	w.Wait("@confine-network[aria-checked=true]")
	w.keepPicture("confined-switches-dark")
	w.Click("@confine")
	w.WaitText("@open-confinement", "Not confined")
	w.Type(":focus", webdriver.Escape)
	w.WaitGone("@confinement")
	w.Send("Test")
	w.Wait("@approve-confine")
	w.keepPicture("confined-offer-dark")
}
