package instructions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/filetree"
	"github.com/dowser-app/dowser/internal/lazyregexp"
	"github.com/dowser-app/dowser/internal/plaintext"
)

const (
	// maxFileBytes is how much of a folder's file the model gets.
	maxFileBytes = 64 << 10
	// readBytes yields more than maxFileBytes of text also from UTF-16 with CRLF.
	readBytes   = 4*maxFileBytes + 16
	maxPointers = 3
)

var (
	// pointer is a file that only names another: an import, or a link as git writes it where the system has none.
	pointer = lazyregexp.New(`(?i)^@?([\w./-]+\.md)$`)
	// notesName keeps a link in a cloned project from sending .env or a key to the model.
	notesName = lazyregexp.New(`(?i)(\.(md|mdc|markdown|txt)|rules)$`)
)

// readFolder returns the folder's AGENTS.md, or else its CLAUDE.md, after a part for each that is there but of no use.
func readFolder(path string) (parts []chat.Instruction) {
	if path == "" {
		return nil
	}
	root, entries, err := openFolder(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // The chat says elsewhere that its folder is gone.
	}
	if err != nil {
		return []chat.Instruction{unread("AGENTS.md", err)}
	}
	defer root.Close()
	for _, wanted := range []string{"AGENTS.md", "CLAUDE.md"} {
		name, found := findName(entries, wanted)
		if !found {
			continue
		}
		source, text, err := follow(root, name)
		if err != nil {
			parts = append(parts, unread(name, err))
		} else if text != "" {
			return append(parts, partOf(source, text))
		}
	}
	return parts
}

func openFolder(path string) (*os.Root, []fs.DirEntry, error) {
	actual, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, nil, err
	}
	root, err := os.OpenRoot(actual)
	if err != nil {
		return nil, nil, err
	}
	entries, err := filetree.ReadDir(root, ".")
	if err != nil {
		return nil, nil, errors.Join(err, root.Close())
	}
	return root, entries, nil
}

// findName accepts any letter case, and prefers the exact one.
func findName(entries []fs.DirEntry, wanted string) (string, bool) {
	at := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == wanted })
	if at < 0 {
		at = slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), wanted) })
	}
	if at < 0 {
		return "", false
	}
	return entries[at].Name(), true
}

// follow returns a file's text or, if it only names another file, that one's name and text.
func follow(root *os.Root, name string) (source, text string, err error) {
	source = name
	for range maxPointers + 1 {
		text, err = readText(root, source)
		if err != nil && source != name {
			return "", "", fmt.Errorf("it only names %s, and %w", source, err)
		}
		target := pointer().FindStringSubmatch(text)
		if err != nil || target == nil {
			return source, text, err
		}
		source = filepath.Join(filepath.Dir(source), target[1])
	}
	return "", "", fmt.Errorf("it leads through more than %d files that only name another", maxPointers)
}

func readText(root *os.Root, name string) (string, error) {
	// The root would refuse an absolute link also where it stays inside. It still has the last word.
	actual, err := filepath.EvalSymlinks(filepath.Join(root.Name(), name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", errors.New("the file that it leads to does not exist")
	}
	if err != nil {
		return "", err
	}
	within, err := filepath.Rel(root.Name(), actual)
	if err != nil || !filepath.IsLocal(within) {
		return "", errors.New("it leads out of the folder")
	}
	if !notesName().MatchString(within) {
		return "", fmt.Errorf("it is a link to %q, which is not a Markdown, text or rules file", within)
	}
	data, err := filetree.ReadFile(root, within, readBytes)
	if err != nil {
		return "", err
	}
	text := plaintext.WithLF(string(plaintext.Decode(data)))
	if kept, _ := cut(text); !utf8.ValidString(kept) || strings.Contains(kept, "\x00") {
		return "", errors.New("it is not UTF-8 text; save it again with the encoding UTF-8")
	}
	return strings.TrimSpace(text), nil
}

// cut keeps maxFileBytes at most, in whole lines unless that loses half.
func cut(text string) (kept string, isCut bool) {
	if len(text) <= maxFileBytes {
		return text, false
	}
	end := strings.LastIndexByte(text[:maxFileBytes+1], '\n')
	if end < maxFileBytes/2 {
		end = maxFileBytes
		for end > maxFileBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
			end--
		}
	}
	return text[:end], true
}

func partOf(name, text string) chat.Instruction {
	part := chat.Instruction{Source: chat.FromFolder, Title: filepath.ToSlash(name)}
	text, isCut := cut(text)
	if isCut {
		text += "\n[The file goes on. Read it if you need the rest.]"
		part.Problem = fmt.Sprintf("%s is longer than %d KiB, so the model is told only its start.", part.Title, maxFileBytes>>10)
	}
	part.Text = fmt.Sprintf("The folder's %s. Follow it in your work there, unless the user says otherwise:\n%s\n[End of %[1]s.]", part.Title, text)
	return part
}

func unread(name string, cause error) chat.Instruction {
	return chat.Instruction{Source: chat.FromFolder, Title: name, Problem: fmt.Sprintf("%s is not read: %v.", name, cause)}
}
