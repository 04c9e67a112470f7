package models_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/models"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

// setUp saves a provider whose key and header are made from its ID. Each request costs a quarter of a dollar.
func setUp(f *hosttest.Fixture, id string, keepDefault bool) *scriptedmodel.Server {
	server := scriptedmodel.Start(f.T, func(request scriptedmodel.Request) scriptedmodel.Reply {
		require.Equal(f.T, "Bearer key-of-"+id, request.Header.Get("Authorization"))
		require.Equal(f.T, "team-of-"+id, request.Header.Get("X-Team"))
		reply := scriptedmodel.Reply{Text: id + " " + request.Model}
		switch {
		case request.Model == "typo":
			return scriptedmodel.Reply{Status: 404, Text: "no such model"}
		case request.Last().Content == "call":
			reply = hosttest.Calls("unknown", "{}")
		}
		reply.Input, reply.Cost = 10, 0.25
		return reply
	})
	require.NoError(f.T, f.Models.Save(models.Choice{
		Provider: id, BaseURL: server.URL, Model: "scripted", APIKey: "key-of-" + id, Headers: map[string]string{"X-Team": "team-of-" + id}, KeepDefault: keepDefault,
	}))
	return server
}

func reopen(f *hosttest.Fixture, options host.Options) {
	require.NoError(f.T, f.Close())
	options.Environ = append(options.Environ, f.Environ...)
	opened, err := host.Open(options)
	require.NoError(f.T, err)
	f.T.Cleanup(func() { require.NoError(f.T, opened.Close()) })
	f.Host = opened
}

func TestEachChatKeepsItsModelAndEachProviderItsSecrets(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	setUp(f, "compatible", false)
	first := f.ChatID
	require.Equal(t, "compatible scripted", f.Say("hi").Text)

	work := setUp(f, "compatible:work", false)
	f.Restart()
	require.Equal(t, "compatible scripted", f.Say("hi").Text)
	f.NewChat()
	require.Equal(t, "compatible:work scripted", f.Say("hi").Text)

	require.NoError(t, f.Models.Choose(f.ChatID, chat.Model{Provider: "Compatible:Work", Name: "big", Effort: "High"}))
	require.Equal(t, &chat.Author{Provider: "compatible:work", Model: "big", TurnCost: 0.5}, f.Say("call").Author)
	require.Equal(t, "high", gjson.Get(work.Requests()[1].Body, "reasoning_effort").Str)
	require.InDelta(t, 0.75, f.Snapshot().Chat.Setup.Usage.Cost, 1e-9)
	exported, err := f.Chats.Export(f.ChatID, "md")
	require.NoError(t, err)
	require.Contains(t, string(exported), "Model: big · $0.5000")
	exported, err = f.Chats.Export(f.ChatID, "json")
	require.NoError(t, err)
	require.JSONEq(t, `[["scripted","big"],[0.25,0.5],0.75]`, gjson.GetBytes(exported, "[items.#.model,items.#.turn_cost_usd,cost_usd]").Raw)

	f.Say("hi")
	turn, err := f.Turns.RetryWith(f.ChatID, chat.Model{Provider: "compatible", Name: "once"})
	require.NoError(t, err)
	require.NoError(t, f.Await(turn))
	require.Equal(t, "compatible once", f.Last().Text)
	require.Equal(t, "compatible:work big", f.Say("hi").Text)

	require.ErrorContains(t, f.Models.Choose(f.ChatID, chat.Model{Provider: "gemini", Name: "m"}), "not set up")
	require.ErrorContains(t, f.Models.Choose(f.ChatID, chat.Model{Provider: "compatible", Name: "m", Effort: "lots"}), "the levels are")
	require.ErrorContains(t, f.Models.Save(models.Choice{Provider: "compatible:a/b", Model: "m"}), "cannot be named")

	require.NoError(t, f.Models.Remove("compatible:work"))
	require.Empty(t, f.FilesWith("-of-compatible:work\""))
	require.Contains(t, f.Models.Describe(f.ChatID).Problem, "work, is no longer set up")
	require.ErrorContains(t, f.Await(f.Begin("hi")), "no longer set up")
	require.False(t, f.Models.Ready(), "no other provider takes over the new chats")
	f.ChatID = first
	require.Equal(t, "compatible scripted", f.Say("hi").Text)
}

func TestMendingTheSettingsMendsAChatThatWasNeverAnswered(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	setUp(f, "compatible", false)
	require.NoError(t, f.Settings.Set("model", "typo"))
	require.ErrorContains(t, f.Await(f.Begin("hi")), "no such model")
	require.NoError(t, f.Settings.Set("model", "right"))
	require.Equal(t, "compatible right", f.Say("hi").Text)
}

func TestAProviderThatWasSetByHandOutlastsTheNextDefault(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	local := scriptedmodel.Start(t, scriptedmodel.ByPrompt(nil))
	for key, value := range map[string]string{"provider": "lmstudio", "base_url": local.URL, "model": "mine"} {
		require.NoError(t, f.Settings.Set(key, value))
	}
	f.Say("one")
	setUp(f, "compatible", true)
	// The base_url that is left behind is the other provider's, and gets no key.
	require.NoError(t, f.Settings.Set("provider", "compatible"))
	require.Equal(t, "You said: two", f.Say("two").Text)
	f.NewChat()
	require.Equal(t, "compatible mine", f.Say("three").Text)
	require.Len(t, local.Requests(), 2)
}

