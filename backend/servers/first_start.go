package servers

import (
	"os"
	"path/filepath"
)

// connectedMark is a folder in a confined server's own, which is made once the server has answered.
const connectedMark = ".dowser-connected"

// IsCold holds until a start has worked, so a download that was cut short gets its time again.
func (e enclosure) IsCold() bool {
	_, err := os.Lstat(filepath.Join(e.ownFolder(e.server), connectedMark))
	return err != nil
}

// Connected makes a folder rather than a file, since that follows no link which the server has put there.
func (e enclosure) Connected() {
	_ = os.Mkdir(filepath.Join(e.ownFolder(e.server), connectedMark), 0o700) // Without it, a start only gets more time.
}
