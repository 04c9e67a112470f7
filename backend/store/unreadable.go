package store

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolresult"
)

// A row whose JSON cannot be read costs only itself. An item keeps its place and says
// what it lacks, a chat opens with the default setup, and other rows are left out of lists.

// itemColumns scans the JSON columns of one item.
type itemColumns struct{ failure error }

type itemColumn struct {
	row   *itemColumns
	value any
}

func (c itemColumn) Scan(column any) error {
	if err := (asJSON{c.value}).Scan(column); err != nil {
		c.row.failure = err
	}
	return nil
}

// standIn returns what is shown for an item that cannot be read whole. call is that column's text.
func standIn(item chat.Item, call string, cause error) chat.Item {
	note := fmt.Sprintf("Part of this is left out, as %.200s.", cause)
	shown := chat.Item{ID: item.ID, ChatID: item.ChatID, CreatedAt: item.CreatedAt, Kind: item.Kind, Status: item.Status}
	if item.Status.Final() { // Recovery must still find an open item.
		shown.Status = chat.StatusFailed
	}
	if item.Kind != chat.KindTool {
		shown.Kind, shown.Text = chat.KindNotice, strings.TrimSpace(note+"\n\n"+item.Text)
		return shown
	}
	shown.Call = &chat.ToolCall{Title: "Unknown tool", Caller: chat.CallerUser, Arguments: json.RawMessage("{}")}
	for name, member := range gjson.Parse(call).ForEach {
		_ = decode([]byte("{"+name.Raw+":"+member.Raw+"}"), shown.Call) // The note stands for those that fail.
	}
	shown.Call.App = nil
	shown.Call.Result = chat.ErrorResult(strings.TrimSpace(note + "\n" + toolresult.ForModel(shown.Call)))
	return shown
}

// checkRows names the first rows whose JSON cannot be read.
func checkRows(db database) error {
	var selects []string
	for _, place := range []string{
		"chats.setup", "items.call", "items.from_app", "items.attachments", "items.plan", "items.summary", "items.changes", "items.author",
		"queue.body", "app_states.body", "nudges.body", "sites.body", "servers.body", "agents.agent", "pins.call", "pins.attachments", "pin_states.body",
	} {
		table, column, _ := strings.Cut(place, ".")
		selects = append(selects, fmt.Sprintf("SELECT '%s row ' || rowid FROM %[1]s WHERE NOT json_valid(%s)", table, column))
	}
	rows, err := list(db, scanValue[string], strings.Join(selects, " UNION ALL ")+" LIMIT 10")
	if err != nil || len(rows) == 0 {
		return err
	}
	return fmt.Errorf("some rows cannot be read, and Dowser goes on without them: %s", strings.Join(rows, ", "))
}
