package process

import "github.com/dowser-app/dowser/internal/userpath"

// Home returns the user's home folder, or "".
func (l *Launcher) Home() string { return userpath.Home(l.environ) }
