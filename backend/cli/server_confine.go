package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/serverimport"
)

// confineFlags are the flags that say what a local server may touch.
type confineFlags struct {
	confine, noConfine bool
	grant, grantRead   []string
	network, noNetwork bool
}

// register adds the flags that imply confinement.
func (f *confineFlags) register(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.grant, "grant", nil, "confine it, and let it read and change this `PATH`; repeatable")
	command.Flags().StringArrayVar(&f.grantRead, "grant-read", nil, "confine it, and let it read this `PATH`; repeatable")
	command.Flags().BoolVar(&f.noNetwork, "no-network", false, "confine it, and keep it off the network")
}

// registerForAdding adds the flags of a command that adds servers.
func (f *confineFlags) registerForAdding(command *cobra.Command) {
	command.Flags().BoolVar(&f.confine, "confine", false, "confine a command to its own folder, the paths that it is granted, and the network")
	f.register(command)
}

// wanted reports whether a flag asks for confinement.
func (f confineFlags) wanted() bool {
	return f.confine || f.noNetwork || len(f.grant)+len(f.grantRead) > 0
}

// apply returns a confinement as the flags change it.
func (f confineFlags) apply(h *host.Host, confinement chat.ServerConfinement) (chat.ServerConfinement, error) {
	confinement.On = (confinement.On || f.wanted()) && !f.noConfine
	confinement.NoNetwork = (confinement.NoNetwork || f.noNetwork) && !f.network
	for i, typed := range slices.Concat(f.grant, f.grantRead) {
		path, err := h.Servers.Grantable(typed)
		if err != nil {
			return confinement, err
		}
		confinement.Granted = append(without(confinement.Granted, path), chat.GrantedPath{Path: path, ReadOnly: i >= len(f.grant)})
	}
	return confinement, nil
}

// applyToPlans changes the plans of a preview as the flags say, and returns their confinements by name.
func (f confineFlags) applyToPlans(h *host.Host, entries []serverimport.Entry) (_ map[string]chat.ServerConfinement, err error) {
	confinements := map[string]chat.ServerConfinement{}
	for _, entry := range entries {
		if entry.Plan == nil {
			continue
		}
		entry.Plan.Confinement, err = f.apply(h, entry.Plan.Confinement)
		if err != nil {
			return nil, err
		}
		confinements[entry.Name] = entry.Plan.Confinement
	}
	return confinements, nil
}

func isUnconfined(entry serverimport.Entry) bool {
	return entry.Plan != nil && (!entry.Plan.Confinement.On || entry.Plan.Unavailable != "")
}

// printPlan says what an entry of a preview will be able to touch.
func printPlan(to *console.Printer, entry serverimport.Entry) {
	switch {
	case entry.Plan == nil, entry.Problem != "", entry.Installed, entry.Self:
	case entry.Plan.Unavailable != "":
		to.Line(console.Yellow, "    It cannot be confined. "+entry.Plan.Unavailable)
	case entry.Plan.Confinement.On:
		printConfinement(to, *entry.Plan, len(entry.Takes)+len(entry.Needs) > 0)
	}
}

func without(granted []chat.GrantedPath, path string) []chat.GrantedPath {
	return slices.DeleteFunc(slices.Clone(granted), func(grant chat.GrantedPath) bool { return grant.Path == path })
}

func (p *program) confineCommand() *cobra.Command {
	flags := confineFlags{confine: true}
	var revoked []string
	command := &cobra.Command{
		Use: "confine NAME", Short: "Confine a local server, or change what it may touch", Args: cobra.ExactArgs(1),
		Long: "Confine a local server to a folder of its own, the paths that it is granted, and the network.\n" +
			"The first time, it is granted the ordinary folders and files that its command names.",
		Example: `  dowser server confine files --grant ~/notes --no-network
  dowser server confine files --revoke ~/notes --network`,
		RunE: func(_ *cobra.Command, args []string) error {
			if flags.network && flags.noNetwork {
				return usageError{errors.New("give --network or --no-network, not both")}
			}
			return p.withHost(func(h *host.Host) error { return p.confineServer(h, args[0], flags, revoked) })
		},
	}
	flags.register(command)
	command.Flags().StringArrayVar(&revoked, "revoke", nil, "take back this granted `PATH`; repeatable")
	command.Flags().BoolVar(&flags.network, "network", false, "let it use the network again")
	return command
}

