//go:build !linux || !(production || dev)

package main

// setColourScheme does nothing here: prefers-color-scheme stays the system's.
func setColourScheme(string) {}
