package console

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes asks the Windows console to understand escape sequences, and
// reports whether it does.
func enableEscapes(file *os.File) bool {
	handle := windows.Handle(file.Fd())
	var mode uint32
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
