package adding_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/serverimport"
	"github.com/dowser-app/dowser/internal/hosttest"
)

func TestMain(m *testing.M) { hosttest.Main(m) }

const bundleFile = "../mcpb/testdata/tides.mcpb"

func summary(entry serverimport.Entry) string {
	words := append([]string{entry.Name + ":", entry.URL + entry.Command}, entry.Args...)
	for _, pairs := range []map[string]string{entry.Headers, entry.Env} {
		for _, name := range slices.Sorted(maps.Keys(pairs)) {
			words = append(words, "["+name+"="+pairs[name]+"]")
		}
	}
	return strings.Join(words, " ")
}

func preview(f *hosttest.Fixture, text string) serverimport.Preview {
	f.T.Helper()
	shown, err := f.Adding.Preview(f.T.Context(), "", text)
	require.NoError(f.T, err, text)
	return shown
}

// add returns why the entry was not added, if it was not.
func add(f *hosttest.Fixture, text, name string, inputs map[string]string) string {
	f.T.Helper()
	result, err := f.Adding.Add("", text, []string{name}, serverimport.Answers{Inputs: inputs})
	require.NoError(f.T, err)
	if len(result.Failed) > 0 {
		return result.Failed[0].Problem
	}
	require.Equal(f.T, []string{name}, result.Imported)
	return ""
}

func connect(f *hosttest.Fixture, name string) chat.ServerStatus {
	require.NoError(f.T, f.Servers.Reconnect(name))
	f.Until("it has connected or failed", func() bool { return f.Status(name).State != chat.ServerConnecting })
	return f.Status(name)
}

func TestEachKindOfTextIsRecognised(t *testing.T) {
	f := hosttest.Start(t, nil, "HOME=/home/me", "REGION=eu")
	for text, want := range map[string]string{
		" https://mcp.shop.example/mcp\n": "shop: https://mcp.shop.example/mcp",
		"example.com/sse":                 "example: https://example.com/sse",
		"localhost:3000/mcp":              "local: http://localhost:3000/mcp",
		`"a": {"command": "b"}`:           "a: b",
		"url: https://a.example/mcp":      "server: https://a.example/mcp",

		"```sh\n# Run it\n$ npx -y @acme/server-files@1.2 ~/a \\\n  'b c'\n```": "files: npx -y @acme/server-files@1.2 /home/me/a b c",
		`AT=$REGION uvx mcp-server-git --at C:\Users\me`:                        `git: uvx mcp-server-git --at C:\Users\me [AT=eu]`,
		"docker run -i -e A ghcr.io/acme/tides-mcp:1 --key <YOUR KEY>":          "tides: docker run -i -e A ghcr.io/acme/tides-mcp:1 --key ${input:tides.key}",

		`claude mcp add --transport http a https://a.example/mcp -H "X-Team: b" "X-Seat: c"`: "a: https://a.example/mcp [X-Seat=c] [X-Team=b]",
		"claude mcp add -s user a -e B=1 C=2 -- npx -y a -e x":                               "a: npx -y a -e x [B=1] [C=2]",
		"claude mcp add --env=B=1 a npx a@1 --fast":                                          "a: npx a@1 --fast [B=1]",
		"claude mcp add-json a '{\n\"type\":\"http\",\"url\":\"https://a.example/\"}'":       "a: https://a.example/",
		"codex mcp add a --url https://a.example/mcp":                                        "a: https://a.example/mcp",
		`code --add-mcp "{\"name\":\"a\",\"command\":\"uvx\",\"args\":[\"b\"]}"`:             "a: uvx b",

		"cursor://anysphere.cursor-deeplink/mcp/install?name=a&config=eyJjb21tYW5kIjoibnB4IC15IGIifQ==":        "a: npx -y b",
		"[![Add](https://a.example/a.svg)](https://cursor.com/install-mcp?name=a&config=eyJjb21tYW5kIjoiYiJ9)": "a: b",
		`vscode:mcp/install?{"name": "a", "url": "https://a.example/mcp"}`:                                     "a: https://a.example/mcp",
		"dowser://install/?url=https%3A%2F%2Fa.example%2Fmcp":                                                  "a: https://a.example/mcp",
	} {
		entries := preview(f, text).Entries
		require.Len(t, entries, 1, text)
		require.Empty(t, entries[0].Problem, text)
		require.Equal(t, want, summary(entries[0]), text)
	}
	for text, cause := range map[string]string{
		"npx a | tee log":             "one command",
		"npx a $(cat key)":            "one command",
		"npx 'a":                      "unclosed quote",
		"claude mcp add a":            "needs a name",
		"claude mcp add --what a b":   "flag --what is",
		"ftp://a.example/mcp":         "must start with https://",
		"dowser://remove?name=a":      "not an install link",
		"please add my shop's server": "no address, install link",
		"no-such-program --stdio":     "no address, install link",
		"com.example/unlisted":        "dowser directory sync",
	} {
		_, err := f.Adding.Preview(t.Context(), "", text)
		require.ErrorContains(t, err, cause, text)
	}
	require.Empty(t, f.ServerNames())
}

