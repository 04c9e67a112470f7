//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/e2e/webdriver"
)

const keyShift, keyControl, keyDown, keysUp = "\uE008", "\uE009", "\uE015", "\uE000"

// clickHolding clicks with modifier keys, which are given as members of a MouseEvent.
func (w *window) clickHolding(selector, keys string) {
	w.t.Helper()
	w.Eval(nil, `document.querySelector(arguments[0]).dispatchEvent(new MouseEvent("click", {bubbles: true, `+keys+`}))`, css(selector))
}

// waitInSight waits until an element or a range, given as an expression, is what the window shows at its middle.
func (w *window) waitInSight(expression, text string) {
	w.t.Helper()
	w.Until(text+" is in sight", func() error {
		return w.session.Execute(nil, `
			const shown = [...`+expression+`].some(it => {
				const {x, y, width, height} = it.getBoundingClientRect(), element = it.startContainer?.parentElement ?? it;
				return (it.textContent ?? String(it)) === arguments[0] && element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
			});
			if (!shown) throw new Error("it is not")`, text)
	})
}

func (w *window) waitFollowed(title string) {
	w.t.Helper()
	w.waitInSight(`document.querySelectorAll("[data-testid=chat-row][aria-current]")`, title)
}

func TestTheListGroupsArchivesSelectsAndFollows(t *testing.T) {
	t.Parallel()
	w, _ := openWithModel(t, replies{})
	w.inDatabase(func(db *store.Store) {
		for n := range 400 {
			_, err := db.AddChat(chat.Chat{ID: fmt.Sprint(n), Title: fmt.Sprintf("Topic %03d", n)})
			must(t, err)
		}
		_, err := db.AddChat(chat.Chat{ID: "0run", Title: "Résumé from a script", Shelf: chat.ShelfRuns})
		must(t, err)
		_, err = db.AddItem(chat.Item{ChatID: "0run", Kind: chat.KindUser, Status: chat.StatusDone, Text: "Once"})
		must(t, err)
	})
	w.execSQL(`UPDATE chats SET updated_at = updated_at - CAST(id AS INTEGER) * 86400000`)
	w.Eval(nil, `dispatchEvent(new Event("focus"))`)
	w.WaitText("@chat-group", "Previous 30 days")
	assert.NotContains(t, w.Text("@chat-row"), "script")

	t.Log("several are selected by mouse and by keyboard, and one Undo brings them back")
	row := func(id string) string { return `[data-chat="` + id + `"]` }
	w.clickHolding(row("1"), "ctrlKey: true")
	w.clickHolding(row("3"), "shiftKey: true")
	w.clickHolding(row("5"), "ctrlKey: true")
	w.Type(row("5"), keyShift+keyDown+keysUp)
	w.WaitText("@selection", "5 selected")
	w.keepPicture("list-selection")
	w.Type(row("6"), keyDelete)
	w.WaitText("@deleted-note", "Deleted 5 chats")
	assert.Zero(t, w.Count(row("2")))
	w.Click("@undo-delete")
	w.WaitGone("@deleted-chats")
	w.waitFollowed("Topic 001")
	w.Type(row("2"), keyControl+"a"+keysUp)
	w.WaitText("@selection", "400 selected")
	w.Type(row("2"), webdriver.Escape)
	w.WaitGone("@selection")
	w.Type(row("2"), keyShift+" "+keyDown+keysUp)
	w.WaitText("@selection", "2 selected")
	w.Click("@selection-move")
	w.WaitText("@shelf-archive", "(2)")
	assert.Zero(t, w.Count(row("3")))

	t.Log("older chats are drawn as the list is scrolled")
	assert.Zero(t, w.Count(row("399")))
	w.Until("the oldest chat is drawn", func() error {
		w.Eval(nil, `document.querySelector("[data-testid=chat-rows]").scrollTop = 1e6`)
		return contains(w.Text("@chat-rows"), "Topic 399")
	})
	w.Quit()
	w.Start()

	t.Log("the list follows a chat that is far down, and one that is archived")
	openByPalette := func(words string) {
		w.Click("@open-palette")
		w.Type("@palette input", words)
		w.Click(w.Having("@palette [role=option]", words))
	}
	openByPalette("Topic 350")
	w.waitFollowed("Topic 350")
	w.Wait("@newer-chats")
	w.SetTheme("dark")
	w.resize(720, 520)
	openByPalette("Topic 003")
	w.waitFollowed("Topic 003")
	w.WaitText("@shelf-back", "Archived")
	w.clickHolding(row("2"), "shiftKey: true")
	w.keepPicture("list-archive")
	w.Send("Back again")
	w.WaitText("@shelf-archive", "(1)")
	w.WaitGone("@shelf-back")
	w.WaitGone("@selection")
	w.waitFollowed("Topic 003")

	t.Log("a run is found, and joins the list with a message")
	w.Fill("@chat-search", "script RESUME")
	w.Click(w.Having("@match", "Résumé"))
	w.Type("@chat-search", webdriver.Escape)
	w.WaitText("@shelf-back", "Runs")
	w.WaitText("@item", "Once")
	w.Send("Twice")
	w.WaitGone("@shelf-runs")
	w.waitFollowed("Résumé from a script")
}

func TestAHitOpensAtItsWordAndResultsStayFresh(t *testing.T) {
	t.Parallel()
	w, _ := openWithModel(t, replies{})
	filler := strings.Repeat("An ordinary line of text.\n\n", 150)
	call := func(text string) chat.Item {
		result, err := json.Marshal(map[string]any{"content": []any{map[string]string{"type": "text", "text": text}}})
		must(t, err)
		return chat.Item{Kind: chat.KindTool, Call: &chat.ToolCall{CatalogName: "fetch", Title: "Fetch", Caller: chat.CallerModel, Arguments: []byte("{}"), Result: result}}
	}
	w.inDatabase(func(db *store.Store) {
		added, err := db.AddChat(chat.Chat{ID: "zoo", Title: "Animals"})
		must(t, err)
		for _, item := range []chat.Item{
			{Kind: chat.KindUser, Text: "Read this", Attachments: []chat.Attachment{{Name: "a.txt", Text: "Short"}, {Name: "notes.txt", Text: filler + filler + "A numbat eats termites."}}},
			call("First"), call(strings.Repeat(filler, 20) + "A quokka smiles.\n" + filler), call("Third"), call("Fourth"),
			{Kind: chat.KindAssistant, Text: filler + "The **Wömbat** digs.\n\n" + filler},
			{Kind: chat.KindAssistant, Text: filler},
		} {
			item.ChatID, item.Status = added.ID, chat.StatusDone
			_, err := db.AddItem(item)
			must(t, err)
		}
	})
	for _, hit := range [][2]string{{"line wombat", "Wömbat"}, {"QUOK", "quokka"}, {"numbat", "numbat"}} {
		w.Fill("@chat-search", hit[0])
		w.Click(w.Having("@match", hit[1]))
		w.Wait("[data-found] :is(strong, pre)")
		w.waitInSight(`CSS.highlights.get("found") ?? []`, hit[1])
		w.keepPicture("hit-" + hit[1])
	}

	w.Send("Another numbat")
	w.WaitText("@match", "You said: Another numbat")
	w.WaitAtEnd()
	w.Eval(nil, `return go.main.App.RenameChat("zoo", "Marsupials")`)
	w.WaitText("@match", "Marsupials")
	w.Eval(nil, `return go.main.App.DeleteChat("zoo")`)
	w.WaitText("@search-status", "Nothing matches")
}
