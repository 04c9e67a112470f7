package undo

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/dowser-app/dowser/internal/filetree"
)

// maxFileBytes is the largest file that is copied. The file tools change no larger text,
// but UTF-16 and CRLF can double its size on disk.
const maxFileBytes = 4 << 20

// modeBits are the parts of a mode that Undo puts back.
const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// version is a file at one moment. The zero value is a file that does not exist.
type version struct {
	Exists bool        `json:"exists,omitempty"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	Size   int64       `json:"size,omitempty"`
	// Modified is in Unix nanoseconds.
	Modified int64 `json:"modified,omitempty"`
	// Digest is of the contents, and empty if they were not read.
	Digest string `json:"digest,omitempty"`

	data []byte
}

func versionOf(info fs.FileInfo) version {
	return version{Exists: true, Mode: info.Mode(), Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// readVersion returns a file as it is now, with its contents if they can be read.
func readVersion(root *os.Root, name string) version {
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return version{}
	case err != nil:
		return version{Exists: true, Mode: fs.ModeIrregular}
	}
	return versionOf(info).withContents(root, name)
}

func (v version) isCopyable() bool { return v.Exists && v.Mode.IsRegular() && v.Size <= maxFileBytes }

func (v version) withContents(root *os.Root, name string) version {
	if !v.isCopyable() {
		return v
	}
	data, err := filetree.ReadFile(root, name, maxFileBytes+1)
	if err == nil && len(data) <= maxFileBytes { // It may have grown since it was listed.
		v.data, v.Digest = data, digestOf(data)
	}
	return v
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// looksLike compares all but the contents.
func (v version) looksLike(other version) bool {
	return v.Exists == other.Exists && v.Mode == other.Mode && v.Size == other.Size && v.Modified == other.Modified
}

// equals compares the contents where both are known, so that a file which was only touched is unchanged.
func (v version) equals(other version) bool {
	if v.Digest != "" && other.Digest != "" {
		return v.Digest == other.Digest && v.Mode == other.Mode
	}
	return v.looksLike(other)
}
