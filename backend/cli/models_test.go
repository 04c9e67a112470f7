package cli_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func TestCustomHeadersAreSentAndStaySecret(t *testing.T) {
	u := newUser(t)
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if request.Last().Content == "fail" {
			return scriptedmodel.Reply{Status: 403, Text: "refused " + request.Header.Get("X-Token")}
		}
		return scriptedmodel.Reply{Text: request.Path + " [" + request.Header.Get("X-Token") + "] [" + request.Header.Get("X-Team") + "]"}
	})
	u.run("compatible\n"+model.URL+"\n\nResponses\nno colon\nx-token: token-0123\n\nscripted\noff\n", "configure", "--advanced").
		expect(0, "Name: value", "Saved scripted").hides("token-0123")
	u.run("X-Team: blue\n", "config", "set", "headers").expect(0)
	u.run("", "config", "get", "headers").prints("X-Team,X-Token\n")
	u.run("", "run", "hi").expect(0, "/v1/responses [token-0123] [blue]")
	u.run("", "config", "set", "headers", "X-Token: token-4567").expect(0)
	u.run("", "run", "fail").expect(1).says("refused [redacted]").hides("token-4567")
	require.Equal(t, []string{"secrets.json"}, u.filesWith("token-4567"))

	u.run("", "config", "set", "headers", "x-token:").expect(0)
	u.run("", "config", "set", "api", "").expect(0)
	u.run("", "run", "hi").expect(0, "/v1/chat/completions [] [blue]")
	u.run("", "config", "set", "provider", "lmstudio").expect(0)
	u.run("", "run", "hi").expect(0, "[] []")
}

func TestAChatsModelIsChosenAmongSeveralProviders(t *testing.T) {
	u := newUser(t)
	serve := func(name string) string {
		return scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
			effort := gjson.Get(request.Body, "reasoning_effort").Str
			return scriptedmodel.Reply{Text: fmt.Sprintf("<%s %s %s %s>", name, request.Header.Get("Authorization"), request.Model, effort), Input: 1, Cost: 0.5}
		}).URL
	}
	u.run("compatible\n"+serve("home")+"\nkey-1\nscripted\noff\n", "configure").expect(0)
	work := serve("work")
	u.run("compatible\n"+work+"\nkey-2\nscripted\noff\n", "configure", "--name", "Work", "--keep-default").expect(0, "/model compatible:work")
	u.run("", "providers", "list").expect(0, "compatible", "default for new chats", "compatible:work")

	u.run("/model SCRIPTED-large\none\n/model work\n/effort high\ntwo\n/model larg\n/effort lots\n/model\n", "chat").
		expect(0, "<home Bearer key-1 scripted-large >", "<work Bearer key-2 scripted high>", "/model compatible:work scripted-large", "with high effort", "$1.00").
		says("no provider lists", "the levels are")
	id := u.chatIDs()[0]
	u.run("", "run", "--resume", id, "--model", "once", "hi").expect(0, "<work Bearer key-2 once >")
	u.run("", "run", "--resume", id, "hi").expect(0, "<work Bearer key-2 scripted high>")
	u.run("", "run", "--effort", "low", "hi").expect(0, "<home Bearer key-1 scripted low>")
	u.run("", "run", "--provider", "compatible:work", "hi").expect(0, "<work Bearer key-2 scripted >")
	u.run("", "run", "--json", "hi").expect(0, `"exit_code":0,"cost_usd":0.5`)
	u.run("", "config", "set", "base_url", work).expect(0).says("compatible keeps its own address")
	u.run("", "providers", "remove", "compatible:work").expect(0)
	u.run("", "run", "--resume", id, "hi").expect(1).says("no longer set up")
	require.NotContains(t, u.filesWith("key-2"), "secrets.json")
}
