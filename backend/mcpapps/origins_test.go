package mcpapps

import (
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
)

func TestANewStorageClosesTheOriginOfTheOld(t *testing.T) {
	s := startSandbox(t)
	mount := func(server string, storageID int64) (proxyURL, guestHost string) {
		guest := Guest{Server: server}
		if storageID != 0 {
			guest.Storage = &Storage{ID: storageID, Entries: func() ([]chat.AppStorageEntry, error) { return nil, nil }}
		}
		proxyURL, guestURL := mountApp(t, s, guest)
		return proxyURL, guestURL.Host
	}
	isOpen := func(host string) bool {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", host)
		return err == nil && connection.Close() == nil
	}
	_, otherServer := mount("other", 1)
	_, noStorage := mount("planner", 0)
	oldProxy, old := mount("planner", 2)
	_, current := mount("planner", 3)

	require.False(t, isOpen(old))
	require.Equal(t, http.StatusForbidden, get(t, oldProxy, "").status)

	_, late := mount("planner", 2)
	require.NotContains(t, []string{old, current}, late)
	for _, host := range []string{otherServer, noStorage, current} {
		require.True(t, isOpen(host), host)
	}
}
