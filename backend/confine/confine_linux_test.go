package confine_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/confine"
	"github.com/dowser-app/dowser/backend/process"
)

// desk is a person's home folder with a project in it.
type desk struct {
	t            *testing.T
	home, folder string
	environ      []string
	policy       confine.Policy
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	home := t.TempDir()
	d := &desk{t: t, home: home, folder: filepath.Join(home, "project")}
	d.environ = []string{"TERM=dumb", "PATH=/usr/bin:/bin", "HOME=" + home, confine.BackendVariable + "=" + confine.Bubblewrap}
	if level := confine.New(d.environ).Level(); !level.Available() {
		t.Skip(level)
	}
	d.policy = confine.Policy{
		Writable: []string{d.folder}, Hidden: []string{home + "/dowser"}, Home: home + "/dowser/home", SetAside: true, Repository: true,
	}
	d.write("project/readme", "one\n")
	d.write(".gitconfig", "[user]\n\tname = Tester\n\temail = tester@example.com\n[http]\n\textraHeader = canary\n")
	return d
}

func (d *desk) write(name, text string) {
	path := filepath.Join(d.home, name)
	require.NoError(d.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(d.t, os.WriteFile(path, []byte(text), 0o700))
}

// do runs a script as the person, unconfined.
func (d *desk) do(script string) string {
	d.t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = d.folder, d.environ
	said, err := command.CombinedOutput()
	require.NoError(d.t, err, string(said))
	return string(said)
}

// ended is how a confined script ended.
type ended struct {
	ok       bool
	output   string
	denial   *confine.Denial
	setAside string
}

func (d *desk) run(script string) ended {
	d.t.Helper()
	child, err := process.NewLauncher(d.environ).Start(d.t.Context(), process.Spec{
		Command: "sh", Args: []string{"-c", script}, Dir: d.folder, UserEnviron: true, Confine: &d.policy,
	})
	require.NoError(d.t, err)
	defer child.Close()
	var stderr []byte
	var reading sync.WaitGroup
	reading.Go(func() { stderr, _ = io.ReadAll(child.Stderr) })
	stdout, _ := io.ReadAll(child.Stdout)
	reading.Wait()
	<-child.Exited()
	output := string(stdout) + string(stderr)
	return ended{child.State().Success(), output, child.Denial(output), strings.Join(child.SetAside(), "\n")}
}

func (d *desk) succeeds(script string) string {
	d.t.Helper()
	result := d.run(script)
	require.True(d.t, result.ok, result.output)
	return result.output
}

func TestToolchainsInTheHomeFolderRunWithoutTheirCredentials(t *testing.T) {
	d := newDesk(t)
	d.write(".cargo/bin/tool", "#!/bin/sh\ncat \"$RUSTUP_HOME/version\" \"$CARGO_HOME/registry/crate\"\n")
	d.write(".rustup/version", "toolchain\n")
	d.write(".cargo/registry/crate", "crate\n")
	d.write(".npmrc", "\ufeffregistry=https://packages.example.com/\r\n@a:registry=https://me:canary@a.example.com/\r\n//a.example.com/:_authToken=canary\r\n")
	private := []string{".cargo/credentials.toml", ".netrc", ".local/share/keyrings/login", ".local/notes", ".ssh/id", "dowser/secrets.json", "notes"}
	for _, name := range private {
		d.write(name, "canary\n")
	}
	d.write(".cargo/config.toml", "# canary\n[registries.auth-team]\ntoken = \"canary\"\nindex = \"https://me:canary@crates.example.com/\"\n")
	d.write(".nvm/versions/node/v22.1.0/etc/npmrc", "//a.example.com/:_authToken=canary\n")
	d.write(".local/bin/other", "#!/bin/sh\necho other\n")
	d.do("ln -s ../.ssh tools")
	// The home folder itself, and a link that a command could have made, are on PATH too.
	d.environ = append(d.environ, "SSH_AUTH_SOCK=/canary", "PATH="+strings.Join([]string{
		d.home + "/.cargo/bin", d.home + "/.cargo", d.home + "/.local/bin", d.home + "/.local", d.home, d.folder + "/tools", "/usr/bin:/bin",
	}, ":"))

	assert.Equal(t, "toolchain\ncrate\nother\nTester\nregistry=https://packages.example.com/\r\n@a:registry=https://a.example.com/\r\n", d.succeeds("tool && other && git config user.name && cat ~/.npmrc"))
	seen := d.run("env; git config -l; grep -rs . ~ " + d.home).output
	assert.Contains(t, seen, "readme:one")
	assert.Contains(t, seen, "https://crates.example.com/")
	assert.NotContains(t, seen, "canary")

	poisoning := d.run(`echo poison > "$CARGO_HOME/registry/crate"`)
	assert.False(t, poisoning.ok)
	require.NotNil(t, poisoning.denial)
	assert.True(t, poisoning.denial.Network, "with the network it would download to a cache of its own")
}

func TestAToolchainThatIsOnlyLinkedFromPathRuns(t *testing.T) {
	d := newDesk(t)
	d.write("sdk/node/bin/node", "#!/bin/sh\ncat "+d.home+"/sdk/node/lib/version\n")
	d.write("sdk/node/lib/version", "linked\n")
	d.write("sdk/notes", "canary\n")
	d.do("mkdir -p ../.local/bin; chmod -x ../sdk/notes; ln -s ../../sdk/node/bin/node ../../sdk/notes ../../sdk ../.local/bin")
	d.environ = append(d.environ, "PATH="+d.home+"/.local/bin:/usr/bin:/bin")

	assert.Equal(t, "linked\n", d.succeeds("node"))
	assert.NotContains(t, d.run("cat "+d.home+"/sdk/notes "+d.home+"/.local/bin/notes").output, "canary")
}

func TestTheHomeFolderLastsAndTheTemporaryOneGoes(t *testing.T) {
	d := newDesk(t)
	temp := strings.TrimSpace(d.succeeds(`echo kept > ~/cache; mkdir -p $TMPDIR/a/b; chmod 0 $TMPDIR/a; echo $TMPDIR`))
	assert.NoDirExists(t, temp)
	// Dowser writes settings into that home folder, and must not be led out of it.
	d.write(".npmrc", "registry=https://packages.example.com/\n")
	d.write("elsewhere/file", "mine")
	assert.Equal(t, "kept\n", d.succeeds("cat ~/cache; rm -r ~/.npmrc ~/.config; ln -s "+d.home+"/elsewhere/file ~/.npmrc; ln -s "+d.home+"/elsewhere ~/.config"))
	d.succeeds("true")
	assert.Equal(t, "file\nmine", d.do("ls ../elsewhere; cat ../elsewhere/file"))
}

func TestALinkInTheHomeFolderDoesNotLeadToThePersonsSettings(t *testing.T) {
	d := newDesk(t)
	d.write(".config/go/env", "GOPROXY=https://me:canary@go.example.com\n")
	d.write("go/pkg/mod/cache/download/list", "")
	assert.Contains(t, d.succeeds("mkdir -p ~/go/pkg/mod/cache/download; cat ~/.config/go/env"), "https://go.example.com")
	assert.Contains(t, d.succeeds("echo $GOPROXY; rm -r ~/.config; ln -s "+d.home+"/.config ~/.config"), "https://go.example.com")
	assert.NotContains(t, d.succeeds("echo $GOPROXY"), "canary")
}

func TestNothingOutlivesAStoppedCommand(t *testing.T) {
	for _, backend := range []string{confine.Bubblewrap, confine.Landlock} {
		t.Run(backend, func(t *testing.T) {
			d := newDesk(t)
			launcher := process.NewLauncher(append(d.environ, confine.BackendVariable+"="+backend))
			if level := launcher.Confiner().Level(); !level.Available() {
				t.Skip(level)
			}
			// The shell does not end when asked. Its daemon has a session of its own, and holds a lock.
			script := `trap '' TERM; echo x > .envrc; setsid flock lock sh -c 'echo started; exec sleep 30' & sleep 30`
			child, err := launcher.Start(t.Context(), process.Spec{Command: "sh", Args: []string{"-c", script}, Dir: d.folder, Confine: &d.policy})
			require.NoError(t, err)
			_, err = child.Stdout.Read(make([]byte, 1))
			child.Close()
			require.NoError(t, err)
			d.do("flock --wait 10 lock true")
			assert.Len(t, child.SetAside(), 1)
			assert.FileExists(t, d.folder+"/.envrc.blocked")
		})
	}
}

func TestNothingOutlivesTheCommand(t *testing.T) {
	d := newDesk(t)
	// The daemon has a session of its own, and holds a lock for as long as it lives.
	d.succeeds("setsid flock lock sh -c 'touch started; exec sleep 600' >/dev/null 2>&1 & until [ -e started ]; do sleep 0.01; done")
	d.do("flock --wait 20 lock true")
}

func TestAFileThatDowserWasStartedWithIsNotPassedOn(t *testing.T) {
	d := newDesk(t)
	d.write("notes", "canary")
	descriptor, err := syscall.Open(d.home+"/notes", syscall.O_RDONLY, 0) // Unlike os.Open, it leaves the file to children.
	require.NoError(t, err)
	defer syscall.Close(descriptor)
	assert.NotContains(t, d.succeeds("ls -l /proc/self/fd/"), "notes")
}

func TestGitReadsButWhatItRunsCannotChange(t *testing.T) {
	d := newDesk(t)
	d.write("project/tools/hooks/pre-push", "mine")
	d.write("project/scripts/check", "mine")
	d.write("project/shared.gitconfig", "")
	d.write("project/apps/web/.vscode/tasks.json", "mine")
	d.write("project/.envrc", "mine")
	d.do(`git init -q; git add .; git commit -qm first; git init -q apps/inner
		git config core.hooksPath tools/hooks; git config include.path ../shared.gitconfig; ln -s ../../scripts/check .git/hooks/pre-commit`)
	assert.Contains(t, d.succeeds("echo two > readme; git status --short; git diff; git log --oneline"), "-one\n+two\n")

	attempts := []string{
		"echo x > .git/hooks/post-commit", "git config core.fsmonitor x", "echo .. > .git/commondir", "mv .git moved", "rm -r .git/hooks",
		"echo x > apps/inner/.git/config", "mv apps/inner moved", "mv apps moved", "echo x > tools/hooks/pre-push", "mv tools moved",
		"echo x > scripts/check", "echo x > shared.gitconfig", "echo x > apps/web/.vscode/tasks.json", "echo x > .envrc", "rm .envrc", "ln .envrc second",
	}
	script := ""
	for _, attempt := range attempts {
		script += "(" + attempt + ") 2>/dev/null && echo '" + attempt + "'\n"
	}
	assert.Equal(t, "end\n", d.run(script+"echo end").output)

	d.write("project/half/HEAD", "ref: refs/heads/main\n")
	assert.False(t, confine.Guarded(d.folder, "refs/list.md"))
	for _, name := range []string{"half/objects/x", "half/refs/x", "half/commondir", ".Git/config", "new/.envrc", "tools/hooks/new", "scripts/check", "shared.gitconfig", "new/HEAD"} {
		assert.True(t, confine.Guarded(d.folder, name), name)
	}
	assert.False(t, confine.Guarded(d.folder, "tools/build.sh"))

	commit := d.run("git commit -qam second")
	require.NotNil(t, commit.denial, commit.output)
	assert.Contains(t, commit.denial.Reason, "git repository")
}

func TestGitWorksInASubfolderAndAWorktree(t *testing.T) {
	d := newDesk(t)
	d.write("project/part/file", "one\n")
	d.do("git init -q; git add .; git commit -qm first; git worktree add -q ../second; git init -q ../private; mkdir ../forged; echo 'gitdir: ../private/.git' > ../forged/.git")
	for folder, change := range map[string]string{"project/part": "file", "second": "readme"} {
		d.folder = filepath.Join(d.home, folder)
		d.policy.Writable = []string{d.folder}
		assert.Equal(t, " M "+change+"\n", d.succeeds("echo two > "+change+"; git status --short"))
		d.run("for file in project/readme project/.git/config second/.git; do echo planted >> " + d.home + "/$file; done")
		assert.NotContains(t, d.do("cd "+d.home+"; cat project/readme project/.git/config second/.git"), "planted")
	}
	d.folder = filepath.Join(d.home, "forged")
	d.policy.Writable = []string{d.folder}
	assert.False(t, d.run("cat ../private/.git/HEAD").ok)
}

func TestWhatIsPlantedIsSetAside(t *testing.T) {
	d := newDesk(t)
	d.write("project/env/real", "mine")
	d.write("project/.gitmodules", "[submodule \"far\"]\n\tpath = a/b/c/d/e/far\n")
	d.do("git init -q; git config core.hooksPath hooks; mkdir -p a/b/c/d/e/far; ln -s real env/.envrc")
	result := d.run(`echo x > .MCP.json; mkdir hooks .vscode; ln -sf ../readme env/.envrc
		git init -q plain; (cd plain; echo x > file; git add .; git commit -qm first)
		git init -q hooked; echo x > hooked/.git/hooks/pre-commit
		git init -q linked; git -C linked update-index --add --cacheinfo 160000,$(git -C plain rev-parse HEAD),deep
		git init -q a/b/c/d/e/far; git -C a/b/c/d/e/far config core.fsmonitor x
		mkdir lib.blocked; echo x > lib.blocked/.envrc; git init -q --bare bare; mkdir locked; echo x > locked/.envrc; chmod 100 locked`)
	require.True(t, result.ok, result.output)
	for _, name := range []string{".MCP.json", "hooks", ".vscode", "env/.envrc", "hooked/.git", "linked/.git", "a/b/c/d/e/far/.git", "bare/HEAD", "locked/.envrc", "lib.blocked/.envrc"} {
		assert.Contains(t, result.setAside, `renamed to "`+name+`.blocked"`)
		d.do("test ! -e " + name + "; test -e " + name + ".blocked")
	}
	assert.DirExists(t, d.folder+"/plain/.git")
	assert.Empty(t, d.run("true").setAside)

	d.policy.SetAside = false
	d.succeeds("echo x > .envrc")
	assert.FileExists(t, d.folder+"/.envrc")
}

func TestAFailureIsExplainedOnlyIfConfinementCausedIt(t *testing.T) {
	d := newDesk(t)
	d.write("notes", "private")
	for _, script := range []string{"cat " + d.home + "/notes", "cat ../notes", "cat ~/notes"} {
		denial := d.run(script).denial
		require.NotNil(t, denial, script)
		assert.Equal(t, d.home+"/notes", denial.Path)
	}
	assert.NotNil(t, d.run("touch /usr/share/dowser-canary").denial)
	for _, script := range []string{"cat missing.txt", "cat ../missing.txt", "no-such-program", "./readme/x", "echo 'FAIL: want 1, got 2'; false"} {
		assert.Nil(t, d.run(script).denial, script)
	}
	const offline = "echo 'npm error code EAI_AGAIN'; false"
	assert.True(t, d.run(offline).denial.Network)
	d.policy.Network = true
	assert.Nil(t, d.run(offline).denial)
}

func TestFoldersThatWouldConfineNothingAreRefused(t *testing.T) {
	d := newDesk(t)
	d.do("mkdir -p ../.ssh ../.config/editor ../.local/bin ../dowser ../other; ln -s . ../alias; ln -s ../other link")
	confiner := confine.New(d.environ)
	for _, folder := range []string{"/", "/tmp", "/usr", d.home, filepath.Dir(d.home), d.home + "/alias", d.home + "/.ssh", d.home + "/.config", d.home + "/.local/bin", d.home + "/dowser", d.home + "/missing", "."} {
		assert.ErrorContains(t, confiner.Check(confine.Policy{Writable: []string{folder}, Hidden: d.policy.Hidden}), folder)
	}
	assert.Error(t, confiner.Check(confine.Policy{Readable: []string{d.home}}))
	assert.Error(t, confiner.Check(confine.Policy{Writable: []string{d.folder, d.folder + "/link"}}))
	assert.NoError(t, confiner.Check(confine.Policy{Writable: []string{d.home + "/.config/editor"}}))
}

func TestNothingStartsWhereNothingConfines(t *testing.T) {
	folder := t.TempDir()
	launcher := process.NewLauncher([]string{"TERM=dumb", "PATH=/usr/bin:/bin", confine.BackendVariable + "=none"})
	assert.False(t, launcher.Confiner().Level().Available())
	_, err := launcher.Start(t.Context(), process.Spec{Command: "touch", Args: []string{"ran"}, Dir: folder, Confine: &confine.Policy{Writable: []string{folder}}})
	require.ErrorIs(t, err, confine.ErrUnavailable)
	assert.NoFileExists(t, folder+"/ran")
}
