package folders_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/folders"
	"github.com/dowser-app/dowser/internal/hosttest"
)

func TestMain(m *testing.M) { hosttest.Main(m) }

// project is a Dowser whose chat works in ~/project. Beside that lies ~/outside.txt.
type project struct {
	*hosttest.Fixture
	home, folder string
}

func newProject(t testing.TB, files map[string]string) project {
	p := project{home: t.TempDir()}
	p.folder = filepath.Join(p.home, "project")
	files["../outside.txt"] = "canary"
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(p.folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(p.folder, name), []byte(content), 0o700))
	}
	require.NoError(t, os.MkdirAll(p.folder, 0o700))
	require.NoError(t, os.Symlink(filepath.Join(p.home, "outside.txt"), filepath.Join(p.folder, "escape")))
	p.Fixture = hosttest.Start(t, hosttest.Script{}, "HOME="+p.home, "DOWSER_APPROVAL_MODE=auto")
	require.NoError(t, p.Agents.SetChatFolder(p.ChatID, `"~/project"`))
	return p
}

func picture(t *testing.T) string {
	var data bytes.Buffer
	require.NoError(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, 2, 2))))
	return data.String()
}

func TestRecentFoldersOutlastARestart(t *testing.T) {
	p := newProject(t, map[string]string{})
	for name := range strings.SplitSeq("a b c d e f g h i c", " ") {
		require.NoError(t, os.MkdirAll(filepath.Join(p.home, name), 0o700))
		_, err := p.Folders.Choose("~/" + name)
		require.NoError(t, err)
	}
	_, err := p.Folders.Choose("~/nowhere")
	require.EqualError(t, err, "there is no folder "+filepath.Join(p.home, "nowhere"))
	require.NoError(t, p.Folders.Forget(filepath.Join(p.home, "h")))
	p.Restart()
	recent, err := p.Folders.Recent()
	require.NoError(t, err)
	var names []string
	for _, folder := range recent {
		names = append(names, folder.Short)
	}
	assert.Equal(t, "~/c ~/i ~/g ~/f ~/e ~/d ~/b", strings.Join(names, " "))
}

func TestCompletionPutsTheLikeliestFirst(t *testing.T) {
	p := newProject(t, map[string]string{
		".gitignore": "dist/\n.env\n", ".env": "", "dist/main.js": "", "node_modules/main/x.js": "", ".git/main": "",
		"cmd/tool/main.go": "", "domain.go": "", "maintain.md": "", "my animation.txt": "", "cafe\u0301.md": "",
	})
	for typed, want := range map[string][]string{
		"MAIN":          {"cmd/tool/main.go", "maintain.md", "domain.go", "my animation.txt"},
		"ctm.go":        {"cmd/tool/main.go"},
		"my an":         {"my animation.txt"},
		"café":          {"cafe\u0301.md"},
		"cmd/":          {"cmd/tool/", "cmd/tool/main.go"},
		"~/project/cmd": {"cmd/", "cmd/tool/", "cmd/tool/main.go", "cafe\u0301.md"},
		"dist/":         {"dist/main.js"},
		".env":          {".env"},
		"../":           {},
	} {
		found, err := p.Folders.Complete(p.folder, typed)
		require.NoError(t, err)
		assert.Equal(t, want, found.Names, typed)
	}
	_, err := p.Folders.Complete(p.folder+"-gone", "")
	assert.ErrorContains(t, err, "there is no folder")
}

func TestCompletionSaysHowMuchItLeavesOut(t *testing.T) {
	files := map[string]string{".gitignore": "*.log", "a.log": "", "z/note.txt": ""}
	for i := range 60 {
		files[fmt.Sprintf("notes%02d.txt", i)] = ""
	}
	p := newProject(t, files)
	found, err := p.Folders.Complete(p.folder, "note")
	require.NoError(t, err)
	require.Len(t, found.Names, 50)
	assert.Equal(t, []string{"z/note.txt", "notes00.txt"}, found.Names[:2])
	assert.Equal(t, folders.Completions{Names: found.Names, More: 11, LeftOut: true}, found)
}

func TestMentionedFilesReachTheModel(t *testing.T) {
	p := newProject(t, map[string]string{
		"a.txt": "\ufeffalpha", "my notes.md": "beta", "src/m.go": "gamma", "dot.png": picture(t), "later.txt": "delta",
		"big.log": strings.Repeat("long\n", 60_000), "tool.bin": "\x00\x01", "example.com": "unasked", "Override": "unasked",
	})
	const text = "See @a.txt, @a.txt:1 (@\"my notes.md\") and @src/ @dot.png @big.log @tool.bin. " +
		"Not ann@example.com, @bob, @../outside.txt, @escape, @? or ```\n@Override\n```"
	answered := func() bool { return p.Last().Kind != chat.KindUser && !p.Snapshot().Chat.Running }
	require.NoError(t, p.Turns.SendOrQueue(p.ChatID, text))
	p.Until("the answer", answered)
	message := p.ItemsOf(chat.KindUser)[0]
	var names []string
	for _, attachment := range message.Attachments {
		names = append(names, attachment.Name)
	}
	assert.Equal(t, []string{"a.txt", "my notes.md", "src/", "dot.png", "big.log (name only)", "tool.bin (name only)"}, names)
	sent := p.LastRequest().Body
	for _, part := range []string{"alpha", "beta", "src/m.go", "image/png", "too long to be sent whole"} {
		assert.Contains(t, sent, part)
	}
	for _, part := range []string{"canary", "unasked", "gamma"} {
		assert.NotContains(t, sent, part)
	}

	turn, err := p.Turns.Resend(message.ID, text+" @later.txt")
	require.NoError(t, err)
	_ = p.Await(turn) // The model has no script for this message.
	assert.Len(t, p.ItemsOf(chat.KindUser)[0].Attachments, len(names)+1)
	assert.Contains(t, p.LastRequest().Body, "delta")
}

