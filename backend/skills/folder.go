package skills

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/userpath"
)

func openFolder(ctx context.Context, typed string) ([]Candidate, error) {
	dir, err := resolveFolder(typed)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	files, err := listFolder(ctx, root.FS())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	candidates, err := shelf{
		files: files,
		read: func(listed listedFile) ([]byte, error) {
			file, err := root.Open(listed.path)
			if err != nil {
				return nil, err
			}
			defer func() { _ = file.Close() }()
			return io.ReadAll(io.LimitReader(file, maxBytes+1))
		},
		// A skill is known by its own folder, whichever one above it was named.
		blank: func(inner string) Candidate {
			folder := filepath.Join(dir, filepath.FromSlash(inner))
			return Candidate{
				origin: origin{Source: folder}, place: place{Folder: folder},
				Preview: chat.SkillPreview{Name: oneLine(filepath.Base(folder)), Host: folder},
			}
		},
	}.candidates(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return candidates, nil
}

// resolveFolder also takes a skill's SKILL.md for its folder.
func resolveFolder(typed string) (string, error) {
	home := userpath.Home(os.Environ())
	file, err := userpath.File(typed, home)
	switch {
	case err != nil:
		return userpath.Folder(typed, home)
	case strings.EqualFold(filepath.Base(file), mainFile):
		return filepath.Dir(file), nil
	}
	return "", fmt.Errorf("%s is a file; give the folder that holds a SKILL.md", file)
}

// listFolder follows no link.
func listFolder(ctx context.Context, folder fs.FS) (files []listedFile, err error) {
	visited := 0
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		visited++
		switch {
		case visited > maxListed:
			return errListingTooBig
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules" || entry.Name() == ".venv"):
			files = append(files, listedFile{path: name, mode: fs.ModeDir})
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, listedFile{path: name, mode: info.Mode(), size: info.Size()})
		}
		return err
	})
	return files, err
}
