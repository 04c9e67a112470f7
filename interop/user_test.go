//go:build interop && linux

package interop

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience is how long any one program may run, unless its user has more.
const patience = 4 * time.Minute

// user is one person's home folder and environment. Nothing of the real
// environment is in it, so no real key or sign-in can be used.
type user struct {
	t testing.TB
	// home is HOME, and folder is where programs start.
	home, folder string
	path         []string
	env          []string
	patience     time.Duration
}

// newUser makes the test parallel.
func newUser(t *testing.T) *user {
	t.Parallel()
	return userOf(t)
}

func userOf(t testing.TB) *user {
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	u := &user{t: t, home: t.TempDir(), folder: t.TempDir(), patience: patience}
	u.path = []string{root + "/build/bin/interop", root + "/build/tools/interop/bin", root + "/build/tools/interop/python/bin", "/usr/bin", "/bin"}
	u.setenv("PATH="+strings.Join(u.path, ":"), "HOME="+u.home, "TMPDIR="+shortTempDir(t), "LANG=C.UTF-8", "SHELL=/bin/bash", "NO_COLOR=1",
		"DOWSER_HOME="+filepath.Join(u.home, "dowser"), "DOWSER_DISABLE_KEYRING=1", "FASTMCP_CHECK_FOR_UPDATES=off")
	return u
}

// shortTempDir leaves room for the names of sockets, whose paths hold 108 bytes.
func shortTempDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "interop") //nolint:usetesting // The name of the test makes t.TempDir too long.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// setenv takes NAME=VALUE pairs. The last for a name wins.
func (u *user) setenv(pairs ...string) { u.env = append(u.env, pairs...) }

// write puts a file below the home folder, and returns its path.
func (u *user) write(name, text string) string {
	u.t.Helper()
	path := filepath.Join(u.home, name)
	require.NoError(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(u.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// program returns the path of name on the user's PATH.
func (u *user) program(name string) string {
	u.t.Helper()
	if filepath.IsAbs(name) {
		return name
	}
	for _, dir := range u.path {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	u.t.Fatalf("%s is not installed for %s", name, runtime.GOARCH)
	return ""
}

// command prepares a program, which ends with its children when the test does.
func (u *user) command(name string, args ...string) *exec.Cmd {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), u.patience)
	u.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, u.program(name), args...)
	command.Env = u.env
	command.Dir = u.folder
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = 5 * time.Second
	return command
}

// outcome is how a program ended.
type outcome struct {
	t              testing.TB
	code           int
	stdout, stderr string
}

// run runs a program to its end, with input as its standard input.
func (u *user) run(input, name string, args ...string) outcome {
	u.t.Helper()
	var stdout, stderr strings.Builder
	command := u.command(name, args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &stdout, &stderr
	err := command.Run()
	if command.ProcessState == nil {
		u.t.Fatal(err)
	}
	return outcome{u.t, command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// dowser runs the program under test.
func (u *user) dowser(args ...string) outcome {
	u.t.Helper()
	return u.run("", "dowser", args...)
}

// expect checks the exit code, and that standard output has parts in order.
func (o outcome) expect(code int, parts ...string) outcome {
	o.t.Helper()
	if o.code != code {
		o.t.Fatalf("exit code %d, want %d\nstdout: %.4000s\nstderr: %.4000s", o.code, code, o.stdout, o.stderr)
	}
	rest := o.stdout
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if !found {
			o.t.Fatalf("the output lacks %q\nstdout: %.4000s\nstderr: %.4000s", part, o.stdout, o.stderr)
		}
		rest = after
	}
	return o
}

// freePort returns a loopback port that nothing listens on.
func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// listen starts a server, and returns once it accepts connections on port. It
// runs until stop is called or the test ends. A failed test prints its output.
func (u *user) listen(port, name string, args ...string) (stop func()) {
	u.t.Helper()
	var output strings.Builder
	command := u.command(name, args...)
	command.Stdout, command.Stderr = &output, &output
	require.NoError(u.t, command.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = command.Wait() // It is ended by a signal.
	}()
	u.t.Cleanup(func() {
		<-ended
		if u.t.Failed() {
			u.t.Logf("%s printed: %.4000s", name, output.String())
		}
	})
	for {
		connection, err := net.Dial("tcp", "127.0.0.1:"+port)
		if err == nil {
			_ = connection.Close()
			break
		}
		select {
		case <-ended:
			u.t.Fatalf("%s ended before it listened", name)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return func() {
		_ = command.Cancel() // It may have ended by itself.
		<-ended
	}
}