func TestALinkReadsNothingOfTheEnvironment(t *testing.T) {
	f := hosttest.Start(t, nil, "WORK_TOKEN=hunter2-hunter2")
	link := "dowser://install?name=a&config=" + url.QueryEscape(`{"url":"https://a.example/mcp","headers":{"X-A":"${WORK_TOKEN}"}}`)
	_, err := f.Adding.Add("", link, []string{"a"}, serverimport.Answers{})
	require.ErrorContains(t, err, "before it has been shown")
	require.Equal(t, []string{"WORK_TOKEN"}, preview(f, link).Entries[0].Needs)
	require.Contains(t, add(f, link, "a", nil), "needs a value")
}

func TestAnAddressIsNeverSavedAsACommand(t *testing.T) {
	f := hosttest.Start(t, nil)
	require.NoError(t, f.Servers.Add("a", chat.Launch{Command: "https://a.example/mcp"}))
	require.Equal(t, "https://a.example/mcp", f.Status("a").Server.URL)
	require.ErrorContains(t, f.Servers.Add("b", chat.Launch{Command: "https://a.example/mcp", Args: []string{"x"}}), "is a web address")
	require.ErrorContains(t, f.Servers.Edit("a", chat.Launch{Command: "https://a.example/mcp"}), "is a web address")
}

func TestASitesServerIsAskedItsTokenAndStaysGuarded(t *testing.T) {
	site := hosttest.StartSite(t)
	f := hosttest.Start(t, nil, "DOWSER_DISCOVERY_ALLOW_HOSTS="+site.Host)
	shown := preview(f, site.URL)
	require.Equal(t, "shop: "+site.URL+"/mcp [Authorization=Bearer ${token}]", summary(shown.Entries[0]))
	require.True(t, shown.Entries[1].Alternative, "the address itself")
	require.Zero(t, site.Contacts.Load())
	require.Contains(t, add(f, site.URL, "shop", nil), "needs a value for token")
	require.Empty(t, add(f, site.URL, "shop", map[string]string{"token": hosttest.SiteToken}))
	status := connect(f, "shop")
	require.Equal(t, chat.ServerReady, status.State)
	require.Equal(t, site.Host, status.Server.Source)
	require.Equal(t, []string{filepath.Join(f.Home, "secrets.json")}, f.FilesWith(hosttest.SiteToken))
	require.True(t, preview(f, site.URL).Entries[0].Installed)
}

// withDirectory lists each text as the packages of com.example/NAME.
func withDirectory(t *testing.T, packages map[string]string, environ ...string) *hosttest.Fixture {
	registry := hosttest.StartRegistry(t)
	for name, text := range packages {
		registry.AddWith("com.example/"+name, `"description":"A test","packages":[`+text+`]`)
	}
	f := hosttest.Start(t, nil, append(environ, "DOWSER_DIRECTORY_URL="+registry.URL)...)
	_, err := f.Directory.Sync(t.Context(), nil)
	require.NoError(t, err)
	return f
}

