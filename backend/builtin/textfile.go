package builtin

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/dowser-app/dowser/internal/plaintext"
)

const (
	maxReadBytes = 32 << 20
	// maxChangeBytes is lower because the transcript keeps both sides of a change.
	maxChangeBytes = 2 << 20
)

// lowestTrailByte is the least byte that can continue a character in Shift-JIS, GBK, GB18030 or Big5.
const lowestTrailByte = '0'

var errUnknownEncoding = fmt.Errorf("%w. Until then only edit_file can change it, and only from ASCII to ASCII", plaintext.ErrNotUTF8)

// textFile is a file's text, with what it takes to write it back in its own form.
type textFile struct {
	data []byte
	// text has LF line endings. Bytes that are not UTF-8 are as in data.
	text string
	// info is nil for a file that does not exist yet.
	info fs.FileInfo
}

func (f *folder) readBytes(name string, limit int64) ([]byte, fs.FileInfo, error) {
	info, err := f.Stat(name)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("%s: %w", name, cause(err))
	case info.IsDir():
		return nil, nil, fmt.Errorf("%s is a folder; list_files shows what is in it", name)
	case !info.Mode().IsRegular(): // Opening a pipe would wait for ever.
		return nil, nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > limit:
		return nil, nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	data, err := f.ReadFile(name)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, cause(err))
	}
	return data, info, nil
}

func (f *folder) readText(name string, limit int64) (textFile, error) {
	data, info, err := f.readBytes(name, limit)
	if err != nil {
		return textFile{}, err
	}
	return asText(name, data, info)
}

func asText(name string, data []byte, info fs.FileInfo) (textFile, error) {
	text := plaintext.Decode(data)
	if bytes.IndexByte(text, 0) >= 0 {
		return textFile{}, fmt.Errorf("%s is not a text file, or is UTF-16 with no byte order mark", name)
	}
	return textFile{data: data, text: plaintext.WithLF(string(text)), info: info}, nil
}

// shown is text as a model and a diff have it.
func shown(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// replace returns the text with old replaced, whatever the line endings of either.
func (t textFile) replace(old, replacement string, all bool) (string, error) {
	old, replacement = plaintext.WithLF(old), plaintext.WithLF(replacement)
	kept := strings.Split(t.text, old)
	isUTF8 := utf8.ValidString(t.text)
	switch matches := len(kept) - 1; {
	case !isUTF8 && !isASCII(old+replacement):
		return "", fmt.Errorf("the file was left alone: %w", errUnknownEncoding)
	case matches == 0:
		return "", errors.New("old_text is not in the file; read it again, and copy the text exactly")
	case matches > 1 && !all:
		return "", fmt.Errorf("old_text is in the file %d times; add the lines around it, or set replace_all", matches)
	case matches*len(replacement) > maxChangeBytes:
		return "", errChangeTooLarge
	}
	for _, before := range kept[:len(kept)-1] {
		if !isUTF8 && before != "" && before[len(before)-1] >= utf8.RuneSelf && old[0] >= lowestTrailByte {
			return "", fmt.Errorf("old_text may start within a character, so the file was left alone: %w", plaintext.ErrNotUTF8)
		}
	}
	return strings.Join(kept, replacement), nil
}
