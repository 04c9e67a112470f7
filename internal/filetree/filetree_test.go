package filetree_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/filetree"
)

func write(t *testing.T, dir string, files map[string]string) {
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
}

func git(t *testing.T, dir string, args ...string) string {
	command := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir, command.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + dir}
	out, err := command.CombinedOutput()
	require.NoError(t, err, string(out))
	return string(out)
}

func keptByGit(t *testing.T, dir string) []string {
	return strings.FieldsFunc(git(t, dir, "ls-files", "-z", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
}

func kept(t *testing.T, dir, start string) (names []string) {
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	defer func() { _ = root.Close() }()
	require.NoError(t, filetree.Walk(root, start, func(name string, entry fs.DirEntry, ignored bool) error {
		if !ignored && !entry.IsDir() && entry.Name() != ".git" {
			names = append(names, name)
		}
		return nil
	}))
	return names
}

func TestRandomRulesAgreeWithGit(t *testing.T) {
	top := t.TempDir()
	git(t, top, "init", "-q")
	dirs := []string{".", "src", "src/build", "src/build/doc", "src/doc", "build", "doc", "doc/a b"}
	files := map[string]string{}
	for _, dir := range dirs {
		for _, name := range []string{"a.log", "keep.log", "main.go", "#x", "!y", "é.txt", "b1"} {
			files[path.Join(dir, name)] = ""
		}
	}
	write(t, top, files)
	patterns := []string{
		"*.log", "!keep.log", "/a.log", "build/", "!build/", "/build", "build/*", "!build/doc", "**/doc/*.go", "doc/**", "!*.go", "!*/", "*",
		"src/**/a.log", "#x", `\#x`, `\!y`, "main.go  ", "a b/", "é.*", "b[0-9]", "[!a-k]*.go", "?.log", "b1/", "", "[", "doc/*/", "b[[:digit:]]",
	}
	random := rand.New(rand.NewPCG(1, 2))
	compared := 0
	for range 60 {
		lists := map[string]string{}
		for _, name := range []string{".git/info/exclude", ".gitignore", "src/.gitignore", "src/build/.gitignore", "doc/.gitignore"} {
			ending := []string{"\n", "\r\n"}[random.IntN(2)]
			lists[name] = []string{"", "\ufeff"}[random.IntN(2)]
			for range random.IntN(5) {
				lists[name] += patterns[random.IntN(len(patterns))] + ending
			}
		}
		write(t, top, lists)
		require.ElementsMatch(t, keptByGit(t, top), kept(t, top, "."), "%q", lists)
		// Where git keeps nothing the folder itself may be ignored, and then the two are meant to differ.
		if want := keptByGit(t, filepath.Join(top, "src")); len(want) > 0 {
			require.ElementsMatch(t, want, kept(t, filepath.Join(top, "src"), "."), "%q", lists)
			compared++
		}
	}
	assert.Greater(t, compared, 30)
}

func TestAWorktreeHasItsRepositorysExcludes(t *testing.T) {
	top, tree := t.TempDir(), filepath.Join(t.TempDir(), "tree")
	git(t, top, "init", "-q")
	git(t, top, "commit", "-q", "--allow-empty", "-m", "Start")
	git(t, top, "worktree", "add", "-q", tree)
	write(t, top, map[string]string{".git/info/exclude": "*.tmp\n"})
	write(t, tree, map[string]string{"a.tmp": "", "a.go": ""})
	assert.Equal(t, []string{"a.go"}, keptByGit(t, tree))
	assert.Equal(t, []string{"a.go"}, kept(t, tree, "."))
}

func TestWhereRulesEnd(t *testing.T) {
	top := t.TempDir()
	write(t, top, map[string]string{
		".gitignore": "dist/\n*.js\n", "dist/app.js": "", "src/a.js": "", "src/a.go": "", "inner/.git/HEAD": "", "inner/b.js": "",
	})
	assert.Equal(t, []string{".gitignore", "inner/b.js", "src/a.go"}, kept(t, top, "."), "another repository has its own rules")
	assert.Equal(t, []string{"src/a.go"}, kept(t, top, "src"), "rules hold with no repository")
	assert.Equal(t, []string{"dist/app.js"}, kept(t, top, "dist"), "an ignored folder that is asked for")
	git(t, top, "init", "-q")
	assert.Equal(t, []string{"app.js"}, kept(t, filepath.Join(top, "dist"), "."), "an ignored root")
}
