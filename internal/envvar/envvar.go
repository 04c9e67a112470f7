// Package envvar reads a variable from a list of NAME=value, as a child that is given the list would.
package envvar

import (
	"runtime"
	"slices"
	"strings"
)

// Lookup returns the last value of name, which is the one that counts. On Windows a name has no letter case.
func Lookup(environ []string, name string) (value string, found bool) {
	for _, entry := range slices.Backward(environ) {
		key, value, _ := strings.Cut(entry, "=")
		if key != "" && (key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name)) {
			return value, true
		}
	}
	return "", false
}

// Get is Lookup that gives "" for a variable that is not set.
func Get(environ []string, name string) string {
	value, _ := Lookup(environ, name)
	return value
}
