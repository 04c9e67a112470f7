package export

import (
	"fmt"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
)

// ChangedFile is one file that a turn changed, in an export and in `run --json`.
type ChangedFile struct {
	Folder  string          `json:"folder"`
	Path    string          `json:"path"`
	Action  chat.FileAction `json:"action"`
	Added   int             `json:"added"`
	Removed int             `json:"removed"`
	Undone  bool            `json:"undone"`
	NoUndo  string          `json:"no_undo,omitempty"`
}

// ChangedFiles lists the files of changes, which may be nil.
func ChangedFiles(changes *chat.Changes) (files []ChangedFile) {
	if changes == nil {
		return nil
	}
	for _, file := range changes.Files {
		files = append(files, ChangedFile{changes.Folder, file.Path, file.Action, file.Added, file.Removed, file.Undone, file.NoUndo})
	}
	return files
}

func changesInMarkdown(changes *chat.Changes) string {
	if changes == nil || len(changes.Files) == 0 {
		return ""
	}
	var list strings.Builder
	for _, file := range changes.Files {
		fmt.Fprintf(&list, "%s (%s)\n", chat.RevealLine(file.Path), file.Summary())
	}
	return "\nChanged files:\n\n" + fenced(list.String())
}
