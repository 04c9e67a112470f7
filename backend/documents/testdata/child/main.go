// Command child only reads documents. Tests build it without the race detector,
// under which compiling PDFium takes ten times as long.
package main

import _ "github.com/dowser-app/dowser/backend/documents"

func main() {}
