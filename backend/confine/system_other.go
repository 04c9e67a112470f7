//go:build !linux && !darwin

package confine

import "errors"

func candidates() []candidate {
	return []candidate{{None, func() (backend, error) {
		return nil, errors.New("confinement needs Linux or macOS")
	}}}
}

func systemPaths() []string { return nil }

func withholdOpenFiles() error { return nil }
