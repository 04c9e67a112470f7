package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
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
	confinement, err := c.host.Tools.Confinements.Of(c.id)
	if err != nil {
		return err
	}
	access := chat.AccessConfined
	if confinement.Network { // A resumed chat keeps it.
		access = chat.AccessNetwork
	}
	if err := c.setConfinement(access); err != nil {
		return fmt.Errorf("--confine: %w", err)
	}
	return nil
}

// resume is withSetup for a chat that exists. It warns if another folder or agent ends the chat's confinement.
func (p *program) resume(ctx context.Context, c *conversation, use func(*conversation) error) error {
	before, err := c.host.Tools.Confinements.Of(c.id)
	if err != nil {
		return err
	}
	return p.withSetup(ctx, c, func(c *conversation) error {
		now, err := c.host.Tools.Confinements.Of(c.id)
		if err != nil {
			return err
		}
		if before.On && !now.On {
			c.Err.Line(console.Red, "This chat is no longer confined, since its folder or its agent has changed.")
		}
		return use(c)
	})
}

// setConfinement also says what this computer does not enforce.
func (c *conversation) setConfinement(access chat.Access) error {
	if err := c.host.Tools.Confinements.Set(c.id, access); err != nil || access == chat.AccessUnconfined {
		return err
	}
	snapshot, err := c.host.Chats.Snapshot(c.id)
	if err != nil {
		return err
	}
	if can := c.host.Tools.Confinements.Check(snapshot.Chat.Setup.Folder); can.Notes() != "" {
		c.Err.Line(console.Dim, can.Notes())
	}
	return nil
}

// confine is /confine, which with no word only says how things stand.
func (d *dialogue) confine(ctx context.Context, word string) error {
	var err error
	switch strings.ToLower(word) {
	case "":
	case "on":
		err = d.setConfinement(chat.AccessConfined)
	case "network":
		err = d.setConfinement(chat.AccessNetwork)
	case "off":
		err = d.setConfinement(chat.AccessUnconfined)
	case "lift":
		return d.rerunUnconfined(ctx)
	default:
		err = errors.New("/confine takes on, network, off or lift")
	}
	if err != nil {
		return err
	}
	confinement, err := d.host.Tools.Confinements.Of(d.id)
	if err == nil {
		d.describeConfinement(confinement)
	}
	return err
}

// rerunUnconfined asks to run the chat's last confined command once more, unconfined.
func (d *dialogue) rerunUnconfined(ctx context.Context) error {
	confinement, err := d.host.Tools.Confinements.Of(d.id)
	if err != nil {
		return err
	}
	if !confinement.On {
		return errors.New("this chat is not confined")
	}
	snapshot, err := d.host.Chats.Snapshot(d.id)
	if err != nil {
		return err
	}
	for _, item := range slices.Backward(snapshot.Items) {
		if item.Call == nil || item.Call.Access == "" {
			continue
		}
		var arguments map[string]any
		if err := json.Unmarshal(item.Call.Arguments, &arguments); err != nil {
			return err
		}
		arguments["access"] = chat.AccessUnconfined
		text, _ := json.Marshal(arguments) // Cannot fail: it was just decoded from JSON.
		turn, err := d.host.Turns.RunTool(d.id, item.Call.CatalogName, text)
		if err != nil {
			return err
		}
		return d.follow(ctx, turn)
	}
	return errors.New("no command has run confined in this chat")
}

func (c *conversation) describeConfinement(confinement chat.Confinement) {
	switch {
	case !confinement.On:
		c.talk.Line(console.Dim, "Commands are not confined. /confine on confines them to the folder.")
	case confinement.Network:
		c.talk.Line(console.Dim, "Commands run confined to the folder, with the network, and need no approval. /confine off ends that.")
	default:
		c.talk.Line(console.Dim, "Commands run confined to the folder, with no network, and need no approval. /confine off ends that.")
	}
}

// showWayPast says what the person can do about a command that confinement stopped.
func (c *conversation) showWayPast(obstacle chat.Obstacle) {
	way := "/confine lift offers to run it once unconfined."
	if obstacle.Needs == chat.AccessNetwork {
		way = "/confine network allows the network in this chat."
	}
	if c.talk == c.Err { // In `run`, which takes no such command.
		way = "In `dowser chat --resume " + c.id + "`, " + way
	}
	c.talk.Line(console.Dim, "  "+way)
}
