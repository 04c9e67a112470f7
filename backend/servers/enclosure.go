package servers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/confine"
	"github.com/dowser-app/dowser/backend/process"
)

// maxDownloadLines is how much of a failed download's output is reported.
const maxDownloadLines = 8

// whyUnconfinable returns a sentence on why a command cannot be confined, or "".
func (a access) whyUnconfinable(command string) string {
	if slices.Contains([]string{"docker", "podman", "nerdctl", "finch"}, filepath.Base(command)) {
		return "A confined program cannot reach the service that runs containers, so the container's own options decide what it can touch."
	}
	if level := a.launcher.Confiner().Level(); !level.Available() {
		return level.Summary
	}
	return ""
}

// policyOf returns what a confined server may touch.
func (a access) policyOf(server chat.Server) confine.Policy {
	policy := confine.Policy{Home: a.ownFolder(server), Hidden: []string{a.dataDir, a.configDir}, Network: !server.Confinement.NoNetwork}
	for _, grant := range server.Confinement.Granted {
		if grant.ReadOnly {
			policy.Readable = append(policy.Readable, grant.Path)
		} else {
			policy.Writable = append(policy.Writable, grant.Path)
		}
	}
	return policy
}

// enclosure starts one server confined.
type enclosure struct {
	*Service
	server chat.Server
}

// Start never starts the server unconfined.
func (e enclosure) Start(ctx context.Context, spec process.Spec) (*process.Process, error) {
	if reason := e.whyUnconfinable(spec.Command); reason != "" {
		return nil, fmt.Errorf("it is set to run confined, and was not started. %s To run it with all of your rights, switch off Confine %s",
			reason, e.howTo("unconfine", ""))
	}
	policy := e.policyOf(e.server)
	if filepath.Dir(spec.Dir) == e.BundlesDir() {
		policy.Writable = append(policy.Writable, spec.Dir)
	}
	if err := e.checkPaths(policy, spec.Dir); err != nil {
		return nil, err
	}
	removeUnfinished(policy.Home)
	environ := e.launcher.Environ(ctx)
	if policy.Network || e.IsCold() {
		if err := checkRegistries(spec, environ); err != nil {
			return nil, err
		}
	}
	variables := mirrorVariables(environ)
	for name := range spec.Env {
		maps.DeleteFunc(variables, func(other, _ string) bool { return strings.EqualFold(name, other) })
	}
	if !policy.Network {
		if err := e.download(ctx, spec, policy, variables); err != nil {
			return nil, err
		}
		// Without these they ask their registry even for what they have.
		variables["npm_config_offline"], variables["UV_OFFLINE"] = "true", "true"
	}
	maps.Copy(variables, spec.Env)
	spec.Env, spec.Confine = variables, &policy
	return e.launcher.Start(ctx, spec)
}

func (e enclosure) checkPaths(policy confine.Policy, dir string) error {
	for _, path := range policy.Writable {
		if _, err := os.Stat(path); err != nil && path != dir {
			return fmt.Errorf("%s, which it is granted, was not found. Put it back, or take it off the list %s", path, e.howTo("confine", " --revoke PATH"))
		}
	}
	holdsDir := func(path string) bool { return isWithin(resolved(dir), resolved(path)) }
	if dir != "" && !slices.ContainsFunc(slices.Concat(policy.Writable, policy.Readable), holdsDir) {
		return fmt.Errorf("it is confined, and is not granted %s, which it starts in. Grant that %s", dir, e.howTo("confine", " --grant PATH"))
	}
	return nil
}

// download fetches the package of a server that has no network. That run has the network, and none of the server's
// grants, arguments or keys. It is only for a new home folder: a used one may hold what the server has read.
func (e enclosure) download(ctx context.Context, server process.Spec, policy confine.Policy, mirrors map[string]string) error {
	args := downloadArgs(server.Command, server.Args)
	if _, err := os.Stat(policy.Home); err == nil || args == nil {
		return nil
	}
	variables := map[string]string{}
	maps.Copy(variables, server.Env)
	maps.DeleteFunc(variables, func(name, _ string) bool { return !isForDownloads(name) })
	maps.Copy(variables, mirrors)
	child, err := e.launcher.Start(ctx, process.Spec{
		Command: server.Command, Args: args, Env: variables,
		Confine: &confine.Policy{Home: policy.Home, Hidden: policy.Hidden, Network: true},
	})
	if err == nil {
		err = awaitDownload(ctx, child)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("its package was not downloaded: %w", err), confine.RemoveHome(policy.Home))
	}
	return nil
}

