//go:build !production

package main

import "os"

// assets are read from disk, so that the package compiles before the page is built.
var assets = os.DirFS("frontend/dist")
