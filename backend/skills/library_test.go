package skills_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/skills"
)

func install(t *testing.T, library *skills.Library, candidate skills.Candidate) string {
	name, err := library.Install(candidate)
	require.NoError(t, err)
	return name
}

func TestWhatIsInstalledIsWhatWasShownAndCannotRun(t *testing.T) {
	dir := t.TempDir()
	library := skills.NewLibrary(dir)
	candidate := candidateOf(t, "shop.test", tarOf(t, skillMD, entry{name: "bin/run.sh", text: "#!/bin/sh\n"}, entry{name: "logo.png", text: "\x89PNG\x00"}))
	files, err := library.Read(install(t, library, candidate))
	require.NoError(t, err)
	require.Equal(t, candidate.Preview.Files, files)
	require.Equal(t, chat.SkillFile{Path: "logo.png", Size: 5}, files[2])
	script, err := os.Stat(filepath.Join(dir, "refunds", "bin", "run.sh"))
	require.NoError(t, err)
	require.Zero(t, script.Mode()&0o111)
}

func TestOnlyItsOwnSiteReplacesASkill(t *testing.T) {
	library := skills.NewLibrary(t.TempDir())
	require.Equal(t, "refunds", install(t, library, candidateOf(t, "shop.test", zipOf(t, skillMD, entry{name: "old.md"}))))
	require.Equal(t, "refunds-2", install(t, library, candidateOf(t, "other.test", refunds)))
	newer := candidateOf(t, "shop.test", refunds+"Be kind.\n")
	require.Equal(t, "refunds", install(t, library, newer))
	files, err := library.Read("refunds")
	require.NoError(t, err)
	require.Equal(t, newer.Preview.Files, files)

	require.True(t, library.Has(chat.Offer{Source: "shop.test", Skills: []chat.SkillRef{{Name: "listed"}}}))
	require.False(t, library.Has(chat.Offer{Source: "shop.test", Skills: []chat.SkillRef{{Name: "listed"}, {Name: "new"}}}))
	require.False(t, library.Has(chat.Offer{Source: "shop.test"}))
}

func TestRemoveTouchesOnlyAnInstalledSkill(t *testing.T) {
	dir := t.TempDir()
	library := skills.NewLibrary(dir)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "mine"), 0o700))
	name := install(t, library, candidateOf(t, "shop.test", refunds))
	for _, bad := range []string{"", ".", "mine", "mine/../refunds"} {
		require.ErrorContains(t, library.Remove(bad), "no skill named")
	}
	require.NoError(t, library.Remove(name))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, left, 1)
	list, err := library.List()
	require.NoError(t, err)
	require.Empty(t, list)
}
