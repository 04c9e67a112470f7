//go:build !linux || !(production || dev)

package main

// prepareWebview has nothing to do here. On macOS and Windows, Wails checks
// which frame sent a message; and without these tags it opens no window.
func prepareWebview() {}

// canRestartPage is false: Wails gives no way to end these web views' processes.
const canRestartPage = false

func restartPage() {}