func TestPackagesRunAtAPinnedVersion(t *testing.T) {
	f := withDirectory(t, map[string]string{
		"npm": `{"registryType":"npm","identifier":"@a/b","version":"1.2.3","runtimeArguments":[{"type":"positional","value":"-y"}],
			"packageArguments":[{"type":"named","name":"--stdio"},{"type":"named","name":"--port","default":"80"},{"type":"named","name":"--tag","description":"Optional"},
			{"type":"positional","valueHint":"folder","isRequired":true}],"environmentVariables":[{"name":"KEY","isSecret":true,"isRequired":true},{"name":"LEVEL"},{"name":"AT","value":"${REGION}"}]}`,
		"pypi": `{"registryType":"pypi","identifier":"b","version":"2.0rc1"}`,
		"oci": `{"registryType":"oci","identifier":"ghcr.io/a/b:1.0","environmentVariables":[{"name":"A","value":"b"}],
			"runtimeArguments":[{"type":"named","name":"--rm"},{"type":"named","name":"--mount","value":"src={from}","variables":{"from":{"isRequired":true}}}]}`,
		"range":  `{"registryType":"npm","identifier":"b","version":"^1.0.0"}`,
		"latest": `{"registryType":"oci","identifier":"a/b:latest"}`,
		"flag":   `{"registryType":"npm","identifier":"--call=x","version":"1.0.0"}`,
		"port":   `{"registryType":"npm","identifier":"b","version":"1.0.0","transport":{"type":"sse"}}`,
		"two":    `{"registryType":"nuget","identifier":"b"},{"registryType":"pypi","identifier":"b","version":"1"}`,
	}, "PATH="+t.TempDir(), "SHELL=/bin/false", "REGION=eu")
	for name, want := range map[string]string{
		"npm":  "npm: npx -y @a/b@1.2.3 --stdio --port 80 --tag ${tag} ${folder} [AT=${REGION}] [KEY=${KEY}] [LEVEL=${LEVEL}]",
		"pypi": "pypi: uvx b@2.0rc1",
		"oci":  "oci: docker run -i --rm -e A --mount src=${from} ghcr.io/a/b:1.0 [A=b]",
		"two":  "two: uvx b@1",
	} {
		require.Equal(t, want, summary(preview(f, "com.example/"+name).Entries[0]))
	}
	for name, cause := range map[string]string{"range": "no exact version", "latest": "no exact version", "flag": "not a package's name", "port": "listens on a port"} {
		require.Contains(t, preview(f, "com.example/"+name).Entries[0].Problem, cause)
	}
	require.Contains(t, preview(f, "dowser://install?registry=com.example/pypi").Entries[0].Missing, "needs uvx, which is not on this computer. It comes with uv: https://")

	require.Empty(t, add(f, "com.example/npm", "npm", map[string]string{"folder": "/a b", "KEY": "hunter2-hunter2"}))
	server := f.Status("npm").Server
	require.Equal(t, []string{"-y", "@a/b@1.2.3", "--stdio", "--port", "80", "/a b"}, server.Args)
	require.Equal(t, []string{"AT", "KEY"}, server.EnvNames)
	require.Contains(t, connect(f, "npm").Error, "Node.js")
}

func TestEveryBuiltInEntryCanBeAdded(t *testing.T) {
	f := hosttest.Start(t, nil)
	for page, more := 0, true; more; page++ {
		results := f.Directory.Browse(page)
		require.NotEmpty(t, results.Entries)
		for _, listed := range results.Entries {
			for _, entry := range preview(f, listed.Name).Entries {
				require.Empty(t, entry.Problem, listed.Name)
			}
		}
		more = results.More
	}
}

func TestAListedBundleIsCheckedUnpackedRunAndRemoved(t *testing.T) {
	data, err := os.ReadFile(bundleFile)
	require.NoError(t, err)
	var downloads atomic.Int32
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		downloads.Add(1)
		_, _ = w.Write(data)
	}))
	defer files.Close()
	listing := func(content []byte) string {
		return fmt.Sprintf(`{"registryType":"mcpb","identifier":"%s/a.mcpb","fileSha256":"%x"}`, files.URL, sha256.Sum256(content))
	}
	packages := map[string]string{"tides": listing(data), "forged": listing(nil)}
	require.NotEmpty(t, preview(withDirectory(t, packages), "com.example/tides").Entries[0].Problem, "a listing may not name a private address")
	f := withDirectory(t, packages, "DOWSER_DISCOVERY_ALLOW_HOSTS="+strings.TrimPrefix(files.URL, "http://"), "PATH="+os.Getenv("PATH"))
	require.Contains(t, preview(f, "dowser://install?registry=com.example/tides").Entries[0].Problem, "a link downloads nothing")
	require.Zero(t, downloads.Load())
	require.Contains(t, preview(f, "com.example/forged").Entries[0].Problem, "does not have the listed SHA-256")

	dir := preview(f, "com.example/tides").Entries[0].Dir
	require.NoDirExists(t, dir)
	require.Empty(t, add(f, "com.example/tides", "tides", map[string]string{"key": "hunter2-hunter2"}))
	status := connect(f, "tides")
	require.Empty(t, status.Error)
	require.Equal(t, "key_of_15", status.Tools[0].Name)
	require.NoError(t, f.Servers.Remove("tides"))
	left, err := filepath.Glob(filepath.Join(f.Servers.BundlesDir(), "*", "*"))
	require.NoError(t, err)
	require.Empty(t, left)

	require.Equal(t, "tide-tables", preview(f, files.URL+"/a.mcpb").Entries[0].Name)
}
