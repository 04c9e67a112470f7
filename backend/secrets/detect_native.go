//go:build darwin || windows

package secrets

// detectKeyring reports true: macOS and Windows always have a keyring.
func detectKeyring() (bool, error) { return true, nil }
