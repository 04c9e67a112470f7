//go:build unix

package undo_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/internal/hosttest"
)

func TestMain(m *testing.M) { hosttest.Main(m) }

// project is a chat with a folder.
type project struct {
	*hosttest.Fixture
	folder string
}

func start(t *testing.T, script hosttest.Script, files map[string]string) project {
	t.Parallel()
	p := project{hosttest.Start(t, script, "DOWSER_APPROVAL_MODE=auto", "PATH="+os.Getenv("PATH"), "MY_TOKEN=token-12345"), t.TempDir()}
	require.NoError(t, p.Chats.OpenInFolder(p.ChatID, p.folder))
	for name, text := range files {
		p.write(name, text)
		p.age(name)
	}
	return p
}

func (p project) path(name string) string { return filepath.Join(p.folder, name) }

func (p project) write(name, text string) {
	require.NoError(p.T, os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	require.NoError(p.T, os.WriteFile(p.path(name), []byte(text), 0o644))
}

func (p project) age(name string) {
	require.NoError(p.T, os.Chtimes(p.path(name), time.Time{}, time.Now().Add(-time.Hour)))
}

// state has the mode and bytes of all that is in the folder.
func (p project) state() map[string]string {
	state := map[string]string{}
	require.NoError(p.T, fs.WalkDir(os.DirFS(p.folder), ".", func(name string, entry fs.DirEntry, err error) error {
		require.NoError(p.T, err)
		info, err := entry.Info()
		data, _ := os.ReadFile(p.path(name)) // A folder has none.
		state[name] = fmt.Sprintf("%s %q", info.Mode(), data)
		return err
	}))
	return state
}

func (p project) shell(command string) chat.Item {
	arguments, _ := json.Marshal(map[string]string{"command": command})
	return p.Say("/tool shell " + string(arguments))
}

func (p project) undo(item chat.Item, path string) (refused string) {
	outcome, err := p.Turns.Undo(item.ID, path)
	require.NoError(p.T, err)
	return strings.Join(outcome.Refused, "\n")
}

func listOf(item chat.Item) (list []string) {
	if item.Changes == nil {
		return nil
	}
	for _, file := range item.Changes.Files {
		list = append(list, file.Path+": "+file.Summary())
	}
	return list
}

func TestUndoRestoresBytesAndModesAfterARestart(t *testing.T) {
	p := start(t, hosttest.Script{"go": hosttest.Calls(
		"edit_file", `{"path":"a.txt","old_text":"one","new_text":"1"}`,
		"edit_file", `{"path":"a.txt","old_text":"two","new_text":"2\n3"}`,
		"write_file", `{"path":"new/deep/b.txt","content":"fresh\n"}`,
		"write_file", `{"path":"wide.txt","content":"z"}`,
		"write_file", `{"path":"same.txt","content":"same"}`,
	)}, map[string]string{"a.txt": "\ufeffone\r\nkept\r\ntwo\r\n", "wide.txt": "\xff\xfea\x00", "same.txt": "same"})
	require.NoError(t, os.Chmod(p.path("a.txt"), 0o751))
	before := p.state()
	require.Nil(t, p.Say("hello").Changes)
	require.NoDirExists(t, filepath.Join(p.Home, "undo"))

	item := p.Say("go")
	require.Equal(t, []string{"a.txt: changed, +3 -2", "new/deep/b.txt: created, +1 -0", "wide.txt: changed, +1 -1"}, listOf(item))
	p.Restart()
	diff, err := p.Changes.Diff(item.ID, "a.txt")
	require.NoError(t, err)
	require.Equal(t, chat.Diff{Path: "a.txt", Old: "one\nkept\ntwo\n", New: "1\nkept\n2\n3\n"}, diff)
	_, err = p.Turns.Undo(item.ID, "../same.txt")
	require.ErrorContains(t, err, "did not change")

	require.Empty(t, p.undo(item, "a.txt"))
	require.FileExists(t, p.path("new/deep/b.txt"))
	require.Empty(t, p.undo(item, ""))
	require.Equal(t, before, p.state())
	p.write("new/deep/b.txt", "fresh\n")
	require.Empty(t, p.undo(item, ""))
	require.FileExists(t, p.path("new/deep/b.txt"), "a second click undoes nothing")
	require.Len(t, p.ItemsOf(chat.KindUndone), 2)

	p.Say("and now?")
	require.Contains(t, p.LastRequest().Body, `Undid the changes to \"a.txt\"`)
	exported, err := p.Chats.Export(p.ChatID, "json")
	require.NoError(t, err)
	require.Contains(t, string(exported), `"undone": true`)
	require.NotContains(t, string(exported), `"kind": "undone"`)
}

func TestACommandsChangesAreUndone(t *testing.T) {
	p := start(t, nil, map[string]string{
		".gitignore": "out/\n", "edit": "a\n", "gone/file": "b\n", "run.sh": "c\n", "old": "d\n", "touched": "e\n", "image": "\x00\x01", "becomes-folder": "f\n",
	})
	before := p.state()
	require.Nil(t, p.shell("cat edit; touch touched").Changes)
	item := p.shell("echo z > edit; rm -r gone; chmod +x run.sh; mv old new; echo >> image; rm becomes-folder; mkdir becomes-folder out; echo x | tee becomes-folder/x out/x")
	require.Equal(t, []string{
		"becomes-folder: deleted, +0 -1", "becomes-folder/x: created, +1 -0", "edit: changed, +1 -1", "gone/file: deleted, +0 -1",
		"image: changed, not text", "new: created, +1 -0", "old: deleted, +0 -1", "run.sh: changed, permissions only",
	}, listOf(item))
	require.Empty(t, p.undo(item, ""))
	require.FileExists(t, p.path("out/x"))
	require.NoError(t, os.RemoveAll(p.path("out")))
	require.Equal(t, before, p.state())
}

func TestParallelToolsAndCommandsMakeOneList(t *testing.T) {
	var calls []string
	for i := range 6 {
		calls = append(calls, "shell", fmt.Sprintf(`{"command":"echo >> shell%d"}`, i), "write_file", fmt.Sprintf(`{"path":"tool%d","content":"new"}`, i))
	}
	p := start(t, hosttest.Script{"go": hosttest.Calls(calls...)}, map[string]string{"shell0": "old", "tool0": "old", "tool3": "old"})
	before := p.state()
	item := p.Say("go")
	require.Len(t, listOf(item), 12)
	require.Empty(t, p.undo(item, ""))
	require.Equal(t, before, p.state())
}

func TestFilesPastTheLimitAreCounted(t *testing.T) {
	p := start(t, nil, nil)
	item := p.shell("touch $(seq 1003)")
	require.Len(t, item.Changes.Files, 1000)
	require.Equal(t, 3, item.Changes.Unlisted)
	require.Empty(t, p.undo(item, ""))
	require.Contains(t, p.Last().Text, "and 980 more")
	require.Len(t, p.state(), 1+3)
}

func TestUndoNeverRemovesTheOnlyCopy(t *testing.T) {
	p := start(t, nil, map[string]string{".gitignore": ".env\nprivate/\n", ".env": "a", "private/key": "b", "large": strings.Repeat("x", 4<<20+1)})
	item := p.shell("rm .gitignore; mv private/key key; mv large moved; ln -s key link")
	require.Len(t, listOf(item), 5, ".env is not new, though it is no longer ignored")
	refused := p.undo(item, "")
	for _, reason := range []string{"key was left alone: it may have been moved here", "moved was left alone: it is or was larger", "link was left alone"} {
		require.Contains(t, refused, reason)
	}
	for _, name := range []string{".gitignore", ".env", "key", "moved"} {
		require.FileExists(t, p.path(name))
	}
}

func TestWhatHasChangedSinceIsLeftAlone(t *testing.T) {
	p := start(t, nil, map[string]string{"edited": "0", "linked": "0", "dir/file": "0", "plain": "0"})
	item := p.shell("printf 1 | tee edited linked dir/file plain")
	p.write("edited", "2")
	p.write("other/file", "1")
	require.NoError(t, os.RemoveAll(p.path("dir")))
	require.NoError(t, os.Symlink("other", p.path("dir")))
	require.NoError(t, os.Remove(p.path("linked")))
	require.NoError(t, os.Symlink("other/file", p.path("linked")))
	want := p.state()
	want["plain"] = strings.Replace(want["plain"], `"1"`, `"0"`, 1)
	require.Equal(t, "dir/file was left alone: dir is now a link or a file, and not a folder.\n"+
		"edited was left alone: it has changed since this turn.\nlinked was left alone: it is now a link.", p.undo(item, ""))
	require.Equal(t, want, p.state())

	p.write("edited", "1")
	require.Empty(t, p.undo(item, "edited"))
}

func TestAStoppedTurnListsItsFilesAndARunningOneRefusesUndo(t *testing.T) {
	p := start(t, nil, nil)
	first := p.shell("echo > first")
	turn := p.Begin(`/tool shell {"command": "echo > second; sleep 60"}`)
	p.Until("the command has written", func() bool { return p.state()["second"] != "" })
	for _, process := range []*host.Host{p.Host, p.Open()} {
		_, err := process.Turns.Undo(first.ID, "")
		require.ErrorIs(t, err, chat.ErrBusy)
	}
	p.Turns.Stop(p.ChatID)
	require.Error(t, p.Await(turn))
	require.Equal(t, []string{"second: created, +1 -0"}, listOf(p.Last()))
}

func TestAPersonsEditBetweenTwoStepsIsKept(t *testing.T) {
	p := start(t, nil, map[string]string{"shared": "0\n"})
	p.Say("/tool list_files {}")
	p.Changes.Begin(p.ChatID)
	for _, text := range []string{"1\n", "3\n"} {
		stop := p.Changes.Watch(p.ChatID, p.folder)
		p.write("shared", text)
		stop()
		p.write("mine", text)
		if text == "1\n" {
			p.write("shared", "2\n")
		}
	}
	p.Restart() // The turn never finishes, as in a crash.
	require.Equal(t, []string{"shared: changed, +1 -1; cannot be undone, as something else changed it too during the turn"}, listOf(p.Last()))
}

func TestAnExternalAgentsChangesAreUndoneAndItIsTold(t *testing.T) {
	t.Parallel()
	p := project{hosttest.StartAgent(t, nil), t.TempDir()}
	require.NoError(t, p.Agents.SetChatFolder(p.ChatID, p.folder))
	p.write("a", "old\n")
	before := p.state()
	turn := p.Begin(`play [{"ask":{"toolCall":{"toolCallId":"1","kind":"edit"}}}]`)
	question := p.Question()
	p.write("a", "new\n")
	require.NoError(t, p.Tools.Answer(question.ID, chat.DecisionOnce))
	require.NoError(t, p.Await(turn))
	require.Empty(t, p.undo(p.Last(), ""))
	require.Equal(t, before, p.state())
	require.Contains(t, p.Say("state").Text, `Undid the changes to \"a\"`)
}

func TestRetryKeepsTheMeansToUndo(t *testing.T) {
	p := start(t, hosttest.Script{"go": hosttest.Calls("shell", `{"command":"echo more >> log"}`)}, map[string]string{"log": "start\n"})
	before := p.state()
	first := p.Say("go")
	warning, err := p.Turns.RetryWarning(p.ChatID)
	require.NoError(t, err)
	require.Contains(t, warning, "changed "+p.path("log"))
	require.Contains(t, warning, "stays, with its Undo")
	turn, err := p.Turns.Retry(p.ChatID)
	require.NoError(t, err)
	require.NoError(t, p.Await(turn))

	_, err = p.Turns.Undo(first.ID, "")
	require.ErrorIs(t, err, store.ErrNotShown)
	second, versions := p.Last(), p.Snapshot().Items[0].Versions
	require.Contains(t, p.show(versions[0]), "Your files stay as they are")
	require.Contains(t, p.undo(first, ""), "has changed since")
	p.show(versions[1])
	require.Empty(t, p.undo(second, ""))
	p.show(versions[0])
	require.Empty(t, p.ItemsOf(chat.KindUndone), "this version never had the turn that was undone")
	require.Empty(t, p.undo(first, ""))
	require.Equal(t, before, p.state())
	require.Empty(t, p.show(versions[1]))
}

func (p project) show(version int64) (remark string) {
	remark, err := p.Turns.ShowVersion(version)
	require.NoError(p.T, err)
	return remark
}

func TestEveryVersionIsToldOnceThatAnEarlierTurnWasUndone(t *testing.T) {
	p := start(t, hosttest.Script{"go": hosttest.Calls("shell", `{"command":"echo more >> log"}`)}, map[string]string{"log": "start\n"})
	changed := p.Say("go")
	p.Say("and?")
	retry := func() {
		turn, err := p.Turns.Retry(p.ChatID)
		require.NoError(t, err)
		require.NoError(t, p.Await(turn))
	}
	retry()
	require.Empty(t, p.undo(changed, ""))
	retry()
	require.Contains(t, p.LastRequest().Body, "Undid the changes")
	versions := p.ItemsOf(chat.KindUser)[1].Versions
	require.Len(t, versions, 3)
	for _, version := range append(versions, versions...) {
		p.show(version)
		require.Len(t, p.ItemsOf(chat.KindUndone), 1)
	}
}

func TestCopiesStayOutOfTheDatabaseAndGoWithTheChatOrWithTime(t *testing.T) {
	p := start(t, nil, map[string]string{".env": "A=only-in-the-file\nB=token-12345\n", "old": "from long ago"})
	item := p.shell("rm .env")
	copies := p.FilesWith("only-in-the-file")
	require.Len(t, copies, 1)
	require.Contains(t, copies[0], filepath.Join(p.Home, "undo"))
	info, err := os.Stat(copies[0])
	require.NoError(t, err)
	require.Equal(t, fs.FileMode(0o600), info.Mode())
	diff, err := p.Changes.Diff(item.ID, ".env")
	require.NoError(t, err)
	require.Contains(t, diff.Old, "B=[redacted]")

	old := p.shell("rm old")
	require.NoError(t, os.Chtimes(filepath.Dir(p.FilesWith("from long ago")[0]), time.Time{}, time.Now().AddDate(0, 0, -15)))
	p.Restart()
	_, err = p.Turns.Undo(old.ID, "")
	require.ErrorContains(t, err, "kept for 14 days")

	require.NoError(t, p.Chats.Delete(p.ChatID))
	require.Equal(t, copies, p.FilesWith("only-in-the-file"), "the chat can still be restored")
	database, err := store.Open(filepath.Join(p.Home, "dowser.db"))
	require.NoError(t, err)
	require.NoError(t, database.Purge(time.Now().Add(time.Hour)))
	require.NoError(t, database.Close())
	p.Restart()
	require.Empty(t, p.FilesWith("only-in-the-file"))
}

func TestTheHomeFolderIsNotComparedAndTheChatSaysSoOnce(t *testing.T) {
	p := project{hosttest.Start(t, nil, "PATH="+os.Getenv("PATH")), t.TempDir()}
	t.Setenv("HOME", p.folder)
	require.NoError(t, p.Chats.OpenInFolder(p.ChatID, p.folder))
	require.Contains(t, p.shell("echo > a").Text, "cannot be undone, as the folder holds your home folder")
	require.Equal(t, chat.KindTool, p.shell("echo > b").Kind)
	require.Equal(t, []string{"c: created, +1 -0"}, listOf(p.Say(`/tool write_file {"path":"c","content":"c"}`)))
}

// BenchmarkWatch compares a folder of 2,000 files of 8 KiB round a command, against reading each file once.
func BenchmarkWatch(b *testing.B) {
	p := project{hosttest.Start(b, nil), b.TempDir()}
	var names []string
	for i := range 2000 {
		name := fmt.Sprintf("package%d/file%d.go", i/20, i)
		p.write(name, strings.Repeat("12345678", 1024))
		p.age(name)
		names = append(names, name)
	}
	var reading, first, later time.Duration
	timed := func(total *time.Duration, work func()) {
		began := time.Now()
		work()
		*total += time.Since(began)
	}
	for b.Loop() {
		timed(&reading, func() {
			for _, name := range names {
				_, _ = os.ReadFile(p.path(name))
			}
		})
		p.Changes.Begin(p.ChatID)
		timed(&first, func() { p.Changes.Watch(p.ChatID, p.folder)() })
		timed(&later, func() { p.Changes.Watch(p.ChatID, p.folder)() })
	}
	b.ReportMetric(float64(first)/float64(reading), "first/read")
	b.ReportMetric(float64(later)/float64(reading), "later/read")
}
