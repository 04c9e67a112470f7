package servers

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMirrorsComeWithoutCredentials(t *testing.T) {
	require.Equal(t, map[string]string{
		"npm_config_registry": "https://npm.example/all/", "NPM_CONFIG_PROXY": "proxy.example:3128",
		"PIP_INDEX_URL": "https://pypi.example/simple?token=", "UV_INDEX": "a=https://a.example/simple https://b.example",
		"npm_config_@a:registry": "https://a.example", "NPM_CONFIG_USERCONFIG": "/home/me@work/npmrc",
	}, mirrorVariables([]string{
		"npm_config_@a:registry=https://me:hunter2@a.example", "NPM_CONFIG_USERCONFIG=/home/me@work/npmrc",
		"npm_config_registry=https://me:hunter2@npm.example/all/", "NPM_CONFIG_PROXY=me:hunter2@proxy.example:3128", "NPM_TOKEN=hunter2",
		"PIP_INDEX_URL=https://pypi.example/simple?token=hunter2-hunter2",
		"UV_INDEX=a=https://me:hunter2@a.example/simple https://hunter2@b.example", "UV_INDEX_A_PASSWORD=hunter2",
	}))
}

func TestADownloadGetsNoneOfTheServersArguments(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @a/b@1 --key secret":      "--yes --package @a/b@1 -- node --version",
		"npx --package=a -p b run secret": "--yes --package a -p b -- node --version",
		"npx -p b run secret":             "--yes -p b -- node --version",
		"uvx a@1 --key secret":            "--from a@1 python --version",
		"uvx --with b --from a run":       "--with b --from a python --version",
		"uvx -p 3.12 a secret":            "-p 3.12 --from a python --version",
		"uvx --env-file secrets a":        "",
		"npx -y":                          "",
		"node server.js":                  "",
	} {
		words := strings.Fields(command)
		require.Equal(t, want, strings.Join(downloadArgs(words[0], words[1:]), " "), command)
	}
}
