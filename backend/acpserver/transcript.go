package acpserver

import (
	"encoding/json"
	"fmt"

	"github.com/coder/acp-go-sdk"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolresult"
)

// transcript turns whole items into updates. It holds, by item, what the client has had.
type transcript map[int64]sent

type sent struct {
	textBytes int
	status    chat.Status
	progress  string
}

func (t transcript) updates(item chat.Item) []acp.SessionUpdate {
	before, seen := t[item.ID]
	now := sent{textBytes: len(item.Text), status: item.Status, progress: progressOf(item)}
	if seen && (now == before || before.status.Final()) {
		return nil
	}
	t[item.ID] = now
	added := item.Text[min(before.textBytes, len(item.Text)):]
	switch {
	case item.Kind == chat.KindTool:
		return []acp.SessionUpdate{callUpdate(item, seen)}
	case item.Kind == chat.KindUser:
		updates := []acp.SessionUpdate{acp.UpdateUserMessageText(item.Prompt())}
		for _, attachment := range item.Attachments {
			updates = append(updates, acp.UpdateUserMessage(blockOf(attachment)))
		}
		return updates
	case added == "":
		return nil
	case item.Kind == chat.KindNotice && item.Status == chat.StatusCancelled:
		return nil // An editor marks a cancelled turn itself.
	case item.Kind == chat.KindAssistant:
		return []acp.SessionUpdate{acp.UpdateAgentMessageText(added)}
	case item.Kind == chat.KindThought:
		return []acp.SessionUpdate{acp.UpdateAgentThoughtText(added)}
	case item.Kind == chat.KindNotice, item.Kind == chat.KindInstalled, item.Kind == chat.KindUndone, item.Kind == chat.KindPaused:
		return []acp.SessionUpdate{acp.UpdateAgentMessageText("\n\n" + chat.Fenced(added) + "\n\n")}
	}
	return nil
}

func progressOf(item chat.Item) string {
	if item.Call == nil || item.Call.Progress == nil {
		return ""
	}
	progress := item.Call.Progress
	if progress.Total > 0 {
		return fmt.Sprintf("%g of %g %s", progress.Done, progress.Total, progress.Message)
	}
	return progress.Message
}

func callID(itemID int64) acp.ToolCallId { return acp.ToolCallId(fmt.Sprintf("call-%d", itemID)) }

func callUpdate(item chat.Item, seen bool) acp.SessionUpdate {
	call, status := item.Call, callStatus(item.Status)
	var content []acp.ToolCallContent
	if item.Status.Final() {
		content = append(plain(toolresult.ForModel(call)), diffsOf(call.Diffs)...)
	} else if progress := progressOf(item); progress != "" {
		content = plain(progress)
	}
	var meta acp.Meta
	if call.App != nil {
		meta = appMeta(call)
	}
	if !seen {
		kind := acp.ToolKindOther
		switch call.CatalogName {
		case "fetch":
			kind = acp.ToolKindFetch
		case "shell":
			kind = acp.ToolKindExecute
		}
		return acp.SessionUpdate{ToolCall: &acp.SessionUpdateToolCall{
			ToolCallId: callID(item.ID), Title: call.CatalogName, Kind: kind, Status: status,
			Content: content, RawInput: call.Arguments, RawOutput: call.Result, Meta: meta,
		}}
	}
	update := acp.UpdateToolCall(callID(item.ID), acp.WithUpdateStatus(status), acp.WithUpdateContent(content))
	if item.Status.Final() {
		// A call that was shown while its arguments streamed had none then.
		update.ToolCallUpdate.RawInput, update.ToolCallUpdate.RawOutput = acp.PatchSet(call.Arguments), acp.PatchSet(call.Result)
	}
	if meta != nil {
		update.ToolCallUpdate.Meta = acp.PatchSet(meta)
	}
	return update
}

// appMeta has what _dowser/resource/read needs to read a call's App.
func appMeta(call *chat.ToolCall) acp.Meta {
	app, _ := json.Marshal(map[string]string{"server": call.Server, "resourceUri": call.App.ResourceURI}) // Strings always marshal.
	return acp.Meta{"dowser": app}
}

func callStatus(status chat.Status) acp.ToolCallStatus {
	switch status {
	case chat.StatusWaiting:
		return acp.ToolCallStatusPending
	case chat.StatusRunning:
		return acp.ToolCallStatusInProgress
	case chat.StatusDone:
		return acp.ToolCallStatusCompleted
	default:
		return acp.ToolCallStatusFailed
	}
}

func diffsOf(diffs []chat.Diff) (content []acp.ToolCallContent) {
	for _, diff := range diffs {
		content = append(content, acp.ToolDiffContent(diff.Path, diff.New, diff.Old))
	}
	return content
}

// plain fences a site's or a server's text, which clients would read as Markdown.
func plain(text string) []acp.ToolCallContent {
	return []acp.ToolCallContent{acp.ToolContent(acp.TextBlock(chat.Fenced(text)))}
}
