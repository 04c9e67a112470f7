package toolbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolargs"
	"github.com/dowser-app/dowser/internal/lifetime"
	"github.com/dowser-app/dowser/internal/nesting"
)

const (
	maxArgumentBytes = 8 << 20
	progressInterval = 100 * time.Millisecond
)

// Call runs a tool for a model or a person and returns the call's final item,
// which always has a result. An error means that it could not be recorded.
func (t *Toolbox) Call(ctx context.Context, request Request) (chat.Item, error) {
	item := request.item()
	call := item.Call
	var badArguments error
	call.Arguments, badArguments = ParseArguments(request.Arguments)
	tool, err := t.find(ctx, request.ChatID, request.CatalogName, request.Caller)
	if err == nil && request.Shared && tool.builtin != nil && !tool.builtin.Shared {
		err = fmt.Errorf("%s is for Dowser's own agent only", tool.Name)
	}
	if err == nil && request.Caller == chat.CallerModel && len(request.Arguments) <= maxArgumentBytes && !errors.Is(badArguments, nesting.ErrTooDeep) {
		call.Arguments, badArguments = ParseArguments(repairArguments(request, tool))
	}
	if err == nil {
		call.Server, call.Title, err = tool.Server, tool.Title, badArguments
		call.ReadOnly = tool.conn != nil && isReadOnly(tool.definition)
	}
	if err == nil && request.approve != nil {
		err = request.approve(ctx, tool)
	}
	if err == nil {
		err = t.run(ctx, &item, tool, request)
	}
	if err == nil && nesting.Depth(call.Result) > nesting.Limit {
		err = fmt.Errorf("the call ran, but its result is %w", nesting.ErrTooDeep)
	}
	if err == nil && item.ChatID != "" && !request.Shared && request.Caller != chat.CallerApp {
		item.Attachments = t.documentsIn(ctx, call.Result)
	}
	conclude(ctx, &item, err)
	err = t.save(&item)
	return item, err
}

// CallOutsideTurn is Call for a caller with no turn of Dowser's, which closing must end and wait for.
func (t *Toolbox) CallOutsideTurn(ctx context.Context, request Request) (chat.Item, error) {
	return lifetime.Within(ctx, t.options.Lifetime, func(ctx context.Context) (chat.Item, error) { return t.Call(ctx, request) })
}

// CallForUser runs one call for the user outside any chat, and stores nothing. progress may be nil, and must not block.
func (t *Toolbox) CallForUser(ctx context.Context, catalogName string, arguments json.RawMessage, progress func(chat.Progress)) (chat.Item, error) {
	call := chat.CallRequest{CatalogName: catalogName, Arguments: arguments}
	return t.CallOutsideTurn(ctx, Request{CallRequest: call, Caller: chat.CallerUser, Progress: progress})
}

// repairArguments puts a model's sloppy arguments right, so that what is approved is what runs.
func repairArguments(request Request, tool entry) []byte {
	switch {
	case tool.builtin != nil:
		return toolargs.ForBuiltIn(request.Arguments, tool.InputSchema)
	case request.ByClient:
		return request.Arguments // The client has approved exactly these.
	}
	return toolargs.ForServer(request.Arguments, tool.InputSchema)
}

// run takes a call through approval to its result, recording it on the way.
func (t *Toolbox) run(ctx context.Context, item *chat.Item, tool entry, request Request) error {
	chatID := request.ChatID
	policy := t.options.Policy(chatID)
	call := builtin.Call{ChatID: chatID, Arguments: item.Call.Arguments, Allow: policy.Allow, Caller: request.Caller, Shared: request.Shared}
	call.Folder, call.Documents = tool.folder, t.options.Documents
	call.Changed = func(diff chat.Diff) { item.Call.Diffs = append(item.Call.Diffs, diff) }
	call.Printed = func(output chat.CommandOutput) {
		item.Call.Output = &output
		if output.Ending == "" {
			_ = t.save(item) // The final save reports a failure.
		}
	}
	call.Catalog = func(ctx context.Context) (chat.Catalog, error) {
		switch {
		case request.Shared:
			return t.SharedCatalog(ctx, chatID)
		case call.Caller == chat.CallerModel:
			return t.Catalog(chatID) // Its turn has waited for the servers already.
		}
		return t.AwaitCatalog(ctx, chatID)
	}
	asks := call.Caller != chat.CallerUser && !request.ByClient && !policy.Auto
	err := t.permit(ctx, item, tool, &call, asks)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// Recorded before it runs, so that a crash cannot hide a call that took effect.
	item.Status = chat.StatusRunning
	if err := t.save(item); err != nil {
		return err
	}
	if request.Started != nil {
		request.Started()
	}
	if chat.IsChat(chatID) {
		name := tool.Name
		if tool.builtin != nil && tool.builtin.InFolder {
			name = tool.builtin.Group // Light discovery would take search_files for a web search.
		}
		t.options.Observe(chatID, name, call.Arguments)
		call.Found = func(page *url.URL, links chat.PageLinks, body []byte) {
			t.options.ObservePage(chatID, page, links, body)
		}
	}
	switch {
	case tool.builtin != nil:
		item.Call.Result, err = runBuiltin(ctx, tool.builtin, call)
	case tool.appItem != 0:
		item.Call.Result, err = t.callMounted(ctx, item, tool)
	default:
		item.Call.Result, err = t.callRecorded(ctx, item, tool, request)
	}
	return err
}

