package llm

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func wrapped(inner string) string {
	return `{"error":{"message":"Provider returned error","code":400,"metadata":{"provider_name":"Acme","raw":` + quote(inner) + `}}}`
}

func TestFailuresNameTheirCause(t *testing.T) {
	const call = `{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"erase"}}]}}]}`
	for want, reply := range map[string]answer{
		"check the base URL and the model":      {404, "404 page not found"},
		"did not answer with a Chat":            {200, "<html>"},
		"before its end":                        events(call),
		"a part of it is not JSON":              events(call, `{"choices":[{"del`, "[DONE]"),
		"400 (not loaded)":                      {400, `{"error":"not loaded"}`},
		"400 (too odd)":                         {400, `{"object":"error","message":"too odd"}`},
		"400 (bad field)":                       {400, `[{"error":{"message":"bad field"}}]`},
		"400 (Acme: bad role)":                  {400, wrapped(`{"object":"error","message":"bad role"}`)},
		"(Bedrock - bad model ID. Group=a)":     refusal(400, `Bedrock - {"message":"bad model ID"}. Group=a`),
		"422 (body.seed: Not an integer)":       {422, `{"message":{"detail":[{"loc":["body","seed"],"msg":"Not an integer","input":"an image"}]}}`},
		"400 (No route)":                        {400, `{"errors":[{"message":"No route","code":7003}],"success":false}`},
		"502 (Bad gateway & more)":              {502, "<!DOCTYPE html><html><title>Bad gateway &amp; more</title><body>" + strings.Repeat("x", 1<<20)},
		"Cloudflare); something in front":       {403, "<!DOCTYPE html><title>Attention Required! | Cloudflare</title>"},
		"(EXPLODED)":                            events(`{"error":"EXPLODED"}`, "[DONE]"),
		"(no slot)":                             {200, `{"error":{"message":"no slot"}}`},
		"502 (upstream died)":                   events(`{"choices":[{"delta":{},"error":{"code":502,"message":"upstream died"}}]}`),
		"ended with network_error":              events(`{"choices":[{"delta":{},"finish_reason":"network_error"}]}`),
		"length limit":                          events(`{"choices":[{"delta":{"content":"cut"},"finish_reason":"length"}]}`),
		"no quota for this model":               refusal(429, "You exceeded your current quota. Quota exceeded for metric: requests, limit: 0\nPlease retry in 3.1s."),
		"add the header anthropic-workspace-id": refusal(400, "anthropic-workspace-id is required with this API key"),
	} {
		t.Run(want, func(t *testing.T) {
			got := serve(t, Options{}, always(reply)).ask(Request{})
			require.ErrorContains(t, got.err, want)
			require.Empty(t, got.calls)
		})
	}
}

func TestA403BlamesTheKeyUnlessItNamesAnotherCause(t *testing.T) {
	require.ErrorContains(t, serve(t, Options{}, always(refusal(403, "Forbidden"))).ask(Request{}).err, "check the API key")
	err := serve(t, Options{}, always(refusal(403, "Country, region, or territory not supported"))).ask(Request{}).err
	require.EqualError(t, err, "the model provider answered 403 (Country, region, or territory not supported)")
}

