package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAChangedLineIsCutAtWholeWords(t *testing.T) {
	for _, c := range [][3]string{
		{"port = 80;", "port = 8080;", "port = [80];"},
		{"un café noir", "un cafè noir", "un [café] noir"},
		{"a → b", "a ← b", "a [→] b"},
		{"f(a, b)", "f(a)", "f([a, b])"},
		{"  milk", "  eggs", "  milk[]"},
	} {
		before, marked, after := splitAtChange(c[0], c[1])
		require.Equal(t, c[2], before+"["+marked+"]"+after)
	}
	require.Equal(t, map[int]string{1: "+b", 2: "-a"}, pairLines([]string{"@@", "-a", "+b", " c", "-d", "+e", "+f"}))
}
