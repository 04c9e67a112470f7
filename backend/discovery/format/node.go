package format

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxChildren bounds what is read of one array or object.
const maxChildren = 2000

// A node is a JSON value that knows where it stands.
type node struct {
	gjson.Result
	key  string
	path string
}

// fold makes serverUrl, server_url and Server-URL one word.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(text))
}

func (n node) child(key string, value gjson.Result) node {
	token := strings.ReplaceAll(strings.ReplaceAll(Plain(key, maxTitle), "~", "~0"), "/", "~1")
	return node{Result: value, key: key, path: n.path + "/" + token}
}

// children returns an array's elements or an object's members.
func (n node) children() []node {
	var all []node
	if n.Type == gjson.JSON {
		n.ForEach(func(key, value gjson.Result) bool {
			if n.IsArray() {
				key.Str = strconv.Itoa(len(all))
			}
			all = append(all, n.child(key.Str, value))
			return len(all) < maxChildren
		})
	}
	return all
}

// list reads a lone value as a list of one.
func (n node) list() []node {
	switch {
	case n.IsArray():
		return n.children()
	case n.Exists():
		return []node{n}
	}
	return nil
}

// get returns the member with the first of these names, however it is spelled.
func (n node) get(names ...string) node {
	var found gjson.Result
	key, rank := names[0], len(names)
	if n.IsObject() {
		n.ForEach(func(member, value gjson.Result) bool {
			spelled := fold(member.Str)
			for i, name := range names[:rank] {
				if value.Type != gjson.Null && strings.EqualFold(spelled, name) {
					found, key, rank = value, member.Str, i
					break
				}
			}
			return rank > 0
		})
	}
	return n.child(key, found)
}

// text returns the value of a string, a number or a boolean.
func (n node) text() string {
	if n.Type == gjson.JSON {
		return ""
	}
	return strings.TrimSpace(n.String())
}

// first returns the first of these members that has text.
func (n node) first(names ...string) node {
	for _, name := range names {
		if member := n.get(name); member.text() != "" {
			return member
		}
	}
	return n.child(names[0], gjson.Result{})
}

func (n node) says(answer bool) bool { return strings.EqualFold(n.text(), strconv.FormatBool(answer)) }
