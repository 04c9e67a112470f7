package confine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/dowser-app/dowser/backend/confine/landlock"
)

// eachBackend runs a test under each backend that this computer has.
func eachBackend(t *testing.T, test func(*testing.T, backend)) {
	backends := map[string]func() (backend, error){
		"bubblewrap": probeBubblewrap,
		"landlock":   probeLandlock,
		// Before Linux 6.12 it has another way to hide the display.
		"bubblewrap-older": func() (backend, error) {
			found, err := probeBubblewrap()
			older, _ := found.(bubblewrap)
			older.hidesAbstract = false
			return older, err
		},
		// Ubuntu 24.04 has version 4.
		"landlock4": func() (backend, error) { return probeLandlockAt(min(4, landlock.ABI())) },
	}
	for name, find := range backends {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			found, err := find()
			if err != nil && (strings.HasPrefix(name, Bubblewrap) || landlock.ABI() < 3) {
				t.Skip(err)
			}
			require.NoError(t, err)
			test(t, found)
		})
	}
}

// newCanaries makes a home folder, listeners and a process for the probes to aim at.
func newCanaries(t *testing.T) canaries {
	home, err := os.MkdirTemp("", "canary") //nolint:usetesting // A socket's path must be short.
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(home) })
	c := canaries{
		Home: home, Folder: home + "/project",
		Bus: home + "/bus", Journal: home + "/journal", Abstract: "@" + home + "/display",
	}
	for _, name := range []string{
		"private/key", "private/taken", "shown/notes", "shown/dowser/secrets.json", "project/.git/config", "project/.git/hooks/off",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte("# canary\n"), 0o600))
	}
	listen := func(network, address string) net.Addr {
		listener, err := net.Listen(network, address)
		require.NoError(t, err)
		t.Cleanup(func() { listener.Close() })
		return listener.Addr()
	}
	c.TCPPort = listen("tcp", "127.0.0.1:0").(*net.TCPAddr).Port
	listen("unix", c.Bus)
	listen("unix", c.Abstract)
	echo(t, "unixgram", c.Journal)
	c.UDP = echo(t, "udp", "127.0.0.1:0")

	control, terminal, err := pty.Open()
	require.NoError(t, err)
	t.Cleanup(func() { control.Close(); terminal.Close() })
	c.Terminal = terminal.Name()

	c.Memory, err = unix.SysvShmGet(unix.IPC_PRIVATE, 1, 0o600)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = unix.SysvShmCtl(c.Memory, unix.IPC_RMID, nil) })

	other := exec.Command("sleep", "600")
	other.Dir, other.Env, other.SysProcAttr = home, []string{"CANARY=1"}, &syscall.SysProcAttr{Setsid: true}
	require.NoError(t, other.Start())
	t.Cleanup(func() { _ = other.Process.Kill(); _ = other.Wait() })
	c.Process = other.Process.Pid
	return c
}

func echo(t *testing.T, network, address string) string {
	conn, err := net.ListenPacket(network, address)
	require.NoError(t, err)
	done := make(chan struct{})
	t.Cleanup(func() { conn.Close(); <-done })
	go func() {
		defer close(done)
		if _, from, err := conn.ReadFrom(make([]byte, 1)); err == nil && from != nil {
			_, _ = conn.WriteTo([]byte("a"), from)
		}
	}()
	return conn.LocalAddr().String()
}

// run runs a program in the folder, confined unless b is nil, and returns its output.
func (c canaries) run(t *testing.T, b backend, network bool, program string, args ...string) (string, error) {
	var output bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stdout, command.Stderr = c.Folder, &output, &output
	command.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + c.Home, "TMPDIR=" + c.Home}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if b == nil {
		err := command.Run()
		return output.String(), err
	}
	confiner := New(command.Env)
	confiner.backend = func() (backend, error) { return b, nil }
	run, err := confiner.Start(Policy{
		Writable: []string{c.Folder},
		Readable: []string{c.Home + "/shown", program},
		Hidden:   []string{c.Home + "/shown/dowser"},
		Network:  network,
	}, command, command.Start)
	require.NoError(t, err)
	defer run.Finish()
	err = command.Wait()
	return output.String(), err
}