// callRecorded runs a server's tool, and meanwhile records its progress and its App's page.
func (t *Toolbox) callRecorded(ctx context.Context, item *chat.Item, tool entry, request Request) (json.RawMessage, error) {
	asker, arguments := Asker{ChatID: request.ChatID, Server: tool.Server, ItemID: item.ID, Caller: request.Caller}, item.Call.Arguments
	var mu sync.Mutex
	update := func(change func(*chat.ToolCall)) {
		mu.Lock()
		defer mu.Unlock()
		change(item.Call)
		_ = t.save(item) // The final save reports a failure.
	}
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	var reader sync.WaitGroup
	app := item.Call.App
	if tool.HasApp && item.ChatID != "" && app == nil {
		reader.Go(func() {
			app = t.readApp(reading, tool)
			if app.Page != "" {
				update(func(call *chat.ToolCall) { call.App = app })
			}
		})
	}
	throttle := rate.Sometimes{Interval: max(progressInterval, chat.SaveInterval(len(arguments)))}
	result, err := t.callServer(ctx, asker, tool, arguments, func(progress chat.Progress) {
		if request.Progress != nil {
			request.Progress(progress)
		}
		throttle.Do(func() { update(func(call *chat.ToolCall) { call.Progress = &progress }) })
	})
	if err != nil {
		cancel()
	}
	defer time.AfterFunc(pageWait, cancel).Stop()
	reader.Wait()
	item.Call.Progress = nil
	if err == nil {
		item.Call.App = app
	}
	return result, err
}

func runBuiltin(ctx context.Context, tool *builtin.Tool, call builtin.Call) (json.RawMessage, error) {
	result, err := tool.Run(ctx, call)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

// conclude gives the item its final status, and a result if it has none.
func conclude(ctx context.Context, item *chat.Item, err error) {
	end := func(status chat.Status, message string) {
		item.Status, item.Call.Result = status, chat.ErrorResult(message)
	}
	switch {
	case err == nil:
		var outcome struct{ IsError bool }
		item.Status = chat.StatusDone
		if json.Unmarshal(item.Call.Result, &outcome) != nil || outcome.IsError {
			item.Status = chat.StatusFailed
		}
	case errors.Is(err, ErrDenied):
		end(chat.StatusDenied, denialText(err))
	case ctx.Err() == nil:
		end(chat.StatusFailed, err.Error())
	case item.Call.Output != nil:
		end(chat.StatusCancelled, err.Error()) // It has what the command printed.
	case item.ID == 0 || item.Status == chat.StatusWaiting:
		end(chat.StatusCancelled, "Stopped before this call ran.")
	default:
		end(chat.StatusCancelled, "Stopped during this call. Whether it took effect is unknown.")
	}
}

func (t *Toolbox) save(item *chat.Item) error {
	if item.ChatID == "" {
		return nil
	}
	return t.options.Journal.SaveItem(item)
}

// ParseArguments returns a call's arguments as a JSON object; none at all are
// an empty one. With an error it returns an empty object too, so that the
// call can still be recorded and sent back to a provider.
func ParseArguments(text []byte) (json.RawMessage, error) {
	empty := json.RawMessage("{}")
	text = bytes.TrimSpace(text)
	switch {
	case len(text) == 0 || string(text) == "null":
		return empty, nil
	case len(text) > maxArgumentBytes:
		return empty, fmt.Errorf("the arguments are larger than %d MiB", maxArgumentBytes>>20)
	case nesting.Depth(text) > nesting.Limit:
		return empty, fmt.Errorf("the arguments are %w", nesting.ErrTooDeep)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(strings.ToValidUTF8(string(text), "\uFFFD"))); err != nil {
		return empty, fmt.Errorf("the arguments are not valid JSON (%w): %.200s", err, text)
	}
	if text[0] != '{' {
		return empty, fmt.Errorf(`the arguments must be a JSON object, such as {"name": "value"}, not %.200s`, text)
	}
	return compact.Bytes(), nil
}
