package process

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/envvar"
)

// locate returns a command's file, and the PATH that the child needs to find
// its own programs. The login shell is slow, so it is asked only if Dowser was
// not started from a terminal or the command is not on Dowser's PATH.
func (l *Launcher) locate(ctx context.Context, spec Spec) (file, path string, err error) {
	path, found := envvar.Lookup(l.environ, "PATH")
	if !found {
		path = os.Getenv("PATH")
	}
	own := envvar.Get(childEnviron(nil, spec.Env), "PATH")
	if !l.inTerminal() {
		path = joinPaths(l.loginPath(ctx), path)
	}
	file = lookPath(spec, joinPaths(own, path))
	if file == "" {
		path = joinPaths(path, l.loginPath(ctx))
		file = lookPath(spec, path)
	}
	if file == "" && ctx.Err() == nil {
		err = fmt.Errorf("the command %q was not found, or is not a program; install it or give its full path", spec.Command)
		if advice := HowToGet(spec.Command); advice != "" {
			err = fmt.Errorf("%w. %s", err, advice)
		}
		return "", "", err
	}
	return file, path, ctx.Err()
}

// Finds reports whether Start would find the command.
func (l *Launcher) Finds(ctx context.Context, command string) bool {
	_, _, err := l.locate(ctx, Spec{Command: command})
	return err == nil
}

// lookPath skips the relative folders of path, so that the folder Dowser was
// started in cannot supply a program.
func lookPath(spec Spec, path string) string {
	folders := slices.DeleteFunc(filepath.SplitList(path), func(folder string) bool { return !filepath.IsAbs(folder) })
	if filepath.IsAbs(spec.Command) {
		folders = []string{""}
	} else if filepath.Base(spec.Command) != spec.Command {
		start, _ := filepath.Abs(spec.Dir) // With no working folder, nothing is found in it.
		folders = []string{start}
	}
	for _, folder := range folders {
		if file, err := exec.LookPath(filepath.Join(folder, spec.Command)); err == nil {
			return file
		}
	}
	return ""
}

func joinPaths(first, second string) string {
	var folders []string
	for _, folder := range slices.Concat(filepath.SplitList(first), filepath.SplitList(second)) {
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}
