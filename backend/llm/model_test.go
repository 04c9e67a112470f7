package llm

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhereRequestsGo(t *testing.T) {
	const dated = "?api-version=2024-08-01-preview"
	for name, test := range map[string]struct {
		options Options
		uri     string
	}{
		"a pasted endpoint":   {Options{BaseURL: "/v1/chat/completions"}, "/v1/chat/completions"},
		"a query":             {Options{BaseURL: "/v1?team=a"}, "/v1/chat/completions?team=a"},
		"OpenAI elsewhere":    {Options{Provider: "openai", BaseURL: "/v1"}, "/v1/chat/completions"},
		"Anthropic":           {Options{Provider: "anthropic", BaseURL: "/proxy/v1", API: APIResponses}, "/proxy/v1/messages"},
		"Ollama's /v1":        {Options{Provider: "ollama", BaseURL: "/v1"}, "/api/chat"},
		"Ollama, told to":     {Options{Provider: "ollama", API: APIChat}, "/v1/chat/completions"},
		"an Azure resource":   {Options{Provider: "azure"}, "/openai/v1/chat/completions"},
		"an Azure deployment": {Options{Provider: "azure", BaseURL: "/openai/deployments/m"}, "/openai/v1/chat/completions"},
		"an Azure target URI": {Options{Provider: "azure", BaseURL: "/openai/deployments/m/chat/completions" + dated}, "/openai/deployments/m/chat/completions" + dated},
		"Responses beside it": {Options{Provider: "azure", BaseURL: "/openai/deployments/m" + dated, API: APIResponses}, "/openai/v1/responses"},
		"Azure's Responses":   {Options{Provider: "azure", BaseURL: "/openai/responses" + dated, API: APIResponses}, "/openai/responses" + dated},
	} {
		t.Run(name, func(t *testing.T) {
			p := serve(t, test.options, fine)
			require.NoError(t, p.ask(Request{}).err)
			require.Equal(t, test.uri, p.last().uri)
		})
	}
}

func TestOnlyTheGivenKeyAndHeadersAreSent(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		t.Setenv(name, "ambient")
	}
	eachWire(t, func(t *testing.T, options Options) {
		options.Headers = map[string]string{"X-Team": "blue", "User-Agent": "mine"}
		p := serve(t, options, fine)
		require.NoError(t, p.ask(Request{}).err)
		header := p.last().header
		all, _ := json.Marshal(header)
		require.NotContains(t, string(all), "ambient")
		require.Equal(t, []string{"blue", "mine"}, []string{header.Get("X-Team"), header.Get("User-Agent")})
	})
	p := serve(t, Options{Provider: "azure", APIKey: "key"}, fine)
	p.ask(Request{})
	header := p.last().header
	require.Equal(t, []string{"key", ""}, []string{header.Get("Api-Key"), header.Get("Authorization")})
}

