package servers

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
)

func TestAServerIsColdUntilItHasConnected(t *testing.T) {
	e := enclosure{&Service{access: access{dataDir: t.TempDir()}}, chat.Server{Name: "notes"}}
	require.True(t, e.IsCold())
	writeBelow(t, e.ownFolder(e.server), ".npm/_cacache/half", "")
	require.True(t, e.IsCold(), "after a start that was cut short")
	e.Connected()
	require.False(t, e.IsCold())

	writeBelow(t, e.ownFolder(e.server), ".npm/_npx/update/node_modules/half", "")
	require.True(t, e.IsCold(), "after an update that was cut short")
	removeUnfinished(e.ownFolder(e.server))
	require.True(t, e.IsCold())
}

func TestOnlyAnInstallThatWasCutShortIsRemoved(t *testing.T) {
	home, outside := t.TempDir(), t.TempDir()
	installs := filepath.Join(home, ".npm", "_npx")
	for _, file := range []string{"whole/package.json", "whole/node_modules/a/index.js", "half/node_modules/a/index.js"} {
		writeBelow(t, installs, file, "")
	}
	writeBelow(t, outside, "node_modules/kept", "")
	if err := os.Symlink(outside, filepath.Join(installs, "link")); err != nil {
		t.Skip(err)
	}
	removeUnfinished(home)
	require.NoDirExists(t, filepath.Join(installs, "half"))
	require.FileExists(t, filepath.Join(installs, "whole/node_modules/a/index.js"))
	require.FileExists(t, filepath.Join(outside, "node_modules/kept"))
}
