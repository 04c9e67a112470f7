package confine

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/filetree"
	"github.com/dowser-app/dowser/internal/userpath"
)

// explainLimit is how much of the end of a command's output is read for a cause.
const explainLimit = 64 << 10

// Denial is confinement's likely part in a failure.
type Denial struct {
	// Network is true if allowing the network would probably help.
	Network bool
	// Path is what the command could not read or write, if that is known.
	Path string
	// Reason is one or two whole sentences, for the person and the model.
	Reason string
}

// Explain reads what a command printed, and returns nil unless confinement
// probably stopped it. It is a guess: the command chooses what it prints.
func (r *Run) Explain(output string) *Denial {
	p := r.plan
	output = output[max(0, len(output)-explainLimit):]
	offline := regexp.MustCompile(`(?i)network is unreachable|ENETUNREACH|EAI_AGAIN|ENOTFOUND|(could not|couldn't|unable to|failed to) resolve (host|address|proxy)|` +
		`temporary failure (in name resolution|resolving)|name or service not known|nodename nor servname|dial (tcp|udp): lookup |failed to lookup address|` +
		`\(from versions: none\)|UnknownHostException|dns error|(connect|dial tcp|bind|listen|socket)\b.*(operation not permitted|EPERM)|proxyconnect |ProxyError`)
	if !p.network && offline.MatchString(output) {
		return needsNetwork()
	}
	refused := regexp.MustCompile(`(?i)read-only file system|EROFS|permission denied|EACCES|operation not permitted|EPERM|resource busy|EBUSY`)
	missing := regexp.MustCompile(`(?i)no such file|ENOENT|not found|cannot find|can't (open|cd)|does not exist`)
	paths := regexp.MustCompile(`'([^'\n]+)'|‘([^’\n]+)’|"([^"\n]+)"|` + "`([^`\n]+)`" + `|([^\s'"‘’():,=]*[/.][^\s'"‘’():,]+)`)
	for line := range strings.Lines(output) {
		isRefused := refused.MatchString(line)
		if !isRefused && !missing.MatchString(line) {
			continue
		}
		// Programs name themselves first, and the path last.
		for _, match := range slices.Backward(paths.FindAllStringSubmatch(line, 20)) {
			if denial := p.denialOf(absolute(strings.Join(match[1:], ""), p.dir), isRefused); denial != nil {
				return denial
			}
		}
	}
	return p.otherDenial(output)
}

func needsNetwork() *Denial {
	return &Denial{Network: true, Reason: "The command seems to need the network, which a confined command does not have."}
}

// denialOf says why the command could not use a path, if confinement is the cause.
func (p *plan) denialOf(path string, refused bool) *Denial {
	resolved := filetree.RealPath(path)
	if inHome, err := filepath.Rel(p.home, resolved); err == nil && filepath.IsLocal(inHome) && !refused && !userpath.Exists(resolved) {
		// It asked for ~/NAME, and its home folder is not the person's.
		resolved = filetree.RealPath(filepath.Join(p.userHome, inHome))
	}
	kind, _ := p.accessTo(resolved)
	name := strings.Join(strings.Fields(resolved), " ")
	switch {
	case kind == writable || filetree.Within(resolved, "/dev") || filetree.Within(resolved, "/proc"):
		return nil
	case refused && slices.ContainsFunc(p.borrowed, func(folder string) bool { return filetree.Within(resolved, folder) }):
		return needsNetwork()
	case kind == hidden && (refused || userpath.Exists(resolved)):
		return &Denial{Path: resolved, Reason: fmt.Sprintf("The command tried to use %s, which is outside the folders of a confined command.", name)}
	case !refused:
		return nil
	case slices.Contains(strings.Split(resolved, string(filepath.Separator)), ".git"):
		return &Denial{Path: resolved, Reason: "The command tried to change the git repository. A confined command can only read it, since git runs what its hooks and settings name."}
	case kind == guarded:
		return &Denial{Path: resolved, Reason: fmt.Sprintf("The command tried to change %s. A confined command can only read it, since other programs run what it holds.", name)}
	case !userpath.Exists(resolved) || !isProgram(resolved):
		return &Denial{Path: resolved, Reason: fmt.Sprintf("The command tried to change %s, which a confined command can only read.", name)}
	}
	return nil
}

// isProgram guesses whether a message names path as its speaker, not as its subject.
func isProgram(path string) bool { return filepath.Base(filepath.Dir(path)) == "bin" }

// otherDenial knows the failures whose messages name no path.
func (p *plan) otherDenial(output string) *Denial {
	lower := strings.ToLower(output)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
	}
	switch {
	case says("read-only file system") && says("/registry/", "/pkg/mod/") && len(p.borrowed) > 0:
		return needsNetwork()
	case says("read-only file system"):
		return &Denial{Reason: "The command tried to write outside its folder, which a confined command cannot."}
	case says("docker daemon", "docker.sock", "authentication agent", "open display", "missing x server", "failed to connect to bus", "dbus-launch"):
		return &Denial{Reason: "The command tried to reach another program on this computer, which a confined command cannot."}
	case says("no new privileges", "must be owned by uid 0", "sudo.conf is owned by"):
		return &Denial{Reason: "The command tried to gain rights, which a confined command cannot."}
	case !p.network && says("connection refused", "econnrefused", "couldn't connect to server", "could not connect to server"):
		return &Denial{Network: true, Reason: "The command could not connect. Without the network, a confined command reaches only the servers that it starts itself."}
	}
	return nil
}
