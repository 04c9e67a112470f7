package acp

import (
	"os"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/envvar"
)

// Launch says which agent to start, and where.
type Launch struct {
	Agent  chat.ExternalAgent
	Folder string
	// OwnFolder says that Dowser made the folder, and the user did not choose it.
	OwnFolder bool
	// Environ is the user's environment, which the agent inherits.
	Environ []string
}

// arguments gives Gemini CLI the trust without which it connects to no MCP server.
// Trust also runs the hooks and servers that a folder configures, so it is given
// only where there can be none. Any other folder is the user's to trust.
func (l Launch) arguments() []string {
	if l.Agent.ID != geminiID || !l.OwnFolder {
		return l.Agent.Args
	}
	entries, err := os.ReadDir(l.Folder)
	if err != nil || len(entries) > 0 {
		return l.Agent.Args
	}
	return slices.Concat(l.Agent.Args, []string{"--skip-trust"})
}

// hasAny reports whether one of these variables has a value.
func (l Launch) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return envvar.Get(l.Environ, name) != "" })
}