func TestLimitsAreLookedUpOnce(t *testing.T) {
	list := func(fields string) map[string]string {
		return map[string]string{
			"/v1/models":     `{"data":[{"id":"other","context_length":1},{"id":"m",` + fields + `}]}`,
			"/props":         `{"default_generation_settings":{"n_ctx":4096}}`,
			"/api/v0/models": `{"data":[{"id":"m","max_context_length":131072,"loaded_context_length":8192}]}`,
		}
	}
	for name, test := range map[string]struct {
		provider, base string
		pages          map[string]string
		want           Limits
	}{
		"Anthropic":  {"anthropic", "/v1", list(`"max_input_tokens":1000000,"max_tokens":128000`), Limits{1000000, 128000}},
		"OpenRouter": {"openrouter", "/v1", list(`"context_length":200000,"top_provider":{"max_completion_tokens":8192}`), Limits{200000, 8192}},
		"vLLM":       {"", "/v1", list(`"max_model_len":16384`), Limits{Context: 16384}},
		"Groq":       {"", "/v1", list(`"context_window":131072,"max_completion_tokens":32768`), Limits{131072, 32768}},
		"Mistral":    {"", "/v1", list(`"max_context_length":32768`), Limits{Context: 32768}},
		"llama.cpp":  {"", "/v1", list(`"owned_by":"llamacpp","meta":{"n_ctx_train":131072}`), Limits{Context: 4096}},
		"LM Studio":  {"lmstudio", "/v1", list(`"object":"model"`), Limits{Context: 8192}},
		"Gemini":     {"gemini", "/v1beta/openai", map[string]string{"/v1beta/models/m": `{"inputTokenLimit":1048576,"outputTokenLimit":65536}`}, Limits{1048576, 65536}},
		"Ollama":     {"ollama", "/v1", map[string]string{"/api/show": showOllama}, Limits{Context: 40960}},
		"no list":    {"", "/v1", nil, Limits{}},
	} {
		t.Run(name, func(t *testing.T) {
			p := serve(t, Options{Provider: test.provider, BaseURL: test.base}, fine)
			p.pages = test.pages
			require.Equal(t, test.want, New(p.options).Limits(t.Context()))
			asked := p.lookUps
			require.Equal(t, test.want, New(p.options).Limits(t.Context()))
			require.Equal(t, asked, p.lookUps)
		})
	}
}

const showOllama = `{"model_info":{"general.architecture":"qwen3","qwen3.context_length":40960},"capabilities":["completion","tools"]}`

func TestOllamaGetsAContextThatFitsAndMayNotCut(t *testing.T) {
	p := serve(t, Options{Provider: "ollama"}, func(request received) answer {
		if request.Get("options.num_ctx").Int() < int64(strings.Count(request.Raw, "7")) { // Each digit is a token.
			return answer{400, `{"error":"the prompt is longer than the context length currently available to the model"}`}
		}
		return answer{body: `{"message":{"thinking":"Hm."},"done":false}
{"message":{"tool_calls":[{"function":{"name":"clock","arguments":{"id":1234567890123456789}}}]},"done":false}
{"done":true,"done_reason":"stop","prompt_eval_count":9,"eval_count":2}`}
	})
	p.pages["/api/show"] = showOllama
	got := p.ask(chatOf(user("look", picture("AAAA"))))
	require.Contains(t, got.notices, "does not take images")
	require.Equal(t, Usage{Input: 9, Output: 2}, got.usage)
	require.JSONEq(t, `[8192,false,false]`, p.last().Get("[options.num_ctx,truncate,shift]").Raw)

	p.ask(chatOf(user(strings.Repeat("word ", 5000)), called(got.calls...)))
	sent := p.last()
	require.Equal(t, `[16384,"Hm.",{"id":1234567890123456789},"clock"]`,
		sent.Get("[options.num_ctx,messages.2.thinking,messages.2.tool_calls.0.function.arguments,messages.3.tool_name]").Raw)

	require.NoError(t, p.ask(chatOf(user(strings.Repeat("7", 20_000)))).err)
	p.ask(chatOf(user("hi")))
	require.EqualValues(t, 32768, p.last().Get("options.num_ctx").Int(), "a smaller one would load the model again")
	require.ErrorIs(t, p.ask(chatOf(user(strings.Repeat("7", 50_000)))).err, ErrContextFull)
	require.EqualValues(t, 40960, p.last().Get("options.num_ctx").Int())
}

func TestOllamaGetsALargerContextAfterAReplyHasFilledIt(t *testing.T) {
	p := serve(t, Options{Provider: "ollama"}, always(answer{body: `{"message":{"thinking":"Hm."},"done":true,"done_reason":"length"}`}))
	p.pages["/api/show"] = showOllama
	p.ask(Request{MaxTokens: 32}) // Its own limit ends it.
	for _, window := range []int64{8192, 16384, 32768, 40960, 40960} {
		err := p.ask(Request{}).err
		require.ErrorIs(t, err, ErrLength)
		require.Equal(t, window < 40960, strings.Contains(err.Error(), "larger"))
		require.Equal(t, window, p.last().Get("options.num_ctx").Int())
	}
}

