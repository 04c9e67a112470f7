package builtin

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/confine"
	"github.com/dowser-app/dowser/backend/process"
)

// homeLifetime is how long a folder's caches outlast its last confined command.
const homeLifetime = 30 * 24 * time.Hour

const accessProperty = `"access": {"type": "string", "enum": ["default", "network", "unconfined"],
	"description": "Only if a result said that confinement stopped this command: asks the user to let it use the network, or to run it once unconfined"}`

// CanConfine returns a check of how well commands can be confined to a folder.
func CanConfine(paths config.Paths, environ []string) func(folder string) chat.Confinability {
	confiner := confine.New(environ)
	return func(folder string) chat.Confinability {
		if err := confiner.Check(folderPolicy(paths, folder)); err != nil {
			return chat.Confinability{Unavailable: err.Error()}
		}
		return chat.Confinability{Gaps: confiner.Level().Gaps}
	}
}

// folderPolicy gives each folder a home of its own, so that one project cannot poison another's caches.
func folderPolicy(paths config.Paths, folder string) confine.Policy {
	sum := sha256.Sum256([]byte(folder))
	return confine.Policy{
		Writable: []string{folder},
		Hidden:   []string{paths.DataDir, filepath.Dir(paths.ConfigFile)},
		Home:     filepath.Join(paths.DataDir, "command-homes", fmt.Sprintf("%x", sum[:12])),
		SetAside: true, Repository: true,
	}
}

func isConfined(call Call) bool {
	return call.Access == chat.AccessConfined || call.Access == chat.AccessNetwork
}

// confinementOf returns nil for a command that is to run unconfined.
func (w *workspace) confinementOf(call Call) *confine.Policy {
	if !isConfined(call) {
		return nil
	}
	policy := folderPolicy(w.paths, call.Folder)
	policy.Network = call.Access == chat.AccessNetwork
	removeUnusedHomes(policy.Home)
	return &policy
}

// removeUnusedHomes marks one home as used, and removes those beside it that have not been for long.
// It is best effort: a home is only caches, and the next command tries again.
func removeUnusedHomes(used string) {
	now := time.Now()
	_ = os.Chtimes(used, now, now)
	homes, _ := os.ReadDir(filepath.Dir(used))
	for _, home := range homes {
		if info, err := home.Info(); err == nil && now.Sub(info.ModTime()) > homeLifetime {
			_ = confine.RemoveHome(filepath.Join(filepath.Dir(used), home.Name()))
		}
	}
}

// askedAccess returns what a command's arguments ask for beyond confinement, or "".
func askedAccess(arguments json.RawMessage) chat.Access {
	var asked struct{ Access chat.Access }
	_ = json.Unmarshal(arguments, &asked) // What is no string asks for nothing.
	access := chat.Access(strings.ToLower(string(asked.Access)))
	if access != chat.AccessNetwork && access != chat.AccessUnconfined {
		return ""
	}
	return access
}

// explainConfinement says what part confinement had in a command that has ended: to
// the person only what is likely, and to the model also how to ask for more.
func explainConfinement(call Call, child *process.Process, failed bool, output string) (forPerson, forModel string) {
	if !isConfined(call) {
		return "", ""
	}
	notes := slices.Clone(child.SetAside())
	var advice string
	if failed {
		advice = `It ran confined: it can write only the folder (not .git) and read little else, ` +
			`$HOME is not the user's, /tmp starts empty, and it has no network unless the user allowed it. ` +
			`Only if that is why it failed, call again with "access": "network" or "unconfined", which asks the user.`
	}
	if denial := child.Denial(output); failed && denial != nil {
		obstacle := chat.Obstacle{Reason: denial.Reason, Needs: chat.AccessUnconfined}
		if denial.Network {
			obstacle.Needs = chat.AccessNetwork
		}
		if call.Obstructed != nil {
			call.Obstructed(obstacle)
		}
		notes = append(notes, "Confinement stopped it. "+obstacle.Reason)
		advice = fmt.Sprintf(`If the task needs that, call again with "access": %q, which asks the user.`, obstacle.Needs)
	}
	return sentences(notes...), sentences(append(notes, advice)...)
}

func sentences(all ...string) string { return strings.TrimSpace(strings.Join(all, " ")) }