func awaitDownload(ctx context.Context, child *process.Process) error {
	defer child.Close()
	defer context.AfterFunc(ctx, child.Close)()
	var lines []string
	logged := make(chan struct{})
	go func() {
		defer close(logged)
		process.ReadLines(child.Stderr, func(line string) { lines = append(lines[max(0, len(lines)+1-maxDownloadLines):], line) })
	}()
	_, _ = io.Copy(io.Discard, child.Stdout) // The exit status says how it went.
	<-logged
	<-child.Exited()
	if child.State().Success() || ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%s\n%s", child.State(), strings.Join(lines, "\n"))
}

// downloadArgs returns the arguments with which npx or uvx fetches the package of a command,
// and does not start it. It returns nil for a command that it does not understand.
func downloadArgs(command string, args []string) []string {
	switch filepath.Base(command) {
	case "npx":
		if flags := packageFlags(args, "--package", "-p"); flags != nil {
			return slices.Concat([]string{"--yes"}, flags, []string{"--", "node", "--version"})
		}
	case "uvx":
		if flags := packageFlags(args, "--from", "--with", "--python", "-p"); flags != nil {
			return append(flags, "python", "--version")
		}
	}
	return nil
}

// packageFlags returns the flags that lead args and choose packages. The first of known is for the package itself.
func packageFlags(args []string, known ...string) (flags []string) {
	for i := 0; i < len(args); i++ {
		flag, value, hasValue := strings.Cut(args[i], "=")
		switch {
		case slices.Contains([]string{"-y", "--yes", "-q", "--quiet", "--silent", "--"}, args[i]):
		case slices.Contains(known, flag) && hasValue:
			flags = append(flags, flag, value)
		case slices.Contains(known, flag) && i+1 < len(args):
			i++
			flags = append(flags, flag, args[i])
		case strings.HasPrefix(flag, "-"):
			return nil
		case slices.Contains(flags, known[0]), known[0] == "--package" && len(flags) > 0:
			return flags
		default:
			return append(flags, known[0], args[i])
		}
	}
	return nil
}

// Explain says how to lift the limit that a failure of the server seems to have met.
func (e enclosure) Explain(child *process.Process, output string, ended bool) string {
	name, denial := e.server.Name, child.Denial(output)
	allowNetwork, grant := e.howTo("confine", " --network"), e.howTo("confine", " --grant PATH")
	isOffline := e.server.Confinement.NoNetwork
	switch {
	case isOffline && (strings.Contains(output, "ENOTCACHED") || strings.Contains(output, "network was disabled")):
		return fmt.Sprintf("%s is confined with no network, and needs a download. Allow the network for one start %s.", name, allowNetwork)
	case denial != nil && denial.Network:
		return fmt.Sprintf("%s is confined with no network, and seems to need it. Allow that %s.", name, allowNetwork)
	case denial != nil && slices.Contains(strings.Split(denial.Path, string(filepath.Separator)), ".git"):
		return fmt.Sprintf("%s is confined, so it can read a repository's .git folder but not change it. For that, switch off Confine %s.", name, e.howTo("unconfine", ""))
	case denial != nil && denial.Path != "":
		return fmt.Sprintf("%s is confined, and seems to need %s. Grant that, or its folder, %s.", name, denial.Path, grant)
	case denial != nil:
		return fmt.Sprintf("%s is confined, and seems to need a folder that it is not granted. Grant that %s.", name, grant)
	case ended && isOffline:
		return fmt.Sprintf("%s is confined, with no network. If it needs that or a folder, allow it %s.", name, e.howTo("confine", " --network --grant PATH"))
	case ended:
		return fmt.Sprintf("%s is confined. If it needs a folder, grant that %s.", name, grant)
	}
	return ""
}

// howTo ends a sentence that says where a server's confinement is changed.
func (e enclosure) howTo(command, flags string) string {
	return fmt.Sprintf("under Access in Settings > Servers, or run `dowser server %s %s%s`", command, e.server.Name, flags)
}
