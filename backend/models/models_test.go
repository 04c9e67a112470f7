package models_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/models"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

// eachAPI runs test on Messages, Chat Completions and Responses, with a model that use sets up.
func eachAPI(t *testing.T, test func(t *testing.T, f *hosttest.Fixture, use func(hosttest.ModelScript))) {
	for _, name := range []string{"anthropic", "openai", "openai responses"} {
		t.Run(name, func(t *testing.T) {
			provider, api, _ := strings.Cut(name, " ")
			f := hosttest.Start(t, nil, "DOWSER_APPROVAL_MODE=auto", "ANTHROPIC_API_KEY=usual-key", "OPENAI_API_KEY=usual-key")
			test(t, f, func(script hosttest.ModelScript) {
				f.Model = scriptedmodel.Start(t, script)
				require.NoError(t, f.Models.Save(models.Choice{Provider: provider, BaseURL: f.Model.URL, Model: "scripted", API: api}))
			})
		})
	}
}

// addRelay adds a server whose tool "first" ends only after "second" has run.
func addRelay(f *hosttest.Fixture) {
	server, baton := mcp.NewServer(&mcp.Implementation{Name: "relay"}, nil), make(chan struct{})
	for name, pass := range map[string]func(context.Context){
		"first": func(ctx context.Context) {
			select {
			case <-baton:
			case <-ctx.Done():
			}
		},
		"second": func(context.Context) { close(baton) },
	} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
			pass(ctx)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: name + " ran"}}}, nil, nil
		})
	}
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	f.T.Cleanup(func() {
		require.NoError(f.T, f.Close())
		listener.Close()
	})
	require.NoError(f.T, f.Servers.Add("relay", chat.Launch{URL: listener.URL}))
}

func TestCallsOverlapAndThoughtsGoBackOnlyToTheirModel(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, f *hosttest.Fixture, use func(hosttest.ModelScript)) {
		reply := hosttest.Calls("first", "", "second", "{}", "second", "{oops")
		reply.Thought, reply.Text, reply.Input, reply.Cached, reply.Output = "Both are needed, so I call both.", "On it.", 100, 60, 7
		use(scriptedmodel.ByPrompt(hosttest.Script{"go": reply, "more": {Text: "Done", Input: 200, Output: 3}}))
		addRelay(f)
		require.Contains(t, f.Say("go").Text, "not valid JSON")
		tools := f.ItemsOf(chat.KindTool)
		require.Equal(t, []string{"first ran", "second ran"}, []string{hosttest.ResultOf(tools[0]), hosttest.ResultOf(tools[1])})
		require.Equal(t, reply.Thought, f.ItemsOf(chat.KindThought)[0].Text)
		sent := f.LastRequest()
		require.Contains(t, sent.Body, reply.Thought)
		require.NotContains(t, fmt.Sprint(sent.Header), "usual-key")
		if sent.Header.Get("Anthropic-Version") != "" {
			require.JSONEq(t, `["thinking","text","tool_use","tool_use","tool_use"]`, gjson.Get(sent.Body, "messages.1.content.#.type").Raw)
			require.True(t, gjson.Get(sent.Body, "messages.2.content.2.cache_control").Exists())
		}

		require.NoError(t, f.Models.Choose(f.ChatID, chat.Model{Provider: f.Settings.View().Values.Provider, Name: "scripted-large"}))
		f.Say("more")
		require.Equal(t, "scripted-large", f.LastRequest().Model)
		require.NotContains(t, f.LastRequest().Body, reply.Thought)
		require.Contains(t, f.LastRequest().Body, "first ran")
		require.Equal(t, &chat.Usage{Input: 300, Cached: 60, Output: 10, Context: 203}, f.Snapshot().Chat.Setup.Usage)
	})
}

func TestOutagesAreRetriedVisiblyAndCanBeStopped(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, f *hosttest.Fixture, use func(hosttest.ModelScript)) {
		var count atomic.Int32
		use(func(request scriptedmodel.Request) scriptedmodel.Reply {
			switch prompt := request.Last().Content; {
			case prompt == "wait":
				return scriptedmodel.Reply{Status: 429, Text: "slow down", RetryAfter: "60"}
			case prompt == "down" || count.Add(1) < 3:
				return scriptedmodel.Reply{Status: 529, Text: "overloaded", RetryAfter: "0"}
			}
			return scriptedmodel.Reply{Text: "Back"}
		})
		require.Equal(t, "Back", f.Say("hi").Text)
		require.Len(t, f.ItemsOf(chat.KindNotice), 1)
		require.ErrorContains(t, f.Await(f.Begin("down")), "try again later")
		require.Len(t, f.Model.Requests(), 3+6)

		turn := f.Begin("wait")
		f.Until("a retry", func() bool { return strings.Contains(f.Last().Text, "(slow down). Trying again in 1 minute (1 of 5)") })
		f.Turns.Stop(f.ChatID)
		require.ErrorIs(t, f.Await(turn), context.Canceled)
		require.NotContains(t, f.Last().Text, "Trying again")
	})
}

