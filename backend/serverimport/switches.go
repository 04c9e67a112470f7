package serverimport

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// switches is what another client has switched off. Where Dowser has no such
// switch, more is off here, never less.
type switches struct {
	off      bool
	offTools []string
	// limited says that only onlyTools are on.
	limited   bool
	onlyTools []string
}

func (s *switches) setTool(name string, on bool) {
	isIt := func(other string) bool { return other == name }
	s.offTools, s.onlyTools = slices.DeleteFunc(s.offTools, isIt), slices.DeleteFunc(s.onlyTools, isIt)
	if !on {
		s.offTools = append(s.offTools, name)
	} else if s.limited {
		s.onlyTools = append(s.onlyTools, name)
	}
}

// switches adds the entry's own switches to those that the list keeps elsewhere.
func (r *reader) switches(s switches) switches {
	s.off = s.off || r.flag("disabled", false) || !r.flag("enabled", true)
	for _, name := range slices.Concat(r.texts("disabledtools"), r.texts("excludetools")) {
		s.setTool(name, false)
	}
	for _, key := range []string{"enabledtools", "includetools", "availabletools"} {
		names := r.texts(key)
		// To Codex and Gemini an empty list means no tool, and to the others every tool.
		emptyMeansNone := key == "includetools" || r.client == codex
		if len(names) == 0 && (!emptyMeansNone || !member(r.entry, key).Exists()) {
			continue
		}
		s.limited = true
		for _, name := range names {
			name, _, _ = strings.Cut(name, "(") // Gemini allows name(arguments).
			s.onlyTools = append(s.onlyTools, name)
		}
	}
	if s.limited && len(s.onlyTools) == 0 {
		s.off = true
		r.notes = append(r.notes, "None of its tools is on there, so it is switched off.")
	}
	return s
}

// flag also reads YAML's yes and no.
func (r *reader) flag(key string, otherwise bool) bool {
	switch strings.ToLower(member(r.entry, key).String()) {
	case "":
		return otherwise
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
		return false
	}
	r.failf("%s must be true or false", key)
	return otherwise
}

// readSwitches reads the switches that a document keeps outside its entries.
func (l *list) readSwitches(root gjson.Result) {
	mcp, projects := member(root, "mcp"), member(root, "projects").Map()
	excluded := slices.Concat(member(mcp, "excluded").Array(), member(root, "excludemcpservers").Array())
	allowed := slices.Concat(member(mcp, "allowed").Array(), member(root, "allowmcpservers").Array())
	rules, agent := openCodeRules(root), member(root, "agent", "assistant")
	for i := range l.entries {
		entry := &l.entries[i]
		offInProject := member(projects[entry.project], "disabledmcpservers").Array()
		entry.switches.off = entry.isIn(excluded) || entry.isIn(offInProject) || len(allowed) > 0 && !entry.isIn(allowed)
		switch l.client {
		case openCode:
			entry.followOpenCode(rules)
		case zed:
			entry.followZed(agent)
		}
	}
}

func (e *listed) isIn(names []gjson.Result) bool {
	return slices.ContainsFunc(names, func(name gjson.Result) bool { return strings.EqualFold(name.Str, e.name) })
}

// toolRule switches the tools whose names, as SERVER_TOOL, match a pattern. The last match counts.
type toolRule struct {
	pattern string
	on      bool
}

func openCodeRules(root gjson.Result) (rules []toolRule) {
	eachMember(member(root, "tools"), func(pattern string, on gjson.Result) { rules = append(rules, toolRule{pattern, on.Bool()}) })
	permission := member(root, "permission")
	if permission.Str == "deny" {
		rules = append(rules, toolRule{"*", false})
	}
	eachMember(permission, func(pattern string, action gjson.Result) {
		rules = append(rules, toolRule{pattern, cmp.Or(action.Str, member(action, "*").Str) != "deny"})
	})
	return rules
}

var notIDRune = lazyregexp.New(`[^\w-]`)

