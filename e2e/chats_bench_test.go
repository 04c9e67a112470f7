//go:build e2e && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

// timeChat opens a chat, types 200 keys and has a reply streamed. Each time ends once the page is laid out.
const timeChat = `return (async () => {
	const find = selector => [...document.querySelectorAll(selector)];
	const until = check => new Promise(done => {
		const observer = new MutationObserver(() => { if (check()) { observer.disconnect(); done() } });
		observer.observe(document.body, {subtree: true, childList: true, attributes: true, characterData: true});
	});
	const time = async steps => {
		const start = performance.now();
		await steps();
		document.body.offsetHeight;
		return performance.now() - start;
	};
	const open = await time(() => {
		find("[data-testid=chat-row]").find(row => row.title === arguments[0]).click();
		return until(() => find("[data-testid=retry]").length);
	});
	await new Promise(done => setTimeout(done, 300));
	const composer = document.getElementById("composer");
	composer.focus();
	const type = await time(async () => {
		for (let key = 0; key < 200; key++) { document.execCommand("insertText", false, "g"); await null; document.body.offsetHeight }
	});
	const before = find("[data-kind=assistant]").at(-1);
	const reply = () => find("[data-kind=assistant]").at(-1);
	const wait = await time(() => { composer.form.requestSubmit(); return until(() => reply() !== before && reply()?.textContent) });
	const stream = await time(() => until(() => find("[data-testid=retry]").length));
	return {open, type, wait, stream};
})()`

// BenchmarkLongChat compares a chat of 10,000 messages with one of 100, in alternate rounds, among 1,000 other chats.
func BenchmarkLongChat(b *testing.B) {
	const rounds = 21
	model := scriptedmodel.Start(b, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if strings.HasPrefix(request.Last().Content, "ggg") {
			return scriptedmodel.Reply{Text: strings.Repeat("A **streamed** paragraph of some ten words, more or less.\n\n", 100)}
		}
		return scriptedmodel.Reply{Text: "A summary."}
	})
	w := open(b, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL)
	w.inDatabase(func(db *store.Store) {
		for n := range 1000 {
			_, err := db.AddChat(chat.Chat{Title: fmt.Sprint("Other ", n)})
			must(b, err)
		}
	})
	w.seedChat("Short", 100)
	w.seedChat("Long", 10_000)
	w.WaitText("@chat-row", "Long")

	times := map[string][]float64{}
	for round := range rounds + 1 {
		for _, title := range []string{"Short", "Long"} {
			w.Click("@new-chat")
			w.WaitGone("@item")
			var measured map[string]float64
			w.Eval(&measured, timeChat, title)
			for what, elapsed := range measured {
				if round > 0 { // The first round loads code.
					times[title+what] = append(times[title+what], elapsed)
				}
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for _, what := range []string{"open", "type", "wait", "stream"} {
		b.Logf("ms to %s: %.0f against %.0f", what, times["Long"+what], times["Short"+what])
		b.ReportMetric(median(times["Long"+what])/median(times["Short"+what]), "x-"+what)
	}
}
