// Package serverspec has the rules for describing an MCP server: what it may
// be called, what makes a launch valid, and which parts of one are secret.
package serverspec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	maxNameLength = 64
	// maxDerivedLength leaves a tool's own name room in a provider's 64 characters.
	maxDerivedLength = 24
)

var (
	// A name may not end in _ either, or server__tool could be split two ways.
	validName   = lazyregexp.New(`^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$`)
	notNameText = lazyregexp.New(`[^a-z0-9]+`)
)

// CheckName says why a name cannot be a server's, if it cannot.
func CheckName(name string) error {
	if len(name) > maxNameLength || !validName().MatchString(name) || strings.Contains(name, chat.NameSeparator) {
		return fmt.Errorf("%q cannot be a server's name: use up to %d letters, digits, dots, hyphens and single underscores, with a letter or digit at each end", name, maxNameLength)
	}
	return nil
}

// FreeName derives a name for an offer that none of the servers has.
func FreeName(offer chat.Offer, servers []chat.Server) string {
	ownName := offer.Name[strings.LastIndex(offer.Name, "/")+1:]
	if slices.Contains([]string{"mcp", "server", "mcp-server"}, slug(ownName)) {
		ownName = ""
	}
	base := cmp.Or(slug(ownName), slug(offer.Title), slug(offer.Source), "server")
	name := base
	taken := func(server chat.Server) bool { return strings.EqualFold(server.Name, name) }
	for number := 2; slices.ContainsFunc(servers, taken); number++ {
		name = fmt.Sprintf("%s-%d", base, number)
	}
	return name
}

func slug(text string) string {
	text = strings.Trim(notNameText().ReplaceAllString(strings.ToLower(text), "-"), "-")
	return strings.TrimRight(text[:min(len(text), maxDerivedLength)], "-")
}
