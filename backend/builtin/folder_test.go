//go:build unix

package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/termtext"
)

type args = map[string]any

// project is a chat's folder, which holds Dowser's own folder and lies beside another.
type project struct {
	*testing.T
	folder string
	tools  []Tool
}

func newProject(t *testing.T, files map[string]string) project {
	p := project{T: t, folder: filepath.Join(t.TempDir(), "project")}
	files["../outside.txt"], files["home/secrets.json"] = "outside", `{"api_key/openai": "saved-key"}`
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(p.path(name)), 0o700))
		require.NoError(t, os.WriteFile(p.path(name), []byte(content), 0o700))
	}
	environ := []string{"DOWSER_HOME=" + p.path("home"), "DOWSER_MCP_TOKEN=mcp-token", "GEMINI_API_KEY=usual-key", "COLOUR=teal", "PATH=" + os.Getenv("PATH")}
	paths, err := config.Locate(environ)
	require.NoError(t, err)
	p.tools = FolderTools(paths, environ)
	return p
}

func (p project) path(name string) string { return filepath.Join(p.folder, name) }

func (p project) read(name string) string {
	data, err := os.ReadFile(p.path(name))
	require.NoError(p, err)
	return string(data)
}

func (p project) call(name string, arguments args) (Tool, Call) {
	text, err := json.Marshal(arguments)
	require.NoError(p, err)
	return p.tools[slices.IndexFunc(p.tools, func(tool Tool) bool { return tool.Definition.Name == name })], Call{Folder: p.folder, Arguments: text}
}

// use returns a call's text, or its error's.
func (p project) use(name string, arguments args) string {
	tool, call := p.call(name, arguments)
	text, err := run(p.Context(), tool, call)
	if err != nil {
		return "error: " + err.Error()
	}
	return text
}

func TestFileToolsStayInTheFolder(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "inside"})
	for link, to := range map[string]string{"up": "..", "own": "home", "key": "home/secrets.json", "dangling": "home/new", "alias": "a.txt"} {
		require.NoError(t, os.Symlink(to, p.path(link)))
	}
	for path, want := range map[string]string{
		"../outside.txt": "outside the chat's", p.path("../outside.txt"): "outside the chat's", "up/outside.txt": "outside the chat's", "up/new/file": "outside the chat's",
		"home/secrets.json": "own files", "own/config.yaml": "own files", "key": "own files", "dangling": "cannot be followed",
	} {
		for _, tool := range p.tools[:5] {
			require.Contains(t, p.use(tool.Definition.Name, args{"path": path, "content": "x", "pattern": ".", "old_text": "o", "new_text": "x"}), want, path)
		}
	}
	require.Equal(t, "outside", p.read("../outside.txt"))
	require.Equal(t, "a.txt:1: inside\nalias:1: inside", p.use("search_files", args{"pattern": "."}))
	require.Equal(t, "inside", p.use("read_file", args{"path": p.path("alias")}))
	require.Equal(t, "Changed a.txt.", p.use("write_file", args{"path": "alias", "content": "new"}))
}

func TestEditsKeepAFilesForm(t *testing.T) {
	for before, after := range map[string]string{
		"a\nb\nc":                             "x\ny\nc",
		"\ufeffa\r\nb\r\nc\r\n":               "\ufeffx\r\ny\r\nc\r\n",
		"0\n\r\na\r\nb\r\nc\n":                "0\n\r\nx\r\ny\r\nc\n",
		"caf\xe9\na\nb":                       "caf\xe9\nx\ny",
		"\xff\xfea\x00\r\x00\n\x00b\x00c\x00": "\xff\xfex\x00\r\x00\n\x00y\x00c\x00",
	} {
		p := newProject(t, map[string]string{"f": before})
		require.Contains(t, p.use("read_file", args{"path": "f"}), "a\nb")
		require.Equal(t, "Changed f.", p.use("edit_file", args{"path": "f", "old_text": "a\nb", "new_text": "x\ny"}))
		require.Equal(t, after, p.read("f"))
		info, err := os.Stat(p.path("f"))
		require.NoError(t, err)
		require.EqualValues(t, 0o700, info.Mode().Perm())
	}
}

