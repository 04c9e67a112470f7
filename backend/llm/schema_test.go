package llm

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSchemasAreAdapted(t *testing.T) {
	for given, want := range map[string]string{
		`null`: `{"type":"object","properties":{}}`,
		`{"$schema":"x","properties":{"$ref":{"$ref":"#/$defs/a~1b","description":"own"}},"$defs":{"a/b":{"type":"array","description":"theirs"}}}`:         `{"type":"object","properties":{"$ref":{"type":"array","items":{},"description":"own"}}}`,
		`{"type":"object","properties":{"next":{"$ref":"#"},"far":{"$ref":"other.json"},"any":true}}`:                                                       `{"type":"object","properties":{"next":{"type":"object","description":"Nested: the same shape as the enclosing value"},"far":{},"any":{}}}`,
		`{"allOf":[{"properties":{"a":{}},"required":["a"]}],"oneOf":[{"properties":{"k":{"const":1}},"required":["k"]},{"properties":{"k":{"const":2}}}]}`: `{"type":"object","required":["a"],"properties":{"a":{},"k":{"anyOf":[{"const":1},{"const":2}]}}}`,
		`{"not":{},"properties":{"format":{"type":"text","required":true,"format":"uri","default":{"$ref":1}}}}`:                                            `{"type":"object","properties":{"format":{"default":{"$ref":1}}}}`,
	} {
		adapted, err := AdaptSchema([]byte(given), Dialect{Unsupported: []string{"format"}, UnsupportedAtRoot: []string{"not"}})
		require.NoError(t, err)
		text, _ := json.Marshal(adapted)
		require.JSONEq(t, want, string(text), given)
	}
}

func TestReferencesCannotExpandWithoutBound(t *testing.T) {
	var definitions []string
	for i := range 25 {
		definitions = append(definitions, fmt.Sprintf(`"%d":{"properties":{"a":{"$ref":"#/$defs/%d"},"b":{"$ref":"#/$defs/%[2]d"}}}`, i, i+1))
	}
	_, err := AdaptSchema([]byte(`{"$ref":"#/$defs/0","$defs":{`+strings.Join(definitions, ",")+`}}`), Dialect{})
	require.ErrorIs(t, err, errSchemaSize)
}

func TestWhatAProviderRefusesIsLeftOut(t *testing.T) {
	bodies := make(chan string, 2*maxConcessions)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answer := stream(`{"delta":{"content":"hi"},"finish_reason":"stop"}`)
		switch text := string(body); {
		case strings.Contains(text, "named"):
			answer = refuse(`{"error":{"message":"Invalid schema for function 'named': no"}}`)
		case strings.Contains(text, "numbered"):
			answer = refuse(`{"error":{"message":"Invalid 'tools[1].function.description': too long"}}`)
		case strings.Contains(text, "image_url"):
			answer = refuse(`{"error":{"message":"image_url is only supported by certain models"}}`)
		default:
			bodies <- text
		}
		answer(w, r)
	}))
	defer server.Close()
	_, err := New(Options{BaseURL: server.URL, Client: server.Client()}).Reply(t.Context(), Request{
		Tools:    []Tool{{Name: "scalar", InputSchema: []byte(`{"type":"string"}`)}, {Name: "good"}, {Name: "numbered"}, {Name: "named"}},
		Messages: []Message{{Role: RoleUser, Images: []Image{{"image/png", "AA=="}}}},
	}, Listener{Text: func(string) {}})
	require.NoError(t, err)
	body := <-bodies
	require.Regexp(t, `images are left out.*"good"`, body)
	require.NotContains(t, body, "scalar")
}