func (p *program) confineServer(h *host.Host, name string, flags confineFlags, revoked []string) error {
	plan, err := h.Servers.ConfinementOf(name)
	if err != nil {
		return err
	}
	for _, path := range revoked {
		if full, err := h.Servers.Grantable(path); err == nil { // One that is gone is named in full.
			path = full
		}
		rest := without(plan.Confinement.Granted, path)
		if len(rest) == len(plan.Confinement.Granted) {
			return fmt.Errorf("%s is not granted %s; `dowser server list --json` shows what is", name, path)
		}
		plan.Confinement.Granted = rest
	}
	plan.Confinement, err = flags.apply(h, plan.Confinement)
	if err != nil {
		return err
	}
	if err := h.Servers.Confine(name, plan.Confinement); err != nil {
		return err
	}
	p.Out.Linef(console.Plain, "Confined %s.", name)
	printConfinement(p.Out, plan, false)
	return nil
}

func (p *program) unconfineCommand() *cobra.Command {
	return p.changeCommand("unconfine NAME", "Let a local server run with all of your rights", "%s now runs with all of your rights.",
		func(h *host.Host, name string) error {
			plan, err := h.Servers.ConfinementOf(name)
			if err != nil {
				return err
			}
			plan.Confinement.On = false
			return h.Servers.Confine(name, plan.Confinement)
		})
}

// addConfined is `server add` with a flag that asks for confinement.
func (p *program) addConfined(h *host.Host, name string, launch chat.Launch, flags confineFlags) (err error) {
	plan := h.Servers.PlanConfinement(launch)
	plan.Confinement, err = flags.apply(h, plan.Confinement)
	if err != nil {
		return err
	}
	if err := h.Servers.AddConfined(name, launch, plan.Confinement); err != nil {
		return err
	}
	p.Out.Linef(console.Plain, "Added %s for all chats.", name)
	printConfinement(p.Out, plan, false)
	return noteServerSecrets(p.Err, h, name)
}

// printConfinement says what a confined server can touch. hasForm says that values are still to be entered.
func printConfinement(to *console.Printer, plan chat.ConfinementPlan, hasForm bool) {
	row := func(label, text string) { to.Linef(console.Plain, "    %-9s%s", label, text) }
	row("Confined", "to a folder of its own, and none of your files but those it is granted")
	for _, grant := range plan.Confinement.Granted {
		if grant.ReadOnly {
			row("Reads", quoteWords([]string{grant.Path}))
		} else {
			row("Changes", quoteWords([]string{grant.Path}))
		}
	}
	if hasForm {
		row("Changes", "any folder or file whose path you enter for it")
	}
	if plan.Confinement.NoNetwork {
		row("Network", "off, but for the first download of its package")
	} else {
		row("Network", "on; --no-network turns it off")
	}
	for _, path := range plan.Withheld {
		if len(without(plan.Confinement.Granted, path)) == len(plan.Confinement.Granted) {
			to.Linef(console.Yellow, "    It names %s, which it gets only with --grant or --grant-read.", quoteWords([]string{path}))
		}
	}
	if hasForm || slices.ContainsFunc(plan.Confinement.Granted, func(grant chat.GrantedPath) bool { return !grant.ReadOnly }) {
		to.Line(console.Dim, "    In a folder that it may change, it can add a file that other programs run, such as .envrc.")
	}
	for _, gap := range plan.Gaps {
		to.Line(console.Yellow, "    "+gap)
	}
}

// confinementJSON is the members of a server that say what it may touch.
type confinementJSON struct {
	Confined bool `json:"confined"`
	// Network is absent unless it is confined.
	Network     *bool    `json:"network,omitempty"`
	Granted     []string `json:"granted,omitempty"`
	GrantedRead []string `json:"granted_read,omitempty"`
}

func newConfinementJSON(server chat.Server) confinementJSON {
	if !server.IsConfined() {
		return confinementJSON{}
	}
	object := confinementJSON{Confined: true, Network: new(!server.Confinement.NoNetwork)}
	for _, grant := range server.Confinement.Granted {
		if grant.ReadOnly {
			object.GrantedRead = append(object.GrantedRead, grant.Path)
		} else {
			object.Granted = append(object.Granted, grant.Path)
		}
	}
	return object
}
