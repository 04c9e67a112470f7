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

// chatSteps are the steps that the benchmarks of chats take inside the page. Each time ends once the page is laid out.
const chatSteps = `
	const find = selector => [...document.querySelectorAll(selector)];
	const pause = ms => new Promise(done => setTimeout(done, ms));
	const until = check => new Promise(done => {
		if (check()) return done();
		const observer = new MutationObserver(() => { if (check()) { observer.disconnect(); done() } });
		observer.observe(document.body, {subtree: true, childList: true, attributes: true, characterData: true});
	});
	const time = async steps => {
		const start = performance.now();
		await steps();
		document.body.offsetHeight;
		return performance.now() - start;
	};
	const retry = () => find("[data-testid=retry]")[0];
	const untilRetry = () => until(retry);
	const openChat = title => {
		const before = retry();
		find("[data-testid=chat-row]").find(row => row.title === title).click();
		return until(() => retry() && retry() !== before);
	};
	const composer = document.getElementById("composer");
	const type = async text => {
		composer.focus();
		for (const key of text) { document.execCommand("insertText", false, key); await null; document.body.offsetHeight }
	};
	const timeFirstWord = () => {
		const reply = () => find("[data-kind=assistant]").at(-1);
		const before = reply();
		return time(() => { composer.form.requestSubmit(); return until(() => reply() !== before && reply()?.textContent) });
	};
`

// inChats runs the body of an async function that has chatSteps.
func (w *window) inChats(result any, body string, args ...any) {
	w.t.Helper()
	w.Eval(result, "return (async () => {"+chatSteps+body+"})()", args...)
}

// timeChat opens a chat, types 200 keys and has a reply streamed.
const timeChat = `
	const open = await time(() => openChat(arguments[0]));
	await pause(300);
	composer.focus();
	return {open, type: await time(() => type("g".repeat(200))), wait: await timeFirstWord(), stream: await time(untilRetry)}`

func longReply() string {
	return strings.Repeat("A **streamed** paragraph of some ten words, more or less.\n\n", 100)
}

// BenchmarkLongChat compares a chat of 10,000 messages with one of 100, in alternate rounds, among 1,000 other chats.
func BenchmarkLongChat(b *testing.B) {
	const rounds = 21
	model := scriptedmodel.Start(b, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if strings.HasPrefix(request.Last().Content, "ggg") {
			return scriptedmodel.Reply{Text: longReply()}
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
	var firstOpen float64
	for round := range rounds + 1 {
		for _, title := range []string{"Short", "Long"} {
			w.Click("@new-chat")
			w.WaitGone("@item")
			var measured map[string]float64
			w.inChats(&measured, timeChat, title)
			if round == 0 {
				firstOpen = measured["open"] // The long chat's stays, for which the short one has loaded the code.
			}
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
	// By the last rounds, both chats end in the long replies of the earlier ones.
	b.ReportMetric(median(times["Longopen"][rounds-5:])/firstOpen, "x-open-with-long-replies")
}

// BenchmarkChatSwitches compares opening a chat after twenty switches with opening it for the first time, in each of
// several launches. Another chat is opened before, so that the first time loads no code.
func BenchmarkChatSwitches(b *testing.B) {
	const launches, switches = 5, 20
	w := open(b)
	others := []string{"One", "Two", "Three", "Four"}
	for _, title := range append(others, "Code", "Timed") {
		w.seedChat(title, 100)
	}
	var ratios, ratiosToEarly []float64
	for range launches {
		w.Quit()
		w.Start()
		w.WaitText("@chat-row", "Timed")
		w.inChats(nil, `await openChat("Code")`)
		w.Wait("@item .markdown")
		titles := []string{"Timed"}
		for n := range switches {
			titles = append(titles, others[n%len(others)])
		}
		var times []float64
		w.inChats(&times, `
			const times = [];
			for (const title of arguments[0]) { await pause(150); times.push(await time(() => openChat(title))) }
			return times`, append(titles, "Timed"))
		b.Logf("ms to open: %.0f", times)
		ratios = append(ratios, times[switches+1]/times[0])
		ratiosToEarly = append(ratiosToEarly, median(times[switches-3:])/median(times[1:6]))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ratios), "x-first")
	// The first time runs code that is loaded but not yet optimised, which could hide a slow growth.
	b.ReportMetric(median(ratiosToEarly), "x-early")
}

// BenchmarkFirstWord compares the wait for the first word in a chat of 10,000 messages with that in one of 100, in
// alternate rounds. Unlike that of BenchmarkLongChat, the model receives each request but does not decode it.
// A reply of two words is the worst case, since the page has next to nothing to draw.
func BenchmarkFirstWord(b *testing.B) {
	b.Run("reply=long", func(b *testing.B) { benchmarkFirstWord(b, longReply()) })
	b.Run("reply=short", func(b *testing.B) { benchmarkFirstWord(b, "A reply.") })
}

func benchmarkFirstWord(b *testing.B, reply string) {
	const rounds = 15
	w := open(b, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+scriptedmodel.StartFixed(b, reply))
	w.seedChat("Short", 100)
	w.seedChat("Long", 10_000)
	w.WaitText("@chat-row", "Long")

	times := map[string][]float64{}
	for range rounds {
		for _, title := range []string{"Short", "Long"} {
			var wait float64
			w.inChats(&wait, `
				await openChat(arguments[0]);
				await type("Go on");
				await pause(300);
				const wait = await timeFirstWord();
				await untilRetry();
				return wait`, title)
			times[title] = append(times[title], wait)
		}
	}
	b.Logf("ms to the first word: %.0f against %.0f", times["Long"], times["Short"])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times["Long"])/median(times["Short"]), "x-wait")
}
