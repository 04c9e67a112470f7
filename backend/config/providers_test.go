package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAUsualKeyIsOnlyForItsProvidersOrigin(t *testing.T) {
	provider, err := FindProvider("OpenAI")
	require.NoError(t, err)
	for address, want := range map[string]string{
		"": "key", "https://API.openai.com/v1/": "key", "http://api.openai.com/v1": "", "https://api.openai.com.example/v1": "",
		"https://api.openai.co": "", "https://api.openai.com:8443/v1": "", "http://localhost:1/v1": "",
	} {
		key, _ := provider.UsualKey([]string{"OPENAI_API_KEY=key", "ANTHROPIC_API_KEY=other"}, address)
		require.Equal(t, want, key, address)
	}
}

func TestSavingKeepsBlankLines(t *testing.T) {
	const text = "# Mine\n\nprovider: ollama\n\n# The model\nmodel: a\n\n\ntheme: dark\nnotes: |\n  one\n\n  two\n\ndiscovery_allow_hosts:\n  - a:1\n\n  - b:2\n"
	path := filepath.Join(t.TempDir(), "config.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	for range 2 {
		require.NoError(t, SetInFile(path, "theme", "light"))
	}
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, strings.Replace(text, "dark", "light", 1), string(saved))
}
