package config

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInstructionsOfSeveralLinesSurviveTheFile(t *testing.T) {
	pieces := []string{"\n", "\n", "\n\n", "\n# Heading", "\n---", "\n...", "\n- item", "\n  indented", "\n\ttab", "theme: dark", " ", "\"", "'", "|", "é😀", "null", "\\n"}
	random := rand.New(rand.NewPCG(1, 2))
	for _, original := range []string{"", "# Mine\nmodel: m\n", "model: m\r\n\r\n# Mine\r\ntheme: light\r\n"} {
		path := filepath.Join(t.TempDir(), "config.yaml")
		require.NoError(t, os.WriteFile(path, []byte(original), 0o600))
		for range 40 {
			var text strings.Builder
			for range 1 + random.IntN(6) {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			require.NoError(t, SetInFile(path, "instructions", text.String()), "%q", text.String())
			require.NoError(t, SetInFile(path, "agent", "goose"))
			loaded, err := Load(path, nil, nil)
			require.NoError(t, err, "%q", text.String())
			require.Equal(t, strings.TrimSpace(text.String()), loaded.Settings().Instructions)
			require.NoError(t, SetInFile(path, "agent", ""))
		}
		require.NoError(t, SetInFile(path, "instructions", ""))
		left, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, original, string(left), "no line of earlier instructions stays as a comment")
	}
}
