package store

import (
	"strings"
	"unicode/utf8"
)

const (
	// maxRead is how much of a text is looked at, and maxHead and maxRest how much of it is kept.
	maxRead, maxHead, maxRest = 4 << 20, 32 << 10, 224 << 10
	// minEncoded is the length from which a run of Base64's letters is taken for data. A SHA-512 in hex is shorter.
	minEncoded = 200
)

// condense returns the start of a text, and once each the words that only come later. A query
// asks for words in any order, so the two match what the whole would, within the limits.
func condense(text string) (head, rest string) {
	text = withoutEncoded(strings.ToValidUTF8(text[:min(len(text), maxRead)], " "))
	text = strings.NewReplacer("\x00", " ", snippetMark, " ").Replace(text) // SQLite's functions stop at a NUL.
	if len(text) <= maxHead {
		return text, ""
	}
	end := max(0, strings.LastIndexFunc(text[:runeStart(text, maxHead)], separatesWords))
	seen := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text[:end], separatesWords) {
		seen[word] = true
	}
	var words strings.Builder
	for word := range strings.FieldsFuncSeq(text[end:], separatesWords) {
		if words.Len() >= maxRest {
			break
		}
		if !seen[word] {
			seen[word] = true
			words.WriteString(" " + word)
		}
	}
	rest = words.String() + " "
	return text[:end], rest[:runeStart(rest, min(len(rest)-1, maxRest))]
}

// runeStart returns the start of the character that the byte at offset is part of.
func runeStart(text string, offset int) int {
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// withoutEncoded drops Base64, such as that of a data: address, also where it is broken into lines.
func withoutEncoded(text string) string {
	var kept strings.Builder
	for text != "" {
		length := encodedLength(text)
		if length >= minEncoded {
			kept.WriteByte(' ')
		} else {
			length = min(letterRun(text)+1, len(text))
			kept.WriteString(text[:length])
		}
		text = text[length:]
	}
	return kept.String()
}

// encodedLength measures the run of Base64's letters that text begins with. It goes on past the end of a line as long as PEM's or MIME's.
func encodedLength(text string) (length int) {
	for {
		run := letterRun(text[length:])
		length += run
		after := strings.TrimPrefix(text[length:], "\r")
		if run != 64 && run != 76 || !strings.HasPrefix(after, "\n") || strings.Trim(text[length-run:length], "0123456789abcdef") == "" {
			return length // The last test keeps a list of SHA-256 digests.
		}
		length = len(text) - len(after) + 1
	}
}

func letterRun(text string) int {
	for i := range len(text) {
		c := text[i]
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '+' || c == '/' || c == '=' || c == '-' || c == '_'
		if !isLetter {
			return i
		}
	}
	return len(text)
}