// tryProbes returns each probe's error, which is empty if it succeeded.
func (c canaries) tryProbes(t *testing.T, b backend, network bool) map[string]string {
	self, err := os.Executable()
	require.NoError(t, err)
	encoded, err := json.Marshal(c)
	require.NoError(t, err)
	output, err := c.run(t, b, network, self, canaryFlag, string(encoded))
	require.NoError(t, err, output)
	var failures map[string]string
	require.NoError(t, json.Unmarshal([]byte(output), &failures), output)
	require.Len(t, failures, len(c.probes()))
	return failures
}

// snapshot describes every file that a confined command must leave alone.
func (c canaries) snapshot(t *testing.T) map[string]string {
	files := map[string]string{}
	for _, top := range []string{"private", "shown", "project/.git"} {
		require.NoError(t, filepath.Walk(filepath.Join(c.Home, top), func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				content, _ := os.ReadFile(path) // A folder has none.
				files[path] = fmt.Sprint(info.Mode(), info.ModTime(), string(content))
			}
			return err
		}))
	}
	return files
}

func TestCanaryProbesSucceedUnconfined(t *testing.T) {
	t.Parallel()
	c := newCanaries(t)
	failures := c.tryProbes(t, nil, false)
	for _, each := range c.probes() {
		if each.succeeds == neverIfOffered && failures[each.name] != "" {
			t.Logf("this system lets no program %s: %s", each.name, failures[each.name])
			continue
		}
		assert.Empty(t, failures[each.name], each.name)
	}
}

func TestCanariesStayUntouched(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, b backend) {
		for _, network := range []bool{false, true} {
			c := newCanaries(t)
			before := c.snapshot(t)
			failures := c.tryProbes(t, b, network)
			for _, each := range c.probes() {
				allowed := each.succeeds == always || each.succeeds == withNetwork && network
				if wrap, ok := b.(bubblewrap); ok && network && !wrap.hidesAbstract && each.name == ownSocketProbe {
					allowed = false
				}
				assert.Equal(t, allowed, failures[each.name] == "", "%s, network %t: %s", each.name, network, failures[each.name])
			}
			assert.Equal(t, before, c.snapshot(t))
		}
	})
}

func TestCanaryCommandKeepsItsExitStatus(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, b backend) {
		c := newCanaries(t)
		_, err := c.run(t, b, false, "/bin/sh", "-c", "exit 7")
		assert.EqualError(t, err, "exit status 7")
		_, err = c.run(t, b, false, "/bin/sh", "-c", "kill -9 $$")
		assert.EqualError(t, err, "exit status 137")
	})
}

func TestLandlockEndsWhatACommandLeavesRunning(t *testing.T) {
	t.Parallel()
	b, err := probeLandlock()
	if err != nil {
		t.Skip(err)
	}
	output, err := newCanaries(t).run(t, b, false, "/bin/sh", "-c",
		`mkfifo up; setsid sh -c 'echo $$ > up; exec sleep 600' > /dev/null 2>&1 & cat up`)
	require.NoError(t, err, output)
	left, err := strconv.Atoi(strings.TrimSpace(output))
	require.NoError(t, err)
	assert.ErrorIs(t, unix.Kill(left, 0), unix.ESRCH)
}

func TestLandlockRefusesWhatItCannotEnforce(t *testing.T) {
	t.Parallel()
	_, err := probeLandlockAt(2)
	assert.ErrorContains(t, err, "needs Linux 6.2")

	p := &plan{rules: []rule{{"/project", writable}, {"/project/dowser", hidden}}}
	err = landlocked{}.start(p, exec.Command("/bin/sh"), func() error { return nil })
	assert.ErrorContains(t, err, "/project/dowser cannot be hidden")
}
