package toolbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpapps"
)

const (
	maxAppTools     = 64
	maxAppToolBytes = 256 << 10
	appCallTimeout  = time.Minute
	// appMark joins a server's name to an App's item in a catalog name. No server's name holds it.
	appMark = "@"
)

var errAppGone = errors.New("the App is no longer on screen")

// mounted is an App on screen that has registered tools.
type mounted struct {
	chatID string
	app    chat.AppRef
	tools  []*mcp.Tool
}

// appCall waits for the window.
type appCall struct {
	itemID int64
	end    context.CancelCauseFunc
	result json.RawMessage
}

// SetAppTools replaces the tools that an App offers to the model. With
// none, the calls that wait for it fail.
func (t *Toolbox) SetAppTools(app chat.AppInstance, list json.RawMessage) error {
	var tools []*mcp.Tool
	if len(list) > maxAppToolBytes {
		return fmt.Errorf("an App's tools may take %d KiB", maxAppToolBytes>>10)
	}
	if err := json.Unmarshal(list, &tools); err != nil {
		return fmt.Errorf("the App's tools: %w", err)
	}
	if len(tools) > maxAppTools {
		return fmt.Errorf("an App may register %d tools", maxAppTools)
	}
	seen := map[string]bool{"": true}
	tools = slices.DeleteFunc(tools, func(tool *mcp.Tool) bool {
		if tool == nil || seen[tool.Name] {
			return true
		}
		seen[tool.Name] = true
		return !mcpapps.VisibleTo(tool, chat.CallerModel)
	})
	if len(tools) == 0 {
		t.unmount(func(itemID int64) bool { return itemID == app.ID })
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.mounted[app.ID] = mounted{app.ChatID, app.Ref(), tools}
	return nil
}

// unmount withdraws the tools of the chosen Apps.
func (t *Toolbox) unmount(chosen func(itemID int64) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.mounted, func(itemID int64, _ mounted) bool { return chosen(itemID) })
	for _, call := range t.appCalls {
		if chosen(call.itemID) {
			call.end(errAppGone)
		}
	}
}

// appTools returns the tools of a chat's mounted Apps.
func (t *Toolbox) appTools(chatID string) []entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	var entries []entry
	for _, id := range slices.Sorted(maps.Keys(t.mounted)) {
		m := t.mounted[id]
		if m.chatID != chatID {
			continue
		}
		for _, definition := range m.tools {
			tool := describe(fmt.Sprint(m.app.Server, appMark, id), definition)
			tool.Server, tool.HasApp = m.app.Server, false
			tool.Description = fmt.Sprintf("%s\nActs on the App %q (view %d) on the user's screen.", tool.Description, m.app.Title, id)
			entries = append(entries, entry{Tool: tool, definition: definition, appItem: id})
		}
	}
	return entries
}

func (t *Toolbox) callMounted(ctx context.Context, item *chat.Item, tool entry) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, appCallTimeout, fmt.Errorf("the App did not answer within %s", chat.SpellDuration(appCallTimeout)))
	defer cancel()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	id, call := rand.Text(), &appCall{itemID: tool.appItem, end: end}
	t.mu.Lock()
	t.appCalls[id] = call
	if t.mounted[tool.appItem].tools == nil {
		end(errAppGone)
	}
	t.mu.Unlock()
	t.options.Journal.Publish(chat.Event{Type: chat.EventAppCall, ChatID: item.ChatID, AppCall: &chat.AppCall{
		ID: id, ItemID: tool.appItem, Name: tool.Name, Arguments: item.Call.Arguments,
	}})
	<-ctx.Done()
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.appCalls, id)
	if call.result == nil {
		return nil, context.Cause(ctx)
	}
	return call.result, nil
}

// AnswerAppCall ends a call with the App's result, or with failure if that is not empty.
func (t *Toolbox) AnswerAppCall(id string, result json.RawMessage, failure string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	call := t.appCalls[id]
	if call == nil {
		return // It was stopped, or took too long.
	}
	if parsed, err := ParseArguments(result); failure == "" && err == nil {
		call.result = parsed
	}
	call.end(fmt.Errorf("the App failed: %.1000s", cmp.Or(failure, "its result is malformed or too large")))
}
