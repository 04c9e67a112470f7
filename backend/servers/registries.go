package servers

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/internal/envvar"
	"github.com/dowser-app/dowser/internal/plaintext"
	"github.com/dowser-app/dowser/internal/userpath"
)

// checkRegistries refuses a command that, confined, would pass over one of the person's registries.
// It could then download a stranger's package of the same name from the public one.
func checkRegistries(spec process.Spec, environ []string) error {
	settings := registrySettings{environ: environ, home: userpath.Home(environ)}
	var lost, remedy string
	command := filepath.Base(spec.Command)
	switch command {
	case "npx", "npm", "pnpx", "pnpm", "yarn", "bunx", "bun":
		lost, remedy = settings.lostToNPM(command), "NPM_CONFIG_REGISTRY"
	case "uvx", "uv":
		lost, remedy = settings.lostToUV(), "UV_INDEX"
	case "pipx":
		lost, remedy = settings.lostToPip(), "PIP_INDEX_URL"
	}
	if lost == "" || namesOwnRegistry(spec, remedy) {
		return nil
	}
	return fmt.Errorf("it is confined, and was not started. %s, so %s could download a stranger's package of the same name. "+
		"Give the server the variable %s, with the address of its package's registry and any password in that", lost, command, remedy)
}

// namesOwnRegistry reports whether a server has the variable, or one that starts so, such as UV_INDEX_WORK_PASSWORD.
func namesOwnRegistry(spec process.Spec, variable string) bool {
	for name := range spec.Env {
		if strings.HasPrefix(strings.ToUpper(name), variable) && !strings.EqualFold(name, "UV_INDEX_STRATEGY") {
			return true
		}
	}
	return false
}

// registrySettings are the person's own. Each lostTo method returns a clause on what a confined program lacks of them, or "".
type registrySettings struct {
	environ []string
	home    string
}

func (r registrySettings) variable(name string) string {
	return cmp.Or(envvar.Get(r.environ, strings.ToLower(name)), envvar.Get(r.environ, name))
}

func (r registrySettings) inConfig(name string) string {
	return filepath.Join(cmp.Or(r.variable("XDG_CONFIG_HOME"), filepath.Join(r.home, ".config")), name)
}

func notGiven(where string) string {
	return "It is not given the registry that you have set in " + where
}

// lostToNPM looks only for addresses that are lost. npm has one registry for each name, and fails if that refuses it.
func (r registrySettings) lostToNPM(command string) string {
	npmrc := cmp.Or(r.variable("NPM_CONFIG_USERCONFIG"), filepath.Join(r.home, ".npmrc"))
	text := readSettings(npmrc)
	for _, address := range valuesOf(`(?:@\S+:)?registry`, text) {
		if strings.Contains(userInfo().ReplaceAllString(address, ""), "${") {
			return notGiven(npmrc + " by way of a variable")
		}
	}
	uncopied := append(valuesOf("globalconfig", text), r.variable("NPM_CONFIG_GLOBALCONFIG"))
	prefixes := append(valuesOf("prefix", text), r.variable("NPM_CONFIG_PREFIX"))
	for _, folder := range filepath.SplitList(r.variable("PATH")) {
		if isWithin(folder, r.home) {
			prefixes = append(prefixes, filepath.Dir(folder))
		}
	}
	for _, prefix := range prefixes {
		if prefix != "" {
			uncopied = append(uncopied, filepath.Join(prefix, "etc", "npmrc"))
		}
	}
	switch command {
	case "pnpx", "pnpm":
		uncopied = append(uncopied, r.inConfig("pnpm/rc"), r.inConfig("pnpm/config.yaml"), "~/Library/Preferences/pnpm/rc")
	case "yarn":
		uncopied = append(uncopied, "~/.yarnrc", "~/.yarnrc.yml")
	case "bunx", "bun":
		uncopied = append(uncopied, "~/.bunfig.toml", r.inConfig(".bunfig.toml"))
	}
	namesRegistry := regexp.MustCompile(`(?im)^[^#;/\n]*(registry|install\.scopes)`)
	for _, file := range uncopied {
		file = userpath.Read(strings.ReplaceAll(file, "${HOME}", r.home), r.home)
		if namesRegistry.MatchString(readSettings(file)) {
			return notGiven(file)
		}
	}
	return ""
}