func TestOverflowIsKnownInAnyWordsAndTeachesTheLimit(t *testing.T) {
	for name, test := range map[string]struct {
		reply answer
		limit int64
	}{
		"Anthropic":      {refusal(400, "prompt is too long: 213462 tokens > 200000 maximum"), 200000},
		"with output":    {refusal(400, "input length and `max_tokens` exceed context limit: 188240 + 32000 > 200000"), 200000},
		"OpenAI":         {refusal(400, "This model's maximum context length is 8000 tokens. However, you requested 9000 tokens"), 8000},
		"by its code":    {answer{400, `{"error":{"message":"Too much","code":"context_length_exceeded"}}`}, 0},
		"per minute":     {refusal(429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 342389."), 30000},
		"Groq":           {refusal(413, "Request too large for model `x` on tokens per minute (TPM): Limit 8000, Requested 42084"), 8000},
		"Groq's other":   {refusal(400, "Please reduce the length of the messages or completion."), 0},
		"Gemini":         {refusal(400, "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)"), 1048575},
		"xAI":            {refusal(400, "This model's maximum prompt length is 131072 but the request contains 537812 tokens"), 131072},
		"Mistral":        {refusal(400, "Prompt contains 40000 tokens, too large for model with 32768 maximum context length"), 32768},
		"Together":       {refusal(400, "The input (9000 tokens) is longer than the model's context length (8192 tokens)."), 8192},
		"Copilot":        {refusal(400, "prompt token count of 70000 exceeds the limit of 64000"), 64000},
		"Kimi":           {refusal(400, "Your request exceeded model token limit: 262144 (requested: 270000)"), 262144},
		"Qwen":           {refusal(400, "Range of input length should be [1, 30720]"), 30720},
		"tokens allowed": {refusal(400, "tokens in request more than max tokens allowed"), 0},
		"long context":   {refusal(403, "Extra usage is required for long context requests."), 0},
		"DS4":            {refusal(400, "Prompt has 5,958,968 tokens, but the configured context size is 256,000 tokens"), 256000},
		"LM Studio":      {refusal(400, "Cannot truncate prompt with n_keep (9000) >= n_ctx (4096)"), 4096},
		"vLLM":           {refusal(400, "This model's maximum context length is 262144 tokens. However, you requested 0 output tokens and your prompt contains at least 262145 input tokens"), 262144},
		"SGLang":         {refusal(400, "Input length (700001 tokens) exceeds the maximum allowed length (536826 tokens). Use a shorter input"), 536826},
		"Cohere":         {refusal(400, "total tokens exceeds the model's max of 4096"), 4096},
		"no size named":  {refusal(400, "Your input exceeds this model's context window"), 0},
		"z.ai":           {refusal(400, "Prompt exceeds max length"), 0},
		"llama.cpp":      {answer{400, `{"error":{"message":"the request exceeds the available context size, try increasing it","n_prompt_tokens":5000,"n_ctx":4096}}`}, 4096},
		"wrapped":        {answer{400, wrapped("Input length 300000 exceeds the maximum allowed input length of 262,112 tokens.")}, 262112},
		"in the stream":  {events(`{"error":{"message":"The model is loaded with context length of only 4096 tokens, which is not enough."}}`), 4096},
	} {
		t.Run(name, func(t *testing.T) {
			p := serve(t, Options{}, always(test.reply))
			require.ErrorIs(t, p.ask(Request{}).err, ErrContextFull)
			require.Equal(t, test.limit, New(p.options).Limits(t.Context()).Context)
		})
	}
	for _, reply := range []answer{refusal(400, "ThrottlingException: Too many tokens, please wait"), refusal(429, "Too many tokens per minute"), refusal(400, "daily token limit exceeded")} {
		require.NotErrorIs(t, serve(t, Options{}, always(reply)).ask(Request{}).err, ErrContextFull)
	}
}

func TestWhatIsRetriedAndWhen(t *testing.T) {
	for name, test := range map[string]struct {
		reply answer
		// plan is empty if there is to be no retry.
		plan string
	}{
		"Gemini's wait":      {refusal(429, "You exceeded your current quota. limit: 15. Please retry in 12.3s."), "in 12 seconds"},
		"its retryDelay":     {answer{429, `[{"error":{"message":"You exceeded your current quota","details":[{"retryDelay": "7s"}]}}]`}, "in 7 seconds"},
		"Groq's wait":        {refusal(429, "Rate limit reached. Limit 7000, Used 0, Requested 7895. Please try again in 7.671428571s."), "in 8 seconds"},
		"milliseconds":       {refusal(429, "Rate limit reached for gpt-4o. Please try again in 44ms."), "in 0 seconds"},
		"Azure's wait":       {refusal(429, "Please retry after 6 seconds."), "in 6 seconds"},
		"a loading model":    {refusal(503, "llama3.2-vision is loading"), "in 1 second"},
		"a botched call":     {answer{400, `{"error":{"message":"parameters for tool 'clock' did not match schema","code":"tool_use_failed"}}`}, "in 1 second"},
		"an empty stream":    {events(""), "in 1 second"},
		"only a thought":     {events(`{"choices":[{"delta":{"reasoning":"Hm."}}]}`, `{"error":"error parsing tool call: raw='['"}`), "in 1 second"},
		"a thought, no call": {events(`{"choices":[{"delta":{"reasoning":"Hm."},"finish_reason":"tool_calls"}]}`), "in 1 second"},
		"a template's error": {refusal(500, "Error: Jinja Exception: No user query found in messages."), ""},
		"a long wait":        {refusal(429, "Please try again in 7m12s."), ""},
		"no quota at all":    {refusal(429, "Quota exceeded, limit: 0. Please retry in 3s."), ""},
		"a quota for a day":  {answer{429, `{"error":{"message":"Please retry in 3s.","details":[{"violations":[{"quotaId":"RequestsPerDay"}]}]}}`}, ""},
		"a wrapped bad key":  {refusal(500, `{"error":{"code":401,"message":"bad key"}}`), ""},
		"a begun reply":      {events(`{"choices":[{"delta":{"content":"Half"}}]}`, `{"error":{"type":"overloaded_error"}}`), ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := serve(t, Options{}, always(test.reply))
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var plan string
			_, err := New(p.options).Reply(ctx, chatOf(user("look", picture("AAAA"))), Listener{Retry: func(_, said string) {
				plan = said
				stop()
			}})
			require.Error(t, err)
			require.Len(t, p.take(), 1)
			require.Contains(t, plan, test.plan)
			require.Equal(t, test.plan == "", plan == "")
		})
	}
}

func TestARetryAfterAThoughtKeepsTheRemedyThatLedToIt(t *testing.T) {
	hasFailed := false
	p := serve(t, Options{}, func(request received) answer {
		switch {
		case holds("AAAA")(request):
			return refusal(400, "images are not supported")
		case hasFailed:
			return fine(request)
		}
		hasFailed = true
		return events(`{"choices":[{"delta":{"reasoning":"Hm."}}]}`, `{"error":{"message":"Overloaded. Try again in 1ms."}}`)
	})
	var heard []string
	hear := func(text string) { heard = append(heard, text) }
	_, err := New(p.options).Reply(t.Context(), chatOf(user("look", picture("AAAA"))), Listener{
		Text: hear, Thought: hear, Notice: hear, Retry: func(_, _ string) { hear("again") },
	})
	require.NoError(t, err)
	require.Equal(t, []string{noImagesNotice, "Hm.", "again", "OK"}, heard)
	require.Len(t, p.take(), 3)
}

func TestAStalledReplyAndAnEndlessErrorEnd(t *testing.T) {
	stall := func(begun bool) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if begun {
				_ = http.NewResponseController(w).Flush()
			}
			<-r.Context().Done()
		}
	}
	flood := func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		for r.Context().Err() == nil {
			_, _ = io.WriteString(w, strings.Repeat("no ", 1000))
		}
	}
	eachWire(t, func(t *testing.T, options Options) {
		t.Parallel()
		for i, handler := range []http.HandlerFunc{stall(false), stall(true), flood} {
			server := httptest.NewServer(handler)
			defer server.Close()
			want := "400 (no no"
			options.BaseURL, options.Client, options.silence = server.URL, server.Client(), 0
			if i < 2 {
				want, options.silence = "sent nothing for 0.05 seconds", 50*time.Millisecond
			}
			_, err := New(options).Reply(t.Context(), Request{}, Listener{})
			require.ErrorContains(t, err, want)
			require.Less(t, len(err.Error()), 1000)
		}
	})
}
