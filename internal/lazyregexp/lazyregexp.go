// Package lazyregexp holds regular expressions that are compiled at their first use.
// Dowser has some two hundred, and a launch needs only a few of them.
package lazyregexp

import (
	"regexp"
	"sync"
	"testing"
)

// New returns a function that gives the compiled expression, and may be called concurrently.
// A test compiles it at once, so that a bad one fails every test of its package.
func New(expression string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
