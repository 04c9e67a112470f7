package termtext_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/termtext"
)

const token = "Q7Z-é9X4K2J8"

func newScreen() *termtext.Screen { return termtext.NewScreen(secrets.NewRedactor(token)) }

func write(t *testing.T, to io.Writer, text string) {
	_, err := io.WriteString(to, text)
	require.NoError(t, err)
}

func TestOutputReadsAsATerminalLeavesIt(t *testing.T) {
	for printed, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\r\nnext\r\n":     "red\nnext\n",
		"10%\r\x1b[K55%\r100%\r\x1b[K\ndone":   "100%\ndone",
		"\x1b]0;title\aé\b/\b-":                "-",
		"\x1b]8;;never ended\nshown":           "\nshown",
		"a\x00b \xff":                          "a\x00b \uFFFD",
		"Q7Z-\x1b[31mé9X\x1b[0m4K2J8 coloured": "[redacted] coloured",
	} {
		screen := newScreen()
		stream := screen.Stream()
		for i := range len(printed) {
			write(t, stream, printed[i:i+1])
		}
		require.Equal(t, want, screen.String(), "%q", printed)
	}
}

func TestNoPartOfASecretShowsHoweverItArrives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		screen := newScreen()
		streams := []io.Writer{screen.Stream(), screen.Stream()}
		left := []string{"out " + token + " end\n", "err " + token + "\n"}
		for left[0]+left[1] != "" {
			i := random.IntN(2)
			size := min(len(left[i]), 1+random.IntN(5))
			write(t, streams[i], left[i][:size])
			left[i] = left[i][size:]
			require.False(t, strings.ContainsAny(screen.Running().Tail, token), screen.Running().Tail)
		}
		require.Equal(t, 2, strings.Count(screen.String(), secrets.Mask))
	}
}

func TestAFloodKeepsItsEndsAndCountsItsLines(t *testing.T) {
	screen := newScreen()
	stream := screen.Stream()
	for i := range 20_000 {
		write(t, stream, fmt.Sprintf("%s line\n", token+strings.Repeat(".", i%7)))
	}
	write(t, stream, "\u202elast\a "+strings.Repeat("x", 1000)+"\n\n")
	require.Less(t, len(screen.String()), 2*termtext.KeptBytes+100)
	require.NotContains(t, screen.String(), "Q", "the start of a secret, where the text is cut")
	require.NotContains(t, screen.String(), "J8", "the end of one")
	ended := screen.Ended()
	require.Equal(t, 20_001-10, ended.Earlier)
	require.True(t, strings.HasSuffix(ended.Tail, " line\nlast "+strings.Repeat("x", 295)+"…"), ended.Tail)

	for range 100 {
		write(t, stream, strings.Repeat("y", 32<<10))
	}
	require.Less(t, len(screen.String()), 2*termtext.KeptBytes+100)
	require.Equal(t, chat.CommandOutput{}, newScreen().Ended())
}