func TestAnEmptyRestatementDoesNotCostACallItsArguments(t *testing.T) {
	const item = `{"type":"function_call","id":"fc_1","call_id":"call_1","name":"clock","arguments":"{}"}`
	got := serve(t, Options{API: APIResponses}, always(events(
		`{"type":"response.output_item.added","item":`+item+`}`,
		`{"type":"response.function_call_arguments.done","item_id":"fc_1","arguments":"{\"x\":1}"}`,
		`{"type":"response.output_item.done","item":`+item+`}`,
		`{"type":"response.completed","response":{"output":[`+item+`]}}`))).ask(Request{})
	require.Len(t, got.calls, 1)
	require.JSONEq(t, `{"x":1}`, got.calls[0].Arguments)
}

func TestResponsesReplaysReasoningAndStoresNothing(t *testing.T) {
	const (
		reasoning = `{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"a"},{"type":"summary_text","text":"b"}],"encrypted_content":"sealed"}`
		message   = `{"type":"message","id":"msg_1","role":"assistant","status":"completed","phase":"commentary","content":[{"type":"output_text","text":"On it.","annotations":[]}]}`
		call      = `{"type":"function_call","id":"fc_1","call_id":"call_1","name":"clock","arguments":"{}"}`
		whole     = `{"status":"completed","error":null,"output":[` + reasoning + `,` + message + `,` + call + `],"usage":{"input_tokens":9,"input_tokens_details":{"cached_tokens":4},"output_tokens":2}}`
		completed = `{"type":"response.completed","response":` + whole + `}`
	)
	done := func(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }
	for name, reply := range map[string]answer{
		"streamed": events(
			`{"type":"response.output_item.added","output_index":0,"item":{"type":"reasoning","id":"rs_1"}}`,
			`{"type":"response.reasoning_summary_text.delta","output_index":0,"summary_index":0,"delta":"a"}`,
			`{"type":"response.reasoning_summary_text.delta","output_index":0,"summary_index":1,"delta":"b"}`, done(reasoning),
			`{"type":"response.output_item.added","output_index":1,"item":{"type":"message","id":"msg_1"}}`,
			`{"type":"response.output_text.delta","output_index":1,"item_id":"changed","delta":"On it."}`, done(message),
			`{"type":"response.output_item.added","output_index":2,"item":{"type":"function_call","id":"fc_1","call_id":"call_1","name":"clock"}}`,
			`{"type":"response.function_call_arguments.delta","output_index":2,"delta":"{}"}`, done(call), completed),
		"only whole items": events(done(reasoning), done(message), done(call), completed),
		"only the end":     events(completed),
		"not streamed":     {body: whole},
	} {
		t.Run(name, func(t *testing.T) {
			p := serve(t, Options{API: APIResponses}, always(reply))
			got := p.ask(chatOf(user("go")))
			require.Equal(t, outcome{text: "On it.", thought: "a\n\nb", calls: got.calls, usage: Usage{Input: 9, Cached: 4, Output: 2}}, got)
			p.ask(chatOf(user("go"), Message{Role: RoleAssistant, Text: got.text, Calls: got.calls}))
			sent := p.last()
			require.JSONEq(t, `[false,["reasoning.encrypted_content"],false,"Be brief."]`, sent.Get("[store,include,tools.0.strict,instructions]").Raw)
			require.JSONEq(t, `[{"type":"message","role":"user","content":"go"},`+reasoning+`,`+message+`,`+call+
				`,{"type":"function_call_output","call_id":"call_1","output":"(no output)"}]`, sent.Get("input").Raw)
		})
	}
	for want, event := range map[string]string{
		"length limit":    `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`,
		"503 (It broke)":  `{"type":"response.failed","response":{"error":{"code":"server_error","message":"It broke"}}}`,
		"429 (Slow down)": `{"type":"error","code":"rate_limit_exceeded","message":"Slow down"}`,
		"before its end":  done(call),
	} {
		require.ErrorContains(t, serve(t, Options{API: APIResponses}, always(events(event))).ask(Request{}).err, want)
	}
}

