package confine

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
)

// settingsLimit is the most that is read of a file of settings.
const settingsLimit = 1 << 20

// secretLine matches a line of settings that may hold a credential.
func secretLine() *regexp.Regexp {
	return regexp.MustCompile(`(?i)auth|token|passw|secret|credential|key\b|cookie|header|://[^/\s]*@`)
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
	cargo := cmp.Or(variable(users, "CARGO_HOME"), filepath.Join(p.userHome, ".cargo"))
	npmrc := cmp.Or(variable(users, "NPM_CONFIG_USERCONFIG"), variable(users, "npm_config_userconfig"), filepath.Join(p.userHome, ".npmrc"))
	files := []struct{ name, source, kept string }{
		{".npmrc", npmrc, `^\s*(@[\w.-]+:)?(registry|cafile|strict-ssl|proxy|https-proxy|noproxy|ignore-scripts|legacy-peer-deps|min-release-age)\s*=`},
		{goSettingsFile(), p.goSettings(users), `^(GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|FLAGS|TOOLCHAIN|EXPERIMENT)|CGO_\w+|CC|CXX)=`},
		{".config/pip/pip.conf", cmp.Or(variable(users, "PIP_CONFIG_FILE"), filepath.Join(config, "pip/pip.conf")), `^\s*(\[|(index-url|extra-index-url|trusted-host|cert|proxy|timeout)\s*[=:])`},
		{".config/uv/uv.toml", filepath.Join(config, "uv/uv.toml"), ""},
		{".cargo/config.toml", filepath.Join(cargo, "config.toml"), ""},
		{".config/mise/config.toml", filepath.Join(config, "mise/config.toml"), ""},
		{".tool-versions", filepath.Join(p.userHome, ".tool-versions"), ""},
		{".config/git/ignore", p.gitIgnoreFile(users), "."},
	}
	for _, file := range files {
		if p.leadsThroughWritable(file.source) {
			continue
		}
		text := withoutSecrets(readSmall(file.source), file.kept)
		replaceFile(home, file.name, text)
		if file.kept != "." {
			for _, match := range regexp.MustCompile(`(?m)^\s*(?:cafile|cainfo|cert)\s*=\s*"?([^"\r\n]+)`).FindAllStringSubmatch(text, -1) {
				p.addShared(match[1])
			}
		}
	}
	replaceFile(home, ".config/git/config", p.harmlessGitSettings())
}

// leadsThroughWritable reports whether a confined command could choose what is at path.
func (p *plan) leadsThroughWritable(path string) bool {
	for link := range linksTo(path) {
		if p.canWrite(link) {
			return true
		}
	}
	return p.canWrite(realPath(path))
}

// withoutSecrets returns the lines that match kept and hold no credential.
// With no pattern it returns all of the text or none, as TOML cannot be cut by the line.
func withoutSecrets(text, kept string) string {
	if text == "" || kept == "." {
		return text
	}
	secret := secretLine()
	if kept == "" {
		if secret.MatchString(text) || strings.Contains(text, "[env]") {
			return ""
		}
		return text
	}
	pattern := regexp.MustCompile(kept)
	var lines strings.Builder
	for line := range strings.Lines(text) {
		if pattern.MatchString(line) && !secret.MatchString(line) {
			lines.WriteString(line)
		}
	}
	return lines.String()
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
	return cmp.Or(variable(users, "XDG_CONFIG_HOME"), filepath.Join(p.userHome, ".config"))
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
	return cmp.Or(variable(users, "GOENV"), usual)
}
