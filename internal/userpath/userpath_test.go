package userpath_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/userpath"
)

func TestAFolderIsFoundHoweverItWasCopied(t *testing.T) {
	home := t.TempDir()
	folder := filepath.Join(home, "My (old) work")
	require.NoError(t, os.Mkdir(folder, 0o700))
	for _, typed := range []string{
		folder, "~/My (old) work/", ` "~/My (old) work" `, "'" + folder + "'\r\n", "“" + folder + "”", "\u202a" + folder,
		`~/My\ \(old\)\ work`, "file://" + home + "/My%20(old)%20work",
	} {
		found, err := userpath.Folder(typed, home)
		require.NoError(t, err, typed)
		assert.Equal(t, folder, found, typed)
	}

	require.NoError(t, os.Mkdir(folder+" ", 0o700))
	assert.Equal(t, folder+" ", userpath.Read(folder+" ", home), "a name that really ends in a space")
}

func TestOnlyTheOwnHomeIsExpanded(t *testing.T) {
	home := userpath.Home([]string{"HOME=/old", "USERPROFILE=/home/ann", "HOME=/home/ann"})
	for short, long := range map[string]string{"~": "/home/ann", "~/a": "/home/ann/a", "~bob/a": "~bob/a", "a/~/b": "a/~/b", "/home/anna": "/home/anna"} {
		assert.Equal(t, long, userpath.Expand(short, home))
		assert.Equal(t, short, userpath.Shorten(long, home))
	}
	assert.Equal(t, "~/a", userpath.Expand("~/a", ""))
}

func TestAWrongPathIsNamed(t *testing.T) {
	home := t.TempDir()
	file := filepath.Join(home, "notes.txt")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	for typed, want := range map[string]string{
		"~/gone":        "there is no folder " + filepath.Join(home, "gone"),
		"~/notes.txt/a": "there is no folder " + filepath.Join(file, "a"),
		"~/notes.txt":   file + " is a file, not a folder",
		`""`:            "no folder was named",
	} {
		_, err := userpath.Folder(typed, home)
		assert.EqualError(t, err, want)
	}
	_, err := userpath.File("~", home)
	assert.EqualError(t, err, home+" is a folder, not a file")
}
