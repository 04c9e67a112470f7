//go:build unix

package cli_test

import (
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/dowser-app/dowser/backend/demo"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

// terminal is the program on a real pseudo-terminal.
type terminal struct {
	t       *testing.T
	command *exec.Cmd
	pty     *os.File
	before  *term.State

	mu     sync.Mutex
	screen strings.Builder
	seen   int
}

func (u *user) open(args ...string) *terminal {
	master, tty, err := pty.Open()
	if err != nil {
		u.t.Fatal(err)
	}
	s := &terminal{t: u.t, command: u.command(args...), pty: master}
	s.before = s.state()
	s.command.Stdin, s.command.Stdout, s.command.Stderr = tty, tty, tty
	s.command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := s.command.Start(); err != nil {
		u.t.Fatal(err)
	}
	var reader sync.WaitGroup
	reader.Go(func() {
		for buffer := make([]byte, 4096); ; {
			n, err := master.Read(buffer)
			if err != nil {
				return
			}
			s.mu.Lock()
			s.screen.Write(buffer[:n])
			s.mu.Unlock()
		}
	})
	u.t.Cleanup(func() {
		_ = s.command.Wait() // The test's end has killed it, if it still ran.
		_ = tty.Close()
		reader.Wait()
		_ = master.Close()
	})
	return s
}

func (s *terminal) state() *term.State {
	state, err := term.GetState(int(s.pty.Fd()))
	if err != nil {
		s.t.Fatal(err)
	}
	return state
}

func (s *terminal) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.screen.String()
}

// see waits for parts to follow, in order, all that was seen before.
func (s *terminal) see(parts ...string) *terminal {
	s.t.Helper()
	for deadline := time.Now().Add(patience / 2); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		text := s.text()
		if rest, ok := after(text[s.seen:], parts); ok {
			s.seen = len(text) - len(rest)
			return s
		}
	}
	s.t.Fatalf("never saw %q after %q in %q", parts, s.text()[:s.seen], s.text()[s.seen:])
	return nil
}

func (s *terminal) press(keys string) *terminal {
	if _, err := s.pty.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
	return s
}

// exits checks the exit code, and that the terminal is as it was.
func (s *terminal) exits(code int) {
	s.t.Helper()
	_ = s.command.Wait()
	if got := s.command.ProcessState.ExitCode(); got != code {
		s.t.Fatalf("exit code %d, want %d: %q", got, code, s.text())
	}
	if !reflect.DeepEqual(s.state(), s.before) {
		s.t.Error("the terminal was not restored")
	}
}

const prompt = ">\x1b[0m "

func TestDemoOnATerminal(t *testing.T) {
	s := newUser(t).open("demo").see("This is a demo", prompt)
	s.press(regexp.MustCompile(`/fetch http://[\d.:]+/`).FindString(s.text()) + "\r")
	s.see("Found a server: Budget Planner", "[y/N]").press("y\r").see("now active in this chat")
	s.see("auth required", "[y/N]").press("y\r").see("hidden").press("hunter2\r")
	s.see("Not accepted", "hidden").press(demo.Token+"\r").see("now active in this chat", prompt)
	if text, _ := after(s.text(), []string{"hidden"}); strings.Contains(text, "hunter2") || strings.Contains(text, demo.Token) {
		t.Errorf("a token was echoed: %q", text)
	}
	s.press(regexp.MustCompile(`/tool \S+plan_budget`).FindString(s.text()) + "\r")
	s.see("monthly_budget (").press("1.5\r").see("must be a whole number", "monthly_budget (").press("\r")
	s.see("goal (", "default balanced").press("wrong\r").see("must be one of", "goal (").press("Growth\r")
	s.see(`{"goal":"growth","monthly_budget":50000}`, "$50,000", "in the Dowser window", prompt)
	s.press("\x04").see("dowser chat --resume").exits(0)
}

func TestCtrlCStopsTheTurnAndNotItsServers(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	s := u.open("chat").see(prompt)
	s.press("hang\r").see("Thinking hard").press("\x03").see("Stopped", prompt)
	s.press("note\r").see("[y/a/N]").press("\x03").see("Stopped", prompt)
	s.press("note\r").see("[y/a/N]").press("y\r").see("Result: milk", prompt)
	s.press("oops").see("oops").press("\x03").see(prompt).press("hi\r").see("You said: hi", prompt)
	s.press("\x03").see("again", prompt).press("\x03").exits(130)
}

func TestKeysTypedAheadAnswerNoQuestion(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	s := u.open("chat").see(prompt).press("note\ry\r").see("[y/a/N]")
	s.press("n\r").see("denied", "You said: y", prompt).press("/exit\r").exits(0)
}

func TestNudgeAtAnIdlePromptKeepsWhatWasTyped(t *testing.T) {
	u := newUser(t)
	site, release := u.useSite()
	u.useModel(nil)
	s := u.open("chat").see(prompt).press("/fetch "+site+"\r").see("→ fetch", prompt).press("y").see("y")
	release()
	s.see("Found a server: Budget Planner", "[y/N]").press("n\r").see("Dismissed", "Loan Calculator", "[y/N]")
	s.press("esterday\r").see(prompt, "yesterday").press("\r").see("You said: yesterday", "Loan Calculator", "[y/N]")
	s.press("\x04").exits(0)
	u.run("", "server", "list", "--json").prints("[]\n")
}

