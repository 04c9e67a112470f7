package filetree

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
)

// ReplaceFile writes a file in one step, so that a crash or a full disk leaves the old one. A link
// of that name is replaced, not followed. With a nil mode, the user's umask decides.
func ReplaceFile(root *os.Root, name string, data []byte, mode *fs.FileMode) error {
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	firstMode := fs.FileMode(0o666)
	if mode != nil {
		firstMode = 0o600
	}
	temporary := path.Join(path.Dir(name), ".dowser-"+rand.Text())
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, firstMode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && mode != nil {
		err = file.Chmod(*mode) // Only now, since a write clears the setuid bit.
	}
	err = errors.Join(err, file.Sync(), file.Close())
	if err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary) // The first failure is the one to report.
	}
	return err
}
