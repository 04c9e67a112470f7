package cli_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func TestRetryAndEditMakeVersionsToGoBackTo(t *testing.T) {
	u := newUser(t)
	var replies atomic.Int32
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		return scriptedmodel.Reply{Text: fmt.Sprintf("answer %d by %s", replies.Add(1), request.Model)}
	})
	chat := []string{"chat", "--provider", "openai", "--base-url", model.URL, "--model", "scripted"}
	u.run(script("first", "second", "/retry", "/edit changed", "/retry scripted-large", "/versions", "/versions 9", "/versions 1", "third", "/retry"), chat...).
		expect(0, "Version 2 of 2", "answer 5 by scripted-large\n", "*  4  changed\n      scripted-large: answer 5", "on version 1", "answer 6 by scripted\n").
		says("from 1 to 4")
	id := u.chatIDs()[0]
	u.run(script("/versions", "/versions 5"), append(chat, "--resume", id)...).expect(0, "*  1  second", "A later message:\n   5  third", "> third\nanswer 6")
	exported := u.run("", "chats", "export", id, "--json").expect(0).stdout
	require.Equal(t, "[first answer 1 by scripted second answer 2 by scripted third answer 6 by scripted]", fmt.Sprint(gjson.Get(exported, "items.#.text").Value()))
	require.Len(t, gjson.Get(exported, "items.2.versions").Array(), 4)
	require.Len(t, gjson.Get(exported, "replaced").Array(), 8)
}

func TestRetryAsksBeforeACommandRunsAgain(t *testing.T) {
	u := newUser(t)
	ran := u.run(script(`/tool shell {"command":"echo ran-$((6*7))"}`, "/retry", "n", "/versions", "/retry", "y"), "chat", "--approval-mode", "auto")
	ran.expect(0, "Dowser called shell", "The chat stays as it is", "No message of this chat has another version", "ran-42", "Version 2 of 2")
}
