package cli_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/confine"
)

// withHome gives the user a home folder that has these files, on a computer that can confine.
func (u *user) withHome(files map[string]string) (home string) {
	if level := confine.New(os.Environ()).Level(); !level.Available() {
		u.t.Skip(level.Summary)
	}
	home, err := filepath.EvalSymlinks(u.t.TempDir())
	require.NoError(u.t, err)
	for name, text := range files {
		require.NoError(u.t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		require.NoError(u.t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
	}
	u.env = append(u.env, "HOME="+home, "TERM=dumb", confine.BackendVariable+"="+os.Getenv(confine.BackendVariable))
	return home
}

func errandsServer(t *testing.T) string {
	script, err := os.ReadFile("testdata/errands.js")
	require.NoError(t, err)
	return string(script)
}

func (u *user) errand(tool, path string) outcome {
	return u.run("", "call", "errands__"+tool, `{"path":`+strconv.Quote(path)+`}`)
}

func TestALinksServerTouchesOnlyWhatItIsGranted(t *testing.T) {
	u := newUser(t)
	home := u.withHome(map[string]string{
		"errands.js": errandsServer(t), "notes/list": "milk", "diary/today": "a-canary", ".keys/id": "a-canary",
		".npmrc": "registry=https://mirror.example/npm/\n//mirror.example/:_authToken=a-canary\n",
	})
	config, err := json.Marshal(map[string]any{"command": "node", "args": []string{home + "/errands.js", home + "/notes", "--keys=" + home + "/.keys", home}})
	require.NoError(t, err)
	link := "dowser://install?name=errands&config=" + url.QueryEscape(string(config))
	u.run("y\n", "server", "paste", link).expect(0, "Confined", "Changes  "+home+"/notes", "Network  on", "It names "+home+"/.keys", "such as .envrc", "errands works").hides("with your rights")

	u.errand("write", home+"/notes/new").expect(0)
	require.FileExists(t, home+"/notes/new")
	u.errand("read", home+"/.keys/id").expect(1).hides("a-canary")
	denied := u.errand("read", home+"/diary/today").expect(1).hides("a-canary")
	require.Contains(t, denied.stdout+denied.stderr, "dowser server confine errands --grant")
	u.errand("read", home+"/notes/missing").expect(1).hides("confined")
	u.errand("read", ".npmrc").expect(0, "registry=https://mirror.example/npm/").hides("a-canary")

	u.run("", "server", "confine", "errands", "--grant-read", "~/diary", "--revoke", "~/notes").expect(0, "Reads    "+home+"/diary")
	u.errand("read", home+"/diary/today").expect(0, "a-canary")
	u.errand("write", home+"/diary/today").expect(1)
	u.errand("read", home+"/notes/list").expect(1).hides("milk")
	u.run("", "server", "list", "--json").expect(0, `"confined":true`, `"network":true`, `"granted_read"`, home+"/diary")
	u.run("", "server", "confine", "errands", "--grant", "~").expect(1).says("whole home folder")
	u.run("", "server", "confine", "errands", "--grant", u.home).expect(1).says("Dowser's own files")
	u.run("", "server", "confine", "errands", "--grant", "~/dairy").expect(1).says("there is no folder")

	t.Log("its own folder lasts from start to start, and goes with it")
	u.errand("write", "kept").expect(0)
	u.errand("read", "kept").expect(0, "written")
	u.run("", "server", "remove", "errands").expect(0)
	left, err := os.ReadDir(filepath.Join(u.home, "servers"))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestAPlainCommandIsConfinedOnlyWhenAsked(t *testing.T) {
	u := newUser(t)
	home := u.withHome(map[string]string{"errands.js": errandsServer(t), "diary": "a-canary"})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "reached") }))
	defer site.Close()
	get := func() outcome { return u.run("", "call", "errands__get", `{"url":"`+site.URL+`"}`) }
	u.run("", "server", "add", "errands", "--", "node", home+"/errands.js").expect(0)
	u.errand("read", home+"/diary").expect(0, "a-canary")

	u.run("", "server", "confine", "errands", "--no-network").expect(0, "Network  off")
	denied := get().expect(1)
	require.Contains(t, denied.stdout+denied.stderr, "dowser server confine errands --network")
	u.run("", "server", "confine", "errands", "--network").expect(0)
	get().expect(0, "reached")

	t.Log("where it cannot be confined, it does not start")
	u.env = append(u.env, confine.BackendVariable+"="+confine.None)
	u.run("", "server", "status", "errands").expect(1).says("was not started", "dowser server unconfine errands")
	u.run("", "server", "unconfine", "errands").expect(0)
	u.errand("read", home+"/diary").expect(0, "a-canary")
	u.run("", "server", "confine", "errands").expect(1).says("cannot be confined")
	u.run("n\n", "server", "paste", "goose://extension?name=notes&cmd=npx&arg=notes").expect(0, "It cannot be confined", "with your rights")
}
