package agent

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const maxAliasLength = 64

// alias returns the name under which a model sees a tool: its catalog name if
// providers accept that, else a hash of it followed by as much of its end as
// fits. It depends on nothing else, so it is the same in every request.
func alias(catalogName string) string {
	clean := strings.Map(func(r rune) rune {
		if isLetter(r) || (r >= '0' && r <= '9') || r == '-' {
			return r
		}
		return '_'
	}, catalogName)
	if clean == catalogName && clean != "" && isLetter(rune(clean[0])) && len(clean) <= maxAliasLength {
		return clean
	}
	sum := sha256.Sum256([]byte(catalogName))
	prefix := fmt.Sprintf("t%x_", sum[:4])
	return prefix + clean[max(0, len(clean)-(maxAliasLength-len(prefix))):]
}

func isLetter(r rune) bool { return (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') }

// catalogName finds the tool that a model named, also in other letter case, behind
// a namespace or without its server, if only one tool can be meant. A name that
// the model made up is passed on, and the call then fails with an explanation.
func catalogName(tools []chat.Tool, name string) string {
	for _, tool := range tools {
		if alias(tool.CatalogName) == name {
			return tool.CatalogName
		}
	}
	written := looseName(namespace().ReplaceAllString(strings.TrimSpace(name), ""))
	var meant []string
	for _, tool := range tools {
		if written != "" && (written == looseName(tool.CatalogName) || written == looseName(tool.Name)) {
			meant = append(meant, tool.CatalogName)
		}
	}
	if len(meant) == 1 {
		return meant[0]
	}
	return name
}

// namespace matches what some chat templates put before and after a tool's name.
var namespace = lazyregexp.New(`^(functions|tools|default_api)[.:]|<\|.*$`)

// looseName makes read_file, ReadFile and read-file one name.
func looseName(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", ".", "").Replace(name))
}
