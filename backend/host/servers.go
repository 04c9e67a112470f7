package host

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/serverspec"
	"github.com/dowser-app/dowser/backend/toolbox"
)

// Servers returns every installed server. It connects to none.
func (h *Host) Servers() ([]chat.ServerStatus, error) {
	servers, err := h.journal.Servers()
	statuses := make([]chat.ServerStatus, len(servers))
	for i, server := range servers {
		statuses[i] = toolbox.Status(server, h.pool.Peek(server))
	}
	return statuses, err
}

// AddServer saves a server for all chats. It does not connect.
func (h *Host) AddServer(name string, launch chat.Launch) error {
	name, launch.URL = strings.TrimSpace(name), strings.TrimSpace(launch.URL)
	if err := errors.Join(serverspec.CheckName(name), serverspec.CheckLaunch(launch)); err != nil {
		return err
	}
	server, sealed := seal(launch, nil)
	server.Name, server.AllChats = name, true
	if err := h.saveWithSecrets(server, sealed, func() error { return h.journal.AddServer(server) }); err != nil {
		return err
	}
	return h.reviewNudges()
}

// RemoveServer disconnects a server and removes it with its secrets and grants.
func (h *Host) RemoveServer(name string) error {
	server, err := h.journal.Server(name)
	if err != nil {
		return err
	}
	// Secrets first: if the keyring refuses, the record is there to try again.
	if server.SecretID != "" {
		if err := h.vault.Delete(server.SecretID); err != nil {
			return fmt.Errorf("removing the secrets of %s: %w", server.Name, err)
		}
	}
	if err := h.journal.RemoveServer(server.Name); err != nil {
		return err
	}
	h.pool.Drop(server.Name)
	h.sidecar.Rearm()
	return h.reviewNudges()
}

// Reconnect starts a new connection to a server, in the background.
func (h *Host) Reconnect(name string) error {
	server, err := h.journal.Server(name)
	if err != nil {
		return err
	}
	h.pool.Drop(server.Name)
	h.pool.Get(server)
	return nil
}

// seal gives a server's secrets a vault entry that no other server ever had.
func seal(launch chat.Launch, known []string) (chat.Server, *serverspec.Sealed) {
	server, sealed := serverspec.Seal(launch, known)
	if sealed != nil {
		server.SecretID = "server/" + rand.Text()
	}
	return server, sealed
}

// saveWithSecrets puts a server's secrets in the vault and runs save, and takes
// them out again if that fails.
func (h *Host) saveWithSecrets(server chat.Server, sealed *serverspec.Sealed, save func() error) error {
	if sealed == nil {
		return save()
	}
	text, err := json.Marshal(sealed)
	if err != nil {
		return err
	}
	if err := h.vault.Set(server.SecretID, string(text)); err != nil {
		return fmt.Errorf("saving the server's secrets: %w", err)
	}
	if err := save(); err != nil {
		return errors.Join(err, h.vault.Delete(server.SecretID))
	}
	return nil
}

// resolve returns how to reach an installed server.
func (h *Host) resolve(server chat.Server) (mcpconn.Target, error) {
	if server.SecretID == "" {
		return h.target(server, nil)
	}
	text, err := h.vault.Get(server.SecretID)
	if errors.Is(err, secrets.ErrNotFound) {
		return mcpconn.Target{}, errors.New("its secrets are not in the keyring; unlock the keyring, or remove the server and add it again")
	} else if err != nil {
		return mcpconn.Target{}, fmt.Errorf("reading its secrets: %w", err)
	}
	var sealed serverspec.Sealed
	if json.Unmarshal([]byte(text), &sealed) != nil {
		return mcpconn.Target{}, errors.New("its secrets are damaged; remove the server and add it again")
	}
	return h.target(server, &sealed)
}

// target keeps a discovered server behind the address guard for good; an
// address that the user entered needs none.
func (h *Host) target(server chat.Server, sealed *serverspec.Sealed) (mcpconn.Target, error) {
	target := mcpconn.Target{Launch: chat.Launch{URL: server.URL, Command: server.Command, Args: server.Args}, Transport: h.direct}
	if sealed != nil {
		target.Launch, target.Redactor = sealed.Launch, secrets.NewRedactor(sealed.Secrets...)
	}
	switch {
	case server.Demo:
		address, err := h.onDemoSite(target.Launch.URL)
		if err != nil {
			return target, err
		}
		target.Launch.URL = address.String()
		target.Transport = h.guard.Transport(netguard.Policy{Allow: netguard.Allowlist{address.Host}})
	case server.Source != "":
		target.Transport = h.guard.Transport(netguard.Policy{Allow: h.config.Settings().DiscoveryAllowHosts})
	}
	return target, nil
}
