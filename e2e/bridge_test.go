//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	refusal  = `"error":{"code":-32000`
	accepted = `{"result":{}}`
)

func TestBridgeReachesOnlyItsServer(t *testing.T) {
	t.Parallel()
	w := openProtocol(t, nil)
	w.Send(`/tool own__show {"n": 1}`)
	w.hears("show ran on own")
	w.hears(`tool-input {"arguments":{"n":1}}`)
	w.answer(1, `"openLinks"`, `"downloadFile"`, `"serverResources"`, `"sampling":{}`, `"viewState":null`)
	w.ask("ping", `{}`)(accepted)
	w.ask("no/such-method", `{}`)("-32601")

	// A request that the App cancels takes its question with it.
	for question, request := range map[string]string{
		"@approval": `"tools/call", {name: "for_app"}`, "@link-prompt": `"ui/open-link", {url: "` + w.model.URL + `"}`,
	} {
		w.inAppRun(`window.asked = ask(` + request + `)`)
		w.Wait(question)
		w.inAppRun(`notify("notifications/cancelled", {requestId: asked})`)
		w.WaitGone(question)
	}

	denied := w.ask("tools/call", `{"name": "for_app"}`)
	w.Click("@approve-deny")
	denied(refusal)
	w.ask("tools/call", `{"name": "for_app"}`)(refusal) // A refusal holds for a while, without a new question.
	w.sendInNewChat(`/tool own__show {}`)
	allowed := w.ask("tools/call", `{"name": "for_app"}`)
	w.Click("@approve-once")
	allowed("for_app ran on own")
	for _, name := range []string{"for_model", "only_other", "other__only_other", "fetch"} {
		w.ask("tools/call", `{"name": "`+name+`"}`)(refusal)
	}
	listed := w.ask("tools/list", `{}`)("for_app", "only_own")
	lacks(t, listed, "for_model")
	lacks(t, listed, "only_other")
	w.ask("resources/list", `{}`)("test://files/notes.txt")
	w.ask("resources/templates/list", `{}`)("test://rows/{id}")
	w.ask("prompts/list", `{}`)("greeting")
	w.ask("resources/read", `{"uri": "test://files/notes.txt"}`)("notes of own")
	w.ask("resources/read", `{"uri": "test://missing"}`)(refusal)
	lacks(t, w.hears("tool-result"), "for_app ran")

	w.inAppRun(`notify("notifications/message", {level: "warning", data: "<b>low</b> on ink"});
		setTimeout(() => document.body.append(Object.assign(document.createElement("script"), {text: "throw new Error('jammed')"})));
		new Image().src = "` + w.model.URL + `/pixel.png"`)
	w.Click("@app-inspect")
	w.WaitText("@app-inspector", "Error for resources/read")
	for tab, texts := range map[string][]string{"logs": {"<b>low</b> on ink", "jammed"}, "policy": {"default-src"}, "blocked": {"img-src"}} {
		w.Click("@inspector-" + tab)
		for _, text := range texts {
			w.WaitText("@app-inspector", text)
		}
	}
}

