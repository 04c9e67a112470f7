package folders

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/dowser-app/dowser/backend/builtin"
)

const (
	maxCompletions = 50
	// An index is kept for keepFactor times as long as it took to make, and at least minKeep. So a new
	// file shows at once in a small folder, and a large folder is not read again for each key.
	keepFactor = 30
	minKeep    = 2 * time.Second
)

// Completions are the names that could follow an @.
type Completions struct {
	// Names come best first. A folder's ends in a slash.
	Names []string `json:"names"`
	// More counts the matches that are not among them.
	More int `json:"more"`
	// LeftOut says that git ignores something, and Cut that the folder was too large to read whole.
	LeftOut bool `json:"leftOut"`
	Cut     bool `json:"cut"`
}

type indexKey struct{ folder, start string }

// index does not change once it is made.
type index struct {
	builtin.Tree
	// folded has each of Names as it is compared, less a last slash.
	folded []string
}

// Complete returns the files and folders of folder that have the letters of typed, in order. If typed
// starts with the name of a folder, it looks only there, even if git ignores that folder.
func (s *Service) Complete(folder, typed string) (Completions, error) {
	files, err := s.open(folder)
	if err != nil {
		return Completions{}, err
	}
	defer files.Close()
	start, query := ".", filepath.ToSlash(typed)
	if dir, rest := path.Split(query); dir != "" {
		if name, info, err := files.Find(dir); err == nil && info.IsDir() {
			start, query = name, rest
		}
	}
	names, err := s.indexOf(files, indexKey{folder, start})
	if err != nil {
		return Completions{}, err
	}
	found := names.match(query)
	// An ignored file that is named outright.
	if name, info, err := files.Find(typed); err == nil && !info.IsDir() && !slices.Contains(found.Names, name) {
		found.Names = slices.Insert(found.Names, 0, name)
	}
	return found, nil
}

func (s *Service) indexOf(files builtin.Files, key indexKey) (*index, error) {
	s.mu.Lock()
	kept := s.indexes[key]
	s.mu.Unlock()
	if kept != nil {
		return kept, nil
	}
	made, err, _ := s.walks.Do(key.folder+"\x00"+key.start, func() (any, error) {
		began := time.Now()
		tree, err := files.Tree(s.options.Lifetime.Context(), key.start)
		if err != nil {
			return nil, err
		}
		made := newIndex(tree, key.start)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.indexes[key] = made
		time.AfterFunc(max(minKeep, keepFactor*time.Since(began)), func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.indexes, key)
		})
		return made, nil
	})
	if err != nil {
		return nil, err
	}
	return made.(*index), nil
}

func newIndex(tree builtin.Tree, start string) *index {
	made := &index{Tree: tree, folded: make([]string, len(tree.Names))}
	for i, name := range tree.Names {
		made.folded[i] = fold(strings.TrimSuffix(strings.TrimPrefix(name, start+"/"), "/"))
	}
	return made
}

// fold drops letter case, and joins the accents that macOS keeps apart.
func fold(text string) string { return norm.NFC.String(strings.ToLower(text)) }

func (x *index) match(query string) Completions {
	type match struct{ score, at int }
	order := func(a, b match) int { return cmp.Or(a.score-b.score, a.at-b.at) }
	query = fold(query)
	var best []match
	matches := 0
	for at, name := range x.folded {
		points, ok := score(name, query)
		if !ok {
			continue
		}
		matches++
		if len(best) < maxCompletions || points < best[len(best)-1].score {
			place, _ := slices.BinarySearchFunc(best, match{points, at}, order)
			best = slices.Insert(best[:min(len(best), maxCompletions-1)], place, match{points, at})
		}
	}
	found := Completions{Names: []string{}, More: matches - len(best), LeftOut: x.LeftOut > 0, Cut: x.Cut}
	for _, one := range best {
		found.Names = append(found.Names, x.Names[one.at])
	}
	return found
}

// score says how well a path fits a query; less is better. A file's own name counts
// before its folders, letters together before letters apart, and then a short path wins.
func score(name, query string) (int, bool) {
	if query == "" {
		return strings.Count(name, "/"), true
	}
	if !hasInOrder(name, query) {
		return 0, false
	}
	base := name[strings.LastIndexByte(name, '/')+1:]
	rank := 5
	switch {
	case base == query || strings.TrimSuffix(base, path.Ext(base)) == query:
		rank = 0
	case strings.HasPrefix(base, query):
		rank = 1
	case strings.Contains(base, query):
		rank = 2
	case strings.Contains(name, query):
		rank = 3
	case hasInOrder(base, query):
		rank = 4
	}
	return rank<<16 + len(name), true
}

func hasInOrder(text, letters string) bool {
	for _, letter := range letters {
		at := strings.IndexRune(text, letter)
		if at < 0 {
			return false
		}
		text = text[at+1:]
	}
	return true
}
