package llm

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// serveBodies answers with handler, and keeps what was sent.
func serveBodies(t *testing.T, options Options, handler func(body gjson.Result) http.HandlerFunc) (Model, chan gjson.Result) {
	bodies := make(chan gjson.Result, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- gjson.ParseBytes(body)
		handler(gjson.ParseBytes(body))(w, r)
	}))
	t.Cleanup(server.Close)
	options.BaseURL, options.Client = server.URL, server.Client()
	return New(options), bodies
}

func events(data ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, event := range data {
			_, _ = io.WriteString(w, "data: "+event+"\n\n")
		}
	}
}

func TestGeminiAndOpenRouterGetTheirSignaturesBack(t *testing.T) {
	model, bodies := serveBodies(t, Options{}, func(gjson.Result) http.HandlerFunc {
		return stream(
			`{"delta":{"reasoning":"a","reasoning_details":[{"type":"reasoning.text","text":"a"}]}}`,
			`{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"b","signature":"s1"}]}}`,
			`{"delta":{"tool_calls":[{"id":"a","function":{"name":"one"},"extra_content":{"google":{"thought_signature":"s2"}}}]},"finish_reason":"stop"}`)
	})
	calls, err := model.Reply(t.Context(), Request{}, Listener{})
	require.NoError(t, err)
	_, err = model.Reply(t.Context(), Request{Messages: []Message{{Role: RoleAssistant, Calls: calls}}}, Listener{})
	require.NoError(t, err)
	<-bodies
	sent := (<-bodies).Get("messages.1")
	require.JSONEq(t, `[{"type":"reasoning.text","text":"ab","signature":"s1"}]`, sent.Get("reasoning_details").Raw)
	require.Equal(t, "s2", sent.Get("tool_calls.0.extra_content.google.thought_signature").Str)
}

func TestARefusedKindOfThinkingIsNotAskedForAgain(t *testing.T) {
	model, bodies := serveBodies(t, Options{Anthropic: true}, func(body gjson.Result) http.HandlerFunc {
		if body.Get("thinking.type").Str != "enabled" {
			return refuse(`{"error":{"message":"adaptive thinking is not supported on this model"}}`)
		}
		return events(`{"type":"message_start"}`, `{"type":"message_stop"}`)
	})
	for range 2 {
		_, err := model.Reply(t.Context(), Request{}, Listener{})
		require.NoError(t, err)
	}
	require.Len(t, bodies, 3)
}

func TestAReplyThatHasBegunIsNotRetried(t *testing.T) {
	const overloaded = `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`
	for want, handler := range map[string]http.HandlerFunc{
		"503 (Overloaded)": events(`{"type":"content_block_delta","delta":{"text":"Half"}}`, overloaded),
		"before its end":   events(`{"type":"message_start"}`, `{"type":"content_block_start","content_block":{"type":"tool_use","name":"erase"}}`),
	} {
		model, bodies := serveBodies(t, Options{Anthropic: true}, func(gjson.Result) http.HandlerFunc { return handler })
		calls, err := model.Reply(t.Context(), Request{}, Listener{Retry: func(_, _ string) {}})
		require.ErrorContains(t, err, want)
		require.Empty(t, calls)
		require.Len(t, bodies, 1)
	}
}

func TestAStalledReplyEnds(t *testing.T) {
	for _, anthropic := range []bool{false, true} {
		for _, begun := range []bool{false, true} {
			model, _ := serveBodies(t, Options{Anthropic: anthropic, silence: 50 * time.Millisecond}, func(gjson.Result) http.HandlerFunc {
				return func(w http.ResponseWriter, r *http.Request) {
					if begun {
						w.Header().Set("Content-Type", "text/event-stream")
						_ = http.NewResponseController(w).Flush()
					}
					<-r.Context().Done()
				}
			})
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			_, err := model.Reply(ctx, Request{}, Listener{})
			cancel()
			require.ErrorContains(t, err, "sent nothing for 50ms")
		}
	}
}
