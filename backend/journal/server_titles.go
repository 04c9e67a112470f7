package journal

import (
	"cmp"

	"github.com/dowser-app/dowser/backend/chat"
)

// ServerTitle returns what a person calls the server of this name. See [chat.ServerTitles].
func (j *Journal) ServerTitle(name string) string {
	servers, _ := j.Servers() // The name will do.
	return cmp.Or(chat.ServerTitles(servers)[name], name)
}
