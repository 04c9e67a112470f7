package serverspec

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/userpath"
)

// ExpandPaths expands ~ in a typed command, its arguments and its variables, since no shell will.
// It leaves a script after -c, and the arguments of a program that runs them with another home folder.
func ExpandPaths(launch chat.Launch, home string) chat.Launch {
	launch.Command = userpath.Read(launch.Command, home)
	launch.Args, launch.Env = slices.Clone(launch.Args), maps.Clone(launch.Env)
	for name, value := range launch.Env {
		launch.Env[name] = userpath.Expand(value, home)
	}
	program := strings.TrimSuffix(strings.ToLower(filepath.Base(launch.Command)), ".exe")
	if program == "ssh" || program == "wsl" {
		return launch
	}
	for i, arg := range launch.Args {
		isScript := i > 0 && launch.Args[i-1] == "-c" && strings.HasSuffix(program, "sh")
		if !isScript {
			launch.Args[i] = userpath.Expand(arg, home)
		}
	}
	return launch
}
