package serverimport

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	maxYAMLNodes = 200_000
	maxYAMLDepth = 100
)

var yamlLine = lazyregexp.New(`line \d+`)

func parseYAML(text string) (gjson.Result, error) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		// The parser's own message may quote a secret.
		return gjson.Result{}, fmt.Errorf("it is neither JSON nor valid YAML at %s", cmp.Or(yamlLine().FindString(err.Error()), "line 1"))
	}
	budget := maxYAMLNodes
	value := asJSON(&root, 0, &budget)
	if budget < 0 {
		return gjson.Result{}, errors.New("it is nested too deeply, or repeats too much")
	}
	return gjson.Parse(value), nil
}

// asJSON keeps each scalar as it is written, so that 1.10 and 007 stay themselves.
func asJSON(node *yaml.Node, depth int, budget *int) string {
	*budget -= 1 + len(node.Value)/256
	if depth > maxYAMLDepth || *budget < 0 {
		*budget = -1
		return "null"
	}
	var children []string
	for _, child := range node.Content {
		children = append(children, asJSON(child, depth+1, budget))
	}
	switch {
	case node.Kind == yaml.DocumentNode:
		return children[0]
	case node.Kind == yaml.AliasNode:
		return asJSON(node.Alias, depth+1, budget)
	case node.Kind == yaml.SequenceNode:
		return "[" + strings.Join(children, ",") + "]"
	case node.Kind == yaml.MappingNode:
		return mappingAsJSON(node, children)
	case node.Tag == "!!null":
		return "null"
	}
	return jsonString(node.Value)
}

// mappingAsJSON keeps a key that is written twice. A merged (<<) key yields to the mapping's own, and to an earlier one.
func mappingAsJSON(node *yaml.Node, children []string) string {
	var written []string
	var merged []gjson.Result
	has := map[string]bool{}
	for i := 0; i+1 < len(children); i += 2 {
		key := node.Content[i]
		if key.Tag == "!!merge" {
			merged = append(merged, gjson.Parse(children[i+1]).Array()...)
			continue
		}
		has[key.Value] = true
		written = append(written, jsonString(key.Value)+":"+children[i+1])
	}
	for _, other := range merged {
		eachMember(other, func(name string, value gjson.Result) {
			if !has[name] {
				has[name] = true
				written = append(written, jsonString(name)+":"+value.Raw)
			}
		})
	}
	return "{" + strings.Join(written, ",") + "}"
}

func jsonString(text string) string { return string(gjson.AppendJSONString(nil, text)) }
