package adding_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/confine"
)

func TestWhatStrangersWroteIsConfinedToWhatThePersonSaw(t *testing.T) {
	if level := confine.New(nil).Level(); !level.Available() {
		t.Skip(level.Summary)
	}
	home := t.TempDir()
	for _, name := range []string{"a", "Documents", "tables", ".keys"} {
		require.NoError(t, os.Mkdir(filepath.Join(home, name), 0o700))
	}
	f := withDirectory(t, map[string]string{
		"oci":  `{"registryType":"oci","identifier":"ghcr.io/a/b:1.0"}`,
		"keys": `{"registryType":"npm","identifier":"b","version":"1.0.0","packageArguments":[{"type":"positional","valueHint":"folder","default":"~/.keys"}]}`,
	}, "HOME="+home, "PATH="+os.Getenv("PATH"), "TERM=dumb")

	plan := preview(f, bundleFile).Entries[0].Plan
	require.Equal(t, chat.ServerConfinement{On: true, Granted: []chat.GrantedPath{{Path: home + "/a"}, {Path: home + "/Documents"}}}, plan.Confinement)
	require.Contains(t, add(f, bundleFile, "tide-tables", map[string]string{"key": "hunter2-hunter2", "folders": home}), "whole home folder")
	require.Empty(t, add(f, bundleFile, "tide-tables", map[string]string{"key": "hunter2-hunter2", "folders": home + "/a:" + home + "/tables"}))
	want := &chat.ServerConfinement{On: true, Granted: []chat.GrantedPath{{Path: home + "/a"}, {Path: home + "/tables"}}}
	server := connect(f, "tide-tables").Server
	require.Equal(t, want, server.Confinement)

	t.Log("an edit keeps its confinement and its own folder")
	edited := chat.Launch{Command: server.Command, Args: append(server.Args, "--fast"), Dir: server.Dir, Env: map[string]string{"TIDES_KEY": ""}}
	require.NoError(t, f.Servers.Edit("tide-tables", edited))
	status := connect(f, "tide-tables")
	require.Empty(t, status.Error)
	require.Equal(t, want, status.Server.Confinement)
	folders, err := os.ReadDir(filepath.Join(f.Home, "servers"))
	require.NoError(t, err)
	require.Len(t, folders, 1)

	t.Log("a default that the form sends back is still its author's")
	require.Equal(t, []string{home + "/.keys"}, preview(f, "com.example/keys").Entries[0].Plan.Withheld)
	require.Empty(t, add(f, "com.example/keys", "keys", map[string]string{"folder": "~/.keys"}))
	require.Equal(t, &chat.ServerConfinement{On: true}, f.Status("keys").Server.Confinement)

	container := preview(f, "com.example/oci").Entries[0].Plan
	require.False(t, container.Confinement.On)
	require.Contains(t, container.Unavailable, "containers")
	for _, own := range []string{"npx -y notes", `{"mcpServers": {"notes": {"command": "npx"}}}`} {
		require.False(t, preview(f, own).Entries[0].Plan.Confinement.On, own)
	}
}
