//go:build production || dev

package window

/*
#include <malloc.h>

static void trim_heap(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

// trimNativeHeap gives back the memory that GTK, WebKit and SQLite have freed in this process.
func trimNativeHeap() { C.trim_heap() }
