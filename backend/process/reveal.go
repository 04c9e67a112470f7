package process

import "fmt"

// Reveal shows the folder that holds a full path in the system's file manager. It never opens the path itself.
func Reveal(path string) error {
	command := revealCommand(path)
	if err := command.Start(); err != nil {
		return fmt.Errorf("opening the file manager: %w", err)
	}
	// The file manager may outlive Dowser, so nobody waits for this: it only reaps.
	go func() { _ = command.Wait() }()
	return nil
}
