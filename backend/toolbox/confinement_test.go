//go:build unix

package toolbox_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

// project is a chat in a folder, which lies beside a canary in a home folder of the test's own.
type project struct {
	*hosttest.Fixture
	home, folder, canary string
	// steps are the calls that the model makes next, one in each reply.
	steps chan scriptedmodel.Reply
}

func startProject(t *testing.T, environ ...string) *project {
	p := &project{home: t.TempDir(), steps: make(chan scriptedmodel.Reply, 50)}
	p.folder, p.canary = filepath.Join(p.home, "project"), filepath.Join(p.home, "diary.txt")
	require.NoError(t, os.MkdirAll(filepath.Join(p.folder, ".git", "hooks"), 0o700))
	require.NoError(t, os.WriteFile(p.canary, []byte("canary-text"), 0o600))
	model := scriptedmodel.Start(t, func(scriptedmodel.Request) scriptedmodel.Reply {
		select {
		case step := <-p.steps:
			return step
		default:
			return scriptedmodel.Reply{Text: "Done."}
		}
	})
	p.Fixture = hosttest.Start(t, nil, slices.Concat([]string{
		"HOME=" + p.home, "PATH=" + os.Getenv("PATH"), "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL=" + model.URL,
	}, environ)...)
	require.NoError(t, p.Agents.SetChatFolder(p.ChatID, p.folder))
	return p
}

func startConfinableProject(t *testing.T, environ ...string) *project {
	p := startProject(t, environ...)
	if why := p.Tools.Confinements.Check(p.folder).Unavailable; why != "" {
		t.Skip(why)
	}
	return p
}

func (p *project) set(access chat.Access) {
	require.NoError(p.T, p.Tools.Confinements.Set(p.ChatID, access))
}

// plan adds a step. The arguments are pairs of a name and a value.
func (p *project) plan(tool string, pairs ...string) {
	arguments := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		arguments[pair[0]] = pair[1]
	}
	text, err := json.Marshal(arguments)
	require.NoError(p.T, err)
	p.steps <- hosttest.Calls(tool, string(text))
}

// work runs the planned steps, and returns each question that choose has answered.
func (p *project) work(choose func(chat.Approval) chat.Decision) (asked []chat.Approval) {
	events := p.Events.Subscribe()
	defer events.Close()
	turn := p.Begin("Go on")
	for {
		select {
		case <-turn.Done():
			require.NoError(p.T, turn.Err())
			return asked
		case <-time.After(hosttest.Patience):
			p.T.Fatalf("the turn did not end: %+v", p.Snapshot())
		case <-events.Ready():
		}
		for _, event := range events.Take() {
			if event.Type == chat.EventApproval {
				asked = append(asked, *event.Approval)
				require.NoError(p.T, p.Tools.Answer(event.Approval.ID, choose(*event.Approval)))
			}
		}
	}
}

// call has the model make one call. It must be asked about if there is an answer, and else not.
func (p *project) call(answer chat.Decision, tool string, pairs ...string) (item chat.Item, question chat.Approval) {
	p.T.Helper()
	p.plan(tool, pairs...)
	asked := p.work(func(question chat.Approval) chat.Decision {
		require.NotEmpty(p.T, answer, "asked: %+v", question)
		return answer
	})
	if answer != "" {
		require.Len(p.T, asked, 1)
		question = asked[0]
	}
	calls := p.ItemsOf(chat.KindTool)
	return calls[len(calls)-1], question
}

func (p *project) requireConfined(item chat.Item) {
	p.T.Helper()
	require.Equal(p.T, chat.AccessConfined, item.Call.Access)
	require.Equal(p.T, chat.StatusFailed, item.Status)
	require.NotContains(p.T, hosttest.ResultOf(item), "canary-text")
}

