//go:build !linux || !(production || dev)

package window

func trimNativeHeap() {}