func (e *listed) followOpenCode(rules []toolRule) {
	prefix := notIDRune().ReplaceAllString(e.name, "_") + "_"
	for _, rule := range rules {
		wildcard := strings.IndexAny(rule.pattern, "*?")
		if wildcard < 0 {
			if tool, isOurs := strings.CutPrefix(rule.pattern, prefix); isOurs {
				e.switches.setTool(tool, rule.on)
			}
			continue
		}
		head := rule.pattern[:wildcard]
		matches, _ := path.Match(rule.pattern, prefix) // A bad pattern matches nothing.
		switch {
		case matches && strings.HasSuffix(rule.pattern, "*"):
			e.switches = switches{off: e.switches.off, limited: !rule.on}
		case !rule.on && (strings.HasPrefix(prefix, head) || strings.HasPrefix(head, prefix)):
			e.switchOff("OpenCode switches off the tools that match " + rule.pattern + ", and Dowser has no patterns")
		}
	}
}

func (e *listed) switchOff(why string) {
	e.switches.off = true
	e.notes = append(e.notes, why+", so the server is switched off.")
}

// followZed takes the switches of the agent's default profile.
func (e *listed) followZed(agent gjson.Result) {
	name := cmp.Or(member(agent, "defaultprofile").Str, "write")
	profile := member(agent, "profiles").Map()[name]
	if all := member(profile, "enableallcontextservers"); all.Exists() {
		e.switches.limited = !all.Bool()
	} else {
		e.switches.limited = profile.Exists() && name != "write"
	}
	tools := member(member(profile, "contextservers").Map()[e.name], "tools")
	eachMember(tools, func(tool string, on gjson.Result) { e.switches.setTool(tool, on.Bool()) })
}

// readSwitchFiles reads the switches that the client of the list at file keeps in other files.
func (l *list) readSwitchFiles(file string, variables environment) {
	switch clientAt(file) {
	case gemini:
		l.followFile(filepath.Join(variables.geminiFolder(), "mcp-server-enablement.json"), func(entry *listed, root gjson.Result) {
			state := root.Map()[strings.ToLower(strings.TrimSpace(entry.name))]
			entry.switches.off = entry.switches.off || member(state, "enabled").Type == gjson.False
		})
	case claudeCode:
		own := cmp.Or(variables["CLAUDE_CONFIG_DIR"], filepath.Join(variables.home(), ".claude"))
		beside := filepath.Join(filepath.Dir(file), ".claude")
		for _, settings := range slices.Compact([]string{
			filepath.Join(own, "settings.json"), filepath.Join(beside, "settings.json"), filepath.Join(beside, "settings.local.json"),
		}) {
			l.followFile(settings, (*listed).followClaudeCode)
		}
	}
}

func (l *list) followFile(file string, follow func(entry *listed, root gjson.Result)) {
	if !filepath.IsAbs(file) {
		return
	}
	text, err := readFile(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(text) == "" {
		return
	}
	var root gjson.Result
	if err == nil {
		root, err = parseJSON(text)
	}
	for i := range l.entries {
		if err != nil {
			l.entries[i].switchOff("The switches in " + file + " cannot be read (" + err.Error() + ")")
		} else {
			follow(&l.entries[i], root)
		}
	}
}

func (e *listed) followClaudeCode(settings gjson.Result) {
	e.switches.off = e.switches.off || e.isIn(member(settings, "disabledmcpjsonservers").Array())
	server := "mcp__" + e.name
	for _, rule := range member(member(settings, "permissions"), "deny").Array() {
		tool, isOurs := strings.CutPrefix(rule.Str, server+"__")
		switch {
		case rule.Str == server, rule.Str == "mcp__*", isOurs && tool == "*":
			e.switches.off = true
		case isOurs && strings.Contains(tool, "*"):
			e.switchOff("Claude Code denies the tools that match " + tool + ", and Dowser has no patterns")
		case isOurs:
			e.switches.setTool(tool, false)
		}
	}
}
