package confine

import (
	"cmp"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/envvar"
	"github.com/dowser-app/dowser/internal/filetree"
	"github.com/dowser-app/dowser/internal/userpath"
)

// managers maps the variable by which a version manager finds its installs to their usual folder in the home folder.
func managers() map[string]string {
	return map[string]string{
		"RUSTUP_HOME": ".rustup", "PYENV_ROOT": ".pyenv", "RBENV_ROOT": ".rbenv", "NODENV_ROOT": ".nodenv", "GOENV_ROOT": ".goenv",
		"NVM_DIR": ".nvm", "VOLTA_HOME": ".volta", "FNM_DIR": ".local/share/fnm", "SDKMAN_DIR": ".sdkman",
		"ASDF_DATA_DIR": ".asdf", "MISE_DATA_DIR": ".local/share/mise",
	}
}

const (
	// installs are the other folders in the home folder that hold programs and libraries.
	installs = `.local/lib .local/pipx/venvs .local/pipx/shared .local/share/pipx/venvs .local/share/pipx/shared
		.local/share/uv/python .local/share/uv/tools .local/share/virtualenvs .virtualenvs .cache/pypoetry/virtualenvs
		.local/share/pnpm/global .local/share/gem/ruby .gem/ruby .bun/install/global .nix-profile`
	// besideBin is what the programs in a folder named bin look for next to it.
	besideBin = "lib lib64 libexec include pyvenv.cfg"
	// pathVariables name a toolchain or certificate authorities.
	pathVariables = `GOROOT JAVA_HOME DOTNET_ROOT VIRTUAL_ENV CONDA_PREFIX ASDF_DIR
		SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS NPM_CONFIG_CAFILE npm_config_cafile DENO_CERT
		REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO AWS_CA_BUNDLE CARGO_HTTP_CAINFO`
	// droppedVariables lead to what the command cannot reach. Without them, programs use the command's own home folder.
	droppedVariables = `DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS SSH_AUTH_SOCK SSH_AGENT_PID GPG_AGENT_INFO
		GNOME_KEYRING_CONTROL TMUX SESSION_MANAGER ZDOTDIR TMP TEMP
		XDG_RUNTIME_DIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME
		GOPATH GOBIN GOCACHE GOMODCACHE GOTMPDIR GOENV CARGO_HOME CARGO_TARGET_DIR RUSTC_WRAPPER CCACHE_DIR
		NPM_CONFIG_CACHE NPM_CONFIG_USERCONFIG YARN_CACHE_FOLDER COREPACK_HOME BUN_INSTALL BUN_INSTALL_CACHE_DIR DENO_DIR
		PIP_CACHE_DIR PIP_CONFIG_FILE UV_CACHE_DIR UV_TOOL_DIR UV_PYTHON_INSTALL_DIR PYTHONPYCACHEPREFIX GIT_CONFIG_GLOBAL`
)

// addToolchains lets the command read the person's toolchains, and sets its
// variables so that it finds them although its home folder is another.
func (p *plan) addToolchains(command *exec.Cmd) {
	users := command.Env
	p.environ = slices.DeleteFunc(slices.Clone(users), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		isDropped := slices.Contains(strings.Fields(droppedVariables), strings.ToUpper(name))
		return isDropped && !p.canWrite(filetree.RealPath(value))
	})
	p.setenv("HOME", p.home)
	p.setenv("TMPDIR", p.temp)
	p.setenv("GRADLE_USER_HOME", filepath.Join(p.home, ".gradle")) // Java does not read HOME.
	// npm keeps its compiled code in the temporary folder, which is empty at each start.
	p.setenv("NODE_COMPILE_CACHE", filepath.Join(p.home, ".cache", "node-compile-cache"))
	for name, usual := range managers() {
		folder := cmp.Or(envvar.Get(users, name), filepath.Join(p.userHome, usual))
		if userpath.Exists(folder) {
			p.addShared(folder)
			p.setenv(name, folder)
		}
	}
	p.addShared(below(p.userHome, installs)...)
	for name := range strings.FieldsSeq(pathVariables) {
		p.addShared(envvar.Get(users, name))
	}
	for _, folder := range filepath.SplitList(envvar.Get(users, "PATH")) {
		p.addProgramFolder(folder)
		p.addLinkedPrograms(folder)
	}
	p.addProgram(command.Path)
	if userBase := filepath.Join(p.userHome, ".local"); userpath.Exists(filepath.Join(userBase, "lib")) {
		p.setenv("PYTHONUSERBASE", cmp.Or(envvar.Get(users, "PYTHONUSERBASE"), userBase))
	}
	p.copySettings(users)
	p.lendDownloads(users)
}

