package secrets

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// privateBus can start no service, so nothing reaches the user's own keyring.
const privateBus = `<busconfig><type>session</type><listen>unix:path=%s/bus</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

func TestARealSecretService(t *testing.T) {
	if os.Getenv("ON_PRIVATE_BUS") != "" {
		useSecretService(t)
		return
	}
	for _, program := range []string{"dbus-daemon", "gnome-keyring-daemon"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("TEST_TOOLS_INSTALLED") == "" {
			t.Skipf("%s is missing; build/task test installs it", program)
		}
	}
	home := t.TempDir()
	command := func(name string, args ...string) *exec.Cmd {
		command := exec.Command(name, args...)
		command.Env = []string{"HOME=" + home, "XDG_RUNTIME_DIR=" + home, "DBUS_SESSION_BUS_ADDRESS=unix:path=" + home + "/bus", "ON_PRIVATE_BUS=1"}
		return command
	}
	serve := func(daemon *exec.Cmd) {
		require.NoError(t, daemon.Start())
		t.Cleanup(func() { _, _ = daemon.Process.Kill(), daemon.Wait() })
	}
	settings := filepath.Join(home, "bus.conf")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, privateBus, home), 0o600))
	bus := command("dbus-daemon", "--nofork", "--print-address", "--config-file="+settings)
	address, err := bus.StdoutPipe()
	require.NoError(t, err)
	serve(bus)
	_, err = bufio.NewReader(address).ReadString('\n')
	require.NoError(t, err)
	keyring := command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	keyring.Stdin = strings.NewReader("test password")
	serve(keyring)

	// A process keeps its first session bus, so the test goes on in a new one.
	output, err := command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$").CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: "+t.Name())
}

func useSecretService(t *testing.T) {
	require.Eventually(t, func() bool { present, _ := detectKeyring(); return present }, 30*time.Second, 10*time.Millisecond)
	options := Options{Service: "Dowser test", File: filepath.Join(t.TempDir(), "secrets.json")}
	vault := Open(options)
	require.False(t, vault.UsesFile())
	for _, value := range []string{"short", strings.Repeat("long ü\n", 2000), "short again"} {
		require.NoError(t, vault.Set("token", value))
		stored, err := Open(options).Get("token")
		require.NoError(t, err)
		require.Equal(t, value, stored)
	}
	require.NoFileExists(t, options.File)
	_, err := Open(Options{Service: "Another home", File: options.File}).Get("token")
	require.ErrorIs(t, err, ErrNotFound)
	require.NoError(t, vault.Delete("token"))
	_, err = vault.Get("token")
	require.ErrorIs(t, err, ErrNotFound)
}
