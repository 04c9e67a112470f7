package scriptedmodel

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

// StartFixed serves one reply until the test ends, and returns the value for the base_url setting. It receives each
// request whole but neither decodes nor keeps it, so that a benchmark measures its client alone.
func StartFixed(t testing.TB, text string) string {
	t.Helper()
	mux := http.NewServeMux()
	for path, format := range map[string]wire{
		"/v1/chat/completions": {answer: answerOpenAI},
		"/v1/responses":        {answer: answerResponses},
		"/v1/messages":         {answer: answerAnthropic},
	} {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			if _, err := io.Copy(io.Discard, r.Body); err != nil {
				return // The client left.
			}
			w.Header().Set("Content-Type", "text/event-stream")
			format.answer(w, r, Request{Body: `{"stream": true}`}, Reply{Text: text}, 1)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}
