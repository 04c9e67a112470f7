package host

import (
	"context"

	"github.com/dowser-app/dowser/backend/mcpapps"
)

// SandboxOrigin returns the only origin that the window's page may frame.
func (h *Host) SandboxOrigin() (string, error) {
	sandbox, err := h.sandbox.get()
	if err != nil {
		return "", err
	}
	return sandbox.Origin(), nil
}

// OpenApp returns a frame, good for one mount, with an item's stored App.
func (h *Host) OpenApp(ctx context.Context, itemID int64) (mcpapps.Frame, error) {
	return within(ctx, h, func(ctx context.Context) (mcpapps.Frame, error) {
		item, err := h.toolbox.AppItem(itemID)
		if err != nil {
			return mcpapps.Frame{}, err
		}
		page, err := h.toolbox.Page(ctx, item)
		if err != nil {
			return mcpapps.Frame{}, err
		}
		sandbox, err := h.sandbox.get()
		if err != nil {
			return mcpapps.Frame{}, err
		}
		// The App of a server that is gone gets the stricter policy.
		server, err := h.journal.Server(item.Call.Server)
		return sandbox.Mount(mcpapps.Guest{Server: item.Call.Server, Discovered: err != nil || server.Source != "", Page: page})
	})
}
