//go:build e2e && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/e2e/webdriver"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func TestAnEditIsKeptAndVersionsAreSwitched(t *testing.T) {
	t.Parallel()
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		text := fmt.Sprintf("%s saw apples: %t, pears: %t", request.Model, strings.Contains(request.Body, "apples"), strings.Contains(request.Body, "pears"))
		if request.Model != "scripted" {
			text += strings.Repeat("\n\nIt has a great deal more to say about that.", 20)
		}
		return scriptedmodel.Reply{Text: text}
	})
	w := open(t, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL)
	w.inDatabase(func(db *store.Store) {
		added, err := db.AddChat(chat.Chat{Title: "Fruit"})
		must(t, err)
		item := chat.Item{ChatID: added.ID, Kind: chat.KindUser, Status: chat.StatusDone, Text: "Compare these"}
		item.Attachments = []chat.Attachment{{Name: "a.txt", Text: "apples"}, {Name: "b.txt", Text: "pears"}}
		for n := range 120 { // More than a page.
			_, err := db.AddItem(item)
			must(t, err)
			item.Kind, item.Text, item.Attachments = chat.KindAssistant, fmt.Sprint("Old remark ", n), nil
		}
	})
	openAtStart := func() {
		w.Eval(nil, `dispatchEvent(new Event("focus"))`)
		w.Click(w.Having("@chat-row", "Fruit"))
		w.WaitText("@item", "Old remark 118")
		w.Until("the first message", func() error {
			w.Eval(nil, `const list = document.querySelector("[data-testid=transcript]")
				list.dispatchEvent(new WheelEvent("wheel", {deltaY: -1})) // Or the list stays at its end while rows are measured.
				list.scrollTop = 0`)
			return contains(w.Text("@item"), "Compare these")
		})
	}
	const messageInView = `document.querySelector("[data-kind=user] [data-testid=versions]")?.getBoundingClientRect().top > 40`

	t.Log("an edit outlasts Escape and a restart, and removes an attachment")
	openAtStart()
	w.Click("@edit-message")
	w.Click("@attachment-remove")
	w.Fill("@message-editor", "Only this one")
	w.keepPicture("versions-editor")
	w.Type("@message-editor", webdriver.Escape)
	w.Wait("@resume-edit")
	w.keepPicture("versions-unsent")
	w.Until("the edit is stored", func() error {
		var stored string
		w.Eval(&stored, `const {KeptForms, KeptForm} = Object.values(window.go.main).find(bound => bound.KeptForms)
			return KeptForms().then(ids => ids.length ? KeptForm(ids[0]) : "")`)
		return contains(stored, "Only this one")
	})
	w.Quit()
	w.Start()
	openAtStart()
	w.Click("@resume-edit")
	w.Type("@message-editor", webdriver.Enter)
	w.WaitText("@item[data-status=done]", "scripted saw apples: false, pears: true")
	w.WaitText("@versions", "2 of 2")
	w.Wait("@retry")
	w.audit("versions")

	t.Log("the message keeps its place and the focus, also with more than a page after it")
	w.Click("@previous-version")
	w.WaitText("@item", "Old remark 0")
	w.waitTrue(messageInView)
	w.WaitText("@versions", "1 of 2")
	w.WaitText("@attachment", "a.txt")
	w.Wait("@previous-version:focus[aria-disabled]")
	w.WaitGone("@resume-edit")
	w.hands().doubleClick("@next-version")
	w.WaitText("@item", "Only this one")

	t.Log("Retry takes another model, and a long reply has a switcher at its end")
	w.SetTheme("dark")
	w.resize(720, 520)
	for _, position := range []string{"3 of 3", "4 of 4"} {
		w.Click("@retry-with")
		w.Wait("@model-option")
		w.keepPicture("versions-models")
		w.Click(w.Having("@model-option", "scripted-large"))
		w.WaitText("@item[data-kind=assistant] @versions", position)
	}
	w.WaitText("@reply-model", "scripted-large")
	w.waitTrue(`document.querySelector("[data-testid=retry]").getBoundingClientRect().bottom < innerHeight`)
	w.keepPicture("versions-long")
	w.Click("@item[data-kind=assistant] @previous-version")
	w.WaitText("@item[data-kind=user] @versions", "3 of 4")
	w.waitTrue(messageInView)
	w.keepPicture("versions-back")
}
