package servers

import (
	"path/filepath"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/serverspec"
	"github.com/dowser-app/dowser/internal/userpath"
)

// readPaths returns a typed launch with the paths that it means. Its folders must exist,
// but for those that saved has too: they may be on a disk that is not plugged in.
func (a access) readPaths(typed, saved chat.Launch) (chat.Launch, error) {
	home := userpath.Home(a.environ)
	launch := serverspec.ExpandPaths(serverspec.LiftVariables(typed), home)
	var err error
	if launch.Dir != "" && launch.Dir != saved.Dir {
		launch.Dir, err = userpath.Folder(launch.Dir, home)
		if err != nil {
			return launch, err
		}
	}
	launch.Roots = slices.Clone(launch.Roots)
	for i, root := range launch.Roots {
		// CheckLaunch refuses a root that is not a full path.
		if slices.Contains(saved.Roots, root) || !filepath.IsAbs(userpath.Read(root, home)) {
			continue
		}
		launch.Roots[i], err = userpath.Folder(root, home)
		if err != nil {
			return launch, err
		}
	}
	return launch, nil
}
