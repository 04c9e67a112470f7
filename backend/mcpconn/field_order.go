package mcpconn

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// noteFieldOrder remembers the order of a listed tool's arguments, which decoding it loses.
func (c *Conn) noteFieldOrder(tool gjson.Result) {
	var names []string
	for name := range gjson.Get(tool.Get("inputSchema").String(), "properties").ForEach {
		names = append(names, name.Str)
	}
	c.fieldOrders.Store(tool.Get("name").String(), names)
}

// InputSchema returns the schema of one of Tools, with its arguments in the server's order.
func (c *Conn) InputSchema(tool *mcp.Tool) any {
	stored, _ := c.fieldOrders.Load(tool.Name)
	order, _ := stored.([]string)
	schema, _ := tool.InputSchema.(map[string]any)
	properties, _ := schema["properties"].(map[string]any)
	if len(properties) == 0 || slices.IsSorted(order) {
		return tool.InputSchema
	}
	unwritten := maps.Clone(properties)
	text := []byte("{")
	for _, name := range slices.Concat(order, slices.Sorted(maps.Keys(properties))) {
		if property, ok := unwritten[name]; ok {
			delete(unwritten, name)
			member, _ := json.Marshal(map[string]any{name: property}) // Cannot fail: it was decoded from JSON.
			text = append(append(text, member[1:len(member)-1]...), ',')
		}
	}
	text[len(text)-1] = '}'
	schema = maps.Clone(schema)
	schema["properties"] = json.RawMessage(text)
	return schema
}
