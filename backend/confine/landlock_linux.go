package confine

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dowser-app/dowser/backend/confine/landlock"
)

// landlocked confines without namespaces, using this version of Landlock.
type landlocked struct {
	abi int
}

func probeLandlock() (backend, error) { return probeLandlockAt(landlock.ABI()) }

// probeLandlockAt runs a command that needs an answer from its supervisor.
func probeLandlockAt(abi int) (backend, error) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "/bin/sh", "-c", ": < /proc/self/stat")
	supervise(command, landlock.Plan{Read: systemPaths(), ABI: abi})
	if said, err := command.CombinedOutput(); err != nil {
		reason := strings.TrimPrefix(strings.TrimSpace(string(said)), landlock.FailurePrefix)
		return nil, fmt.Errorf("the kernel's Landlock cannot be used here (%s)", cmp.Or(reason, err.Error()))
	}
	return landlocked{abi: abi}, nil
}

// level is the same for every version, since the supervisor covers what older ones lack.
func (landlocked) level() Level {
	return Level{Backend: Landlock, Summary: promise, Gaps: []string{
		"It can tell that a file or a process outside exists, and learn a file's name, size and dates, but cannot read either.",
		"Other programs on this computer can connect to a port that it opens.",
	}}
}

func (l landlocked) start(p *plan, command *exec.Cmd, start func() error) error {
	limits := landlock.Plan{Temp: p.temp, Network: p.network, ABI: l.abi}
	for _, each := range p.rules {
		kind, _ := p.accessTo(each.path)
		around, _ := p.accessTo(filepath.Dir(each.path))
		switch {
		case kind == writable:
			limits.Write = append(limits.Write, each.path)
		case kind == hidden && around == writable:
			return fmt.Errorf("without bubblewrap, %s cannot be hidden from a command that may write the folder around it; choose another folder", each.path)
		case kind == hidden:
			limits.Hidden = append(limits.Hidden, each.path)
		case around == writable:
			limits.Protected = append(limits.Protected, each.path)
		default:
			limits.Read = append(limits.Read, each.path)
		}
	}
	supervise(command, limits)
	p.supervised = true
	return start()
}

func supervise(command *exec.Cmd, limits landlock.Plan) {
	command.Args, command.Env = landlock.Command(limits, command.Path, command.Args, command.Env)
	command.Path = command.Args[0]
}
