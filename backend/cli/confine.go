package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
)

// startConfined does what --confine asks, or fails. A chat with no folder gets the current one.
func (p *program) startConfined(c *conversation) error {
	snapshot, err := c.host.Chats.Snapshot(c.id)
	if err != nil {
		return err
	}
	if setup := snapshot.Chat.Setup; setup.Folder == "" && setup.Agent == "" && !p.folderGiven {
		folder, err := os.Getwd()
		if err != nil {
			return err
		}
		if err := c.host.Agents.SetChatFolder(c.id, folder); err != nil {
			return err
		}
	}
	confinement, err := c.host.Tools.Confinement(c.id)
	if err != nil {
		return err
	}
	access := chat.AccessConfined
	if confinement.Network { // A resumed chat keeps it.
		access = chat.AccessNetwork
	}
	if err := c.host.Tools.SetConfinement(c.id, access); err != nil {
		return fmt.Errorf("--confine: %w", err)
	}
	return nil
}

// confine is /confine, which with no word only says how things stand.
func (d *dialogue) confine(_ context.Context, word string) error {
	levels := map[string]chat.Access{"on": chat.AccessConfined, "network": chat.AccessNetwork, "off": chat.AccessUnconfined}
	if word != "" {
		access, known := levels[strings.ToLower(word)]
		if !known {
			return errors.New("/confine takes on, network or off")
		}
		if err := d.host.Tools.SetConfinement(d.id, access); err != nil {
			return err
		}
	}
	confinement, err := d.host.Tools.Confinement(d.id)
	if err == nil {
		d.describeConfinement(confinement)
	}
	return err
}

func (d *dialogue) describeConfinement(confinement chat.Confinement) {
	switch {
	case confinement.Unavailable != "":
		d.talk.Linef(console.Yellow, "Commands cannot be confined: %s.", console.OneLine(confinement.Unavailable, remarkLimit))
	case !confinement.On:
		d.talk.Line(console.Dim, "Commands are not confined. /confine on confines them to the folder.")
	case confinement.Network:
		d.talk.Line(console.Dim, "Commands run confined to the folder, with the network, and need no approval. /confine off ends that.")
	default:
		d.talk.Line(console.Dim, "Commands run confined to the folder, with no network, and need no approval. /confine off ends that.")
	}
}
