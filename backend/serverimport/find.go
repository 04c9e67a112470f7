package serverimport

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/userpath"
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

func (e environment) absolute(path string) string {
	if full, err := filepath.Abs(userpath.Read(path, e.home())); err == nil && path != "" {
		return full
	}
	return path
}

// Find returns the lists in the usual places, and in the project at workDir,
// that hold a server or cannot be read.
func Find(environ []string, workDir string) []Source {
	found, seen := []Source{}, map[string]bool{}
	for _, path := range newEnvironment(environ).places(workDir) {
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

func (e environment) geminiFolder() string {
	return filepath.Join(cmp.Or(e["GEMINI_CLI_HOME"], e.home()), ".gemini")
}

func (e environment) places(workDir string) []string {
	home := e.home()
	// Terminal programs use ~/.config on every system.
	dotConfig := cmp.Or(e["XDG_CONFIG_HOME"], filepath.Join(home, ".config"))
	config, gooseFolder, zedFolder := dotConfig, filepath.Join(dotConfig, "goose"), filepath.Join(dotConfig, "zed")
	switch runtime.GOOS {
	case "darwin":
		config = filepath.Join(home, "Library", "Application Support")
	case "windows":
		config = e["APPDATA"]
		gooseFolder, zedFolder = filepath.Join(config, "Block", "goose", "config"), filepath.Join(config, "Zed")
	}
	continueFolder := cmp.Or(e["CONTINUE_GLOBAL_DIR"], filepath.Join(home, ".continue"))
	return slices.Concat([]string{
		filepath.Join(config, "Claude", "claude_desktop_config.json"),
		filepath.Join(cmp.Or(e["CLAUDE_CONFIG_DIR"], home), ".claude.json"),
		filepath.Join(workDir, ".mcp.json"),
		filepath.Join(home, ".cursor", "mcp.json"),
		filepath.Join(workDir, ".cursor", "mcp.json"),
		filepath.Join(config, "Code", "User", "mcp.json"),
		filepath.Join(config, "Code - Insiders", "User", "mcp.json"),
		filepath.Join(workDir, ".vscode", "mcp.json"),
		filepath.Join(gooseFolder, "config.yaml"),
		filepath.Join(e.geminiFolder(), "settings.json"),
		filepath.Join(workDir, ".gemini", "settings.json"),
		filepath.Join(cmp.Or(e["CODEX_HOME"], filepath.Join(home, ".codex")), "config.toml"),
		filepath.Join(workDir, ".codex", "config.toml"),
		filepath.Join(dotConfig, "opencode", "config.json"),
		filepath.Join(dotConfig, "opencode", "opencode.json"),
		filepath.Join(dotConfig, "opencode", "opencode.jsonc"),
		e["OPENCODE_CONFIG"],
		filepath.Join(workDir, "opencode.json"),
		filepath.Join(workDir, "opencode.jsonc"),
		filepath.Join(workDir, ".opencode", "opencode.json"),
		filepath.Join(workDir, ".opencode", "opencode.jsonc"),
		filepath.Join(zedFolder, "settings.json"),
		filepath.Join(workDir, ".zed", "settings.json"),
		filepath.Join(cmp.Or(e["CRUSH_GLOBAL_CONFIG"], filepath.Join(dotConfig, "crush")), "crush.json"),
		filepath.Join(e["LOCALAPPDATA"], "crush", "crush.json"),
		filepath.Join(workDir, "crush.json"),
		filepath.Join(workDir, ".crush.json"),
		filepath.Join(continueFolder, "config.yaml"),
		filepath.Join(continueFolder, "config.json"),
	}, listsIn(filepath.Join(continueFolder, "mcpServers")), listsIn(filepath.Join(workDir, ".continue", "mcpServers")))
}

func listsIn(folder string) (paths []string) {
	files, _ := os.ReadDir(folder) // Most people have no such folder.
	for _, file := range files {
		if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(file.Name())) {
			paths = append(paths, filepath.Join(folder, file.Name()))
		}
	}
	return paths
}

func clientOf(path string, list list) string {
	if path == "" {
		return cmp.Or(list.client, "pasted text")
	}
	return cmp.Or(clientAt(path), list.client, filepath.Base(path))
}

// workspaceOf returns the project that a list belongs to, if its place says so.
func (e environment) workspaceOf(path string) string {
	dir := filepath.Dir(path)
	switch filepath.Base(dir) {
	case ".vscode", ".cursor":
		return filepath.Dir(dir)
	case ".gemini", ".codex", ".zed", ".opencode":
		if filepath.Dir(dir) != e.home() {
			return filepath.Dir(dir)
		}
	case "opencode", "crush": // Their folders for all projects.
	default:
		if slices.Contains([]string{"opencode.json", "opencode.jsonc", "crush.json", ".crush.json"}, filepath.Base(path)) && e.holdsProject(dir) {
			return dir
		}
	}
	if filepath.Base(path) == ".mcp.json" {
		return dir
	}
	return ""
}

// holdsProject tells a project from a download that only has the name of a project's list.
func (e environment) holdsProject(dir string) bool {
	workDir, _ := os.Getwd() // With none, only a repository counts.
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil || dir == workDir && dir != e.home()
}
