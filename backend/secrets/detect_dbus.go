//go:build !darwin && !windows

package secrets

import (
	"context"
	"slices"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	secretService = "org.freedesktop.secrets"
	busTimeout    = 10 * time.Second
)

// detectKeyring asks the session bus whether it has a Secret Service. Left to
// itself, go-keyring would launch a bus that outlives Dowser.
func detectKeyring() (bool, error) {
	ctx, cancel := context.WithTimeout(context.Background(), busTimeout)
	defer cancel() // Closes the connection too.
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if reachable := err == nil && bus.Auth(nil) == nil && bus.Hello() == nil; !reachable {
		return false, keyringError(ctx.Err())
	}
	for _, method := range []string{"ListNames", "ListActivatableNames"} {
		var names []string
		if err := bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus."+method, 0).Store(&names); err != nil {
			return false, keyringError(err)
		}
		if slices.Contains(names, secretService) {
			return true, nil
		}
	}
	return false, nil
}