func TestBridgeAsksTheUser(t *testing.T) {
	t.Parallel()
	// The browser is a script that notes its address.
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "xdg-open"), []byte("#!/bin/sh\necho \"$1\" >>\"$HOME/opened\"\n"), 0o755))
	w := openProtocol(t, replies{"Name a colour": {Text: "Teal"}},
		"PATH="+bin+":"+os.Getenv("PATH"), "DOWSER_APPROVAL_MODE=auto", "DOWSER_THEME=dark")
	waitFile := func(name, want string) (text string) {
		w.Until(name+" is written", func() error {
			data, _ := os.ReadFile(filepath.Join(w.dir, name))
			text = string(data)
			return contains(text, want)
		})
		return text
	}
	w.Send(`/tool own__show {}`)

	for _, url := range []string{"file:///notes.txt", "javascript:void 0", "mailto:a@site.example", "/relative", "https://"} {
		w.ask("ui/open-link", `{"url": "`+url+`"}`)(refusal, "http or https")
	}
	cancelled := w.ask("ui/open-link", `{"url": "`+w.model.URL+`/cancelled"}`)
	w.ask("ui/open-link", `{"url": "`+w.model.URL+`/swapped"}`)(refusal, "Another link")
	w.WaitText("@link-prompt", w.model.URL+"/cancelled")
	w.Click("@link-cancel")
	cancelled(refusal)
	opened := w.ask("ui/open-link", `{"url": "`+w.model.URL+`/agreed"}`)
	w.Click("@link-open")
	opened(accepted)
	if got := waitFile("opened", "/agreed"); got != w.model.URL+"/agreed\n" {
		t.Errorf("the browser opened %q", got)
	}

	const sampling = `{"maxTokens": 9, "messages": [{"role": "user", "content": {"type": "text", "text": "Name a colour"}}]}`
	denied := w.ask("sampling/createMessage", sampling)
	w.WaitText("@approval", "User: Name a colour")
	w.Click("@approve-deny")
	denied(refusal)
	if count := len(w.model.Requests()); count != 0 {
		t.Errorf("the model got %d requests without consent", count)
	}
	w.sendInNewChat(`/tool own__show {}`)
	for _, button := range []string{"@approve-once", "@approve-always"} {
		sampled := w.ask("sampling/createMessage", sampling)
		w.Click(button)
		sampled(`"text":"Teal"`)
	}
	w.ask("sampling/createMessage", sampling)(`"text":"Teal"`)
	lacks(t, lastRequest(w.model).Body, "show ran")

	const dialog = "Save a file from an App"
	const report = `{"contents": [{"type": "resource", "resource": {"uri": "file:///../report.csv", "blob": "YSxi"}}]}`
	w.ask("ui/download-file", `{"contents": []}`)(refusal)
	dropped := w.ask("ui/download-file", report)
	w.pressInDialog(dialog, keyEscape)
	dropped(refusal, "cancelled")
	saved := w.ask("ui/download-file", report)
	w.pressInDialog(dialog, keyReturn)
	saved(accepted)
	waitFile("report.csv", "a,b")
	linked := w.ask("ui/download-file", `{"contents": [{"type": "resource_link", "name": "notes.txt", "uri": "test://files/notes.txt"}]}`)
	w.pressInDialog(dialog, keyReturn)
	linked(accepted)
	waitFile("notes.txt", "notes of own")
}

func textMessage(text string) string {
	return `{"role": "user", "content": [{"type": "text", "text": "` + text + `"}]}`
}

func TestBridgeMessages(t *testing.T) {
	t.Parallel()
	w := openProtocol(t, replies{"Think": {Text: "Thinking ¶ done"}})
	w.Send(`/tool own__show {}`)
	w.ask("ui/message", `{"role": "user", "content": [{"type": "image", "data": "", "mimeType": "image/png"}]}`)(refusal, "send text")
	w.ask("ui/message", textMessage("/tool own__for_model {}"))(accepted)
	w.WaitText("@item[data-kind=assistant]", "not typed by the user")
	w.WaitText("@from-app", "from own")
	if w.Count("@item[data-tool=own__for_model]") > 0 {
		t.Error("the App's message ran as a command")
	}

	w.Send("Think")
	w.WaitText("@item[data-kind=assistant]", "Thinking")
	w.ask("ui/message", textMessage("unwanted"))(accepted)
	w.ask("ui/message", textMessage("patient"))(accepted)
	w.Click(w.Having("@queued", "unwanted") + " @unqueue")
	w.resume <- struct{}{}
	w.WaitText("@item[data-kind=assistant]", "patient")
	lacks(t, lastRequest(w.model).Body, "unwanted")

	w.Send("Think again")
	w.Wait("@stop")
	w.ask("ui/message", textMessage("after the stop"))(accepted)
	w.Click("@stop")
	w.Click("@send-queued")
	w.WaitText("@item[data-kind=assistant]", "after the stop")

	var last int
	w.InApp(func() {
		w.Eval(&last, `for (let n = 0; ; n++) { const id = ask("ui/message", `+textMessage("flood")+`); if (n === 30) return id; }`)
	})
	w.answer(last, refusal, "too often")
}

