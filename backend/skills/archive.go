package skills

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	maxPath = 200
	// maxEntries also counts folders and what archivers add.
	maxEntries = 4 * maxFiles
)

var reservedName = lazyregexp.New(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// collector gathers the files of one skill in memory, within the limits.
type collector struct {
	files         tree
	size, entries int
	// spellings maps each folded path to its one spelling; a folder's ends in a slash.
	spellings map[string]string
}

func newCollector() *collector { return &collector{files: tree{}, spellings: map[string]string{}} }

// unpack reads an archive, told by its content. Anything else is a SKILL.md.
func (c *collector) unpack(data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return c.unzip(data)
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		return c.untar(data)
	}
	return c.add(mainFile, 0, bytes.NewReader(data))
}

func damaged(err error) error { return fmt.Errorf("the archive is damaged: %w", err) }

func (c *collector) unzip(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged(err)
	}
	for _, file := range archive.File {
		content, err := file.Open()
		if err != nil {
			return damaged(err)
		}
		if err := errors.Join(c.add(file.Name, file.Mode(), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) untar(data []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return damaged(err)
	}
	// Headers and skipped entries must not be a way around the size limit.
	archive := tar.NewReader(io.LimitReader(unzipped, 2*maxBytes))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(err)
		}
		mode := fs.ModeIrregular
		switch header.Typeflag {
		case tar.TypeXGlobalHeader:
			continue
		case tar.TypeDir:
			mode = fs.ModeDir
		case tar.TypeReg:
			mode = 0
		}
		if err := c.add(header.Name, mode, archive); err != nil {
			return err
		}
	}
}

func (c *collector) add(name string, mode fs.FileMode, content io.Reader) error {
	c.entries++
	if c.entries > maxEntries {
		return errTooMany
	}
	// Windows archivers write backslashes.
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
	base := path.Base(name)
	switch {
	case mode.IsDir(), strings.HasSuffix(name, "/"), strings.HasPrefix(name, "__MACOSX/"), base == ".DS_Store", strings.HasPrefix(base, "._"):
		return nil
	case !mode.IsRegular():
		return fmt.Errorf("%.200q is a link or a device, not a file", name)
	case len(c.files) == maxFiles:
		return errTooMany
	}
	if err := c.claim(name); err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(content, int64(maxBytes-c.size+1)))
	if err != nil {
		return damaged(err)
	}
	c.size += len(data)
	if c.size > maxBytes {
		return errTooLarge
	}
	c.files[name] = data
	return nil
}

// checkPath refuses a name that some system would take for something else.
func checkPath(name string) error {
	if !fs.ValidPath(name) || name == "." {
		return fmt.Errorf("%.200q leads out of the skill's folder", name)
	}
	for part := range strings.SplitSeq(name, "/") {
		if len(name) > maxPath || part != neutralise(part) || strings.ContainsAny(part, "<>:\"|?*\\\n\t") ||
			part != strings.TrimRight(part, ". ") || reservedName().MatchString(part) || strings.EqualFold(part, manifestFile) {
			return fmt.Errorf("%.200q is not a safe file name", name)
		}
	}
	return nil
}

func (c *collector) claim(name string) error {
	if err := checkPath(name); err != nil {
		return err
	}
	for at, spelling := name, name; at != "."; at, spelling = path.Dir(at), path.Dir(at)+"/" {
		key := cases.Fold().String(norm.NFC.String(at))
		if other, taken := c.spellings[key]; taken && (other != spelling || at == name) {
			return fmt.Errorf("%q and %q would be one file", other, spelling)
		}
		c.spellings[key] = spelling
	}
	return nil
}

// rooted returns the files with SKILL.md at the top, out of one wrapping folder.
func (c *collector) rooted() (tree, error) {
	var main string
	for name := range c.files {
		if strings.EqualFold(path.Base(name), mainFile) && strings.Count(name, "/") <= 1 && (main == "" || len(name) < len(main)) {
			main = name
		}
	}
	if main == "" {
		return nil, errors.New("the archive has no SKILL.md at its top")
	}
	folder, _ := path.Split(main)
	files := tree{mainFile: c.files[main]}
	for name, content := range c.files {
		inner, inside := strings.CutPrefix(name, folder)
		if !inside {
			return nil, errors.New("the archive has no SKILL.md at its top, and is not one folder")
		}
		if name != main {
			files[inner] = content
		}
	}
	return files, nil
}