func TestAFullContextIsCompactedAndTheTranscriptKept(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, f *hosttest.Fixture, use func(hosttest.ModelScript)) {
		use(func(request scriptedmodel.Request) scriptedmodel.Reply {
			switch {
			case len(request.Body) > 30_000:
				return scriptedmodel.Reply{Status: 400, Text: "prompt is too long"}
			case len(request.Tools) > 0:
				return scriptedmodel.Reply{Text: "Noted"}
			case strings.Contains(request.Body, "message 0 "):
				return scriptedmodel.Reply{Text: "It began with message 0 and went on."}
			}
			return scriptedmodel.Reply{Text: "The start is lost."}
		})
		const turns = 30
		for i := range turns {
			require.Equal(t, "Noted", f.Say(fmt.Sprintf("message %d %s", i, strings.Repeat("word ", 500))).Text)
		}
		f.Restart()
		f.Say("and now?")
		require.Contains(t, f.LastRequest().Messages[1].Content, "It began with message 0")
		require.NotContains(t, f.LastRequest().Body, "message 1 ")
		require.Contains(t, f.LastRequest().Body, fmt.Sprintf("message %d ", turns-1))
		require.Len(t, f.ItemsOf(chat.KindUser), turns+1)

		require.ErrorContains(t, f.Await(f.Begin(strings.Repeat("huge ", 20_000))), "shorten the message")
		require.Equal(t, "Noted", f.Say("a short one").Text)
	})
}

func TestAConnectionTestSaysWhatToDo(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, f *hosttest.Fixture, use func(hosttest.ModelScript)) {
		use(func(request scriptedmodel.Request) scriptedmodel.Reply {
			return hosttest.Script{
				"scripted": {Text: "OK"},
				"locked":   {Status: 401, Text: "bad key sk-typed-0123456789"},
				"missing":  {Status: 404, Text: "model: missing"},
				"plain":    {Status: 400, Text: "gemma does not support tools"},
				"unpaid":   {Status: 429, Text: "You exceeded your current quota"},
			}[request.Model]
		})
		choice := models.Choice{Provider: f.Settings.View().Values.Provider, BaseURL: f.Model.URL, Model: "scripted", APIKey: "sk-typed-0123456789"}
		require.NoError(t, f.Models.Test(t.Context(), choice))
		require.Contains(t, fmt.Sprint(f.LastRequest().Header), choice.APIKey)
		names, err := f.Models.List(t.Context(), choice)
		require.NoError(t, err)
		require.Equal(t, []string{"scripted", "scripted-large"}, names)
		for model, advice := range map[string]string{"locked": "check the API key", "missing": "provider's list", "plain": "cannot call tools", "unpaid": "add credit"} {
			choice.Model = model
			err := f.Models.Test(t.Context(), choice)
			require.ErrorContains(t, err, advice)
			require.NotContains(t, err.Error(), choice.APIKey)
		}
		require.Empty(t, f.FilesWith(choice.APIKey))

		require.NoError(t, f.Models.Save(choice))
		require.NoError(t, f.Models.Save(models.Choice{Provider: "compatible", BaseURL: f.Model.URL, Model: "scripted"}))
		f.Say("hi")
		require.NotContains(t, fmt.Sprint(f.LastRequest().Header), choice.APIKey)

		redirector := httptest.NewServer(http.RedirectHandler(f.Model.URL+"/models", http.StatusTemporaryRedirect))
		defer redirector.Close()
		choice.BaseURL = redirector.URL
		_, err = f.Models.List(t.Context(), choice)
		require.ErrorContains(t, err, "it redirects to")
	})
}

func TestATurnEndsAtTheStepLimitAndTheChatGoesOn(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, f *hosttest.Fixture, use func(hosttest.ModelScript)) {
		use(func(request scriptedmodel.Request) scriptedmodel.Reply {
			if request.Last().Content == "enough" {
				return scriptedmodel.Reply{Text: "Done"}
			}
			return hosttest.Calls("no such tool!", "{}")
		})
		require.ErrorContains(t, f.Await(f.Begin("loop")), "after 50 steps")
		require.Equal(t, "Done", f.Say("enough").Text)
	})
}

func TestWhatIsGivenUpIsSaidAndOutlastsARestartButNotASave(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	f.Model = scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if strings.Contains(request.Body, "stream_options") {
			return scriptedmodel.Reply{Status: 400, Text: "Unknown parameter: stream_options"}
		}
		return scriptedmodel.Reply{Text: "OK"}
	})
	choice := models.Choice{Provider: "compatible", BaseURL: f.Model.URL, Model: "scripted"}
	require.NoError(t, f.Models.Save(choice))
	require.Equal(t, "OK", f.Say("one").Text)
	require.Contains(t, f.ItemsOf(chat.KindNotice)[0].Text, "refused to count tokens")
	f.Restart()
	f.Say("two")
	require.Len(t, f.Model.Requests(), 2+1)
	require.NoError(t, f.Models.Save(choice))
	f.Say("three")
	require.Len(t, f.Model.Requests(), 2+1+2)
}

func TestAThoughtInTagsIsNoPartOfATitle(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"<think>A short one.</think>Noon.", "A short one.</think>Noon."} {
		f := hosttest.Start(t, nil)
		f.Model = scriptedmodel.Start(t, func(scriptedmodel.Request) scriptedmodel.Reply { return scriptedmodel.Reply{Text: text} })
		require.NoError(t, f.Models.Save(models.Choice{Provider: "compatible", BaseURL: f.Model.URL, Model: "scripted"}))
		require.NoError(t, f.Close())
		var err error
		f.Host, err = host.Open(host.Options{ModelTitles: true, Environ: f.Environ})
		require.NoError(t, err)
		f.NewChat()
		f.Say(strings.Repeat("What time is it? ", 5))
		f.Until("the title", func() bool { return f.Snapshot().Chat.Title == "Noon" })
		require.NoError(t, f.Close())
	}
}
