//go:build production || dev

package main

// Wails' file dialogs use this framework, and leave linking it to the program.

// #cgo LDFLAGS: -framework UniformTypeIdentifiers
import "C"