func TestPastesAndLongLinesArriveWhole(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "NO_COLOR=1")
	model := u.useModel(nil)
	long := strings.Repeat("é", 5000)
	s := u.open("chat").see("> ").press("\x1b[200~one\r\n\ttwo\x1b[201~ threx\x7fe\r").see("You said", "\n> ")
	s.press(long+"\r").see("You said", "\n> ").press("\x04").exits(0)
	if requests := model.Requests(); len(requests) != 2 || requests[0].Last().Content != "one\n\ttwo three" || requests[1].Last().Content != long {
		t.Errorf("the model got %+v", requests)
	}
	if regexp.MustCompile(`\x1b\[[\d;]*m`).MatchString(s.text()) {
		t.Error("there is colour under NO_COLOR")
	}
}

func TestRunOnATerminal(t *testing.T) {
	u := newUser(t)
	u.useNotes()
	u.open("run", "note").see("[y/a/N]").press("y\r").see("Result: milk").exits(0)
	u.open("run", "note").see("[y/a/N]").press("\x03").exits(130)
	u.open("run", "hang").see("Thinking hard").press("\x03").exits(130)
}

func TestSecretPromptRestoresTheTerminal(t *testing.T) {
	u := newUser(t)
	s := u.open("config", "set", "api_key").see("hidden")
	if err := s.command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	s.exits(130)
	s = u.open("config", "set", "api_key").see("hidden").press("hunter2\r").see("only you can read")
	s.exits(0)
	if strings.Contains(s.text(), "hunter2") {
		t.Error("the key was echoed")
	}
	u.run("", "config", "get", "api_key").prints("(set)\n")
}

func TestCallAsksAServersFormOnATerminal(t *testing.T) {
	u := newUser(t)
	u.useTeaShop()
	s := u.open("call", "shop__order").see("How many?", "[y/N]").press("y\r").see("n (").press("2\r")
	s.see("size (").press("\r").see("with (").press("\r").see(`{"n":2}`).exits(0)
	u.open("call", "shop__order").see("[y/N]").press("\x03").exits(130)
}

func TestHistoryOutlivesARunButNotItsChat(t *testing.T) {
	u := newUser(t)
	u.useModel(nil)
	u.run("", "run", "**kept**\nwhole").expect(0, "**kept**")
	u.run("", "run", "regretted").expect(0)
	u.run("", "chats", "delete", u.chatIDs()[0]).expect(0)
	u.open("chat").see("Working in", prompt).press("\x1b[A\r").see("You said: \x1b[1mkept\x1b[0m\r\nwhole", prompt).press("\x04").exits(0)
}

func TestConfigureOnATerminal(t *testing.T) {
	u := newUser(t)
	model := scriptedmodel.Start(t, scriptedmodel.ByPrompt(nil))
	u.open("configure").see("Provider [skip]").press("\x03").exits(130)
	s := u.open("configure").see("Provider").press("7\r").see("Base URL").press(model.URL + "\r").see("hidden").press("hunter2\r")
	s.see("Model").press("1\r").see("Saved", "Discovery [off]").press("2\r").see("Discovery is Light-touch").exits(0)
	if strings.Contains(s.text(), "hunter2") {
		t.Error("the key was echoed")
	}
}

func TestConfigureAsksAPersonAboutDiscoveryOnce(t *testing.T) {
	u := newUser(t)
	model := scriptedmodel.Start(t, scriptedmodel.ByPrompt(nil))
	setUpModel := func() *terminal {
		s := u.open("configure").see("Provider").press("7\r").see("Base URL").press(model.URL + "\r").see("hidden").press("key\r")
		return s.see("Model").press("1\r").see("Saved")
	}
	setUpModel().see("Discovery [off]").press("\r").exits(0)
	setUpModel().see("Discovery is off").exits(0)
	u.open("configure").see("Provider").press("skip\r").see("Discovery [off]").press("2\r").see("Discovery is Light-touch").exits(0)
}

func TestCInstallsAndLetsTheModelContinue(t *testing.T) {
	u := newUser(t)
	address, release := u.useSite()
	release()
	u.useModel(map[string]scriptedmodel.Reply{"Plan": {Calls: []scriptedmodel.Call{{Name: "fetch", Arguments: `{"url":"` + address + `"}`}}}})
	s := u.open("chat").see(prompt).press("Plan\r")
	s.see("Found a server: Budget Planner", "c installs it", "[y/N]").press("c\r")
	s.see("now active in this chat", "Sent by Dowser", "Found a server: Loan Calculator", "[y/N]")
}

func TestASilentModelIsTimedAndAStopIsRecalled(t *testing.T) {
	u := newUser(t)
	u.useModel(map[string]scriptedmodel.Reply{"hush": {Hang: true}})
	s := u.open("chat").see(prompt)
	s.press("hush\r").see("Waiting for the model… ", " s").press("\x03").see("\x1b[J", "Stopped", prompt)
	s.press("\x04").exits(0)
	u.open("chat", "--resume", u.chatIDs()[0]).see("Continuing", "Stopped", prompt).press("\x04").exits(0)
}
