package export

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/dowser-app/dowser/backend/chat"
)

// maxNameBytes leaves room, within every system's 255, for an extension and a copy's number.
const maxNameBytes = 150

// FileName names a chat's export by its title, in a way that Windows, macOS and Linux all take.
func FileName(c chat.Chat, extension string) string {
	name := strings.Join(strings.Fields(strings.Map(fileNameLetter, norm.NFC.String(c.Title))), " ")
	name = strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "")
	// A leading dot hides a file, and a leading dash reads as a flag.
	name = strings.TrimRight(strings.TrimLeft(name, ".-~ "), ".… ")
	switch {
	case name == "":
		name = "chat-" + c.ID
	case isDevice(name):
		name = "Chat " + name
	}
	return name + "." + extension
}

func fileNameLetter(c rune) rune {
	switch {
	case strings.ContainsRune(`<>:"/\|?*`, c), unicode.IsControl(c):
		return ' '
	case c == '\u200C', c == '\u200D': // Persian, the scripts of India and emoji need these joiners.
		return c
	case unicode.Is(unicode.Cf, c): // Some of these would show the extension in another place.
		return -1
	}
	return c
}

// isDevice reports a name that Windows reserves, whatever follows its first dot. filepath.IsLocal knows them only on Windows.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	letters := []rune(strings.TrimSpace(stem))
	if len(letters) == 4 && strings.ContainsRune("0123456789¹²³", letters[3]) {
		return slices.Contains([]string{"COM", "LPT"}, string(letters[:3]))
	}
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, string(letters))
}
