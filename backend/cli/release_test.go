package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

// firstRelease holds a data folder and two exports, all written by the program of
// commit 789e303 against the tests' own servers. Never write them again.
const firstRelease = "testdata/first-release"

// newUpgrader returns a user with that folder. Its servers are the demo's two, which
// are in the demo chat; notes, a command; and mail, which is signed in and switched off.
func newUpgrader(t *testing.T) (*user, *scriptedmodel.Server) {
	u, bin := newUser(t), t.TempDir()
	require.NoError(t, os.CopyFS(u.home, os.DirFS(filepath.Join(firstRelease, "home"))))
	require.NoError(t, os.Symlink(os.Args[0], filepath.Join(bin, "notes-server"+strings.TrimPrefix(filepath.Ext(os.Args[0]), ".test"))))
	model := scriptedmodel.Start(t, scriptedmodel.ByPrompt(map[string]scriptedmodel.Reply{
		"note": {Calls: []scriptedmodel.Call{{Name: "echo", Arguments: `{"text":"eggs"}`}}},
	}))
	u.env = append(u.env, "PATH="+bin)
	u.run("", "config", "set", "base_url", model.URL).expect(0)
	return u, model
}

func (u *user) releasedExport(name string) (id, text string) {
	data, err := os.ReadFile(filepath.Join(firstRelease, name))
	require.NoError(u.t, err)
	return decode[struct{ ID string }](u.t, string(data)).ID, string(data)
}

func TestAReleasedFoldersChatsExportAsTheyDid(t *testing.T) {
	u, _ := newUpgrader(t)
	u.run("", "chats", "list").expect(0, "Refunds", "Demo", "Shopping")
	u.run("", "chats", "search", "milk").expect(0, "Shopping")
	u.run("", "chats", "search", "noted", "milk", "--json").expect(0, `"source"`, "noted:milk")
	for _, name := range []string{"shopping.json", "demo.json"} {
		id, want := u.releasedExport(name)
		require.JSONEq(t, want, u.run("", "chats", "export", id, "--json").expect(0).stdout)
	}
}

func TestAReleasedFoldersChatGoesOnWithItsKeyServerAndGrant(t *testing.T) {
	u, model := newUpgrader(t)
	id, _ := u.releasedExport("shopping.json")
	u.run("", "run", "--resume", id, "note").expect(0, "Result: noted:eggs")
	request := model.Requests()[0]
	require.Equal(t, "Bearer test-model-key", request.Header.Get("Authorization"))
	require.Contains(t, request.Body, "noted:milk")
	require.Contains(t, request.Body, "refunds: Handle a refund.")
}

func TestAReleasedFoldersTokensSkillsAndSettingsAreKept(t *testing.T) {
	u, _ := newUpgrader(t)
	id, _ := u.releasedExport("demo.json")
	u.run("", "run", "--resume", id, "/tool loan-calculator__calculate_loan {}").expect(0, "$1,498.88")
	u.run("", "config", "get", "discovery_mode").prints("light\n")
	u.run("", "skills", "show", "refunds").expect(0, "Ask for the order number.")
	u.run("", "sites", "list", "--json").expect(0, `"name":"muted.example"`, `"muted":true`)
	u.run("", "agent", "list").expect(0, "some-agent")
	u.run("", "server", "list", "--json").expect(0, `"name":"mail"`, `"enabled":false,"signed_in":true`)
	require.NotEmpty(t, u.filesWith("refresh-token"))
	u.run("", "server", "remove", "mail").expect(0)
	require.Empty(t, u.filesWith("refresh-token"))
}
