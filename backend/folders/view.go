package folders

import (
	"bytes"
	"encoding/base64"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/internal/lazyregexp"
	"github.com/dowser-app/dowser/internal/plaintext"
)

const maxViewedBytes = 8 << 20

// lineSuffix matches :12, :12:5, :12-20, #L12 and #L12-L20.
var lineSuffix = lazyregexp.New(`(?::|#L)(\d{1,9})(?:[:C]\d+)?(?:[-–]L?\d+)?$`)

// FileView is a file or folder as the window shows it.
type FileView struct {
	// Name is within the chat's folder, and Path in full.
	Name string `json:"name"`
	Path string `json:"path"`
	// Line is the line that was named, or 0.
	Line int `json:"line"`
	// Text is a file's text or a folder's list, and Image a data: address.
	Text  string `json:"text"`
	Image string `json:"image"`
	// Note says why there is neither.
	Note     string `json:"note"`
	IsFolder bool   `json:"isFolder"`
}

func splitLine(written string) (path string, line int) {
	match := lineSuffix().FindStringSubmatch(written)
	if match == nil {
		return written, 0
	}
	line, _ = strconv.Atoi(match[1]) // Cannot fail: at most nine digits.
	return strings.TrimSuffix(written, match[0]), line
}

// findWritten finds a path as a reply writes it: plain or as a link's address, and perhaps with a line.
func findWritten(files builtin.Files, written string) (FileView, fs.FileInfo, error) {
	path, line := splitLine(written)
	name, info, err := files.Find(path)
	if decoded := pathOfLink(path); err != nil && decoded != path && decoded != "" {
		name, info, err = files.Find(decoded)
	}
	return FileView{Name: name, Path: files.Path(name), Line: line}, info, err
}

func pathOfLink(address string) string {
	address, _, _ = strings.Cut(address, "#")
	path, err := url.PathUnescape(address)
	if err != nil {
		return ""
	}
	local, isFile := strings.CutPrefix(path, "file:///")
	if isFile && filepath.VolumeName(local) == "" {
		return "/" + local
	}
	return local
}

// Existing returns those of a reply's paths that name something in folder.
func (s *Service) Existing(folder string, written []string) ([]string, error) {
	files, err := s.open(folder)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	return slices.DeleteFunc(append([]string{}, written...), func(path string) bool {
		view, _, err := findWritten(files, path)
		return err != nil || view.Name == "."
	}), nil
}

// View reads what a reply's path names in folder.
func (s *Service) View(folder, written string) (FileView, error) {
	files, err := s.open(folder)
	if err != nil {
		return FileView{}, err
	}
	defer files.Close()
	view, info, err := findWritten(files, written)
	switch {
	case err != nil:
		return FileView{}, err
	case info.IsDir():
		view.IsFolder = true
		view.Text, err = files.List(s.options.Lifetime.Context(), view.Name)
	case info.Size() > maxViewedBytes:
		view.Note = "This file is too large to show here."
	default:
		var data []byte
		data, err = files.Read(view.Name, maxViewedBytes)
		view.show(data)
	}
	return view, err
}

// show goes by content and not by name. SVG and HTML, which can hold scripts, are text.
func (v *FileView) show(data []byte) {
	kind, text := http.DetectContentType(data), plaintext.Decode(data)
	switch {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind):
		v.Image = "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)
	case len(text) == 0:
		v.Note = "This file is empty."
	case bytes.IndexByte(text, 0) >= 0 || kind == "application/pdf":
		v.Note = "This file is neither text nor an image."
	default:
		v.Text = strings.ToValidUTF8(plaintext.WithLF(string(text)), "\uFFFD")
	}
}

// Reveal shows in the system's file manager what a reply's path names in folder. It does not open it.
func (s *Service) Reveal(folder, written string) error {
	files, err := s.open(folder)
	if err != nil {
		return err
	}
	defer files.Close()
	view, _, err := findWritten(files, written)
	if err != nil {
		return err
	}
	return process.Reveal(view.Path)
}
