package format

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const skillsSchema = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"

var skillName = lazyregexp.New(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// listSkill completes a catalog's entry for a skill, or for an index of skills.
func (r *reader) listSkill(entry *Entry, label string, data node) {
	address, _, _ := strings.Cut(entry.URL, "?")
	skill := &chat.SkillRef{Name: cmp.Or(entry.shortName, entry.Name), Description: entry.Description}
	file := skillFileAt(entry.URL)
	switch {
	case data.Type == gjson.String:
		skill.Inline, entry.Skill = data.Str, skill
	case address == "":
		entry.Note = "it has no address"
	case strings.EqualFold(path.Ext(address), ".json"), strings.Contains(strings.ToLower(label), "json") && !skillFile().MatchString(file):
		entry.Follow = true
	case !mayBeSkill(file, label):
		entry.Kind, entry.Note = KindOther, notASkill
	default:
		skill.URL, skill.Digest, entry.Skill = file, entry.Digest, skill
	}
}

func (r *reader) readSkillsIndex(index node, from Entry) {
	skills := index.get("skills")
	if !skills.IsArray() {
		r.problem(skills, "this must be an array")
	}
	if schema := index.get("$schema"); schema.Exists() && schema.Str != skillsSchema {
		r.problem(schema, `this "$schema" is unknown; version 0.2 has %s`, skillsSchema)
	}
	for _, item := range skills.children() {
		if !item.IsObject() {
			r.problem(item, "a skill must be an object")
			continue
		}
		name := item.first("name", "id", "title").text()
		if name == "" && skills.IsObject() {
			name = item.key
		}
		skill := &chat.SkillRef{Name: Plain(name, maxTitle), Description: Plain(item.get("description").text(), maxProse)}
		r.require(item, "name", "description")
		r.checkSkillName(item.get("name"))
		if item.get("files").IsArray() && !item.get("url").Exists() {
			r.locateFiles(skill, item)
		} else {
			r.require(item, "type", "url", "digest")
			if kind := item.get("type"); kind.Exists() && kind.Str != "skill-md" && kind.Str != "archive" {
				r.problem(kind, `this must be "skill-md" or "archive"`)
			}
			skill.URL, skill.Digest = r.locateSkill(item, index), r.readDigest(item)
		}
		entry := Entry{Kind: KindSkill, Name: skill.Name, Description: skill.Description, URL: skill.URL, Depth: from.Depth, Skill: skill}
		if skill.URL == "" {
			entry.Skill, entry.Note = nil, "it has no address"
		} else if !mayBeSkill(skill.URL, item.get("type").text()) {
			entry.Kind, entry.Skill, entry.Note = KindOther, nil, notASkill
		}
		r.add(entry, item)
	}
}

func (r *reader) checkSkillName(name node) {
	const maxLength = 64
	if name.Exists() && (!skillName().MatchString(name.Str) || len(name.Str) > maxLength) {
		r.problem(name, "the name %q must be at most %d lower-case letters, digits and single hyphens between them", Plain(name.text(), maxTitle), maxLength)
	}
}

// locateFiles reads version 0.1, in which files are relative to the skill's
// folder. Some publishers start from the index's folder instead.
func (r *reader) locateFiles(skill *chat.SkillRef, item node) {
	folder, files := skill.Name+"/", item.get("files").children()
	fromIndex := slices.ContainsFunc(files, func(file node) bool { return strings.EqualFold(file.text(), folder+"SKILL.md") })
	if fromIndex {
		r.problem(item.get("files"), "these paths must be relative to the skill's own folder")
	}
	locate := func(file string, at node) string {
		at.Result = gjson.Result{Type: gjson.String, Str: (&url.URL{Path: folder + file}).String()}
		return r.resolve(at)
	}
	skill.URL, skill.Files = locate("SKILL.md", item), map[string]string{}
	for _, file := range files {
		name, inFolder := strings.TrimPrefix(file.text(), "./"), true
		if fromIndex {
			name, inFolder = strings.CutPrefix(name, folder)
		}
		if strings.EqualFold(name, "SKILL.md") {
			skill.URL = locate(name, file)
		} else if inFolder && name != "" {
			skill.Files[name] = locate(name, file)
		}
	}
}
