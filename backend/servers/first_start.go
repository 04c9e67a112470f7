package servers

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dowser-app/dowser/internal/filetree"
)

// connectedMark is a folder in a confined server's own, which is made once the server has answered.
const connectedMark = ".dowser-connected"

// IsCold holds until a start has worked, so a download that was cut short gets its time again.
func (e enclosure) IsCold() bool {
	home, err := os.OpenRoot(e.ownFolder(e.server))
	if err != nil {
		return true
	}
	defer home.Close()
	_, err = home.Lstat(connectedMark)
	return err != nil || len(unfinishedIn(home)) > 0
}

// Connected makes a folder rather than a file, since that follows no link which the server has put there.
func (e enclosure) Connected() {
	_ = os.Mkdir(filepath.Join(e.ownFolder(e.server), connectedMark), 0o700) // Without it, a start only gets more time.
}

// removeUnfinished deletes the installs of npx that were cut short, on which it would fail from then on.
// The server can write its home folder, so no link is followed out of that.
func removeUnfinished(home string) {
	root, err := os.OpenRoot(home)
	if err != nil {
		return
	}
	defer root.Close()
	for _, install := range unfinishedIn(root) {
		_ = root.RemoveAll(install) // npx reports what stays in its way.
		_ = root.Remove(connectedMark)
	}
}

func unfinishedIn(home *os.Root) (unfinished []string) {
	installs, _ := filetree.ReadDir(home, ".npm/_npx") // It is missing until npx has run.
	for _, entry := range installs {
		install := filepath.Join(".npm", "_npx", entry.Name())
		if _, err := home.Lstat(filepath.Join(install, "node_modules")); err != nil {
			continue
		}
		if _, err := home.Stat(filepath.Join(install, "package.json")); errors.Is(err, fs.ErrNotExist) {
			unfinished = append(unfinished, install)
		}
	}
	return unfinished
}
