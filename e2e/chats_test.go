//go:build e2e && linux

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/e2e/webdriver"
)

const keyDelete, keyF2 = "\uE017", "\uE032"

// inDatabase runs steps on the window's database, as a terminal beside it would.
func (w *window) inDatabase(steps func(*store.Store)) {
	w.t.Helper()
	db, err := store.Open(filepath.Join(w.Home, "dowser.db"))
	must(w.t, err)
	defer func() { must(w.t, db.Close()) }()
	steps(db)
}

// seedChat stores a chat of messages of uneven height, each with the word "mN" for its number.
func (w *window) seedChat(title string, messages int) {
	w.t.Helper()
	w.inDatabase(func(db *store.Store) {
		added, err := db.AddChat(chat.Chat{Title: title})
		must(w.t, err)
		for n := range messages {
			item := chat.Item{ChatID: added.ID, Kind: chat.KindUser, Status: chat.StatusDone, Text: fmt.Sprintf("Tell me about m%d please", n)}
			if n%2 == 1 {
				item.Kind, item.Text = chat.KindAssistant, fmt.Sprintf("About m%d then.", n)+strings.Repeat("\n\nA **short** paragraph.", n%5)
			}
			_, err := db.AddItem(item)
			must(w.t, err)
		}
	})
	w.Eval(nil, `dispatchEvent(new Event("focus"))`)
}

func TestChatsAreKeptInOrder(t *testing.T) {
	t.Parallel()
	w, model := openWithModel(t, replies{})
	w.Send("First question")
	w.WaitText("@item", "You said: First question")
	w.Send("Second question")
	w.WaitText("@item", "You said: Second question")

	t.Log("an edit replaces all after it, and Retry asks again")
	w.WaitGone("@stop")
	w.Click("@edit-message")
	w.keepPicture("chats-edit")
	w.Fill("@message-editor", "Better question"+webdriver.Enter)
	w.WaitText("@item", "You said: Better question")
	w.Wait("@composer:focus")
	asked := len(model.Requests())
	w.Click("@retry")
	w.Wait("@composer:focus")
	w.Wait("@retry")
	w.Until("the model is asked again", func() error { return contains(fmt.Sprint(len(model.Requests())-asked), "1") })
	w.WaitText("@item[data-status=done]", "You said: Better question")
	if body := lastRequest(model).Body; w.Count("@item") != 2 || strings.Contains(body, "Second") || strings.Contains(body, "You said") {
		t.Errorf("replaced messages remain: %s\n%s", w.Text("@item"), body)
	}
	w.Click("@item[data-kind=assistant] @copy-message")
	w.Wait("@copy-message[aria-label=Copied]")
	w.Type("@composer", "\uE009v\uE000")
	w.Until("the copy is pasted", func() error { return contains(w.draft(), "You said: Better question") })

	t.Log("rename, pin, delete and undo")
	w.Type("@chat-row", keyF2)
	w.Fill("@chat-title", "Kept"+webdriver.Enter)
	w.WaitText("@chat-row:focus", "Kept")
	w.Click("@chat-actions")
	w.Wait("@chat-menu")
	w.keepPicture("chats-menu")
	w.Click("@chat-pin")
	w.Wait("@chat-row[data-pinned]")
	w.Click("@new-chat")
	w.WaitGone("@item")
	w.Send("Newer")
	w.WaitText("@chat-row", "Newer")
	must(t, contains(strings.Join(strings.Fields(w.Text("@chat-row")), " "), "Kept Newer"))
	w.Type("@chat-row[data-pinned]", keyDelete)
	w.WaitGone("@chat-row[data-pinned]")
	w.Wait("@undo-delete:focus")
	w.keepPicture("chats-deleted")
	w.Click("@undo-delete")
	w.WaitText("@item", "You said: Better question")

	t.Log("the draft outlives the program")
	w.Quit()
	w.Start()
	w.Click("@chat-row[data-pinned]")
	w.Until("the draft is back", func() error { return contains(w.draft(), "You said: Better question") })
}

func (w *window) draft() (text string) {
	w.Eval(&text, `return document.getElementById("composer").value`)
	return text
}

func TestChatsRunSideBySide(t *testing.T) {
	t.Parallel()
	w, _ := openWithModel(t, replies{"Slow": {Text: "Thinking", Hang: true}})
	w.Send("Slow")
	w.WaitText("@item[data-status=running]", "Thinking")
	w.Type("@composer", "And then"+webdriver.Enter)
	w.WaitText("@queued", "And then")

	w.Click("@new-chat")
	w.WaitGone("@item")
	w.Type("@composer", "にほん")
	for _, key := range []string{"isComposing: true", "keyCode: 229"} {
		w.Eval(nil, `document.getElementById("composer").dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true, `+key+`}))`)
	}
	w.Type("@composer", " go"+webdriver.Enter)
	w.WaitText("@item", "You said: にほん go")

	w.Click(w.Having("@chat-row:has([data-signal=running])", "Slow"))
	w.WaitText("@item[data-status=running]", "Thinking")
	w.Click("@stop")
	w.Click("@send-queued")
	w.WaitText("@item", "You said: And then")
}

