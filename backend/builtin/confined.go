package builtin

import (
	"errors"

	"github.com/dowser-app/dowser/backend/config"
)

// CanConfine returns a check that says why no command can be confined to a folder, or gives nil.
func CanConfine(config.Paths, []string) func(folder string) error {
	return func(string) error { return errors.New("this version confines no command") }
}
