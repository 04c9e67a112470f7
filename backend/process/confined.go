package process

import (
	"time"

	"github.com/dowser-app/dowser/backend/confine"
)

// supervisorGrace is how long a supervisor has to end its command, also on a busy computer.
const supervisorGrace = 10 * time.Second

// Confiner says what Spec.Confine enforces on this computer.
func (l *Launcher) Confiner() *confine.Confiner { return l.confiner }

// start starts p's command, confined if there is a policy.
func (l *Launcher) start(p *Process, policy *confine.Policy) (err error) {
	start := func() (err error) {
		p.tree, err = startTree(p.command)
		return err
	}
	if policy == nil {
		return start()
	}
	p.confined, err = l.confiner.Start(*policy, p.command, start)
	return err
}

// timeToEnd is how long a child has between being asked to end and being killed.
func (p *Process) timeToEnd() time.Duration {
	if p.confined != nil && p.confined.IsSupervised() {
		return supervisorGrace
	}
	return exitGrace
}

func (p *Process) leftNothing() bool { return p.confined != nil && p.confined.AllEnded() }

// Denial reads what a child that failed has printed. It returns nil unless confinement probably stopped it.
func (p *Process) Denial(output string) *confine.Denial {
	if p.confined == nil {
		return nil
	}
	return p.confined.Explain(output)
}

// SetAside has a sentence for each file that was renamed under confine.Policy.SetAside.
// It may be asked once Exited has closed.
func (p *Process) SetAside() []string { return p.setAside }
