package layout_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(os.DirFS("../.."), name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := fs.Glob(os.DirFS("../.."), pattern)
	require.NoError(t, err)
	return names
}

// captures returns the first group of each match in text.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestTheLayoutTableMatchesTheTree(t *testing.T) {
	_, section, _ := strings.Cut(read(t, "docs/architecture.md"), "\n## Layout\n")
	section, _, _ = strings.Cut(section, "\n## ")
	listed := captures("`([^`]+)`", strings.Join(captures(`(?m)^\|([^|]+)\|`, section), " "))
	for _, name := range listed {
		assert.NotEmpty(t, glob(t, name), "the table lists %s, which does not exist", name)
	}
	for _, pattern := range []string{"cmd/*/*.go", "internal/*/*.go", "backend/*/*.go", "backend/*/*/*.go"} {
		for _, file := range glob(t, pattern) {
			require.Contains(t, listed, path.Dir(file), "the table lacks a package")
		}
	}
}

func TestTheReadmeListsEachPageOnce(t *testing.T) {
	assert.ElementsMatch(t, glob(t, "docs/*.md"), captures(`(?m)^\| \[[^]]+\]\(([^)]+)\)`, read(t, "README.md")))
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for _, page := range append(glob(t, "docs/*.md"), "README.md") {
		for _, link := range captures(`\]\(([^):]+)\)`, read(t, page)) {
			file, anchor, _ := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if assert.NotEmpty(t, glob(t, target), "%s links to %s", page, link) && anchor != "" {
				assert.Contains(t, anchors(read(t, target)), anchor, "%s links to %s", page, link)
			}
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range captures(`(?m)^#+ (.+)`, page) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return names
}
