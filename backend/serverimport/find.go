package serverimport

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
)

// environment holds a process's variables.
type environment map[string]string

func newEnvironment(environ []string) environment {
	variables := environment{}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		variables[variableKey(name)] = value
	}
	return variables
}

func variableKey(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

func (e environment) home() string {
	if runtime.GOOS == "windows" {
		return e["USERPROFILE"]
	}
	return e["HOME"]
}

// underHome expands a leading ~, as a shell would have.
func (e environment) underHome(path string) string {
	if (path == "~" || strings.HasPrefix(path, "~/")) && e.home() != "" {
		return e.home() + path[1:]
	}
	return path
}

func (e environment) absolute(path string) string {
	if full, err := filepath.Abs(e.underHome(path)); err == nil && path != "" {
		return full
	}
	return path
}

// Find returns the lists in the usual places, and in the project at workDir,
// that hold a server or cannot be read.
func Find(environ []string, workDir string) []Source {
	variables := newEnvironment(environ)
	home := variables.home()
	config := cmp.Or(variables["XDG_CONFIG_HOME"], filepath.Join(home, ".config"))
	goose := filepath.Join(config, "goose")
	switch runtime.GOOS {
	case "darwin":
		config = filepath.Join(home, "Library", "Application Support")
	case "windows":
		config = variables["APPDATA"]
		goose = filepath.Join(config, "Block", "goose", "config")
	}
	found, seen := []Source{}, map[string]bool{}
	for _, path := range []string{
		filepath.Join(config, "Claude", "claude_desktop_config.json"),
		filepath.Join(cmp.Or(variables["CLAUDE_CONFIG_DIR"], home), ".claude.json"),
		filepath.Join(workDir, ".mcp.json"),
		filepath.Join(home, ".cursor", "mcp.json"),
		filepath.Join(workDir, ".cursor", "mcp.json"),
		filepath.Join(config, "Code", "User", "mcp.json"),
		filepath.Join(config, "Code - Insiders", "User", "mcp.json"),
		filepath.Join(workDir, ".vscode", "mcp.json"),
		filepath.Join(goose, "config.yaml"),
	} {
		if seen[path] || !filepath.IsAbs(path) {
			continue
		}
		seen[path] = true
		list, err := load(path, "")
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNoServers) || errors.Is(err, errEmpty) {
			continue
		}
		source := Source{Client: clientOf(path, list), Path: path, Servers: len(list.entries)}
		if err != nil {
			source.Problem = err.Error()
		}
		found = append(found, source)
	}
	return found
}

func clientOf(path string, list list) string {
	lower := strings.ToLower(filepath.ToSlash(path))
	for _, known := range [][2]string{
		{"/claude_desktop_config.json", "Claude Desktop"}, {"/.claude.json", "Claude Code"}, {"/.mcp.json", "Claude Code"},
		{"/.cursor/mcp.json", "Cursor"}, {"/.vscode/mcp.json", "VS Code"}, {"/user/mcp.json", "VS Code"},
		{"/goose/config.yaml", "Goose"}, {"/goose/config/config.yaml", "Goose"},
	} {
		if strings.HasSuffix(lower, known[0]) {
			return known[1]
		}
	}
	if path == "" {
		return cmp.Or(list.client, "pasted text")
	}
	return cmp.Or(list.client, filepath.Base(path))
}

// workspaceOf returns the project that a list belongs to, if its place says so.
func workspaceOf(path string) string {
	dir := filepath.Dir(path)
	switch {
	case filepath.Base(path) == ".mcp.json":
		return dir
	case filepath.Base(dir) == ".vscode", filepath.Base(dir) == ".cursor":
		return filepath.Dir(dir)
	}
	return ""
}
