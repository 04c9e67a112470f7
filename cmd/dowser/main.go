// Command dowser is Dowser in a terminal. It links no webview.
package main

import (
	"os"

	"github.com/dowser-app/dowser/backend/cli"
)

// version is set by the linker.
var version = "dev"

func main() { os.Exit(cli.Main(version)) }
