package serverimport

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/filetree"
)

// isDowser reports whether a launch is `dowser mcp`, with no data folder but the one that the import goes to.
func (r Request) isDowser(launch chat.Launch) bool {
	program := strings.ToLower(launch.Command[strings.LastIndexAny(launch.Command, `/\`)+1:])
	if strings.TrimSuffix(program, ".exe") != "dowser" || !slices.Contains(launch.Args, "mcp") {
		return false
	}
	home := launch.Env["DOWSER_HOME"]
	return home == "" || filetree.Same(filepath.Clean(home), r.DataDir)
}
