package mcpb

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/userpath"
)

// readPaths returns values with the paths that its file and folder settings mean.
func (b *Bundle) readPaths(values map[string]string) (map[string]string, error) {
	values = maps.Clone(values)
	for name, option := range b.manifest.Get("user_config").Map() {
		kind, value := option.Get("type").Str, values[name]
		if kind != "directory" && kind != "file" || value == "" || variable().MatchString(value) {
			continue
		}
		paths := []string{value}
		if option.Get("multiple").Bool() {
			paths = filepath.SplitList(value)
		}
		defaults := filepath.SplitList(b.expand(strings.Join(textsOf(option.Get("default")), listSeparator), "", nil))
		for i, typed := range paths {
			paths[i] = userpath.Read(typed, b.system.Home)
			// The server may make the file or folder itself, so only the folder above must exist.
			if filepath.IsAbs(paths[i]) && !slices.Contains(defaults, typed) {
				if _, err := userpath.Folder(filepath.Dir(filepath.Clean(paths[i])), ""); err != nil {
					return nil, fmt.Errorf("%s: %w", name, err)
				}
			}
		}
		values[name] = strings.Join(paths, listSeparator)
	}
	return values, nil
}
