package process

import (
	"errors"
	"strings"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var backslashesBeforeQuote = lazyregexp.New(`(\\+)("|$)`)

// batchCommandLine returns the line with which cmd.exe runs a .cmd or .bat
// file, such as npx. It does not read quotes as other programs do, so with the
// usual quoting an argument could run a command.
func batchCommandLine(file string, args []string) (string, error) {
	var words []string
	for _, word := range append([]string{file}, args...) {
		if strings.ContainsAny(word, "\r\n\x00") {
			return "", errors.New("an argument of a .cmd or .bat file cannot hold a line break")
		}
		word = backslashesBeforeQuote().ReplaceAllString(word, "$1$1$2")
		// A percent sign has no escape here. An empty slice of %cd% after it keeps it from opening a variable.
		words = append(words, `"`+strings.NewReplacer(`"`, `""`, "%", "%%cd:~,%").Replace(word)+`"`)
	}
	return `cmd.exe /e:ON /v:OFF /d /s /c "` + strings.Join(words, " ") + `"`, nil
}
