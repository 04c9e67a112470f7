package llm

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/internal/lines"
	"github.com/dowser-app/dowser/internal/nesting"
	"github.com/dowser-app/dowser/internal/plaintext"
)

// errEnded is how a reader of events says that the reply is complete.
var errEnded = errors.New("the reply has ended")

// readEvents gives read each JSON value of a reply, and reports whether the reply was
// marked as complete, by [DONE] or by errEnded. An event that holds an error ends it.
//
// It takes what compatible servers send and stricter decoders
// refuse or lose: "error": null, events with no name or no blank line after
// them, lines of bare JSON, and one JSON document in place of a stream.
func (o Options) readEvents(response *http.Response, read func(event gjson.Result) error) (ended bool, err error) {
	err = splitEvents(response.Body, func(name, data string) error {
		event := gjson.Parse(data)
		if name == "error" || isErrorEvent(event) {
			return o.newFailure(0, nil, []byte(data[:min(len(data), maxErrorBody)])).about(response.Request)
		}
		return read(event)
	})
	if errors.Is(err, errEnded) {
		return true, nil
	}
	return false, err
}

func isErrorEvent(event gjson.Result) bool {
	problem := event.Get("error")
	if problem.Str != "" || problem.IsObject() && len(problem.Map()) > 0 {
		return true
	}
	return event.Get("type").Str == "error" || event.Get("object").Str == "error"
}

// splitEvents ends an event as soon as its data is whole JSON.
func splitEvents(body io.Reader, read func(name, data string) error) error {
	stream := lines.NewReader(body, maxEventBytes)
	var name string
	var data growingJSON
	for total := 0; total <= maxStreamBytes; {
		line, err := stream.Next()
		if err != nil {
			return explainEnd(err, data.String() != "")
		}
		total += len(line) + 1
		line = strings.TrimSpace(plaintext.DecodeString(line))
		field, value, _ := strings.Cut(line, ":")
		switch field {
		case "", "id", "retry":
			continue
		case "event":
			name = strings.TrimSpace(value)
			continue
		case "error": // Older versions of llama.cpp.
			name, line = "error", strings.TrimSpace(value)
		case "data":
			line = strings.TrimSpace(value)
		}
		switch size := len(data.String()); {
		case line == "[DONE]" && size > 0:
			return errors.New("the model's reply broke off: a part of it is not JSON")
		case line == "[DONE]":
			return errEnded
		case size == 0 && name != "error" && !strings.HasPrefix(line, "{"):
			continue // A keep-alive, or a page.
		case size+len(line) > maxEventBytes:
			return errEventTooLarge
		}
		data.add(line)
		if data.nesting.Deepest() > nesting.Limit {
			return fmt.Errorf("a part of the model's reply is %w", nesting.ErrTooDeep)
		}
		if data.isObject || name == "error" && !strings.HasPrefix(data.String(), "{") {
			if err := read(name, data.String()); err != nil {
				return err
			}
			name, data = "", growingJSON{}
		}
	}
	return fmt.Errorf("the model's stream is longer than the limit of %d MiB", maxStreamBytes>>20)
}

// explainEnd returns nil for a stream that has ended between two events.
func explainEnd(err error, inEvent bool) error {
	switch {
	case errors.Is(err, lines.ErrTooLong):
		return errEventTooLarge
	case err == io.EOF && !inEvent: //nolint:errorlint // A wrapped EOF is a dropped connection.
		return nil
	case isDropped(err):
		return brokeOff()
	}
	return fmt.Errorf("the model's reply broke off: %w", err)
}

// brokeOff is the failure of a reply that lacks its end. A call cut short
// there would run with half of its arguments.
func brokeOff() error { return &failure{complaint: "the reply broke off before its end"} }

// missingCall is the failure of a reply that says it ends in a call, and holds none.
func missingCall() error {
	return &failure{status: http.StatusBadGateway, complaint: "the model stopped to call a tool, but sent none"}
}
