package llm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const effortFields = `{reasoning_effort,"reasoning":reasoning.effort,"output_config":output_config.effort,"thinking":thinking.type,"budget":thinking.budget_tokens,think}`

func TestEachAPIGetsTheEffortInItsOwnField(t *testing.T) {
	for _, test := range []struct {
		options Options
		want    string
	}{
		{Options{}, `{}`},
		{Options{Effort: "high"}, `{"reasoning_effort":"high"}`},
		{Options{Effort: "none", Provider: "azure"}, `{"reasoning_effort":"none"}`},
		{Options{Effort: "low", Provider: "openrouter", Model: "anthropic/claude-opus-5"}, `{"reasoning":"low"}`},
		{Options{Effort: "xhigh", API: APIResponses}, `{"reasoning":"xhigh"}`},
		{Options{Provider: "anthropic"}, `{"thinking":"adaptive"}`},
		{Options{Effort: "max", Provider: "anthropic"}, `{"output_config":"max","thinking":"adaptive"}`},
		{Options{Effort: "none", Provider: "anthropic"}, `{"thinking":"disabled"}`},
		{Options{Effort: "low", Provider: "anthropic", Model: "claude-haiku-4-5"}, `{"thinking":"enabled","budget":2000}`},
		{Options{Effort: "none", Provider: "ollama"}, `{"think":false}`},
		{Options{Effort: "high", Provider: "ollama"}, `{"think":"high"}`},
	} {
		p := serve(t, test.options, fine)
		require.NoError(t, p.ask(chatOf(user("hi"))).err)
		sent := p.last()
		require.JSONEq(t, test.want, sent.Get(effortFields).Raw, "%+v", test.options)
		require.Equal(t, test.options.Provider == "openrouter", sent.Get("cache_control").Exists())
	}
}

func TestARefusedEffortIsSaidLeftOutAndNoLongerOffered(t *testing.T) {
	for complaint, options := range map[string]Options{
		"Unsupported value: 'high' is not supported with this model. Supported values are: 'medium'.": {},
		"`reasoning_effort` must be one of `none` or `default`":                                       {},
		"Thinking level HIGH is not supported for this model. Please retry with other thinking level": {},
		"Unsupported parameter: 'reasoning.effort' is not supported with this model.":                 {API: APIResponses},
		"This model does not support the effort parameter.":                                           {Provider: "anthropic"},
		`"gpt-oss" does not support thinking`:                                                         {Provider: "ollama"},
	} {
		options.Effort, options.Model = "high", "gpt-oss"
		p := serve(t, options, func(request received) answer {
			if strings.Contains(request.Raw, `"high"`) {
				return refusal(400, complaint)
			}
			return fine(request)
		})
		require.Contains(t, Efforts(t.Context(), p.options), "high")
		for _, requests := range []int{2, 1} {
			got := p.ask(chatOf(user("hi")))
			require.NoError(t, got.err, complaint)
			require.Equal(t, effortNotice("high")+"\n", got.notices)
			require.Len(t, p.take(), requests)
		}
		require.Equal(t, []string{"low", "medium"}, Efforts(t.Context(), p.options))
	}
}

func TestEffortsAreOfferedOnlyWhereTheyApply(t *testing.T) {
	for _, test := range []struct{ provider, model, entry, want string }{
		{"openai", "gpt-4o", ``, ""},
		{"openai", "gpt-5-chat-latest", ``, ""},
		{"openai", "o4-mini", ``, "low medium high"},
		{"openai", "gpt-5-mini", ``, "minimal low medium high"},
		{"openai", "gpt-5.4", ``, "none low medium high xhigh"},
		{"lmstudio", "llama-3.1-8b", ``, ""},
		{"openrouter", "openai/o3", `"supported_parameters":["tools"]`, ""},
		{"openrouter", "a/b", `"supported_parameters":["tools","reasoning"]`, "low medium high"},
		{"openrouter", "a/b", `"reasoning":{"mandatory":true,"supported_efforts":["max","low","none"]}`, "low max"},
		{"anthropic", "new", `"capabilities":{"effort":{"high":{"supported":true},"max":{"supported":true},"xhigh":{"supported":false}}}`, "high max"},
		{"anthropic", "old", `"capabilities":{"effort":{"supported":false},"thinking":{"types":{"enabled":{"supported":true}}}}`, "low medium high"},
		{"anthropic", "claude-x", `"capabilities":{"effort":{"supported":false},"thinking":{"supported":false}}`, ""},
		{"ollama", "qwen3", `"capabilities":["tools","thinking"]`, "none"},
		{"ollama", "gpt-oss:20b", `"capabilities":["thinking"]`, "low medium high"},
		{"ollama", "llama3", `"capabilities":["tools"]`, ""},
	} {
		p := serve(t, Options{Provider: test.provider, Model: test.model, BaseURL: "/v1"}, fine)
		entry := "{" + strings.TrimSuffix(`"id":`+quote(test.model)+","+test.entry, ",") + "}"
		p.pages["/v1/models"], p.pages["/api/show"] = `{"data":[`+entry+`]}`, entry
		require.Equal(t, test.want, strings.Join(Efforts(t.Context(), p.options), " "), "%+v", test)
	}
}

func TestACostIsReadAsProvidersReportIt(t *testing.T) {
	for usage, want := range map[string]float64{
		`{"cost":0.5,"is_byok":false,"cost_details":{"upstream_inference_cost":0.5}}`: 0.5,
		`{"cost":0.25,"is_byok":true,"cost_details":{"upstream_inference_cost":5}}`:   5.25,
		`{"cost":{"request_cost":0.25,"total_cost":0.5}}`:                             0.5,
		`{"estimated_cost":0.125}`:         0.125,
		`{"cost_in_usd_ticks":2500000000}`: 0.25,
		`{"cost":-1}`:                      0,
		`{"cost":1e999}`:                   0,
		`{"cost":"NaN"}`:                   0,
	} {
		require.InDelta(t, want, reportedCost(gjson.Parse(usage)), 1e-12, usage)
	}
	const usage = `"usage":{"prompt_tokens":1,"input_tokens":1,"cost":0.5}`
	for options, reply := range map[*Options]answer{
		{}:                      events(`{"choices":[{"delta":{"content":"OK"},"finish_reason":"stop"}]}`, `{"choices":[],`+usage+`}`, "[DONE]"),
		{API: APIResponses}:     events(`{"type":"response.completed","response":{` + usage + `}}`),
		{Provider: "anthropic"}: events(`{"type":"message_start"}`, `{"type":"message_delta",`+usage+`}`, `{"type":"message_stop"}`),
	} {
		require.InDelta(t, 0.5, serve(t, *options, always(reply)).ask(chatOf(user("hi"))).usage.Cost, 1e-12)
	}
}
