package apps

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
	"github.com/dowser-app/dowser/internal/lifetime"
)

var errAppPaused = errors.New("this App is paused, because it stopped the window from responding")

// SandboxOrigin returns the only origin that the window's page may frame.
func (s *Service) SandboxOrigin() (string, error) {
	sandbox, err := s.sandbox.Get()
	if err != nil {
		return "", err
	}
	return sandbox.Origin(), nil
}

// Mount returns a frame, good for one mount, with an App.
func (s *Service) Mount(ctx context.Context, appID int64) (mcpapps.Frame, error) {
	return lifetime.Within(ctx, s.lifetime, func(ctx context.Context) (mcpapps.Frame, error) {
		app, err := s.storedApp(ctx, appID)
		if err != nil {
			return mcpapps.Frame{}, err
		}
		states, err := s.states(app.ChatID)
		if err != nil {
			return mcpapps.Frame{}, err
		}
		if slices.ContainsFunc(states, func(state chat.AppState) bool { return state.App.ItemID == appID && state.Paused }) {
			return mcpapps.Frame{}, errAppPaused
		}
		guest := mcpapps.Guest{Server: app.owner, Discovered: app.discovered, Meta: app.meta, HTML: func() (string, error) {
			page, err := s.journal.Page(app.Page)
			return page.HTML, err
		}}
		guest.Storage, err = s.storageOf(app.AppInstance)
		if err != nil {
			return mcpapps.Frame{}, err
		}
		for _, device := range app.devices {
			agreed, err := s.journal.Granted(app.grant(device))
			if err != nil {
				return mcpapps.Frame{}, err
			}
			if agreed {
				guest.Agreed = append(guest.Agreed, device)
			}
		}
		sandbox, err := s.sandbox.Get()
		if err != nil {
			return mcpapps.Frame{}, err
		}
		return sandbox.Mount(guest)
	})
}

// AllowDevices lets the Apps of an App's server, in that chat, use devices
// that this App has declared.
func (s *Service) AllowDevices(ctx context.Context, appID int64, devices []string) error {
	return s.lifetime.Do(ctx, func(ctx context.Context) error {
		app, err := s.storedApp(ctx, appID)
		if err != nil {
			return err
		}
		for _, device := range devices {
			if !slices.Contains(app.devices, device) {
				return fmt.Errorf("this App has not asked for %q", device)
			}
		}
		for _, device := range devices {
			err = errors.Join(err, s.journal.AddGrant(app.grant(device)))
		}
		return err
	})
}

// storedApp is what decides the terms on which an App runs.
type storedApp struct {
	chat.AppInstance
	meta    []byte
	devices []string
	// owner tells a server from another that later takes its name.
	owner      string
	discovered bool
}

func (s *Service) storedApp(ctx context.Context, appID int64) (storedApp, error) {
	instance, err := s.withPage(ctx, appID)
	if err != nil {
		return storedApp{}, err
	}
	page, err := s.journal.Page(instance.Page)
	if err != nil {
		return storedApp{}, err
	}
	// The App of a server that is gone gets the stricter policy, and an origin to itself.
	app := storedApp{AppInstance: instance, meta: page.Meta, owner: instance.Server + " " + instance.Page, discovered: true}
	if server, err := s.serverOf(instance); err == nil {
		identity := fmt.Appendf(nil, "%q %q %q %q", server.Name, server.URL, server.Command, server.Args)
		app.owner, app.discovered = fmt.Sprintf("%x", sha256.Sum256(identity)), server.Source != ""
	}
	app.devices, err = mcpapps.Devices(page)
	return app, err
}

func (a storedApp) grant(device string) chat.Grant {
	return chat.Grant{ChatID: a.ChatID, Server: a.Server, Subject: "App device", Scope: device, Fingerprint: a.owner}
}
