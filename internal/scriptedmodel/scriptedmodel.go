// Package scriptedmodel is a loopback server that speaks the Chat Completions, Responses,
// Anthropic Messages and Gemini wire formats and answers from a script. Only tests import it.
package scriptedmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Message is one message of a request.
type Message struct {
	Role       string `json:"role"`
	Content    string `json:"-"`
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
	// Images holds the data: addresses of the message's images.
	Images []string `json:"-"`
}

// UnmarshalJSON reads content that is text or a list of parts.
func (m *Message) UnmarshalJSON(data []byte) error {
	type plain Message
	content := gjson.GetBytes(data, "content")
	m.Content = content.Str
	for _, part := range content.Array() {
		m.Content += part.Get("text").Str
		if address := part.Get("image_url.url"); address.Exists() {
			m.Images = append(m.Images, address.Str)
		}
	}
	return json.Unmarshal(data, (*plain)(m))
}

// Request is what the model was sent.
type Request struct {
	Model    string
	Messages []Message
	Tools    []struct {
		// Namespace is the group that holds the tool, which only Responses has.
		Namespace string
		Function  struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
	Header http.Header `json:"-"`
	Body   string      `json:"-"`
	// Path tells the wire formats apart, as in "/v1/responses".
	Path string `json:"-"`
}

// Last returns the newest message, less those that only carry a result's images.
func (r Request) Last() Message {
	at := len(r.Messages) - 1
	for strings.HasPrefix(r.Messages[at].Content, "[Images in the result of ") {
		at--
	}
	return r.Messages[at]
}

// Tool returns the offered name that ends in suffix, or "".
func (r Request) Tool(suffix string) string {
	for _, tool := range r.Tools {
		if strings.HasSuffix(tool.Function.Name, suffix) {
			return tool.Function.Name
		}
	}
	return ""
}

// resolve returns the first offered tool that ends in name, or else name itself.
func (r Request) resolve(name string) (offered, namespace string) {
	for _, tool := range r.Tools {
		if strings.HasSuffix(tool.Function.Name, name) {
			return tool.Function.Name, tool.Namespace
		}
	}
	return name, ""
}

// Call is a tool call in a Reply. Name is matched with [Request.Tool], and
// sent as it is when no offered tool fits.
type Call struct{ Name, Arguments string }

// Reply is the model's answer to one request.
type Reply struct {
	Text  string
	Calls []Call
	// Hang keeps the stream open after the text, until the client leaves.
	Hang bool
	// Status, if set, answers with an API error whose message is Text.
	Status int
	// RetryAfter is that error's header.
	RetryAfter string
	Thought    string
	// The counts of tokens, which are reported if Input is set.
	Input, Cached, Output int
	// Cost is reported with them, as OpenRouter does, over Chat Completions.
	Cost float64
}

// Server is a running scripted model.
type Server struct {
	// URL is the value for the base_url setting.
	URL string
	// Origin is URL less its "/v1", for programs that add a version themselves.
	Origin string

	mu       sync.Mutex
	requests []Request
}

// Start serves script until the test ends.
func Start(t testing.TB, script func(Request) Reply) *Server {
	t.Helper()
	model := &Server{}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"data": [{"id": "scripted"}, {"id": "scripted-large"}, {"id": "text-embedding"}]}`)
	})
	serve := func(format wire) http.HandlerFunc { return model.handler(t, format, script) }
	mux.Handle("POST /v1/chat/completions", serve(wire{readOpenAI, answerOpenAI}))
	mux.Handle("POST /v1/responses", serve(wire{readResponses, answerResponses}))
	mux.Handle("POST /v1/messages", serve(wire{readAnthropic, answerAnthropic}))
	mux.Handle("POST /v1beta/models/{call}", serveGemini(serve))
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	model.Origin = server.URL
	model.URL = server.URL + "/v1"
	return model
}

func (s *Server) handler(t testing.TB, format wire, script func(Request) Reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The client left.
		}
		request := Request{Header: r.Header, Body: string(body), Path: r.URL.Path}
		if err := format.read(body, &request); err != nil {
			t.Errorf("the model got a malformed request: %v", err)
			return
		}
		if err := checkPairs(request.Messages); err != nil {
			t.Errorf("a provider would refuse this request: %v", err)
		}
		s.mu.Lock()
		s.requests = append(s.requests, request)
		number := len(s.requests)
		s.mu.Unlock()
		reply := script(request)
		if reply.Status != 0 {
			refuse(w, reply)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		format.answer(w, r, request, reply, number)
	}
}

// ByPrompt is a script that looks the user's message up in replies, and
// answers a tool result with "Result: " and that result's text.
func ByPrompt(replies map[string]Reply) func(Request) Reply {
	return func(request Request) Reply {
		last := request.Last()
		if last.Role == "tool" {
			return Reply{Text: "Result: " + last.Content}
		}
		if reply, ok := replies[last.Content]; ok {
			return reply
		}
		return Reply{Text: "You said: " + last.Content}
	}
}

// Requests returns all that the model has been sent.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// checkPairs holds the providers' rule that each call is answered at once.
func checkPairs(messages []Message) error {
	var open []string
	for _, message := range messages {
		if message.Role == "tool" {
			at := slices.Index(open, message.ToolCallID)
			if at < 0 {
				return fmt.Errorf("result %q answers no call", message.ToolCallID)
			}
			open = slices.Delete(open, at, at+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range message.ToolCalls {
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("calls %q have no result", open)
	}
	return nil
}

type object = map[string]any

func refuse(w http.ResponseWriter, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	if reply.RetryAfter != "" {
		w.Header().Set("Retry-After", reply.RetryAfter)
	}
	w.WriteHeader(reply.Status)
	_ = json.NewEncoder(w).Encode(object{"error": object{"message": reply.Text}})
}

func answerOpenAI(w http.ResponseWriter, r *http.Request, request Request, reply Reply, number int) {
	send := func(delta object, finish any) {
		chunk, _ := json.Marshal(object{
			"id": "scripted", "object": "chat.completion.chunk", "model": request.Model,
			"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}},
		})
		_, _ = fmt.Fprintf(w, "data: %s\n\n", chunk)
		_ = http.NewResponseController(w).Flush()
	}
	if reply.Thought != "" {
		send(object{"reasoning_content": reply.Thought}, nil)
	}
	for word := range strings.SplitAfterSeq(reply.Text, " ") {
		send(object{"role": "assistant", "content": word}, nil)
	}
	if reply.Hang {
		<-r.Context().Done()
		return
	}
	finish := "stop"
	for index, call := range reply.Calls {
		finish = "tool_calls"
		call.Name, _ = request.resolve(call.Name)
		id := fmt.Sprintf("call_%d_%d", number, index)
		send(object{"tool_calls": []object{{"index": index, "id": id, "type": "function", "function": object{"name": call.Name}}}}, nil)
		for piece := range slices.Chunk([]rune(call.Arguments), 16) {
			send(object{"tool_calls": []object{{"index": index, "function": object{"arguments": string(piece)}}}}, nil)
		}
	}
	send(object{}, finish)
	if reply.Input > 0 && gjson.Get(request.Body, "stream_options.include_usage").Bool() {
		_, _ = fmt.Fprintf(w, `data: {"choices":[],"usage":{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d},"completion_tokens":%d,"cost":%g}}`+"\n\n",
			reply.Input, reply.Cached, reply.Output, reply.Cost)
	}
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

// Forget drops the requests so far.
func (s *Server) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}
