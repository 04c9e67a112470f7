// Package confine limits what a child process may touch: the folders of a
// Policy, the system and the toolchains, and the network only if allowed.
//
// A Policy is first resolved into a plan of real paths and variables, which
// one backend for each system then enforces. A Confiner is safe for concurrent
// use. It looks for its backend once, when first asked.
package confine

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/dowser-app/dowser/internal/envvar"
)

// The backends, as Level.Backend and BackendVariable name them.
const (
	Bubblewrap = "bubblewrap"
	Landlock   = "landlock"
	Seatbelt   = "seatbelt"
	None       = "none"
)

// BackendVariable names the only backend that is tried, if it is set.
const BackendVariable = "DOWSER_CONFINEMENT"

// ErrUnavailable is why nothing can be started confined on this computer.
var ErrUnavailable = errors.New("this computer cannot confine commands")

// Policy says what a command may touch besides the system, the toolchains and
// a temporary folder of its own. All paths are absolute.
type Policy struct {
	// Writable are folders or files to read and write. What other programs run
	// from them, such as .git, stays read-only. The home folder is refused.
	Writable []string
	// Readable are folders or files to read. One that is missing is skipped.
	Readable []string
	// Hidden are Dowser's own folders. They cannot be read even inside a
	// writable one, but for the paths in them that the policy names.
	Hidden []string
	// Home is the command's home folder, where its caches last from one run to
	// the next. It is made if need be. With none, the command gets an empty one.
	Home string
	// Network allows connections to other computers, and to this one's ports.
	Network bool
	// SetAside renames the files that other programs would run, such as .envrc,
	// if they appear in a writable folder during the run. It suits a short
	// command: beside a server that runs for days, they may be the person's.
	SetAside bool
	// Repository lets the command read the rest of the git repository that a
	// writable folder is part of, which git needs in a subfolder or a worktree.
	Repository bool
}

// Level says what this computer enforces.
type Level struct {
	// Backend is None if nothing can be confined.
	Backend string
	// Summary says in whole sentences what is enforced, or why nothing is.
	Summary string
	// Gaps has a sentence for each part of the promise that this backend does
	// not keep. Show them wherever a person chooses confinement.
	Gaps []string
}

// Available reports whether commands can be confined.
func (l Level) Available() bool { return l.Backend != None }

// String is the summary, followed by the gaps.
func (l Level) String() string { return strings.Join(append([]string{l.Summary}, l.Gaps...), " ") }

// promise is what every backend enforces, but for its gaps.
const promise = "A confined command can write only its own folders, cannot read the rest of your home folder, and has no network unless you allow it."

// probeTimeout bounds the trial run of a backend.
const probeTimeout = 20 * time.Second

// backend enforces plans.
type backend interface {
	level() Level
	// start changes command as it needs to, and calls start, which starts it.
	start(p *plan, command *exec.Cmd, start func() error) error
}

// candidate is a backend that a system may have. probe says why it does not.
type candidate struct {
	name  string
	probe func() (backend, error)
}

// Confiner starts commands confined.
type Confiner struct {
	environ []string
	backend func() (backend, error)
}

// New returns a confiner for a Dowser that has this environment. It does no work yet.
func New(environ []string) *Confiner {
	c := &Confiner{environ: environ}
	c.backend = sync.OnceValues(c.findBackend)
	return c
}

func (c *Confiner) findBackend() (backend, error) {
	var reasons []string
	only := strings.ToLower(envvar.Get(c.environ, BackendVariable))
	for _, each := range candidates() {
		if only != "" && only != each.name {
			continue
		}
		found, err := each.probe()
		if err == nil {
			return found, nil
		}
		reasons = append(reasons, err.Error())
	}
	if only != "" {
		reasons = append(reasons, fmt.Sprintf("%s is set to %q", BackendVariable, only))
	}
	return nil, fmt.Errorf("%w: %s", ErrUnavailable, strings.Join(reasons, "; "))
}

// Level tries the backends at its first call, which starts a program.
func (c *Confiner) Level() Level {
	found, err := c.backend()
	if err != nil {
		reason := err.Error()
		return Level{Backend: None, Summary: strings.ToUpper(reason[:1]) + reason[1:] + "."}
	}
	return found.level()
}

// Check returns the error that Start would give for the policy's folders on this computer.
func (c *Confiner) Check(policy Policy) error {
	if _, err := c.backend(); err != nil {
		return err
	}
	_, err := writablePaths(policy, c.userHome())
	return err
}

// Start changes command so that it runs confined, and calls start, which must
// start it on the calling goroutine. command.Env must be complete. If the policy
// cannot be enforced, nothing starts.
func (c *Confiner) Start(policy Policy, command *exec.Cmd, start func() error) (*Run, error) {
	found, err := c.backend()
	if err != nil {
		return nil, err
	}
	if err := withholdOpenFiles(); err != nil {
		return nil, err
	}
	p, err := newPlan(policy, c.userHome(), command)
	if err != nil {
		return nil, err
	}
	command.Env, command.Dir = p.environ, p.dir
	run := &Run{plan: p, setsAside: policy.SetAside}
	if err := found.start(p, command, start); err != nil {
		run.Finish()
		return nil, err
	}
	return run, nil
}

// Run is a confined command that has started.
type Run struct {
	plan      *plan
	setsAside bool
}

// AllEnded reports whether the command and all that it started are known to have
// ended. Their process group can outlast them, until the system collects an orphan.
func (r *Run) AllEnded() bool {
	if r.plan.running == nil || r.plan.running.SetReadDeadline(time.Now().Add(time.Millisecond)) != nil {
		return false
	}
	_, err := r.plan.running.Read(make([]byte, 1))
	return errors.Is(err, io.EOF)
}

// IsSupervised reports whether the child is a supervisor. Asked to end, it ends the command by
// force itself. If it is killed first, what has left the process group lives on.
func (r *Run) IsSupervised() bool { return r.plan.supervised }

// Finish must be called once the command has ended. It removes the temporary
// folder, and returns a sentence for each file that it has set aside.
func (r *Run) Finish() (notes []string) {
	_ = r.plan.running.Close() // It may be nil.
	removeAll(r.plan.temp)
	if !r.setsAside {
		return nil
	}
	for _, folder := range r.plan.folders {
		notes = append(notes, r.plan.setAside(folder)...)
	}
	return notes
}
