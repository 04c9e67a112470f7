package skills

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

const manifestFile = ".dowser.json"

// manifest is Dowser's record of a skill, kept in its folder.
type manifest struct {
	origin
	ID          string   `json:"id"`
	Description string   `json:"description"`
	InstalledAt int64    `json:"installedAt"`
	Paths       []string `json:"paths"`
	Place       place    `json:"place,omitzero"`

	name string
}

// Library is the folder of installed skills, each in a folder of its name. It
// reads the disk each time, since another Dowser may share it.
type Library struct {
	dir string
	mu  sync.RWMutex
}

// NewLibrary returns the library in dir, which the first install creates.
func NewLibrary(dir string) *Library { return &Library{dir: dir} }

func (l *Library) manifest(name string) (manifest, error) {
	found := manifest{name: name}
	if name == "" || notSlug().ReplaceAllString(name, "-") != name {
		return found, fmt.Errorf("no skill named %.100q is installed", name)
	}
	data, err := os.ReadFile(filepath.Join(l.dir, name, manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return found, fmt.Errorf("no skill named %.100q is installed", name)
	} else if err != nil {
		return found, err
	}
	if err := json.Unmarshal(data, &found); err != nil {
		return found, fmt.Errorf("the record of skill %s is damaged: %w", name, err)
	}
	return found, nil
}

// manifests passes over folders that are not Dowser's skills.
func (l *Library) manifests() ([]manifest, error) {
	entries, err := os.ReadDir(l.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var all []manifest
	for _, entry := range entries {
		if found, err := l.manifest(entry.Name()); err == nil {
			all = append(all, found)
		}
	}
	return all, err
}

// List returns the installed skills by name.
func (l *Library) List() ([]chat.Skill, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	all, err := l.manifests()
	list := make([]chat.Skill, len(all))
	for i, m := range all {
		list[i] = chat.Skill{Name: m.name, Description: m.Description, Source: m.Source, InstalledAt: m.InstalledAt}
	}
	return list, err
}

// Has says whether every skill of the offer is installed from its source.
func (l *Library) Has(offer chat.Offer) bool {
	if len(offer.Skills) == 0 {
		return false
	}
	l.mu.RLock()
	defer l.mu.RUnlock()
	all, _ := l.manifests() // What cannot be read is not installed.
	return !slices.ContainsFunc(offer.Skills, func(ref chat.SkillRef) bool {
		return !slices.ContainsFunc(all, func(m manifest) bool { return m.origin == originOf(offer.Source, ref) })
	})
}

// Previews returns the candidates' previews, each compared with its installed version.
func (l *Library) Previews(candidates []Candidate) ([]chat.SkillPreview, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	all, err := l.manifests()
	previews := make([]chat.SkillPreview, len(candidates))
	for i, candidate := range candidates {
		previews[i] = candidate.Preview
		previews[i].Files = append([]chat.SkillFile{}, candidate.Preview.Files...)
		at := slices.IndexFunc(all, func(m manifest) bool { return m.origin == candidate.origin })
		if at < 0 || candidate.Preview.Error != "" {
			continue
		}
		previews[i].Changes = changes(l.onDisk(all[at]), candidate.files)
		previews[i].Installed = len(previews[i].Changes) == 0
		if !previews[i].Installed {
			previews[i].Replaces = all[at].name
		}
	}
	return previews, err
}

// Read returns an installed skill's files, SKILL.md first.
func (l *Library) Read(name string) ([]chat.SkillFile, error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	found, err := l.manifest(name)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(filepath.Join(l.dir, name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	files := make([]chat.SkillFile, len(found.Paths))
	for i, path := range found.Paths {
		content, err := fs.ReadFile(root.FS(), path)
		if err != nil {
			return nil, fmt.Errorf("skill %s: %w", name, err)
		}
		files[i] = view(path, content)
	}
	return files, nil
}

// Install saves a candidate, whole or not at all, and returns its name here.
// It replaces only an earlier version of the same skill from the same place.
func (l *Library) Install(candidate Candidate) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	all, err := l.manifests()
	if err != nil {
		return "", err
	}
	scratch, err := l.scratch()
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	staged, old := filepath.Join(scratch, "new"), filepath.Join(scratch, "old")
	if err := stage(staged, candidate); err != nil {
		return "", err
	}
	at := slices.IndexFunc(all, func(m manifest) bool { return m.origin == candidate.origin })
	if at < 0 {
		// A rename onto a folder fails, so not even a race replaces a skill.
		name := l.freeName(candidate)
		return name, os.Rename(staged, filepath.Join(l.dir, name))
	}
	target := filepath.Join(l.dir, all[at].name)
	if err := os.Rename(target, old); err != nil {
		return "", err
	}
	if err := os.Rename(staged, target); err != nil {
		return "", errors.Join(err, os.Rename(old, target))
	}
	return all[at].name, nil
}

// scratch makes a hidden folder from which a rename is atomic.
func (l *Library) scratch() (string, error) {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(l.dir, ".work-")
}

func stage(dir string, candidate Candidate) error {
	record, err := json.Marshal(manifest{
		origin: candidate.origin, ID: candidate.Preview.ID, Description: candidate.Preview.Description,
		InstalledAt: time.Now().UnixMilli(), Paths: candidate.files.paths(), Place: candidate.place,
	})
	if err != nil {
		return err
	}
	for _, files := range []tree{candidate.files, {manifestFile: record}} {
		for name, content := range files {
			file := filepath.Join(dir, filepath.FromSlash(name))
			if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
				return err
			}
			if err := os.WriteFile(file, content, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *Library) freeName(candidate Candidate) string {
	name := candidate.Preview.Name
	for n := 2; ; n++ {
		if _, err := os.Lstat(filepath.Join(l.dir, name)); err != nil {
			return name
		}
		name = fmt.Sprintf("%s-%d", candidate.Preview.Name, n)
	}
}

// Remove deletes an installed skill.
func (l *Library) Remove(name string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, err := l.manifest(name); err != nil {
		return err
	}
	scratch, err := l.scratch()
	if err != nil {
		return err
	}
	return errors.Join(os.Rename(filepath.Join(l.dir, name), filepath.Join(scratch, "old")), os.RemoveAll(scratch))
}
