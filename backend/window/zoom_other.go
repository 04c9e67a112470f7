//go:build !(linux || darwin || windows) || !(production || dev)

package window

import "context"

// setZoom has nothing to do: without these tags Wails opens no window.
func setZoom(context.Context, float64) error { return nil }