func (p *plan) setenv(name, value string) { p.environ = append(p.environ, name+"="+value) }

// addProgram adds the command's own file, and its install if it lies in a folder named bin.
func (p *plan) addProgram(file string) {
	p.addShared(file)
	resolved := filetree.RealPath(file)
	if kind, _ := p.accessTo(resolved); kind == readable && filepath.Base(filepath.Dir(resolved)) == "bin" {
		p.addProgramFolder(filepath.Dir(resolved))
	}
}

// addLinkedPrograms adds the installs that a folder's links lead to. It looks
// only in the folders where people keep such links, which no confined command can write.
func (p *plan) addLinkedPrograms(folder string) {
	usual := append(below(p.userHome, ".local/bin bin"), "/usr/local/bin")
	if !slices.Contains(usual, filetree.RealPath(folder)) {
		return
	}
	entries, _ := os.ReadDir(folder) // A folder that cannot be read has no programs to run.
	for _, entry := range entries {
		if entry.Type() != os.ModeSymlink {
			continue
		}
		link := filepath.Join(folder, entry.Name())
		if _, err := exec.LookPath(link); err == nil {
			p.addProgram(link)
		}
	}
}

func (p *plan) addProgramFolder(folder string) {
	p.addShared(folder)
	prefix := filepath.Dir(folder)
	if filepath.Base(folder) != "bin" || filetree.RealPath(prefix) == p.userHome {
		return
	}
	isWholeInstall := userpath.Exists(filepath.Join(prefix, "pkg", "tool")) || userpath.Exists(filepath.Join(prefix, "conda-meta"))
	if isWholeInstall {
		p.addShared(prefix)
	}
	p.addShared(below(prefix, besideBin)...)
}

// lendDownloads lets a command with no network build from the packages that
// the person has downloaded. It only reads them, so it cannot poison them. A
// command with the network downloads to its own home folder, and keeps to that afterwards.
func (p *plan) lendDownloads(users []string) {
	borrows := func(own string) bool { return !p.network && !userpath.Exists(filepath.Join(p.home, own)) }

	cargo := cmp.Or(envvar.Get(users, "CARGO_HOME"), filepath.Join(p.userHome, ".cargo"))
	if borrows(".cargo/registry") && userpath.Exists(filepath.Join(cargo, "registry")) {
		p.addShared(below(cargo, "bin registry git")...)
		if settings := filepath.Join(cargo, "config.toml"); !mayHoldSecret(settings) {
			p.addShared(settings)
		}
		p.borrow("CARGO_HOME", cargo)
	}

	saved := strings.Split(readSmall(p.goSettings(users)), "\n")
	goValue := func(name string) string { return cmp.Or(envvar.Get(users, name), envvar.Get(saved, name)) }
	goPath, _, _ := strings.Cut(cmp.Or(goValue("GOPATH"), filepath.Join(p.userHome, "go")), string(os.PathListSeparator))
	modules := cmp.Or(goValue("GOMODCACHE"), filepath.Join(goPath, "pkg", "mod"))
	downloads := filepath.Join(modules, "cache", "download")
	switch {
	case !userpath.Exists(downloads):
	case borrows("go/pkg/mod/cache/download"):
		p.addShared(modules)
		p.borrow("GOMODCACHE", modules)
	default:
		p.addShared(downloads)
		proxies := cmp.Or(envvar.Get(users, "GOPROXY"), envvar.Get(strings.Split(p.readInHome(goSettingsFile()), "\n"), "GOPROXY"))
		// After the usual proxy, since only that knows a module's latest version.
		p.setenv("GOPROXY", withFallback(cmp.Or(proxies, "https://proxy.golang.org,direct"), downloads))
	}

	for name, usual := range map[string]string{"UV_PYTHON_INSTALL_DIR": ".local/share/uv/python", "COREPACK_HOME": ".cache/node/corepack"} {
		folder := cmp.Or(envvar.Get(users, name), filepath.Join(p.userHome, usual))
		if borrows(usual) && userpath.Exists(folder) {
			p.addShared(folder)
			p.borrow(name, folder)
		}
	}
}

// withFallback puts a folder of downloads into a list of Go proxies, to be asked when those before it fail.
func withFallback(proxies, downloads string) string {
	local := (&url.URL{Scheme: "file", Path: downloads}).String()
	if proxies == "off" || proxies == "direct" {
		return local + "," + proxies
	}
	others, direct := strings.CutSuffix(proxies, ",direct")
	if direct {
		local += ",direct"
	}
	return others + "|" + local
}

func (p *plan) borrow(name, folder string) {
	p.setenv(name, folder)
	p.borrowed = append(p.borrowed, filetree.RealPath(folder))
}
