// Package layout_test holds the tree to docs/architecture.md, and checks the links of the manual.
package layout_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/dowser-app/dowser/"

// layers lists the packages from the bottom up. A package may import those of
// lower layers, and its own subpackages.
var layers = [][]string{
	{"internal/envvar", "internal/lazyregexp"},
	{"internal/plaintext", "internal/userpath"},
	{"backend/chat", "internal/filetree", "internal/lockedfile", "internal/lines", "internal/memory", "internal/nesting", "internal/jsonc", "internal/httpcache", "internal/loopback", "internal/lifetime", "frontend"},
	{"backend/termtext", "backend/toolresult", "backend/confine"},
	{"backend/config", "backend/secrets", "backend/netguard", "backend/store", "backend/llm", "backend/mcpapps", "backend/export", "backend/process", "backend/picture", "backend/documents", "backend/toolargs", "backend/installlink"},
	{"backend/serverspec", "backend/mcpb"},
	{"backend/serverimport", "backend/oauth", "backend/openapi", "backend/searxng", "backend/toolsearch"},
	{"backend/journal", "backend/agent", "backend/acp", "backend/builtin", "backend/discovery", "backend/demo", "backend/mcpconn"},
	{"backend/toolbox", "backend/skills", "backend/liveconfig"},
	{"backend/gateway", "backend/undo"},
	{"backend/models", "backend/servers", "backend/directory"},
	{"backend/offers", "backend/apps"},
	{"backend/adding", "backend/chats", "backend/agents"},
	{"backend/folders", "backend/instructions", "backend/prompts", "backend/settings"},
	{"backend/turns"},
	{"backend/host"},
	{"backend/serve", "backend/acpserver", "backend/window"},
	{"backend/cli", "."},
	{"cmd/dowser"},
}

// bindingsGenerator runs Wails to write the TypeScript of the bindings, and is not shipped.
const bindingsGenerator = "bindings.go"

// reserved names the one package that may import each of these.
var reserved = map[string]string{
	"github.com/wailsapp/":          "backend/window",
	"database/sql":                  "backend/store",
	"github.com/mattn/go-sqlite3":   "backend/store",
	"github.com/zalando/go-keyring": "backend/secrets",
}

// place returns the listed package that holds dir and its layer, or -1.
func place(dir string) (string, int) {
	for level, packages := range layers {
		for _, name := range packages {
			if dir == name || strings.HasPrefix(dir, name+"/") {
				return name, level
			}
		}
	}
	return dir, -1
}

// imports maps each shipped source file, for any system, to what it imports.
func imports(t *testing.T) map[string][]string {
	root := os.DirFS("../..")
	found := map[string][]string{}
	require.NoError(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && strings.HasPrefix(name, "frontend/") {
			return fs.SkipDir
		}
		if _, level := place(name); entry.IsDir() && level < 0 && !strings.HasPrefix(name, "backend") && !slices.Contains([]string{"cmd", "internal"}, name) {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("../..", name), nil, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			found[name] = append(found[name], imported)
		}
		return nil
	}))
	require.Contains(t, found, "backend/host/host.go")
	return found
}

func TestImportsPointOneWay(t *testing.T) {
	for file, importedPaths := range imports(t) {
		own, level := place(path.Dir(file))
		if level < 0 {
			t.Errorf("%s is in no layer", file)
		}
		for _, imported := range importedPaths {
			for prefix, owner := range reserved {
				if strings.HasPrefix(imported, prefix) && own != owner && file != bindingsGenerator {
					t.Errorf("%s imports %s, which only %s may", file, imported, owner)
				}
			}
			if first, _, _ := strings.Cut(imported, "/"); own == "backend/chat" && strings.Contains(first, ".") {
				t.Errorf("%s imports %s, which is not in the standard library", file, imported)
			}
			if dir, ours := strings.CutPrefix(imported, module); ours {
				if other, otherLevel := place(dir); other != own && (otherLevel < 0 || otherLevel >= level) {
					t.Errorf("%s imports %s, which is not below it", file, dir)
				}
			}
		}
	}
}