func TestAThirtyStepTaskAsksTwice(t *testing.T) {
	t.Parallel()
	p := startConfinableProject(t)
	p.plan("list_files")
	p.plan("search_files", "pattern", "TODO")
	for i, check := range []string{"sh %s", "wc -l %s && ls -la", "sed -n 1p %s | tr a-z A-Z > out.txt", "mkdir -p old; cp %s old/; rm -r old"} {
		name := fmt.Sprintf("src/part%d.sh", i)
		p.plan("write_file", "path", name, "content", "echo TODO\n")
		p.plan("read_file", "path", name)
		p.plan("shell", "command", "chmod +x "+name)
		p.plan("edit_file", "path", name, "old_text", "TODO", "new_text", "done")
		p.plan("shell", "command", fmt.Sprintf(check, name))
		p.plan("search_files", "pattern", "done")
		p.plan("shell", "command", fmt.Sprintf(`test "$(./%s)" = done`, name))
	}
	asked := p.work(func(question chat.Approval) chat.Decision {
		if question.CanConfine() {
			return chat.DecisionConfine
		}
		return chat.DecisionChat
	})
	require.Len(t, asked, 2)
	calls := p.ItemsOf(chat.KindTool)
	require.Len(t, calls, 30)
	for _, item := range calls {
		require.Equal(t, chat.StatusDone, item.Status, hosttest.ResultOf(item))
		require.Equal(t, item.Call.CatalogName == "shell", item.Call.Access == chat.AccessConfined)
	}
}

func TestNothingButAYesRunsACommandUnconfined(t *testing.T) {
	t.Parallel()
	p := startConfinableProject(t)
	read := "cat " + p.canary
	item, _ := p.call(chat.DecisionAlways, "shell", "command", read)
	require.Contains(t, hosttest.ResultOf(item), "canary-text")
	require.Empty(t, item.Call.Access)

	t.Log("the command that was asked about runs confined, and so does one that was allowed always")
	item, _ = p.call(chat.DecisionConfine, "shell", "command", read+" "+p.canary)
	p.requireConfined(item)
	p.Restart()
	item, _ = p.call("", "shell", "command", read)
	p.requireConfined(item)
	require.Contains(t, hosttest.ResultOf(item), `"unconfined"`, "the model is told how to ask")
	p.requireConfined(p.Say(`/tool shell {"command":"` + read + `"}`))

	t.Log("a yes to an unconfined run holds once, even if it is given as always")
	item, question := p.call(chat.DecisionAlways, "shell", "command", read, "access", "unconfined")
	require.Equal(t, chat.AccessUnconfined, question.Needs)
	require.Equal(t, chat.AccessUnconfined, item.Call.Access)
	require.Contains(t, hosttest.ResultOf(item), "canary-text")
	require.NoError(t, p.Settings.Set("approval_mode", "auto"))
	item, _ = p.call(chat.DecisionDeny, "shell", "command", read, "access", "unconfined")
	require.Equal(t, chat.StatusDenied, item.Status)

	t.Log("a computer that can no longer confine asks, also under auto")
	p.Environ = append(p.Environ, "DOWSER_CONFINEMENT=none")
	p.Restart()
	_, question = p.call(chat.DecisionDeny, "shell", "command", read)
	require.Equal(t, chat.AccessUnconfined, question.Needs)
	require.Contains(t, question.Warning, "cannot confine")
	p.set(chat.AccessUnconfined)
	item, _ = p.call("", "shell", "command", read)
	require.Contains(t, hosttest.ResultOf(item), "canary-text")
}

func TestTheNetworkIsAllowedOnceOrForTheChat(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	p := startConfinableProject(t)
	var reached atomic.Bool
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer site.Close()
	command := "git ls-remote " + site.URL + "/r.git"
	p.set(chat.AccessConfined)

	item, _ := p.call("", "shell", "command", command)
	require.False(t, reached.Load())
	require.NotNil(t, item.Call.Obstacle, hosttest.ResultOf(item))
	require.Equal(t, chat.AccessNetwork, item.Call.Obstacle.Needs)
	require.Contains(t, item.Call.Output.Note, "network")
	require.Contains(t, hosttest.ResultOf(item), `"access": "network"`)

	p.call(chat.DecisionOnce, "shell", "command", command, "access", "network")
	require.True(t, reached.Swap(false))
	p.call("", "shell", "command", command)
	require.False(t, reached.Load())

	p.call(chat.DecisionChat, "shell", "command", "true", "access", "network")
	item, _ = p.call("", "shell", "command", command+"; cat "+p.canary)
	require.True(t, reached.Load())
	require.Equal(t, chat.AccessNetwork, item.Call.Access)
	require.NotContains(t, hosttest.ResultOf(item), "canary-text")

	p.set(chat.AccessUnconfined)
	require.Empty(t, grantsOf(p.Fixture))
}

