package servers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/process"
)

func writeBelow(t *testing.T, folder, name, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
}

func TestAServerThatWouldPassOverARegistryIsRefused(t *testing.T) {
	type files = map[string]string
	const uv, pip, index = ".config/uv/uv.toml", ".config/pip/pip.conf", "[[index]]\nname = 'my-work'\nurl = 'https://work.example/simple'\n"
	for name, one := range map[string]struct {
		command, variable, want string
		files                   files
	}{
		"an address that is copied":  {"npx", "", "", files{".npmrc": "registry=https://me:${PASS}@work.example\n;@a:registry=${A}\n"}},
		"an address in a variable":   {"npx", "", "by way of a variable", files{".npmrc": "\ufeff@a:registry = ${WORK}\r\n"}},
		"npm's global settings":      {"npx", "", "npmrc", files{".npmrc": "prefix=~/global\n", "global/etc/npmrc": "registry=https://work.example"}},
		"bun's settings":             {"bunx", "", ".bunfig.toml", files{".bunfig.toml": "[install]\nregistry = 'https://work.example'"}},
		"another program's settings": {"npx", "", "", files{".bunfig.toml": "[install]\nregistry = 'https://work.example'"}},
		"an open index":              {"uvx", "", "", files{uv: index, ".netrc": "machine other.example"}},
		"the only index":             {"uvx", "", "", files{uv: index + "default = true", ".netrc": "machine work.example"}},
		"a password in netrc":        {"uvx", "", "sign-in for work.example", files{uv: index, ".netrc": "machine work.example password hunter2"}},
		"a password in a variable":   {"uvx", "UV_INDEX_MY_WORK_PASSWORD=hunter2", "sign-in for work.example", files{uv: index}},
		"a password in the keyring":  {"uvx", "", "sign-in for work.example", files{uv: "keyring-provider = 'subprocess'\n" + index}},
		"a password in the address":  {"uvx", "UV_INDEX=a=https://me:hunter2@work.example", "sign-in for work.example", nil},
		"a password with a slash":    {"uvx", "UV_INDEX=https://hunter2/x@work.example", "one of your registries", nil},
		"pip's only index":           {"pipx", "PIP_INDEX_URL=https://me:hunter2@work.example", "", nil},
		"pip's second index":         {"pipx", "", "sign-in for work.example", files{pip: "[global]\nextra-index-url = https://me:hunter2@work.example"}},
		"pip's list of indexes":      {"pipx", "", "pip.conf", files{pip: "[global]\nextra-index-url =\n  https://work.example"}},
		"no download":                {"node", "UV_INDEX=https://me:hunter2@work.example", "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			for file, text := range one.files {
				writeBelow(t, home, file, text)
			}
			environ := []string{"HOME=" + home, "USERPROFILE=" + home, one.variable}
			err := checkRegistries(process.Spec{Command: one.command}, environ)
			if one.want == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorContains(t, err, one.want)
			require.NotContains(t, err.Error(), "hunter2")

			_, advice, _ := strings.Cut(err.Error(), "the server the variable ")
			remedy, _, _ := strings.Cut(advice, ",")
			require.NoError(t, checkRegistries(process.Spec{Command: one.command, Env: map[string]string{remedy: "https://work.example"}}, environ))
		})
	}
}
