package format

import (
	"cmp"
	"encoding/json"
	"mime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/mod/semver"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var (
	knownVersion = lazyregexp.New(`^(0\.9|1\.\d+)$`)
	laterMajor   = lazyregexp.New(`^v?([2-9]|[1-9]\d)(\.|$)`)
	cardAddress  = lazyregexp.New(`(?i)(server-?cards?(\.json)?|/mcp\.json|/server\.json)/?($|\?)`)
	indexAddress = lazyregexp.New(`(?i)skills/index\.json($|\?)`)
	skillAddress = lazyregexp.New(`(?i)(^|/)skill\.md($|\?)`)
	// catalogAddress matches the two well-known names.
	catalogAddress = lazyregexp.New(`(?i)/(ai-catalog|ard)\.json($|\?)`)
)

// listsEntries recognises a home-made catalog that has a server or a skill.
func listsEntries(root node) bool {
	return !isCard(root) && slices.ContainsFunc(entriesOf(root).children(), func(entry node) bool {
		return entry.first("type", "mediaType", "protocol", "kind").Exists() && kindOf(entry) != KindOther
	})
}

func entriesOf(catalog node) node {
	return catalog.get("entries", "services", "resources", "items", "artifacts")
}

func (r *reader) readCatalog(catalog node, from Entry) {
	isARD := r.base != nil && strings.HasSuffix(r.base.Path, "/ard.json")
	version := catalog.get("specVersion")
	if major := laterMajor().FindStringSubmatch(version.text()); major != nil {
		r.problem(version, "version %s of the format is not supported, so no entry is read", major[1])
		return
	}
	if version.Exists() && !knownVersion().MatchString(version.Str) {
		r.problem(version, `"specVersion" must be a string such as "1.0"`)
	} else if !isARD {
		r.require(catalog, "specVersion")
	}
	r.require(catalog, "entries")
	if host := catalog.get("host"); host.IsObject() {
		r.require(host, "displayName")
	}
	entries := entriesOf(catalog)
	if !entries.IsArray() {
		r.problem(entries, "this must be an array")
	}
	listed := entries.children()
	r.checkIdentifiers(listed)
	newest := newestVersions(listed)
	for i, item := range listed {
		if !item.IsObject() {
			r.problem(item, "an entry must be an object")
			continue
		}
		r.checkEntry(item)
		r.readEntry(item, Entry{Depth: from.Depth + 1, Superseded: !newest[i]})
	}
}

// checkIdentifiers reports entries that neither identifier nor version tells apart.
func (r *reader) checkIdentifiers(entries []node) {
	seen := map[[2]string]bool{}
	for _, entry := range entries {
		identifier := entry.first("identifier", "id")
		key := [2]string{identifier.text(), entry.get("version").text()}
		if identifier.Exists() && seen[key] {
			r.problem(identifier, "the identifier %s is a duplicate: an earlier entry has it, with the same version", identifier.text())
		}
		seen[key] = true
	}
}

// newestVersions says of each entry whether no other one is a later version of it.
func newestVersions(entries []node) []bool {
	best := map[string]node{}
	identity := func(entry node) string { return entry.first("identifier", "id").text() + " " + string(kindOf(entry)) }
	for _, entry := range entries {
		if other, seen := best[identity(entry)]; !seen || compareVersions(entry, other) > 0 {
			best[identity(entry)] = entry
		}
	}
	newest := make([]bool, len(entries))
	for i, entry := range entries {
		newest[i] = !entry.first("identifier", "id").Exists() || compareVersions(entry, best[identity(entry)]) >= 0
	}
	return newest
}

func compareVersions(a, b node) int {
	version := func(entry node) string { return "v" + strings.TrimPrefix(entry.get("version").text(), "v") }
	byDate := a.get("updatedAt").Time().Compare(b.get("updatedAt").Time())
	if semver.IsValid(version(a)) && semver.IsValid(version(b)) {
		return cmp.Or(semver.Compare(version(a), version(b)), byDate)
	}
	return cmp.Or(byDate, strings.Compare(version(a), version(b)))
}

func kindOf(entry node) EntryKind {
	label := labelOf(entry)
	address := entry.first("url", "href").text()
	isPage := strings.Contains(label, "html")
	isGeneric := label == "" || strings.HasPrefix(label, "application/json")
	switch {
	case isOpenAPI(entry):
		return KindOther
	case strings.Contains(label, "ai-catalog"), strings.Contains(label, "/ard+"), isGeneric && catalogAddress().MatchString(address):
		return KindCatalog
	case strings.Contains(label, "skill"), !isPage && (skillAddress().MatchString(address) || indexAddress().MatchString(address)):
		return KindSkill
	case strings.Contains(label, "webmcp"), strings.Contains(label, "mcpb"):
		return KindOther
	case strings.Contains(label, "mcp"), fold(entry.get("protocol").text()) == "mcp",
		isGeneric && (cardAddress().MatchString(address) || LooksLikeEndpoint(address) || isCard(entry.get("data"))):
		return KindServer
	}
	return KindOther
}

func (r *reader) readEntry(item node, entry Entry) {
	identifier := item.first("identifier", "id").text()
	entry.Kind = kindOf(item)
	entry.Name = Plain(item.first("displayName", "title", "name").text(), maxTitle)
	entry.displayName = Plain(item.first("displayName", "title").text(), maxTitle)
	entry.Description = Plain(item.get("description").text(), maxProse)
	entry.URL, entry.Digest = r.resolve(item.first("url", "href")), r.readDigest(item)
	entry.shortName = Plain(identifier[strings.LastIndexAny(identifier, ":/")+1:], maxTitle)
	if isOpenAPI(item) {
		entry.Format = OpenAPI
	}
	data := item.get("data")
	if data.Type == gjson.String && entry.Kind != KindSkill && json.Valid([]byte(data.Str)) {
		data.Result = gjson.Parse(data.Str)
	}
	switch {
	case entry.Superseded:
		entry.Note = "a newer version is listed"
	case entry.Format == OpenAPI && entry.URL == "":
		entry.Note = "a description needs an address of its own"
	case entry.Kind == KindOther:
	case entry.Kind == KindCatalog && entry.Depth > MaxNesting:
		entry.Note = "it is nested too deeply"
		r.problem(item, "catalogs are read to a depth of %d", MaxNesting)
	case data.Type == gjson.JSON && r.readInline(data, entry):
		return
	case entry.Kind == KindSkill:
		r.listSkill(&entry, item.first("type", "mediaType", "kind").text(), data)
	case entry.Kind == KindServer && r.namesEndpoint(item, entry):
		entry.Offer, _ = r.readOffer(item, entry)
	case entry.URL == "":
		entry.Note = "it has no address"
	default:
		entry.Follow = true
	}
	entry.Name = cmp.Or(entry.Name, entry.shortName)
	r.add(entry, item)
}

// readInline reports whether data was of the entry's kind, and so stands for it.
func (r *reader) readInline(data node, entry Entry) bool {
	switch {
	case entry.Kind == KindServer:
		return r.readCards(data, entry)
	case entry.Kind == KindCatalog:
		r.readCatalog(data, entry)
	case data.get("skills").Exists():
		r.readSkillsIndex(data, entry)
	default:
		return false
	}
	return true
}

// namesEndpoint tells a live server, which must not be contacted, from its card.
func (r *reader) namesEndpoint(item node, entry Entry) bool {
	if entry.URL == "" {
		return len(remotesOf(item)) > 0
	}
	label := item.first("type", "mediaType").text()
	isDocument := cardAddress().MatchString(entry.URL) || documentAddress().MatchString(entry.URL)
	if isDocument || !LooksLikeEndpoint(entry.URL) && (strings.Contains(label, "/") || len(remotesOf(item)) == 0) {
		return false
	}
	r.problem(item.first("url", "href"), "this must be the address of a Server Card, not of the server itself")
	return true
}

func (r *reader) checkEntry(item node) {
	r.require(item, "identifier")
	label := item.first("type", "mediaType")
	if mediaType, _, _ := mime.ParseMediaType(label.text()); kindOf(item) == KindServer && label.Exists() && mediaType != CardType {
		r.problem(label, "a server's type is %s", CardType)
	}
	if fold(label.key) == "mediatype" {
		r.problem(label, `"mediaType" is now called "type"`)
	} else {
		r.require(item, "type")
	}
	if item.get("url").Exists() == item.get("data").Exists() {
		r.problem(item, `an entry must have exactly one of "url" and "data"`)
	}
}

// readDigest keeps a digest that it cannot read, so that the check fails.
func (r *reader) readDigest(item node) string {
	member := item.first("digest", "sha256")
	digest, ok := normalDigest(member.text())
	if member.Exists() && (digest != member.text() || member.key != "digest") {
		r.problem(member, `this must be "digest": "sha256:" and 64 lower-case hexadecimal digits`)
	}
	if !ok {
		return Plain(member.text(), maxTitle)
	}
	return digest
}