func TestAReplysPathsOpenOnlyWithinTheFolder(t *testing.T) {
	p := newProject(t, map[string]string{"src/a b.go": "one\r\ntwo\r\n", "dot.png": picture(t), "run.exe": "MZ\x00", "x.svg": "<svg/>"})
	for written, line := range map[string]int{
		"src/a b.go": 0, "./src/a b.go:2": 2, "src/a%20b.go#L2-L3": 2, "~/project/src/a b.go:2:7": 2, "src/a b.go#usage": 0,
		"file://" + p.folder + "/src/a%20b.go:1-2": 1,
	} {
		view, err := p.Folders.View(p.folder, written)
		require.NoError(t, err, written)
		assert.Equal(t, []any{"src/a b.go", line, "one\ntwo\n"}, []any{view.Name, view.Line, view.Text}, written)
	}
	for written, want := range map[string]string{"dot.png": "data:image/png", "run.exe": "neither text", "x.svg": "<svg/>", "src": "src/a b.go"} {
		view, err := p.Folders.View(p.folder, written)
		require.NoError(t, err)
		assert.Contains(t, view.Text+view.Image+view.Note, want)
	}

	refused := []string{"../outside.txt", "%2e%2e/outside.txt", "~/outside.txt", "escape", "file://" + p.home + "/outside.txt", "gone.go"}
	existing, err := p.Folders.Existing(p.folder, append([]string{"src/", ":1", "#top"}, refused...))
	require.NoError(t, err)
	assert.Equal(t, []string{"src/"}, existing)
	for _, written := range refused {
		_, err := p.Folders.View(p.folder, written)
		assert.Error(t, err, written)
		assert.Error(t, p.Folders.Reveal(p.folder, written), written)
	}
	_, err = p.Folders.View(filepath.Dir(p.Home), filepath.Join(p.Home, "dowser.db"))
	assert.ErrorContains(t, err, "Dowser's own files")
}

func TestRevealOpensOnlyTheFolderAbove(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("xdg-open is Linux's")
	}
	p := newProject(t, map[string]string{"bin/run.desktop": "", "../tools/xdg-open": "#!/bin/sh\nprintf %s \"$*\" > \"$0.asked\"\n"})
	t.Setenv("PATH", filepath.Join(p.home, "tools"))
	require.NoError(t, p.Folders.Reveal(p.folder, "bin/run.desktop:3"))
	p.Until("the file manager", func() bool {
		asked, _ := os.ReadFile(filepath.Join(p.home, "tools", "xdg-open.asked"))
		return string(asked) == filepath.Join(p.folder, "bin")
	})
}

func TestTheFileToolsHonourGitignore(t *testing.T) {
	p := newProject(t, map[string]string{".gitignore": "dist/\n*.log\n", "a.go": "word", "a.log": "word", "dist/b.go": "word"})
	const note = "\n[Left out, as ignored by git or installed: %s. To look at one, give it as path.]"
	for call, want := range map[string]string{
		`list_files {}`:                                     ".gitignore\na.go\nescape" + fmt.Sprintf(note, "a.log, dist/"),
		`list_files {"glob": "*.go"}`:                       "a.go" + fmt.Sprintf(note, "dist/"),
		`list_files {"path": "~/project/dist"}`:             "dist/b.go",
		`search_files {"pattern": "word"}`:                  "a.go:1: word" + fmt.Sprintf(note, "a.log, dist/"),
		`search_files {"pattern": "word", "path": "a.log"}`: "a.log:1: word",
		`read_file {"path": "dist/b.go"}`:                   "word",
	} {
		assert.Equal(t, want, hosttest.ResultOf(p.Say("/tool "+call)), call)
	}
}

// BenchmarkComplete has 100,000 files in a repository with 100 rules. "first" reads the folder, as the first @ does.
func BenchmarkComplete(b *testing.B) {
	files := map[string]string{".git/HEAD": ""}
	for i := range 50 {
		files[".gitignore"] += fmt.Sprintf("*.out%d\nbuild%d/\n", i, i)
	}
	for i := range 100_000 {
		files[fmt.Sprintf("packages/package%d/src/part%d/Component%d.tsx", i/1000, i/20%50, i)] = ""
	}
	p := newProject(b, files)
	complete := func(b *testing.B) {
		found, err := p.Folders.Complete(p.folder, "pkgcomp42")
		require.NoError(b, err)
		require.Len(b, found.Names, 50)
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			p.Restart()
			complete(b)
		}
	})
	b.Run("next", func(b *testing.B) {
		for b.Loop() {
			complete(b)
		}
	})
}
