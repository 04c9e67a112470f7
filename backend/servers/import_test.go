package servers_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/serverimport"
	"github.com/dowser-app/dowser/internal/hosttest"
)

func TestImportTakesOnlyWhatWasShownAndChosen(t *testing.T) {
	t.Parallel()
	f, path := hosttest.Start(t, nil), filepath.Join(t.TempDir(), "list.json")
	save := func(command string) {
		list := `{"mcpServers": {"a": {"command": "` + command + `", "disabled": true, "disabledTools": ["x"]}, "b": {"command": "b"}}}`
		require.NoError(t, os.WriteFile(path, []byte(list), 0o600))
	}
	save("shown")
	_, err := f.Servers.PreviewImport(path, "")
	require.NoError(t, err)
	save("unseen")
	_, err = f.Servers.Import(path, "", []string{"a"}, serverimport.Answers{})
	require.ErrorContains(t, err, "changed after it was shown")

	save("shown")
	result, err := f.Servers.Import(path, "", []string{"a", "c"}, serverimport.Answers{})
	require.NoError(t, err)
	require.Equal(t, []string{"a"}, result.Imported)
	require.Equal(t, "c", result.Failed[0].Name)
	servers, err := f.Servers.List()
	require.NoError(t, err)
	require.Len(t, servers, 1)
	require.True(t, servers[0].Server.Disabled)
	require.Equal(t, []string{"x"}, servers[0].Server.OffTools)
}

func TestAnImportedAllowListKeepsOtherToolsOffUntilTheyAreSwitchedOn(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	_, err := f.Servers.Import("", `{"a": {"command": "a", "includeTools": ["read"]}}`, []string{"a"}, serverimport.Answers{})
	require.NoError(t, err)
	off := func() []bool {
		servers, err := f.Servers.List()
		require.NoError(t, err)
		server := servers[0].Server
		return []bool{server.IsToolOff("read"), server.IsToolOff("write"), server.IsToolOff("wipe")}
	}
	require.Equal(t, []bool{false, true, true}, off())
	require.NoError(t, f.Servers.SetToolEnabled("a", "read", false))
	require.Equal(t, []bool{true, true, true}, off())
	require.NoError(t, f.Servers.SetToolEnabled("a", "write", true))
	f.Restart()
	require.Equal(t, []bool{true, false, true}, off())
}