func TestChatsTakeFiles(t *testing.T) {
	t.Parallel()
	w, model := openWithModel(t, replies{}, "DOWSER_THEME=dark")
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	var paths []string
	for name, data := range map[string]string{"dot.png": picture.String(), "notes.txt": "\uFEFFbuy milk", "program.bin": "\x00\x01\x02", "huge.txt": strings.Repeat("a", 33<<20)} {
		paths = append(paths, filepath.Join(w.dir, name))
		must(t, os.WriteFile(paths[len(paths)-1], []byte(data), 0o600))
	}
	w.Type("@file-input", strings.Join(paths, "\n"))
	w.WaitText("@composer-error", "neither UTF-8 text nor")
	w.WaitText("@composer-error", "larger than 32 MiB")

	w.Eval(nil, `
		const holding = name => { const data = new DataTransfer(); data.items.add(new File(["text of " + name], name)); return data };
		document.getElementById("composer").dispatchEvent(new ClipboardEvent("paste", {bubbles: true, clipboardData: holding("pasted.md")}));
		document.body.dispatchEvent(new DragEvent("drop", {bubbles: true, dataTransfer: holding("dropped.md")}))`)
	w.WaitText("@attachment", "pasted.md")
	w.WaitText("@attachment", "dropped.md")
	onDisk := filepath.Join(w.dir, "on disk.txt")
	must(t, os.WriteFile(onDisk, []byte("text by path"), 0o600))
	var opened bool
	w.Eval(&opened, `
		const dataTransfer = new DataTransfer();
		dataTransfer.setData("text/uri-list", "file:///hidden");
		const fire = type => document.body.dispatchEvent(new DragEvent(type, {bubbles: true, cancelable: true, dataTransfer}));
		const unhandled = [fire("dragover"), fire("drop")].includes(true);
		runtime.EventsEmit("wails:file-drop", 0, 0, arguments[0]);
		return unhandled`, []string{onDisk, w.Home})
	if opened {
		t.Error("the web view would open a dropped file in place of the page")
	}
	w.WaitText("@composer-error", "it is not a file")
	w.keepPicture("chats-files")
	w.Send("/look")
	w.WaitText("@unknown-command", "There is no command /look")
	w.keepPicture("chats-unknown-command")
	w.Click("@send-anyway")
	w.WaitText("@item[data-kind=assistant]", "You said")
	sent := lastRequest(model).Last()
	for _, want := range []string{"buy milk", "text by path", "text of pasted.md", "text of dropped.md"} {
		must(t, contains(sent.Content, want))
	}
	if len(sent.Images) != 1 || w.Count("@item @attachment") != 5 {
		t.Errorf("the model got %d images, and the message shows %q", len(sent.Images), w.Text("@item @attachment"))
	}
}

func TestChatsPageBackAndSearch(t *testing.T) {
	t.Parallel()
	w := open(t)
	w.seedChat("Long", 1000)
	w.Click("@chat-row")
	w.WaitText("@item", "m999")
	w.WaitAtEnd()

	t.Log("a page arrives above without moving or remounting what is in view")
	var after struct {
		Moved, Grew float64
		Mounted     bool
	}
	w.Eval(&after, `return (async () => {
		const list = document.querySelector("[data-testid=transcript]"), rest = () => new Promise(done => setTimeout(done, 500));
		const bindings = go.main.App, read = bindings.ItemsBefore, gate = Promise.withResolvers();
		bindings.ItemsBefore = (...args) => gate.promise.then(() => read(...args));
		list.dispatchEvent(new WheelEvent("wheel", {deltaY: -1}));
		list.scrollTop = 600;
		// Rows that have just come into view are measured over several frames, which a busy computer draws late.
		const frame = () => new Promise(requestAnimationFrame), layout = () => [list.scrollTop, list.scrollHeight, list.querySelector("[data-index]").dataset.index].join();
		for (let last; last !== layout(); await frame()) {
			last = layout();
			await frame();
			await rest();
		}
		const row = [...list.querySelectorAll("[data-index]")].find(row => row.getBoundingClientRect().top > 200);
		const {top} = row.getBoundingClientRect(), height = list.scrollHeight, index = row.dataset.index;
		gate.resolve();
		while (row.isConnected && row.dataset.index === index) await rest();
		return {moved: Math.abs(row.getBoundingClientRect().top - top), grew: list.scrollHeight - height, mounted: row.isConnected};
	})()`)
	if after.Moved > 1 || after.Grew < 1000 || !after.Mounted {
		t.Errorf("after paging back: %+v", after)
	}

	t.Log("a match far back is shown, from another chat and from the same one")
	w.Click("@new-chat")
	w.WaitGone("@item")
	for _, word := range []string{"m333", "m998", "m0"} {
		w.Fill("@chat-search", word)
		w.Click(w.Having("@match", word+" "))
		w.WaitText("[data-found]", word+" ")
		w.Until("the match is in view", func() error {
			return w.session.Execute(nil, `
				const row = document.querySelector("[data-found]").getBoundingClientRect(), list = document.querySelector("[data-testid=transcript]").getBoundingClientRect();
				if (row.top < list.top || row.bottom > list.bottom) throw new Error("it is at " + row.top)`)
		})
		if word == "m333" {
			w.keepPicture("chats-search")
		}
	}
	w.Fill("@chat-search", `"nowhere*`)
	w.WaitText("@search-status", "Nothing matches")
	w.Type("@chat-search", webdriver.Escape)
	w.Wait("@chat-row")
}

func TestChatsWorkInAFolder(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "list.txt"), []byte("buy milk"), 0o600))
	w, _ := openWithModel(t, replies{"Read it": call("read_file", `{"path": "list.txt"}`)}, "DOWSER_APPROVAL_MODE=auto")
	w.useFolder(folder)
	w.Send("Read it")
	w.WaitText("@item[data-kind=assistant]", "buy milk")
}
