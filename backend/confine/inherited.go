//go:build linux || darwin

package confine

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// withholdOpenFiles keeps from children the descriptors that Dowser was started
// with, or that a C library has opened. No rule about paths applies to those.
func withholdOpenFiles() error {
	folder, err := os.Open("/dev/fd")
	if err != nil {
		return fmt.Errorf("listing Dowser's open files: %w", err)
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	for _, name := range names {
		if descriptor, _ := strconv.Atoi(name); descriptor > syscall.Stderr {
			syscall.CloseOnExec(descriptor)
		}
	}
	return err
}
