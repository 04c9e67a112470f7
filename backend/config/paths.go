package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/dowser-app/dowser/internal/envvar"
	"github.com/dowser-app/dowser/internal/userpath"
)

// Paths says where Dowser's files are.
type Paths struct {
	ConfigFile, DataDir, Database, SecretsFile, LogFile string
	// Portable is true when DOWSER_HOME holds them all.
	Portable bool
}

// Locate returns the paths that environ implies. It creates nothing.
func Locate(environ []string) (Paths, error) { return locate(runtime.GOOS, environ) }

func locate(goos string, environ []string) (Paths, error) {
	if home := envvar.Get(environ, "DOWSER_HOME"); home != "" {
		home, err := filepath.Abs(userpath.Expand(home, userpath.Home(environ)))
		if err != nil {
			return Paths{}, fmt.Errorf("DOWSER_HOME: %w", err)
		}
		paths := pathsIn(home, home)
		paths.Portable = true
		return paths, nil
	}
	folder := func(override, home, usual, name string) string {
		if dir := envvar.Get(environ, override); filepath.IsAbs(dir) {
			return filepath.Join(dir, name)
		}
		if dir := envvar.Get(environ, home); dir != "" {
			return filepath.Join(dir, usual, name)
		}
		return ""
	}
	var configDir, dataDir string
	switch goos {
	case "windows":
		configDir = folder("APPDATA", "USERPROFILE", "AppData/Roaming", "Dowser")
		dataDir = folder("LOCALAPPDATA", "USERPROFILE", "AppData/Local", "Dowser")
	case "darwin":
		configDir = folder("", "HOME", "Library/Application Support", "Dowser")
		dataDir = configDir
	default:
		configDir = folder("XDG_CONFIG_HOME", "HOME", ".config", "dowser")
		dataDir = folder("XDG_DATA_HOME", "HOME", ".local/share", "dowser")
	}
	if configDir == "" || dataDir == "" {
		return Paths{}, errors.New("the environment names no home folder: set DOWSER_HOME to a folder for Dowser's files")
	}
	return pathsIn(configDir, dataDir), nil
}

func pathsIn(configDir, dataDir string) Paths {
	return Paths{
		ConfigFile:  filepath.Join(configDir, "config.yaml"),
		DataDir:     dataDir,
		Database:    filepath.Join(dataDir, "dowser.db"),
		SecretsFile: filepath.Join(dataDir, "secrets.json"),
		LogFile:     filepath.Join(dataDir, "dowser.log"),
	}
}
