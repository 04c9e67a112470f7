package main

import "github.com/dowser-app/dowser/backend/folders"

// Folders binds the choice of a chat's folder, and the files in it.
type Folders struct{ binding }

// RecentFolders lists the folders that were chosen, the latest first.
func (f *Folders) RecentFolders() ([]folders.RecentFolder, error) { return f.host.Folders.Recent() }

// CheckFolder returns the full path of a typed folder, or what is wrong with it.
func (f *Folders) CheckFolder(typed string) (string, error) { return f.host.Folders.Check(typed) }

// RememberFolder is CheckFolder that also makes it the most recent folder.
func (f *Folders) RememberFolder(typed string) (string, error) { return f.host.Folders.Choose(typed) }

// ForgetFolder takes a folder off the recent ones.
func (f *Folders) ForgetFolder(path string) error { return f.host.Folders.Forget(path) }

// CompleteFiles returns the names in a folder that could follow an @.
func (f *Folders) CompleteFiles(folder, typed string) (folders.Completions, error) {
	return f.host.Folders.Complete(folder, typed)
}

// ExistingPaths returns those of a reply's paths that are in a folder.
func (f *Folders) ExistingPaths(folder string, written []string) ([]string, error) {
	return f.host.Folders.Existing(folder, written)
}

// ViewPath reads what a reply's path names.
func (f *Folders) ViewPath(folder, written string) (folders.FileView, error) {
	return f.host.Folders.View(folder, written)
}

// RevealPath shows what a reply's path names in the system's file manager.
func (f *Folders) RevealPath(folder, written string) error {
	return f.host.Folders.Reveal(folder, written)
}
