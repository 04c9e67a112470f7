package chat

import (
	"cmp"
	"strings"
)

// ServerTitles maps each server's name to what a person sees: its title, or else its name. A site
// chooses the title, so one that another server goes by too has the name added.
func ServerTitles(servers []Server) map[string]string {
	titles, uses := map[string]string{}, map[string]int{}
	for _, server := range servers {
		title := cmp.Or(RevealLine(strings.Join(strings.Fields(server.Title), " ")), server.Name)
		titles[server.Name] = title
		uses[strings.ToLower(title)]++
	}
	for name, title := range titles {
		if uses[strings.ToLower(title)] > 1 && title != name {
			titles[name] = title + " (" + name + ")"
		}
	}
	return titles
}
