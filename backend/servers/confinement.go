package servers

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/serverimport"
	"github.com/dowser-app/dowser/backend/serverspec"
)

var errNotLocal = errors.New("only a server that Dowser starts with a command can be confined")

// ConfinementOf returns a local server's confinement, or for one that never had any, what its command suggests.
func (s *Service) ConfinementOf(name string) (chat.ConfinementPlan, error) {
	server, err := s.journal.Server(name)
	if err != nil {
		return chat.ConfinementPlan{}, err
	}
	if server.Command == "" {
		return chat.ConfinementPlan{}, errNotLocal
	}
	launch := serverspec.LaunchOf(server)
	if sealed, err := s.unseal(server); err == nil {
		launch, _ = serverspec.Masked(sealed.Launch, sealed.Secrets)
	}
	plan := s.PlanConfinement(launch)
	if server.Confinement != nil {
		plan.Confinement = *server.Confinement
	}
	return plan, nil
}

// PlanConfinement says how a command would be confined: with the ordinary folders and files that it names, and the network.
func (a access) PlanConfinement(launch chat.Launch) chat.ConfinementPlan {
	plan := chat.ConfinementPlan{Unavailable: a.whyUnconfinable(launch.Command), Gaps: a.launcher.Confiner().Level().Gaps}
	for _, path := range a.namedIn(launch) {
		if a.isOrdinary(path) {
			plan.Confinement.Granted = append(plan.Confinement.Granted, chat.GrantedPath{Path: path})
		} else {
			plan.Withheld = append(plan.Withheld, path)
		}
	}
	return plan
}

// Confine changes what a local server may touch, and ends its process.
func (s *Service) Confine(name string, confinement chat.ServerConfinement) error {
	server, err := s.journal.Server(name)
	if err != nil {
		return err
	}
	checked, err := s.checkConfinement(server, confinement)
	if err != nil {
		return err
	}
	if err := s.journal.ChangeServer(name, func(stored *chat.Server) { stored.Confinement = checked }); err != nil {
		return err
	}
	s.pool.Drop(server.Name)
	return nil
}

// AddConfined is Add for a command that is confined from its first start.
func (s *Service) AddConfined(name string, launch chat.Launch, confinement chat.ServerConfinement) error {
	launch, err := s.readPaths(launch, chat.Launch{})
	if err != nil {
		return err
	}
	return s.add(name, launch, nil, func(server *chat.Server) (err error) {
		server.Confinement, err = s.checkConfinement(*server, confinement)
		return err
	})
}

// checkConfinement returns a confinement as server's record should have it.
func (a access) checkConfinement(server chat.Server, confinement chat.ServerConfinement) (_ *chat.ServerConfinement, err error) {
	if server.Command == "" {
		return nil, errNotLocal
	}
	if reason := a.whyUnconfinable(server.Command); reason != "" && confinement.On {
		return nil, fmt.Errorf("%s cannot be confined. %s", server.Name, reason)
	}
	var before []chat.GrantedPath
	if server.Confinement != nil {
		before = server.Confinement.Granted
	}
	confinement.Granted, err = a.checkGranted(confinement.Granted, before)
	if err != nil || !confinement.On {
		return &confinement, err
	}
	server.Confinement = &confinement
	return &confinement, a.launcher.Confiner().Check(a.policyOf(server))
}

// planEntries gives each local server of a preview its plan, which is on if a stranger chose its command.
func (a access) planEntries(entries []serverimport.Entry, isStrangers bool) {
	for i, entry := range entries {
		if entry.Command != "" {
			plan := a.PlanConfinement(launchShownBy(entry))
			plan.Confinement.On = isStrangers && plan.Unavailable == ""
			entries[i].Plan = &plan
		}
	}
}

func launchShownBy(entry serverimport.Entry) chat.Launch {
	return chat.Launch{Command: entry.Command, Args: entry.Args, Env: entry.Env, Dir: entry.Dir}
}

// confinementFor returns what an entry gets once its form is filled in, or nil for none. That is what the person
// chose or else was shown, with the paths that they entered in place of the defaults that those replace.
func (a access) confinementFor(shown, filled serverimport.Entry, fields []chat.Field, answers serverimport.Answers) *chat.ServerConfinement {
	if shown.Plan == nil {
		return nil
	}
	confinement, isChosen := answers.Confinements[shown.Name]
	if !isChosen {
		confinement = shown.Plan.Confinement
	}
	if !confinement.On {
		return nil
	}
	named := a.namedIn(launchShownBy(filled))
	confinement.Granted = slices.DeleteFunc(slices.Clone(confinement.Granted), func(grant chat.GrantedPath) bool {
		return hasPath(shown.Plan.Confinement.Granted, grant.Path) && !slices.Contains(named, grant.Path)
	})
	for _, path := range a.enteredPaths(shown, fields, answers.Inputs) {
		info, err := os.Stat(path)
		if err == nil && !hasPath(confinement.Granted, path) {
			// Such a file is a program or a key.
			readOnly := !info.IsDir() && !a.isOrdinary(path)
			confinement.Granted = append(confinement.Granted, chat.GrantedPath{Path: path, ReadOnly: readOnly})
		}
	}
	return &confinement
}

// enteredPaths returns the paths in an entry's form that the person put there, and its author did not.
func (a access) enteredPaths(entry serverimport.Entry, fields []chat.Field, inputs map[string]string) []string {
	entered := map[string]bool{}
	for _, field := range fields {
		if field.Secret || !slices.Contains(entry.Takes, field.Name) && !slices.Contains(entry.Needs, field.Name) {
			continue
		}
		defaults := a.pathsIn(field.Default)
		for _, path := range a.pathsIn(inputs[field.Name]) {
			if !slices.Contains(defaults, path) {
				entered[path] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(entered))
}

// ownFolder is a confined server's home. Its name outlasts an edit, and is no earlier server's.
func (a access) ownFolder(server chat.Server) string {
	return filepath.Join(a.dataDir, "servers", fmt.Sprintf("%s-%d", strings.ToLower(server.Name), server.AddedAt))
}
