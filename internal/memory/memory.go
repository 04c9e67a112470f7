// Package memory keeps the copies of a very large value from piling up.
package memory

import (
	"runtime"
	"runtime/debug"
)

const large = 8 << 20

// Release gives unused memory back to the system, if a step has just left behind copies
// of size bytes and that is large. The collector alone would first let the heap double.
func Release(size int) {
	if size >= large {
		Free()
	}
}

// Free gives all unused memory back to the system.
func Free() {
	runtime.GC() // A pooled buffer, as of encoding/json, outlasts one collection.
	debug.FreeOSMemory()
}
