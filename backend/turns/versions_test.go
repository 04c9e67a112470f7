package turns_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/store"
	"github.com/dowser-app/dowser/backend/turns"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func awaiting(t *testing.T, f *hosttest.Fixture) func(*turns.Turn, error) {
	return func(turn *turns.Turn, err error) {
		t.Helper()
		require.NoError(t, err)
		require.NoError(t, f.Await(turn))
	}
}

// place is where a message stands in a tree of versions. Each version has the next place below it.
type place struct {
	versions []placed
	shown    int
}

type placed struct {
	id          int64
	text, reply string
	next        *place
}

// path returns the places of the versions that are shown, and the empty one that ends them.
func (p *place) path() []*place {
	if len(p.versions) == 0 {
		return []*place{p}
	}
	return append([]*place{p}, p.versions[p.shown].next.path()...)
}

func TestVersionsBehaveAsATree(t *testing.T) {
	t.Parallel()
	var replies atomic.Int32
	model := scriptedmodel.Start(t, func(scriptedmodel.Request) scriptedmodel.Reply {
		return scriptedmodel.Reply{Text: fmt.Sprint("reply", replies.Add(1), "x")}
	})
	f := hosttest.Start(t, nil, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL)
	await, random, root := awaiting(t, f), rand.New(rand.NewPCG(17, 0)), &place{}
	texts := func() (all []string) {
		for _, p := range root.path() {
			if len(p.versions) > 0 {
				all = append(all, p.versions[p.shown].text, p.versions[p.shown].reply)
			}
		}
		return all
	}
	answered := func(p *place, text string) {
		message, err := f.Turns.LastMessage(f.ChatID)
		require.NoError(t, err)
		p.shown, p.versions = len(p.versions), append(p.versions, placed{message.ID, text, f.Last().Text, &place{}})
		requests, shown := model.Requests(), texts()
		told := gjson.Get(requests[len(requests)-1].Body, `messages.#(role!="system")#.content`).Value()
		require.Equal(t, fmt.Sprint(shown[:len(shown)-1]), fmt.Sprint(told))
	}
	for step := range 120 {
		path, text := root.path(), fmt.Sprint("message", step, "x")
		switch kind, p := random.IntN(8), path[random.IntN(len(path))]; {
		case kind < 2 || len(p.versions) == 0:
			f.Say(text)
			answered(path[len(path)-1], text)
		case kind == 2:
			await(f.Turns.Resend(p.versions[p.shown].id, text))
			answered(p, text)
		case kind == 3:
			last := path[len(path)-2]
			await(f.Turns.Retry(f.ChatID))
			answered(last, last.versions[last.shown].text)
		default:
			p.shown = random.IntN(len(p.versions))
			if len(p.versions) > 1 {
				_, err := f.Turns.ShowVersion(p.versions[p.shown].id)
				require.NoError(t, err)
			}
		}
		if step%40 == 39 {
			f.Restart()
		}
		exported, err := f.Chats.Export(f.ChatID, "json")
		require.NoError(t, err)
		require.Equal(t, fmt.Sprint(texts()), fmt.Sprint(gjson.GetBytes(exported, "items.#.text").Value()))
		for i, message := range f.ItemsOf(chat.KindUser) {
			if p := root.path()[i]; len(p.versions) > 1 {
				require.Len(t, message.Versions, len(p.versions))
				require.Equal(t, p.shown, slices.Index(message.Versions, message.ID))
			} else {
				require.Empty(t, message.Versions)
			}
		}
	}
	for n := range replies.Load() {
		reply := fmt.Sprint("reply", n+1, "x")
		found, err := f.Chats.Search(reply)
		require.NoError(t, err)
		require.Equal(t, slices.Contains(texts(), reply), len(found.Matches) == 1, reply)
	}
}

