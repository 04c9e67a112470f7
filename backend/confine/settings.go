package confine

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"github.com/dowser-app/dowser/internal/envvar"
	"github.com/dowser-app/dowser/internal/filetree"
	"github.com/dowser-app/dowser/internal/userpath"
)

const (
	// settingsLimit is the most that is read of a file of settings.
	settingsLimit = 1 << 20
	// secretName and userInfo are patterns for the name of a credential, and for one in an address.
	secretName = `(?i)auth|token|passw|secret|credential|key\b|cookie|header`
	userInfo   = `://[^/\s]*@`
)

// mayHoldSecret reports whether a file of settings has a word or an address that suggests a credential.
func mayHoldSecret(file string) bool {
	text := readSmall(file)
	return text != "" && regexp.MustCompile(secretName+"|"+userInfo).MatchString(text)
}

// copySettings gives the command the person's settings for git and the package
// managers, such as a company's registry, less every credential.
func (p *plan) copySettings(users []string) {
	// The command can write its home folder, so no link in it may be followed out.
	home, err := os.OpenRoot(p.home)
	if err != nil {
		return
	}
	defer home.Close()
	config := p.userConfig(users)
	cargo := cmp.Or(envvar.Get(users, "CARGO_HOME"), filepath.Join(p.userHome, ".cargo"))
	npmrc := cmp.Or(envvar.Get(users, "NPM_CONFIG_USERCONFIG"), envvar.Get(users, "npm_config_userconfig"), filepath.Join(p.userHome, ".npmrc"))
	pip := []string{
		envvar.Get(users, "PIP_CONFIG_FILE"), filepath.Join(config, "pip/pip.conf"),
		filepath.Join(p.userHome, "Library/Application Support/pip/pip.conf"), filepath.Join(p.userHome, ".pip/pip.conf"),
	}
	files := []struct {
		name, source string
		clean        func(text string) string
	}{
		{".npmrc", npmrc, keepLines(`^\s*(@[\w.-]+:)?(registry|cafile|strict-ssl|proxy|https-proxy|noproxy|ignore-scripts|legacy-peer-deps|min-release-age)\s*=`)},
		{goSettingsFile(), p.goSettings(users), keepLines(`^(GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|FLAGS|TOOLCHAIN|EXPERIMENT)|CGO_\w+|CC|CXX)=`)},
		{".config/pip/pip.conf", pip[max(0, slices.IndexFunc(pip, userpath.Exists))], keepLines(`^\s*(\[|(index[-_]url|extra[-_]index[-_]url|trusted[-_]host|cert|proxy|timeout)\s*[=:])`)},
		{".config/uv/uv.toml", filepath.Join(config, "uv/uv.toml"), cleanTOML},
		{".cargo/config.toml", filepath.Join(cargo, "config.toml"), cleanTOML},
		{".config/mise/config.toml", filepath.Join(config, "mise/config.toml"), cleanTOML},
		{".tool-versions", filepath.Join(p.userHome, ".tool-versions"), keepLines(`^\w`)},
		{".config/git/ignore", p.gitIgnoreFile(users), keepLines(`^[^#]`)},
	}
	for _, file := range files {
		text := readSmall(file.source)
		if text == "" || p.leadsThroughWritable(file.source) {
			continue
		}
		// An address stays, less its password. Without it, a private package's name would be looked up in the public registry.
		text = regexp.MustCompile(userInfo).ReplaceAllString(file.clean(text), "://")
		replaceFile(home, file.name, text)
		for _, match := range regexp.MustCompile(`(?m)^\s*(?:cafile|cainfo|cert)\s*=\s*["']?([^"'\r\n]+)`).FindAllStringSubmatch(text, -1) {
			p.addShared(match[1])
		}
	}
	replaceFile(home, ".config/git/config", p.harmlessGitSettings())
}

// readInHome returns the start of a file in the command's home folder. It follows no link out of that.
func (p *plan) readInHome(name string) string {
	home, err := os.OpenRoot(p.home)
	if err != nil {
		return ""
	}
	defer home.Close()
	data, _ := filetree.ReadFile(home, name, settingsLimit) // What cannot be read sets nothing.
	return string(data)
}

// leadsThroughWritable reports whether a confined command could choose what is at path.
func (p *plan) leadsThroughWritable(path string) bool {
	for link := range linksTo(path) {
		if p.canWrite(link) {
			return true
		}
	}
	return p.canWrite(filetree.RealPath(path))
}

// keepLines returns a function that drops the lines which do not match a pattern.
func keepLines(pattern string) func(text string) string {
	return func(text string) string {
		kept := regexp.MustCompile(pattern)
		var lines strings.Builder
		for line := range strings.Lines(text) {
			if kept.MatchString(line) {
				lines.WriteString(line)
			}
		}
		return lines.String()
	}
}

// cleanTOML drops comments, variables and the keys that name a credential. It returns "" for what is not TOML.
func cleanTOML(text string) string {
	var settings map[string]any
	if toml.Unmarshal([]byte(text), &settings) != nil {
		return ""
	}
	dropSecrets(settings, regexp.MustCompile(secretName))
	cleaned, _ := toml.Marshal(settings) // Cannot fail: it was just decoded from TOML.
	return string(cleaned)
}

func dropSecrets(value any, secret *regexp.Regexp) {
	switch value := value.(type) {
	case []any:
		for _, each := range value {
			dropSecrets(each, secret)
		}
	case map[string]any:
		for key, each := range value {
			_, isTable := each.(map[string]any)
			if key == "env" || !isTable && secret.MatchString(key) {
				delete(value, key)
			}
			dropSecrets(each, secret)
		}
	}
}

// replaceFile writes a new file and never opens the old one, which a command
// may have made a pipe. If it fails, the program that reads it has its defaults.
func replaceFile(home *os.Root, name, text string) {
	if text == "" || home.MkdirAll(filepath.Dir(name), 0o700) != nil {
		return
	}
	if readSmall(filepath.Join(home.Name(), name)) == text {
		return
	}
	_ = home.Remove(name)
	file, err := home.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return
	}
	_, _ = file.WriteString(text)
	_ = file.Close()
}

// readSmall returns the start of a regular file, and "" for anything else.
func readSmall(path string) string {
	return strings.TrimPrefix(string(readStart(path, settingsLimit)), "\ufeff")
}

func readStart(path string, limit int64) []byte {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	start, _ := io.ReadAll(io.LimitReader(file, limit)) // What was read counts.
	return start
}

func (p *plan) userConfig(users []string) string {
	return cmp.Or(envvar.Get(users, "XDG_CONFIG_HOME"), filepath.Join(p.userHome, ".config"))
}

// goSettingsFile is where in a home folder `go env -w` writes.
func goSettingsFile() string {
	if runtime.GOOS == "darwin" {
		return "Library/Application Support/go/env"
	}
	return ".config/go/env"
}

func (p *plan) goSettings(users []string) string {
	usual := filepath.Join(p.userConfig(users), "go/env")
	if runtime.GOOS == "darwin" {
		usual = filepath.Join(p.userHome, goSettingsFile())
	}
	return cmp.Or(envvar.Get(users, "GOENV"), usual)
}
