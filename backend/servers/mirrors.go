package servers

import (
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// mirrorNames are the variables that say where npm, pip and uv get packages, and whom they trust for that.
const mirrorNames = `NPM_CONFIG_REGISTRY NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY NPM_CONFIG_NOPROXY
	PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_PROXY PIP_TRUSTED_HOST PIP_NO_INDEX PIP_FIND_LINKS
	UV_DEFAULT_INDEX UV_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_FIND_LINKS UV_PYTHON_INSTALL_MIRROR`

// userInfo matches the user and password of an address, which need have no scheme.
var userInfo = lazyregexp.New(`[^/\s]*@`)

// mirrorVariables returns the person's variables for registries, less their credentials.
// The same settings in files are copied by package confine, which needs the variables that name those files.
func mirrorVariables(environ []string) map[string]string {
	found := map[string]string{}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		upper := strings.ToUpper(name)
		isForScope := strings.HasPrefix(upper, "NPM_CONFIG_@") && strings.HasSuffix(upper, ":REGISTRY")
		switch {
		case upper == "NPM_CONFIG_USERCONFIG", upper == "PIP_CONFIG_FILE":
			found[name] = value
		case isForScope, slices.Contains(strings.Fields(mirrorNames), upper):
			value = userInfo().ReplaceAllString(value, "")
			found[name] = secrets.Replace(value, secrets.InText(value), "")
		}
	}
	return found
}

// isForDownloads reports whether one of a server's own variables is meant for npm or uv.
func isForDownloads(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, "NPM_CONFIG_") || strings.HasPrefix(name, "UV_")
}