func TestAVersionIsNotChangedUnderATurnOrFromAStaleView(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"call": hosttest.Calls("test__echo", `{"text":"x"}`)})
	f.AddServer()
	await, other := awaiting(t, f), f.Open()
	f.Say("outer")
	f.Say("inner")
	await(f.Turns.Retry(f.ChatID))
	messages := f.ItemsOf(chat.KindUser)

	var editors sync.WaitGroup
	var sent atomic.Int32
	for _, service := range []*turns.Service{f.Turns, f.Turns, other.Turns} {
		editors.Go(func() {
			if turn, err := service.Resend(messages[0].ID, "edited"); err == nil && turn.Err() == nil {
				sent.Add(1)
			}
		})
	}
	editors.Wait()
	require.EqualValues(t, 1, sent.Load())
	require.Len(t, f.ItemsOf(chat.KindUser)[0].Versions, 2)
	_, err := other.Turns.ShowVersion(messages[1].Versions[0])
	require.ErrorIs(t, err, store.ErrNotShown)

	turn := f.Begin("call")
	question := f.Question()
	for _, service := range []*turns.Service{f.Turns, other.Turns} {
		_, err = service.ShowVersion(messages[0].ID)
		require.ErrorIs(t, err, chat.ErrBusy)
	}
	require.NoError(t, f.Tools.Answer(question.ID, chat.DecisionOnce))
	require.NoError(t, f.Await(turn))
	for range 2 {
		_, err = other.Turns.ShowVersion(messages[0].ID)
		require.NoError(t, err)
		require.Equal(t, messages[1], f.ItemsOf(chat.KindUser)[1])
	}
}

func TestAnErrorAloneIsNoVersion(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"fail": {Status: 401, Text: "no"}})
	require.Error(t, f.Await(f.Begin("fail")))
	first, failure := f.ItemsOf(chat.KindUser)[0], f.Last()
	turn, err := f.Turns.Retry(f.ChatID)
	require.NoError(t, err)
	require.Error(t, f.Await(turn))
	message := f.ItemsOf(chat.KindUser)[0]
	require.Equal(t, first, message, "an unsent edit is kept under the message's ID")
	require.NotContains(t, f.Snapshot().Items, failure)
	awaiting(t, f)(f.Turns.Resend(message.ID, "other words"))
	require.Len(t, f.ItemsOf(chat.KindUser)[0].Versions, 2)
}

func TestAnEditRemovesAnAttachmentFromItsOwnVersion(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	await := awaiting(t, f)
	await(f.Turns.Send(f.ChatID, "read", chat.Attachment{Name: "a.txt", Text: "apples"}, chat.Attachment{Name: "b.txt", Text: "pears"}))
	first := f.ItemsOf(chat.KindUser)[0]
	_, err := f.Turns.Resend(first.ID, "read", 2)
	require.ErrorContains(t, err, "no attachment 3")
	_, err = f.Turns.Resend(first.ID, "", 0, 1)
	require.ErrorContains(t, err, "the message is empty")
	await(f.Turns.Resend(first.ID, "read", 0))
	require.NotContains(t, f.LastRequest().Body, "apples")
	require.Contains(t, f.LastRequest().Body, "pears")
	_, err = f.Turns.ShowVersion(first.ID)
	require.NoError(t, err)
	require.Equal(t, first.Attachments, f.ItemsOf(chat.KindUser)[0].Attachments)
}

func TestAChatOnAnExternalAgentStaysOnItsVersion(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{})
	f.Say("hello")
	awaiting(t, f)(f.Turns.Retry(f.ChatID))
	require.NoError(t, f.Agents.SetChatAgent(f.ChatID, "opencode"))
	_, err := f.Turns.ShowVersion(f.ItemsOf(chat.KindUser)[0].Versions[0])
	require.ErrorContains(t, err, "external agent cannot go back")
	_, err = f.Turns.Retry(f.ChatID)
	require.ErrorContains(t, err, "external agent cannot go back")
}
