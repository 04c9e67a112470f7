package format

import (
	"cmp"
	"path"
	"strings"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const notASkill = "its address is that of a web page or a guide, not of a skill"

var (
	// githubPage matches GitHub's page about a repository, or a folder or file
	// of one, which publishers give for the thing itself.
	githubPage = lazyregexp.New(`^https://(?:www\.)?github\.com/([^/]+/[^/?]+?)(?:\.git)?(?:/(blob|raw|tree)/([^?]+?))?/?(?:\?.*)?$`)
	skillFile  = lazyregexp.New(`(?i)/[^/]+\.(md|markdown|zip|skill|tgz|tar\.gz)($|\?)`)
	// skillFolder matches a folder inside a folder of skills.
	skillFolder = lazyregexp.New(`(?i)skills/[^?]+/$`)
	pageAddress = lazyregexp.New(`(?i)(/|/llms[\w-]*\.txt|\.(html?|php|aspx?|pdf|xml|json|ya?ml))$`)
	skillLabel  = lazyregexp.New(`(?i)^$|skill|archive|markdown`)
)

// skillFileAt returns the address to download for the one that a publisher gave.
func skillFileAt(address string) string {
	match := githubPage().FindStringSubmatch(address)
	if match == nil {
		if skillFolder().MatchString(address) {
			return address + "SKILL.md"
		}
		return address
	}
	raw := "https://raw.githubusercontent.com/" + match[1] + "/" + cmp.Or(match[3], "HEAD")
	if skillFile().MatchString(raw) || match[2] != "tree" && path.Ext(match[3]) != "" {
		return raw
	}
	return raw + "/SKILL.md"
}

// mayBeSkill goes by the address, and by the label only where that could be anything.
func mayBeSkill(address, label string) bool {
	withoutQuery, _, _ := strings.Cut(address, "?")
	switch {
	case homePage().MatchString(withoutQuery), pageAddress().MatchString(withoutQuery):
		return false
	case skillFile().MatchString("/" + address):
		return true
	}
	return skillLabel().MatchString(label)
}

// locateSkill returns the address of an index's skill. A "path" may be that of a
// folder, and starts from the repository if the index names one on GitHub.
func (r *reader) locateSkill(item, index node) string {
	member := item.first("url", "href", "path")
	if fold(member.key) != "path" || strings.Contains(member.text(), "://") {
		return skillFileAt(r.resolve(member))
	}
	member.Str = member.text()
	if path.Ext(member.Str) == "" {
		member.Str = path.Join(member.Str, "SKILL.md")
	}
	repository := cmp.Or(repositoryOf(item), repositoryOf(index))
	if githubPage().MatchString(repository) {
		member.Str = strings.TrimSuffix(skillFileAt(repository), "/SKILL.md") + path.Join("/", member.Str)
	}
	return r.resolve(member)
}

func repositoryOf(object node) string {
	repository := object.get("repository", "repo")
	return cmp.Or(repository.text(), repository.get("url").text())
}
