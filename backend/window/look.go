package window

import (
	goruntime "runtime"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"encoding/json"
	"math"
	"os"
	"path/filepath"

	"github.com/wailsapp/wails/v2/pkg/options"

	"github.com/dowser-app/dowser/internal/lockedfile"
)

const (
	minWidth, minHeight = 720, 520
	maxSide             = 16384
	lookFile            = "window.json"
)

// look is how the window last appeared, which the next start needs before there is a page.
type look struct {
	// Width and Height are those of the window when it is not maximised.
	Width     int  `json:"width"`
	Height    int  `json:"height"`
	Maximised bool `json:"maximised"`
	Dark      bool `json:"dark"`
	// Zoom is the page's size as a factor. Read it with zoom.
	Zoom float64 `json:"zoom,omitempty"`
}

// loadLook gives the default for a file that is missing or makes no sense.
func loadLook(dir string) look {
	var saved look
	text, err := os.ReadFile(filepath.Join(dir, lookFile))
	if dir == "" || err != nil || json.Unmarshal(text, &saved) != nil ||
		min(saved.Width, saved.Height) <= 0 || max(saved.Width, saved.Height) > maxSide {
		return look{Width: 1180, Height: 820}
	}
	saved.Width, saved.Height = max(saved.Width, minWidth), max(saved.Height, minHeight)
	return saved
}

func (l look) save(dir string) error {
	return lockedfile.Update(filepath.Join(dir, lookFile), func() ([]byte, error) { return json.Marshal(l) })
}

func (l look) startState() options.WindowStartState {
	if l.Maximised {
		return options.Maximised
	}
	return options.Normal
}

// firstBackground is what shows until the page has painted.
func (l look) firstBackground(theme, goos string) *options.RGBA {
	switch {
	case theme == "light" || theme == "dark":
		return background(theme == "dark")
	case goos == "linux":
		return &options.RGBA{} // GTK's own background shows through.
	default:
		return background(l.Dark)
	}
}

// background is a theme's --color-background-primary.
func background(dark bool) *options.RGBA {
	if dark {
		return options.NewRGB(0x17, 0x18, 0x1c)
	}
	return options.NewRGB(0xff, 0xff, 0xff)
}

// RememberLook keeps the window's size and theme for the next start.
func (w *Window) RememberLook(dark bool, pageWidth, pageHeight int) error {
	w.lookMu.Lock()
	defer w.lookMu.Unlock()
	window, colour := w.runtimeContext(), background(dark)
	runtime.WindowSetBackgroundColour(window, colour.R, colour.G, colour.B, colour.A)
	if runtime.WindowIsMinimised(window) || runtime.WindowIsFullscreen(window) {
		return nil
	}
	now := w.look
	now.Dark, now.Maximised = dark, runtime.WindowIsMaximised(window)
	if !now.Maximised {
		now.Width, now.Height = runtime.WindowGetSize(window)
		if goruntime.GOOS == "darwin" {
			// There Wails measures a window with its title bar, but opens one without.
			now.Width, now.Height = int(math.Round(float64(pageWidth)*now.zoom())), int(math.Round(float64(pageHeight)*now.zoom()))
		}
	}
	if now == w.look {
		return nil
	}
	w.look = now
	return now.save(w.dataDir)
}