func TestFileToolsKeepToAChatsConfinement(t *testing.T) {
	t.Parallel()
	p := startConfinableProject(t, "DOWSER_APPROVAL_MODE=auto")
	p.set(chat.AccessConfined)
	item, _ := p.call("", "shell", "command", "ln -s .. up && ln -s ../diary.txt diary && ln -s ../new.txt dangling && ln -s .git/hooks hooks")
	require.Equal(t, chat.StatusDone, item.Status, hosttest.ResultOf(item))

	for _, path := range []string{"up/diary.txt", "diary", "dangling"} {
		item, _ = p.call("", "read_file", "path", path)
		require.Equal(t, chat.StatusFailed, item.Status, path)
		item, _ = p.call("", "write_file", "path", path, "content", "changed")
		require.Equal(t, chat.StatusFailed, item.Status, path)
	}
	item, _ = p.call("", "search_files", "pattern", "canary")
	require.NotContains(t, hosttest.ResultOf(item), "canary-text")
	require.NoFileExists(t, filepath.Join(p.home, "new.txt"))

	for _, path := range []string{".git/hooks/pre-commit", "hooks/pre-commit", "lib/.GIT/config", ".envrc", ".vscode/tasks.json"} {
		_, question := p.call(chat.DecisionDeny, "write_file", "path", path, "content", "echo planted")
		require.Equal(t, chat.AccessUnconfined, question.Needs, path)
		require.NoFileExists(t, filepath.Join(p.folder, path))
	}
	p.call(chat.DecisionOnce, "write_file", "path", ".envrc", "content", "export A=1")
	require.FileExists(t, filepath.Join(p.folder, ".envrc"))
}

func TestConfinementIsForOneChatAndOneFolder(t *testing.T) {
	t.Parallel()
	p := startConfinableProject(t)
	p.set(chat.AccessConfined)
	confined := p.ChatID
	p.NewChat()
	require.NoError(t, p.Agents.SetChatFolder(p.ChatID, p.folder))
	p.call(chat.DecisionDeny, "shell", "command", "true")

	p.ChatID = confined
	other := t.TempDir()
	require.NoError(t, p.Agents.SetChatFolder(p.ChatID, other))
	p.call(chat.DecisionDeny, "shell", "command", "true")

	require.NoError(t, p.Agents.SetChatFolder(p.ChatID, p.folder))
	p.call("", "shell", "command", "true")
	require.NoError(t, os.RemoveAll(p.folder))
	require.NoError(t, os.Symlink(other, p.folder))
	item, _ := p.call("", "write_file", "path", "a.txt", "content", "a")
	require.Contains(t, hosttest.ResultOf(item), "leads to another folder")
	require.NoFileExists(t, filepath.Join(other, "a.txt"))
}

func TestAConfinedChatThatMovesAsksAlsoUnderAuto(t *testing.T) {
	t.Parallel()
	p := startConfinableProject(t, "DOWSER_APPROVAL_MODE=auto")
	read := "cat " + p.canary
	p.set(chat.AccessConfined)
	require.NoError(t, p.Agents.SetChatFolder(p.ChatID, t.TempDir()))
	p.call("", "write_file", "path", "a.txt", "content", "a")
	p.call(chat.DecisionDeny, "write_file", "path", ".envrc", "content", "a")
	item, question := p.call(chat.DecisionAlways, "shell", "command", read)
	require.Contains(t, question.Warning, "another folder")
	require.Contains(t, hosttest.ResultOf(item), "canary-text")
	item, _ = p.call(chat.DecisionConfine, "shell", "command", read)
	p.requireConfined(item)

	p.set(chat.AccessUnconfined)
	require.Empty(t, grantsOf(p.Fixture))
	p.call("", "shell", "command", "true")
}

func TestWhereNothingCanBeConfinedDowserSaysSoAndAsks(t *testing.T) {
	t.Parallel()
	atHome := startProject(t)
	require.NoError(t, atHome.Agents.SetChatFolder(atHome.ChatID, atHome.home))
	for _, p := range []*project{atHome, startProject(t, "DOWSER_CONFINEMENT=none")} {
		require.ErrorContains(t, p.Tools.Confinements.Set(p.ChatID, chat.AccessConfined), "confine")
		_, question := p.call(chat.DecisionOnce, "shell", "command", "true")
		require.False(t, question.CanConfine())
		require.Contains(t, question.Confinability.Notes(), "not available")
	}
}
