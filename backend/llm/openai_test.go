package llm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
)

func ask(t *testing.T, handler http.HandlerFunc) ([]Call, error) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	return New(Options{BaseURL: server.URL, Model: "m", Client: server.Client()}).Reply(t.Context(), Request{}, Listener{Text: func(string) {}})
}

func stream(choices ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, choice := range choices {
			_, _ = io.WriteString(w, ": keep-alive\n\ndata: {\"choices\":["+choice+"]}\n\n")
		}
	}
}

func refuse(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusBadRequest) }
}

func TestTheEndMarkerAloneEndsAReply(t *testing.T) {
	_, err := ask(t, func(w http.ResponseWriter, r *http.Request) {
		stream(`{"delta":{"content":"hi"}}`)(w, r)
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	})
	require.NoError(t, err)
}

func TestCallsThatShareAnIndexAreKeptApart(t *testing.T) {
	calls, err := ask(t, stream(
		`{"delta":{"tool_calls":[{"id":"a","function":{"name":"one","arguments":"{"}}]}}`,
		`{"delta":{"tool_calls":[{"function":{"arguments":"}"}}]}}`,
		`{"delta":{"tool_calls":[{"id":"b","function":{"name":"two","arguments":"{}"}}]},"finish_reason":"tool_calls"}`,
	))
	require.NoError(t, err)
	require.Equal(t, []Call{{ID: "a", Name: "one", Arguments: "{}"}, {ID: "b", Name: "two", Arguments: "{}"}}, calls)
}

func TestOpenAIsOwnKeyIsNotTakenFromTheEnvironment(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "meant-for-openai")
	sent := make(chan string, 1)
	_, err := ask(t, func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("Authorization")
		stream(`{"delta":{"content":"hi"},"finish_reason":"stop"}`)(w, r)
	})
	require.NoError(t, err)
	require.Empty(t, <-sent)
}

func TestFailuresNameTheirCause(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"check the base URL and the model": http.NotFound,
		"did not answer with a Chat":       func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"before its end":                   stream(`{"delta":{"tool_calls":[{"id":"a","function":{"name":"erase"}}]}}`),
		"400 (not loaded)":                 refuse(`{"error":"not loaded"}`),
		"400 (too long)":                   refuse(`{"object":"error","message":"too long"}`),
		"400 (bad schema)":                 refuse(`[{"error":{"message":"bad schema"}}]`),
		"length limit":                     stream(`{"delta":{"content":"cut"},"finish_reason":"length"}`),
		"broke off":                        stream(`{"delta":{"content":"cut"}}`, `not JSON`),
	} {
		_, err := ask(t, handler)
		require.ErrorContains(t, err, want)
	}
}
