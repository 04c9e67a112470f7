//go:build interop && linux

package interop

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/confine"
	"github.com/dowser-app/dowser/backend/process"
)

// TestConfinedProjects runs the own tests of the projects that build/interop-projects
// has installed, with no network and this computer's toolchains.
func TestConfinedProjects(t *testing.T) {
	home, err := filepath.Abs("../build/tools/interop/_home") // Go takes a folder with this name for no package.
	require.NoError(t, err)
	rustup := cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup"))
	projects := []struct{ name, script, want string }{
		{"cobra", "go test ./...", "ok  \tgithub.com/spf13/cobra/doc"},
		// Its other scripts lint, and ask the registry for advisories.
		{"minimist", "npm test --ignore-scripts", "# ok"},
		// One of its tests needs Tk and dbm, which many builds of Python lack.
		{"six", ".venv/bin/python -m pytest -q -k 'not test_move_items'", " passed"},
		{"walkdir", "cargo test --lib", "test result: ok"},
	}
	for _, backend := range []string{confine.Bubblewrap, confine.Landlock} {
		launcher := process.NewLauncher([]string{
			"TERM=dumb", "HOME=" + home, "RUSTUP_HOME=" + rustup, "PATH=" + os.Getenv("PATH"), "PYENV_ROOT=" + filepath.Join(os.Getenv("HOME"), ".pyenv"),
			confine.BackendVariable + "=" + backend,
		})
		for _, project := range projects {
			t.Run(backend+"/"+project.name, func(t *testing.T) {
				if level := launcher.Confiner().Level(); !level.Available() {
					t.Skip(level)
				}
				source, folder := filepath.Join(home, "projects", project.name), t.TempDir()
				if _, err := os.Stat(source); err != nil && project.name == "walkdir" {
					t.Skip("cargo is not installed")
				}
				prepare := exec.Command("sh", "-ec", `cp -R "$0/." .; git init -q; git add README*; git -c user.name=Test -c user.email=test@example.com commit -qm First`, source)
				prepare.Dir = folder
				said, err := prepare.CombinedOutput()
				require.NoError(t, err, string(said))

				output := runConfined(t, launcher, folder, project.script+" && echo changed | tee -a README* && git status --short -uno && git diff")
				require.Contains(t, output, project.want)
				require.Contains(t, output, " M README")
				require.Contains(t, output, "+changed")
			})
		}
	}
}

func runConfined(t *testing.T, launcher *process.Launcher, folder, script string) string {
	child, err := launcher.Start(t.Context(), process.Spec{
		Command: "sh", Args: []string{"-c", "exec 2>&1; " + script}, Dir: folder, UserEnviron: true,
		Confine: &confine.Policy{Writable: []string{folder}, SetAside: true, Repository: true},
	})
	require.NoError(t, err)
	defer child.Close()
	output, _ := io.ReadAll(io.MultiReader(child.Stdout, child.Stderr))
	<-child.Exited()
	require.True(t, child.State().Success(), "%s", output)
	require.Empty(t, child.SetAside())
	return string(output)
}
