package builtin

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const (
	maxReadBytes = 32 << 20
	// maxChangeBytes is lower because the transcript keeps both sides of a change.
	maxChangeBytes = 2 << 20
)

// textFile is a file's text, with what it takes to write it back in its own form.
type textFile struct {
	// raw has the file's own line endings, and no byte order mark.
	raw      string
	mark     string
	encoding encoding.Encoding
	// info is nil for a file that does not exist yet.
	info fs.FileInfo
}

func (f *folder) readText(name string, limit int64) (textFile, error) {
	file := textFile{encoding: encoding.Nop}
	info, err := f.Stat(name)
	switch {
	case err != nil:
		return file, fmt.Errorf("%s: %w", name, cause(err))
	case info.IsDir():
		return file, fmt.Errorf("%s is a folder; list_files shows what is in it", name)
	case !info.Mode().IsRegular(): // Opening a pipe would wait for ever.
		return file, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > limit:
		return file, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	data, err := f.ReadFile(name)
	if err != nil {
		return file, fmt.Errorf("%s: %w", name, cause(err))
	}
	for mark, form := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": encoding.Nop,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if bytes.HasPrefix(data, []byte(mark)) {
			file.mark, file.encoding = mark, form
		}
	}
	if data, err = file.encoding.NewDecoder().Bytes(data[len(file.mark):]); err != nil || bytes.IndexByte(data, 0) >= 0 {
		return file, fmt.Errorf("%s is not a text file", name)
	}
	file.raw, file.info = string(data), info
	return file, nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// shown is the text as a model and a diff have it.
func shown(raw string) string { return strings.ToValidUTF8(withLF(raw), "\uFFFD") }

// inOwnEndings gives new text the line ending that most of the file has.
func (t textFile) inOwnEndings(text string) string {
	lines := strings.Count(t.raw, "\n")
	switch {
	case lines == 0:
		return text
	case 2*strings.Count(t.raw, "\r\n") > lines:
		return strings.ReplaceAll(withLF(text), "\n", "\r\n")
	}
	return withLF(text)
}

// replace matches whatever the line endings, and leaves every other byte as it is.
func (t textFile) replace(old, replacement string, all bool) (string, error) {
	kept := strings.Split(withLF(t.raw), withLF(old))
	replacement = t.inOwnEndings(replacement)
	switch matches := len(kept) - 1; {
	case matches == 0:
		return "", errors.New("old_text is not in the file; read it again, and copy the text exactly")
	case matches > 1 && !all:
		return "", fmt.Errorf("old_text is in the file %d times; add the lines around it, or set replace_all", matches)
	case matches*len(replacement) > maxChangeBytes:
		return "", errChangeTooLarge
	}
	rest := t.raw
	take := func(length int) (taken string) {
		end := 0
		for ; length > 0 && end < len(rest); length, end = length-1, end+1 {
			if strings.HasPrefix(rest[end:], "\r\n") {
				end++
			}
		}
		taken, rest = rest[:end], rest[end:]
		return taken
	}
	for i := range kept {
		kept[i] = take(len(kept[i]))
		take(len(withLF(old)))
	}
	return strings.Join(kept, replacement), nil
}

// writeText replaces a file in one step, so that a crash or a full disk leaves the old one.
func (f *folder) writeText(name string, form textFile, raw string) error {
	encoded, err := form.encoding.NewEncoder().String(raw)
	if err != nil {
		return err
	}
	if err := f.MkdirAll(path.Dir(name), 0o777); err != nil { //nolint:gosec // The user's umask decides.
		return err
	}
	temporary := path.Join(path.Dir(name), ".dowser-"+rand.Text())
	file, err := f.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if form.info != nil {
		err = file.Chmod(form.info.Mode().Perm())
	}
	if err == nil {
		_, err = io.WriteString(file, form.mark+encoded)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = f.Rename(temporary, name)
	}
	if err != nil {
		_ = f.Remove(temporary) // The first failure is the one to report.
	}
	return err
}
