package toolsearch

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	// ToolName is the built-in tool that loads others. Its result lists their
	// catalog names in structuredContent.tools.
	ToolName = "search_tools"
	// MaxResults is how many tools one search loads.
	MaxResults = 8
	// MaxTools is the most definitions that a request carries.
	MaxTools = 64

	// maxTokens is the most that a catalog may cost and still be offered whole.
	maxTokens = 32_000
	// maxRecent tools stay loaded after a search or a call, and none but the
	// latest takes a request past comfortable.
	maxRecent, comfortable = 24, 40
	// freshMessages is for how many of the user's messages a server counts as just installed.
	freshMessages = 3
)

// Offer returns the tools for a chat's next request, in the catalog's order,
// and those left to be found with [ToolName], which is offered only if any are.
func Offer(tools []chat.Tool, transcript []chat.Item) (offered, deferred []chat.Tool) {
	others := slices.DeleteFunc(slices.Clone(tools), func(tool chat.Tool) bool { return tool.CatalogName == ToolName })
	if len(others) <= MaxTools && cost(others) <= maxTokens {
		return others, nil
	}
	chosen := selection{}
	chosen.add(MaxTools, where(tools, func(tool chat.Tool) bool { return tool.Server == "" })...)
	recent := recentlyUsed(tools, transcript)
	chosen.add(MaxTools, recent[:min(len(recent), MaxResults)]...)
	for i, server := range justInstalled(tools, transcript) {
		limit := comfortable
		if i == 0 {
			limit = MaxTools
		}
		if !chosen.add(limit, server...) {
			best := Rank(server, lastMessage(transcript))
			chosen.add(limit, best[:min(len(best), MaxResults)]...)
		}
	}
	for _, tool := range slices.Concat(where(tools, ofMountedApp), recent) {
		if tool.Tokens+chosen.cost() <= maxTokens {
			chosen.add(comfortable, tool)
		}
	}
	isChosen := func(tool chat.Tool) bool { _, found := chosen[tool.CatalogName]; return found }
	return where(tools, isChosen), slices.DeleteFunc(others, isChosen)
}

// selection maps the catalog names of the chosen tools to their cost.
type selection map[string]int

// add takes all of tools or, if that would make more than limit, none.
func (s selection) add(limit int, tools ...chat.Tool) bool {
	tools = where(tools, func(tool chat.Tool) bool { _, found := s[tool.CatalogName]; return !found })
	if len(s)+len(tools) > limit {
		return false
	}
	for _, tool := range tools {
		s[tool.CatalogName] = tool.Tokens
	}
	return true
}

func (s selection) cost() (total int) {
	for _, tokens := range s {
		total += tokens
	}
	return total
}

func cost(tools []chat.Tool) (total int) {
	for _, tool := range tools {
		total += tool.Tokens
	}
	return total
}

func where(tools []chat.Tool, keep func(chat.Tool) bool) []chat.Tool {
	return slices.DeleteFunc(slices.Clone(tools), func(tool chat.Tool) bool { return !keep(tool) })
}

func ofMountedApp(tool chat.Tool) bool {
	return tool.Server != "" && tool.CatalogName != chat.CatalogName(tool.Server, tool.Name)
}

// recentlyUsed returns the servers' tools that were found or called, latest first.
func recentlyUsed(tools []chat.Tool, transcript []chat.Item) []chat.Tool {
	unused := map[string]chat.Tool{}
	for _, tool := range tools {
		unused[tool.CatalogName] = tool
	}
	var recent []chat.Tool
	use := func(name string) {
		if tool := unused[name]; tool.Server != "" && len(recent) < maxRecent {
			recent = append(recent, tool)
			delete(unused, name)
		}
	}
	for _, item := range slices.Backward(transcript) {
		if item.Call == nil {
			continue
		}
		if use(item.Call.CatalogName); item.Call.CatalogName == ToolName {
			for _, name := range gjson.GetBytes(item.Call.Result, "structuredContent.tools").Array() {
				use(name.Str)
			}
		}
	}
	return recent
}

// justInstalled returns the tools of each server that has just joined the chat, newest first.
func justInstalled(tools []chat.Tool, transcript []chat.Item) [][]chat.Tool {
	var since int64
	messages := 0
	for _, item := range slices.Backward(transcript) {
		if item.Kind != chat.KindUser {
			continue
		}
		if messages++; messages > freshMessages {
			since = item.CreatedAt
			break
		}
	}
	var servers [][]chat.Tool
	for _, tool := range where(tools, func(tool chat.Tool) bool { return tool.JoinedAt > since }) {
		if at := slices.IndexFunc(servers, func(server []chat.Tool) bool { return server[0].Server == tool.Server }); at >= 0 {
			servers[at] = append(servers[at], tool)
		} else {
			servers = append(servers, []chat.Tool{tool})
		}
	}
	slices.SortStableFunc(servers, func(a, b []chat.Tool) int { return cmp.Compare(b[0].JoinedAt, a[0].JoinedAt) })
	return servers
}

func lastMessage(transcript []chat.Item) string {
	for _, item := range slices.Backward(transcript) {
		if item.Kind == chat.KindUser {
			return item.Text
		}
	}
	return ""
}
