package cli

import (
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/settings"
)

func (d *dialogue) greet() error {
	snapshot, err := d.host.Chats.Snapshot(d.id)
	if err != nil {
		return err
	}
	// Servers connect while the user types.
	if _, err := d.host.Tools.Catalog(d.id); err != nil {
		return err
	}
	if snapshot.DemoURL != "" {
		d.talk.Line(console.Accent, "This is a demo. Its site runs on this computer, and needs no model and no network.")
		d.talk.Line(console.Plain, "Discovery is on in this chat only. Type this to read the site's page, and say y to its offers:")
		d.talk.Linef(console.Bold, "\n  /fetch %s\n\n", snapshot.DemoURL)
	} else if d.Typed() {
		d.describeSetup(snapshot.Chat.Setup, d.host.Settings.View())
	}
	if d.Typed() {
		confinement, err := d.host.Tools.Confinements.Of(d.id)
		if err != nil {
			return err
		}
		if confinement.On {
			d.describeConfinement(confinement)
		}
		history, err := d.host.Chats.History()
		if err != nil {
			return err
		}
		d.Remember(history)
	}
	if d.Typed() && len(snapshot.Items) > 0 {
		d.recall(snapshot)
	}
	return nil
}

func (d *dialogue) describeSetup(setup chat.Setup, settings settings.View) {
	noteProblem(d.Err, settings)
	model := d.host.Models.Describe(d.id)
	switch {
	case setup.Agent != "":
		d.talk.Linef(console.Dim, "Dowser with the agent %s, discovery %s. /help lists the commands.", setup.Agent, settings.Values.DiscoveryMode)
	case model.Problem != "":
		d.talk.Linef(console.Yellow, "No model can answer: %s. /model lists the models.", model.Problem)
	case model.Name != "":
		d.talk.Linef(console.Dim, "Dowser with %s, discovery %s. /help lists the commands.", console.OneLine(model.Name, nameLimit), settings.Values.DiscoveryMode)
	default:
		d.talk.Line(console.Dim, "Dowser has no model yet (`dowser configure` sets one up). /fetch and /tool work without one; /help lists the commands.")
	}
	if setup.Folder != "" {
		d.talk.Linef(console.Dim, "Working in %s", console.OneLine(setup.Folder, remarkLimit))
	}
}

// recall shows where a resumed chat left off.
func (d *dialogue) recall(snapshot chat.Snapshot) {
	d.talk.Linef(console.Dim, "Continuing %q.", console.OneLine(snapshot.Chat.Title, nameLimit))
	last := snapshot.Items[len(snapshot.Items)-1]
	if last.Kind == chat.KindAssistant {
		d.talk.Stream(last.Text)
		d.talk.EndLine()
	}
	if last.Status == chat.StatusCancelled {
		d.talk.Line(console.Dim, "Stopped.")
	}
}