func TestClaudeKeepsItsThinkingWhenTheToolsChange(t *testing.T) {
	p := serve(t, Options{Provider: "anthropic", Model: "claude-fable-5-1", Headers: map[string]string{"anthropic-beta": "mine"}}, func(request received) answer {
		mayDrop := request.Get("thinking.block_binding.prefix_mismatch_behavior").Str == "drop_block" &&
			request.header.Get("Anthropic-Beta") == "thinking-binding-controls-2026-08-01,mine"
		if !mayDrop && holds(`"signature"`)(request) {
			return refusal(400, "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.")
		}
		return fine(request)
	})
	// In the form that stored chats hold.
	const blocks = `[{"signature":"s","thinking":"","type":"thinking"},{"data":"d","type":"redacted_thinking"}]`
	replay := replayMark(p.options.BaseURL+" claude-fable-5-1") + `{"blocks":` + blocks + `}`
	require.Equal(t, outcome{text: "OK"}, p.ask(chatOf(user("go"), called(Call{ID: "a", Name: "clock", Replay: replay}))))
	sent := p.take()
	require.Len(t, sent, 1)
	require.Equal(t, "adaptive", sent[0].Get("thinking.type").Str)
	require.JSONEq(t, blocks, sent[0].Get("messages.1.content.[0,1]").Raw)
}

func TestATurnThatBeganWithoutThinkingPausesItOnlyForThatTurn(t *testing.T) {
	for model, complaint := range map[string]string{
		"claude-haiku-4-5": "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.",
		"deepseek-v4-pro":  "The `content[].thinking` in the thinking mode must be passed back to the API.",
	} {
		p := serve(t, Options{Provider: "anthropic", Model: model}, func(request received) answer {
			if request.Get("thinking.type").Str != "disabled" && holds("tool_use")(request) {
				return refusal(400, complaint)
			}
			return fine(request)
		})
		require.Contains(t, p.ask(chatOf(user("go"), called(Call{Name: "clock"}))).notices, "this turn without thinking", model)
		p.ask(chatOf(user("hi")))
		require.Contains(t, []string{"enabled", "adaptive"}, p.last().Get("thinking.type").Str)
	}
}

func TestLongIntegersInSchemasStayExact(t *testing.T) {
	eachWire(t, func(t *testing.T, options Options) {
		p := serve(t, options, fine)
		p.ask(Request{Tools: []Tool{{Name: "get", InputSchema: json.RawMessage(`{"properties":{"id":{"maximum":1234567890123456789}}}`)}}})
		require.Contains(t, p.last().Raw, `"maximum":1234567890123456789`)
	})
}

func TestHowAMessagesStreamEnds(t *testing.T) {
	const (
		start = `{"type":"message_start"}`
		call  = `{"type":"content_block_start","content_block":{"type":"tool_use","id":"a","name":"erase","input":{}}}`
		stop  = `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`
	)
	ask := func(data ...string) outcome {
		return serve(t, Options{Provider: "anthropic"}, always(events(data...))).ask(Request{})
	}
	require.Equal(t, outcome{calls: []Call{{ID: "a", Name: "erase", Arguments: "{}"}}}, ask(start, call, stop))
	for want, data := range map[string][]string{
		"before its end":   {start, call},
		"503 (Overloaded)": {start, call, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`},
		"sent none":        {start, stop, `{"type":"message_stop"}`},
	} {
		t.Run(want, func(t *testing.T) {
			got := ask(data...)
			require.ErrorContains(t, got.err, want)
			require.Empty(t, got.calls)
		})
	}
}