func TestBridgeModelWorksTheApp(t *testing.T) {
	t.Parallel()
	w := openProtocol(t, replies{"Raise it": call("set_level", `{"level": 30}`), "Break it": call("added", `{}`)}, "DOWSER_APPROVAL_MODE=auto")
	say := func(text, answer string) string {
		w.Send(text)
		w.WaitText("@item[data-kind=assistant]", answer)
		return lastRequest(w.model).Body
	}
	w.Send(`/tool own__show {}`)
	w.hears("tools/list")
	w.inAppRun(`for (let n = 1; n <= 50; n++) ask("ui/update-model-context", {structuredContent: {step: "step-" + n + "."}})`)
	w.Click("@app-context-toggle")
	w.WaitText("@app-context-text", "step-50.")
	body := say("Raise it", "The level is 30")
	must(t, contains(body, "step-50."))
	lacks(t, body, "step-1.")
	lacks(t, body, "for_app")
	w.InApp(func() {
		var level string
		w.Eval(&level, `return document.getElementById("level").value`)
		must(t, contains(level, "30"))
	})

	w.Click("@app-context-remove")
	w.WaitGone("@app-context")
	w.inAppRun(`heard.textContent = ""; tools.push({name: "added", inputSchema: {type: "object"}}); notify("notifications/tools/list_changed")`)
	w.hears("tools/list")
	lacks(t, say("Break it", "added is out of order"), "step-50.")

	w.ask("ui/set-view-state", `{"state": {"tab": "private"}}`)(accepted)
	w.Quit()
	w.Start()
	w.Click(w.Having("@chat-row", "show · own"))
	w.answer(1, `"viewState":{"tab":"private"}`)
	w.hears("show ran on own")

	w.inAppRun(`ask("ui/update-model-context", {structuredContent: {step: "last"}})`)
	w.Wait("@app-context")
	w.inAppRun(`notify("ui/notifications/request-teardown", {})`)
	w.WaitGone("@app-frame")
	w.WaitGone("@app-context")
	body = say("Anyone there", "Anyone there")
	lacks(t, body, "reports its state")
	lacks(t, body, "private")
	if name := lastRequest(w.model).Tool("set_level"); name != "" {
		t.Errorf("%s is offered after its App has gone", name)
	}
}

func TestBridgeFollowsTheCall(t *testing.T) {
	t.Parallel()
	w := openProtocol(t, replies{"Stream": call("own__show", `{"title": "A long title that goes on ¶ and ends"}`)})
	w.Send("Stream")
	w.WaitText("@item[data-kind=user]", "Stream")
	w.resume <- struct{}{}
	w.Wait("@approval")
	if w.Count("@app-view") > 0 {
		t.Error("the App opened before its call was approved")
	}
	w.Click("@approve-always")
	lacks(t, w.hears("tool-result"), "tool-input-partial")

	w.sendInNewChat("Stream")
	lacks(t, w.hears(`tool-input-partial {"arguments":{"title":"A lon`), "tool-input {")
	w.resume <- struct{}{}
	if heard := w.hears("tool-result"); strings.Count(heard, `tool-input {"arguments":{"title":"A long title that goes on ¶ and ends"}}`) != 1 {
		t.Errorf("the App heard:\n%s", heard)
	}

	w.sendInNewChat(`/tool own__show {"then": "wait"}`)
	w.hears("tool-input {")
	w.Click("@stop")
	lacks(t, w.hears("tool-cancelled"), "tool-result")

	w.sendInNewChat(`/tool own__show {"then": "fail"}`)
	must(t, contains(w.hears("out of paper"), `"isError":true`))
}
