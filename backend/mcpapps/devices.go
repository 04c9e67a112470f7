package mcpapps

import (
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
)

// device pairs a key of _meta.ui.permissions with its Permissions Policy feature.
type device struct{ name, feature string }

func knownDevices() []device {
	return []device{{"camera", "camera"}, {"microphone", "microphone"}, {"geolocation", "geolocation"}, {"clipboardWrite", "clipboard-write"}}
}

// Devices returns the keys of _meta.ui.permissions that page declares and Dowser knows.
func Devices(page chat.AppPage) ([]string, error) {
	meta, err := parseMeta(page.Meta)
	return meta.devices(), err
}

func (m pageMeta) devices() []string {
	var declared []string
	for _, d := range knownDevices() {
		if value := m.Permissions[d.name]; value != nil && value != false {
			declared = append(declared, d.name)
		}
	}
	return declared
}

// allowAttribute hands the granted devices to a frame. It names the origins
// because the default, the frame's src, is absent from the window's frame.
func allowAttribute(granted []string, origins ...string) string {
	var features []string
	for _, d := range knownDevices() {
		if slices.Contains(granted, d.name) {
			features = append(features, d.feature+" "+strings.Join(origins, " "))
		}
	}
	return strings.Join(features, "; ")
}

// permissionsPolicy backs up the allow attribute: it denies all but granted.
func permissionsPolicy(granted []string) string {
	denied := []string{"display-capture=()", "clipboard-read=()"}
	for _, d := range knownDevices() {
		if !slices.Contains(granted, d.name) {
			denied = append(denied, d.feature+"=()")
		}
	}
	return strings.Join(denied, ", ")
}
