package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
)

// listedFiles is how many changed files the end of a turn names. /diff has them all.
const listedFiles = 20

// showChanges ends a turn with the files that it changed.
func (c *conversation) showChanges() {
	changes := c.changes
	if changes == nil {
		return
	}
	c.turnsWithChanges++
	c.talk.Linef(console.Bold, "%s changed:", counted(len(changes.Files)+changes.Unlisted, "file"))
	for _, file := range changes.Files[:min(len(changes.Files), listedFiles)] {
		c.talk.Linef(console.Plain, "  %s (%s)", chat.RevealLine(file.Path), file.Summary())
	}
	if more := max(0, len(changes.Files)-listedFiles) + changes.Unlisted; more > 0 {
		c.talk.Linef(console.Dim, "  … and %d more", more)
	}
	if changes.Unlisted > 0 {
		c.talk.Linef(console.Yellow, "Undo covers only %d of them.", len(changes.Files))
	}
	if changes.Unwatched != "" {
		c.talk.Linef(console.Yellow, "Files that commands or agents changed are missing, as %s.", changes.Unwatched)
	}
	hint := "/diff shows the changes, and /undo [FILE] takes back those listed, but nothing else that ran."
	if c.talk != c.Out { // In `run`, which ends here.
		hint = "For /diff and /undo: dowser chat --resume " + c.id
	}
	c.talk.Line(console.Dim, hint)
}

// findFile returns the file that a typed path names, or the zero one.
func findFile(changes *chat.Changes, typed string) chat.FileChange {
	for _, path := range []string{typed, strings.Trim(typed, `"'`)} {
		if within, err := filepath.Rel(changes.Folder, path); err == nil {
			path = within
		}
		for _, file := range changes.Files {
			if file.Path == filepath.ToSlash(filepath.Clean(path)) {
				return file
			}
		}
	}
	return chat.FileChange{}
}

// diff shows the net changes of the last turn that made any, or the last to one file.
func (d *dialogue) diff(_ context.Context, typed string) error {
	item, err := d.host.Turns.LastChanges(d.id, func(changes *chat.Changes) bool { return typed == "" || findFile(changes, typed).Path != "" })
	switch {
	case err != nil:
		return err
	case item.ID == 0 && typed != "":
		return fmt.Errorf("no turn of this chat has changed %.200q", typed)
	case item.ID == 0:
		return errors.New("no turn of this chat has changed a file")
	}
	files := item.Changes.Files
	if typed != "" {
		files = []chat.FileChange{findFile(item.Changes, typed)}
	}
	for _, file := range files {
		d.talk.Linef(console.Bold, "%s (%s)", chat.RevealLine(file.Path), file.Summary())
		if file.NoDiff != "" {
			continue
		}
		diff, err := d.host.Changes.Diff(item.ID, file.Path)
		if err != nil {
			return err
		}
		printDiff(d.talk, diff, 0)
	}
	return nil
}

// undoLast takes back a refusal, if one has come since the last turn that changed files, or else that turn's changes.
func (d *dialogue) undoLast(ctx context.Context, typed string) error {
	isRefusalLast := len(d.undos) > 0 && d.undos[len(d.undos)-1].turnsWithChanges == d.turnsWithChanges
	if typed == "" && isRefusalLast {
		return d.undo(ctx, "")
	}
	item, err := d.host.Turns.LastChanges(d.id, func(changes *chat.Changes) bool {
		named := findFile(changes, typed).Path
		return slices.ContainsFunc(changes.Files, func(file chat.FileChange) bool { return !file.Undone && (typed == "" || file.Path == named) })
	})
	switch {
	case err != nil:
		return err
	case item.ID == 0 && typed != "":
		return fmt.Errorf("this chat has no change to %.200q left to undo", typed)
	case item.ID == 0:
		return d.undo(ctx, "")
	}
	outcome, err := d.host.Turns.Undo(item.ID, findFile(item.Changes, typed).Path)
	d.dropItemEvents()
	for _, path := range outcome.Undone {
		d.talk.Line(console.Green, "✓ Undid the change to "+chat.RevealLine(path))
	}
	for _, refusal := range outcome.Refused {
		d.talk.Line(console.Yellow, refusal)
	}
	return err
}

// dropItemEvents keeps the next turn from showing again the items that an Undo has changed.
func (d *dialogue) dropItemEvents() {
	d.taken = slices.DeleteFunc(append(d.taken, d.events.Take()...), func(event chat.Event) bool {
		return event.Item != nil && event.Item.Changes != nil
	})
}
