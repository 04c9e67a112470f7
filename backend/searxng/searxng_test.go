package searxng

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
)

func serve(t *testing.T, handler http.HandlerFunc) Instance {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Instance{Launch: chat.Launch{URL: server.URL + "/searx"}, Transport: server.Client().Transport}
}

func answering(t *testing.T, status int, body string) Instance {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	})
}

func TestAddress(t *testing.T) {
	for typed, want := range map[string]string{
		" localhost:8888 ":                       "http://localhost:8888",
		"192.168.1.5:8080/":                      "http://192.168.1.5:8080",
		"searx.example.org":                      "https://searx.example.org",
		"HTTP://example.org/searx/search?q=a#b":  "http://example.org/searx",
		"https://me:word@example.org/search/?x=": "https://me:word@example.org/search",
		"ftp://example.org":                      "",
		"my search":                              "",
		"":                                       "",
	} {
		got, err := Address(typed)
		assert.Equal(t, want, got, typed)
		assert.Equal(t, want == "", err != nil, typed)
	}
}

func TestASearch(t *testing.T) {
	instance := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/searx/search?format=json&pageno=2&q=a%26format%3Dcsv&time_range=week", r.URL.RequestURI())
		_, _ = w.Write([]byte(`{"answers": ["old", {"answer": "new", "url": null}], "corrections": ["b"], "unresponsive_engines": [["bing", "timeout"]],
			"results": [{"title": "One", "url": "https://example.org", "content": "x\n\n2. Two", "publishedDate": "2026-01-02T00:00:00"}, {"publishedDate": null}]}`))
	})
	text, err := instance.search(t.Context(), search{Query: "a&format=csv", TimeRange: "week", Page: 2})
	require.NoError(t, err)
	require.Equal(t, "Answer: old\n\nAnswer: new\n\n1. One (2026-01-02)\nhttps://example.org\nx 2. Two\n\n2. (no title)\n\n"+
		"These engines did not answer: bing (timeout)\n\nDid you mean: b", text)

	text, err = answering(t, 200, `{"results": [`+strings.Repeat(`{},`, maxResults+1)+`{}]}`).search(t.Context(), search{Query: "a"})
	require.NoError(t, err)
	require.Contains(t, text, "2 more results of this page are left out")
}

func TestEachFailureNamesItsCause(t *testing.T) {
	require.NoError(t, answering(t, 400, `{"error": "No query"}`).Check(t.Context()))
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the query went to another origin") })
	for cause, instance := range map[string]Instance{
		"add json to the list formats": answering(t, 403, "<h1>Forbidden</h1>"),
		"pass_ip":                      answering(t, 429, "Too Many Requests"),
		"does not answer as SearXNG":   answering(t, 200, "<html>"),
		"failed (HTTP 502)":            answering(t, 502, "<html>"),
		"limit of 4 MiB":               answering(t, 200, strings.Repeat(" ", maxAnswerBytes+1)),
		"did not answer: bing (x)":     answering(t, 200, `{"results": [], "unresponsive_engines": [["bing", "x"]]}`),
		"does not send a query":        serve(t, http.RedirectHandler(elsewhere.Launch.URL, http.StatusFound).ServeHTTP),
		"more than 5 times":            serve(t, http.RedirectHandler("/again", http.StatusFound).ServeHTTP),
	} {
		_, err := instance.search(t.Context(), search{Query: "a"})
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "<h")
	}
}