func TestFileToolsExplainThemselves(t *testing.T) {
	p := newProject(t, map[string]string{
		"twice": "a a", "binary": "\x00\x01", "src/deep/m.go": "one\nTwo\nthree\n", "node_modules/x.go": "two", "locked": "a",
		"many": strings.Repeat("line\n", 10_000), "large": strings.Repeat("a", maxChangeBytes+1),
	})
	require.NoError(t, syscall.Mkfifo(p.path("pipe"), 0o600))
	require.NoError(t, os.Chmod(p.path("locked"), 0o400))
	for _, test := range []struct {
		tool string
		args args
		want string
	}{
		{"read_file", args{"path": "src/deep/m.go", "line": 2, "limit": 1}, `^Two\n\n.*line=3`},
		{"read_file", args{"path": "many"}, `line=8001`},
		{"read_file", args{"path": "twice", "line": 9}, `only 1 lines`},
		{"read_file", args{"path": "binary"}, `not a text file`},
		{"read_file", args{"path": "pipe"}, `not a regular file`},
		{"read_file", args{"path": "src"}, `is a folder`},
		{"read_file", args{"path": "none"}, `none: no such file`},
		{"read_file", args{"path": 1}, `do not fit`},
		{"list_files", args{"path": "src"}, `^src/deep/$`},
		{"list_files", args{"glob": "*.go"}, `^src/deep/m.go\n\[Left out.*node_modules/`},
		{"list_files", args{"glob": "["}, `not a valid glob`},
		{"search_files", args{"pattern": "two", "ignore_case": true}, `^src/deep/m.go:2: Two\n\[Left out.*node_modules/`},
		{"search_files", args{"pattern": "line", "path": "many"}, `many:200: line\n\[Stopped`},
		{"search_files", args{"pattern": "("}, `missing closing`},
		{"edit_file", args{"path": "twice", "old_text": "a", "new_text": "b"}, `2 times`},
		{"edit_file", args{"path": "twice", "old_text": "z", "new_text": "b"}, `not in the file`},
		{"edit_file", args{"path": "twice", "old_text": "a", "new_text": "b", "replace_all": true}, `^Changed`},
		{"write_file", args{"path": "twice"}, `needs "content"`},
		{"read_file", args{"path": "twice"}, `^b b$`},
		{"write_file", args{"path": "locked", "content": ""}, `read-only`},
		{"write_file", args{"path": "large", "content": ""}, `limit of 2 MiB`},
		{"write_file", args{"path": "new/file", "content": ""}, `^Created new/file`},
	} {
		require.Regexp(t, test.want, p.use(test.tool, test.args), "%+v", test)
	}
}

func TestAWriteLeavesAFileThatChangedSinceItsReview(t *testing.T) {
	p := newProject(t, map[string]string{"f": "old"})
	tool, call := p.call("write_file", args{"path": "f", "content": "new"})
	call.Reviewed = tool.Review(call).Diffs
	require.NoError(t, os.WriteFile(p.path("f"), []byte("the user's"), 0o600))
	_, err := run(t.Context(), tool, call)
	require.ErrorContains(t, err, "changed while")
	require.Equal(t, "the user's", p.read("f"))
}

func TestParallelEditsAllHold(t *testing.T) {
	p := newProject(t, map[string]string{"f": "01234567"})
	var edits sync.WaitGroup
	for digit := range 8 {
		edits.Go(func() { p.use("edit_file", args{"path": "f", "old_text": fmt.Sprint(digit), "new_text": "x"}) })
	}
	edits.Wait()
	require.Equal(t, "xxxxxxxx", p.read("f"))
}

func TestShell(t *testing.T) {
	p := newProject(t, map[string]string{"f": "here"})
	require.Equal(t, "here teal", p.use("shell", args{"command": `cat - f; printf " $COLOUR$GEMINI_API_KEY$DOWSER_MCP_TOKEN"`}))
	require.NotContains(t, p.use("shell", args{"command": "cat home/secrets.json"}), "saved-key")
	require.Regexp(t, `^error: .*exit status 3.\noops`, p.use("shell", args{"command": "echo oops >&2; exit 3"}))
	require.Regexp(t, `ended after 1 second.*\nbegun`, p.use("shell", args{"command": "echo begun; sleep 600", "timeout": 1}))
	require.Equal(t, "left\n", p.use("shell", args{"command": "sleep 600 & echo left"}))
	long := p.use("shell", args{"command": "seq 200000"})
	require.Regexp(t, `(?s)^1\n2\n.*left out.*200000\n$`, long)
	require.Less(t, len(long), 2*termtext.KeptBytes+100)

	ctx, stop := context.WithCancel(t.Context())
	require.NoError(t, syscall.Mkfifo(p.path("started"), 0o600))
	go func() {
		_, _ = os.ReadFile(p.path("started"))
		stop()
	}()
	tool, call := p.call("shell", args{"command": "echo > started; sleep 600"})
	_, err := run(ctx, tool, call)
	require.ErrorContains(t, err, "stopped")
}