func TestFlagsAndVariablesOverrideAChatsModelForOneRun(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	setUp(f, "compatible", false)
	setUp(f, "lmstudio", true)
	own := chat.Model{Provider: "lmstudio", Name: "own"}
	require.NoError(t, f.Models.Choose(f.ChatID, own))
	withFlag, withVariable := host.Options{Flags: map[string]string{"model": "flag"}}, host.Options{Environ: []string{"DOWSER_MODEL=variable"}}
	answer := func(options host.Options) string {
		reopen(f, options)
		return f.Say("hi").Text
	}
	require.Equal(t, "lmstudio flag", answer(withFlag))
	require.Equal(t, "compatible scripted", answer(host.Options{Flags: map[string]string{"provider": "compatible"}}))
	require.Equal(t, "lmstudio own", answer(host.Options{Environ: []string{"DOWSER_API_KEY=only-for-the-default"}}))
	require.Equal(t, "lmstudio variable", answer(withVariable))

	require.NoError(t, f.Models.Choose(f.ChatID, own))
	require.Equal(t, "lmstudio own", answer(withVariable))
	require.Equal(t, "lmstudio flag", answer(withFlag))
	require.NoError(t, f.Models.Choose(f.ChatID, own))
	require.Equal(t, "lmstudio own", f.Say("hi").Text)
	require.Equal(t, "lmstudio flag", answer(withFlag))

	f.NewChat()
	require.Equal(t, "lmstudio scripted", answer(host.Options{Flags: map[string]string{"provider": "lmstudio"}}))
}

func TestALocalChatDoesNotFollowItsProviderToAHostedAddress(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	setUp(f, "compatible", false)
	f.Say("private")
	require.NoError(t, f.Settings.Set("base_url", "https://hosted.test/v1"))
	model, err := f.Models.ForChat(f.ChatID)
	require.ErrorContains(t, err, "hosted.test is not local")
	require.NoError(t, f.Models.Choose(f.ChatID, model))
	require.Empty(t, f.Models.Describe(f.ChatID).Problem)
}

func TestTheTitleAndASummaryComeFromTheChatsOwnSmallerModel(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	usual := setUp(f, "compatible", false)
	local := scriptedmodel.Start(t, func(scriptedmodel.Request) scriptedmodel.Reply { return scriptedmodel.Reply{Text: "Short"} })
	origin, err := url.Parse(local.Origin)
	require.NoError(t, err)
	mux := http.NewServeMux()
	mux.Handle("/", httputil.NewSingleHostReverseProxy(origin))
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `{"data": [{"id": "large", "context_length": 200000}, {"id": "small", "context_length": 8000}]}`)
	})
	described := httptest.NewServer(mux)
	t.Cleanup(described.Close)
	require.NoError(t, f.Models.Save(models.Choice{Provider: "compatible:local", BaseURL: described.URL + "/v1", Model: "large", KeepDefault: true}))
	reopen(f, host.Options{ModelTitles: true})

	require.NoError(t, f.Models.Choose(f.ChatID, chat.Model{Provider: "compatible:local", Name: "large"}))
	for i := range 4 {
		f.Say(fmt.Sprintf("message %d %s", i, strings.Repeat("word ", 2000)))
	}
	f.Until("the title", func() bool { return f.Snapshot().Chat.Title == "Short" })
	require.Empty(t, f.ItemsOf(chat.KindNotice))
	require.NoError(t, f.Models.Choose(f.ChatID, chat.Model{Provider: "compatible:local", Name: "small"}))
	f.Say("and now?")
	requests := local.Requests()
	require.Contains(t, requests[len(requests)-1].Body, "A summary of the chat so far")
	require.Less(t, len(requests[len(requests)-1].Body), 8000*4)
	require.Empty(t, usual.Requests())
}

func TestAnAddressLeftInTheSettingsNeverBecomesTheNextDefaults(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*hosttest.Fixture){
		"removed": func(f *hosttest.Fixture) { require.NoError(f.T, f.Models.Remove("compatible")) },
		"moved":   func(f *hosttest.Fixture) { setUp(f, "compatible", true) },
	} {
		t.Run(name, func(t *testing.T) {
			f := hosttest.Start(t, nil)
			left := setUp(f, "compatible", false)
			setUp(f, "lmstudio", true)
			require.NoError(t, f.Settings.Set("provider", "lmstudio"))
			change(f)
			require.Equal(t, "lmstudio scripted", f.Say("hi").Text)
			require.Empty(t, left.Requests())
		})
	}
}

func TestAProviderWithNoUsualAddressKeepsItsOwnAsTheDefault(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	setUp(f, "compatible:work", false)
	setUp(f, "compatible", true)
	require.NoError(t, f.Settings.Set("provider", "compatible"))
	require.Equal(t, "compatible scripted", f.Say("hi").Text)
}

func TestSavingTheDefaultProviderAgainCanKeepTheModelOfNewChats(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	setUp(f, "compatible", false)
	require.NoError(t, f.Settings.Set("model", "usual"))
	setUp(f, "compatible", true)
	require.Equal(t, "compatible usual", f.Say("hi").Text)
}
