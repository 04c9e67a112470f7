package cli

import (
	"cmp"

	"github.com/dowser-app/dowser/backend/host"
)

// serverTitle returns what a person calls the server of this name.
func serverTitle(h *host.Host, name string) string {
	titles, _ := h.Servers.Titles() // The name will do.
	return cmp.Or(titles[name], name)
}
