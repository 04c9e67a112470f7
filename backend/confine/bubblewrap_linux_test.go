package confine

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// runInBubblewrap runs a program with the network, as on a kernel that cannot hide abstract sockets.
func runInBubblewrap(t *testing.T, environ []string, program string, args ...string) string {
	t.Parallel()
	found, err := probeBubblewrap()
	if err != nil {
		t.Skip(err)
	}
	c := New([]string{"HOME=" + t.TempDir()})
	c.backend = func() (backend, error) { return bubblewrap{program: found.(bubblewrap).program}, nil }
	var output strings.Builder
	command := exec.Command(program, args...)
	command.Env, command.Stdout, command.Stderr = environ, &output, &output
	run, err := c.Start(Policy{Network: true}, command, command.Start)
	require.NoError(t, err)
	defer run.Finish()
	require.NoError(t, command.Wait(), output.String())
	return output.String()
}

func TestAnOlderKernelRefusesUnixSocketsWithTheNetwork(t *testing.T) {
	if os.Getenv("IS_CONFINED") == "" {
		program, err := os.Executable()
		require.NoError(t, err)
		assert.Contains(t, runInBubblewrap(t, []string{"IS_CONFINED=1"}, program, "-test.v", "-test.run", t.Name()), "--- PASS")
		return
	}
	_, err := net.Listen("unix", fmt.Sprint("@dowser-test-", os.Getpid()))
	require.ErrorIs(t, err, unix.EACCES)
	_, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	require.ErrorIs(t, err, unix.EACCES)
	_, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
}

func TestBubblewrapLeavesNoFolderOpenAndLoadsNoLibraryOfTheCommand(t *testing.T) {
	const script = `echo "$LD_LIBRARY_PATH"; grep -c LD_LIBRARY_PATH= /proc/1/environ; for fd in /proc/[0-9]*/fd/*; do [ ! -d "$fd" ] || echo "$fd"; done`
	assert.Equal(t, "/libraries\n0\n", runInBubblewrap(t, []string{"PATH=/usr/bin:/bin", "LD_LIBRARY_PATH=/libraries"}, "/bin/sh", "-c", script))
}

func TestAFolderSwappedForALinkIsNotMounted(t *testing.T) {
	link := t.TempDir() + "/link"
	require.NoError(t, os.Symlink(t.TempDir(), link))
	_, err := openWithoutLinks(link)
	assert.ErrorContains(t, err, "changed")
}