// lostToUV looks at the indexes that come before the default one. uv goes on to
// the next when one answers "not found", as some do to a stranger.
func (r registrySettings) lostToUV() string {
	if file := r.variable("UV_CONFIG_FILE"); strings.Contains(readSettings(file), "index") {
		return notGiven(file)
	}
	var settings struct {
		Extra   []string `toml:"extra-index-url"`
		Keyring string   `toml:"keyring-provider"`
		Index   []struct {
			Name, URL, Authenticate string
			Default, Explicit       bool
		}
	}
	_ = toml.Unmarshal([]byte(readSettings(r.inConfig("uv/uv.toml"))), &settings) // uv itself does not run with a broken one.
	keyring := cmp.Or(r.variable("UV_KEYRING_PROVIDER"), settings.Keyring, "disabled") != "disabled"
	for _, index := range settings.Index {
		if !index.Default && !index.Explicit && (keyring || index.Authenticate == "always" || r.signsIn(index.Name, index.URL)) {
			return notSignedIn(index.URL)
		}
	}
	for _, entry := range append(settings.Extra, strings.Fields(r.variable("UV_INDEX")+" "+r.variable("UV_EXTRA_INDEX_URL"))...) {
		name, address, isNamed := strings.Cut(entry, "=")
		if !isNamed || strings.Contains(name, "/") {
			name, address = "", entry
		}
		if keyring || r.signsIn(name, address) {
			return notSignedIn(address)
		}
	}
	return ""
}

// lostToPip looks at all indexes if there are several, since pip passes over one that refuses it.
func (r registrySettings) lostToPip() string {
	indexes, extra := strings.Fields(r.variable("PIP_INDEX_URL")), strings.Fields(r.variable("PIP_EXTRA_INDEX_URL"))
	uncopied := regexp.MustCompile(`(?m)^(no[-_]index|find[-_]links|[ \t]+https?://)`)
	for _, file := range []string{
		r.variable("PIP_CONFIG_FILE"), r.inConfig("pip/pip.conf"),
		filepath.Join(r.home, "Library/Application Support/pip/pip.conf"), filepath.Join(r.home, ".pip/pip.conf"),
	} {
		text := readSettings(file)
		if uncopied.MatchString(text) {
			return notGiven(file)
		}
		indexes, extra = append(indexes, valuesOf("index[-_]url", text)...), append(extra, valuesOf("extra[-_]index[-_]url", text)...)
	}
	for _, address := range slices.Concat(extra, indexes) {
		if len(extra) > 0 && r.signsIn("", address) {
			return notSignedIn(address)
		}
	}
	return ""
}

// signsIn reports whether the person has a credential for a Python index, which may have a name.
func (r registrySettings) signsIn(name, address string) bool {
	name = regexp.MustCompile(`\W`).ReplaceAllString(strings.ToUpper(name), "_")
	if userInfo().MatchString(address) || r.variable("UV_INDEX_"+name+"_USERNAME")+r.variable("UV_INDEX_"+name+"_PASSWORD") != "" {
		return true
	}
	data := cmp.Or(r.variable("XDG_DATA_HOME"), filepath.Join(r.home, ".local", "share"))
	saved := readSettings(cmp.Or(r.variable("NETRC"), filepath.Join(r.home, ".netrc"))) + readSettings(filepath.Join(data, "uv/credentials/credentials.toml"))
	host := hostOfIndex(address)
	return host != "" && strings.Contains(saved, host)
}

func notSignedIn(address string) string {
	return "It is not given your sign-in for " + cmp.Or(hostOfIndex(address), "one of your registries")
}

// hostOfIndex returns "" for an address that it cannot read, and never a part of its password.
func hostOfIndex(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || strings.Contains(parsed.Path, "@") {
		return ""
	}
	return parsed.Hostname()
}

// valuesOf returns what an INI file gives the keys that match a pattern.
func valuesOf(key, text string) (values []string) {
	for _, match := range regexp.MustCompile(`(?m)^\s*`+key+`[ \t]*[=:](.*)`).FindAllStringSubmatch(text, -1) {
		values = append(values, strings.Trim(match[1], " \t\r\"'"))
	}
	return values
}

// readSettings returns "" for a file that cannot be read, which its own program does without too.
func readSettings(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := os.ReadFile(file)
	return string(plaintext.Decode(data))
}
