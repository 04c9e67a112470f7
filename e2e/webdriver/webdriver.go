// Package webdriver is as much of a W3C WebDriver client as the real-window
// tests need. It never waits or retries; the harness does.
package webdriver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// Keys for [Element.Type].
const (
	Backspace = "\uE003"
	Enter     = "\uE007"
	Escape    = "\uE00C"
	ArrowLeft = "\uE012"
	// SelectAll is Ctrl+A, and then the release of Ctrl.
	SelectAll = "\uE009a\uE000"
)

// commandTimeout is long enough for a window to start on a loaded machine.
const commandTimeout = 2 * time.Minute

type object = map[string]any

// Session is one automated program. Its commands act in the current frame.
type Session struct{ url string }

// Element is a node of the page. It can be an argument of [Session.Execute].
type Element struct {
	// ID's key is fixed by the protocol.
	ID      string `json:"element-6066-11e4-a52e-4f735466cecf"`
	session *Session
}

// Status returns nil once the driver at driverURL takes commands.
func Status(driverURL string) error {
	return command(http.MethodGet, driverURL+"/status", nil, nil)
}

// Start has WebKitWebDriver run a program and attach to its webview.
func Start(driverURL, program string, args ...string) (*Session, error) {
	capabilities := object{"webkitgtk:browserOptions": object{"binary": program, "args": args}}
	var created struct{ SessionID string }
	if err := command(http.MethodPost, driverURL+"/session", object{"capabilities": object{"alwaysMatch": capabilities}}, &created); err != nil {
		return nil, err
	}
	return &Session{url: driverURL + "/session/" + created.SessionID}, nil
}

// Find returns the elements that match a CSS selector, in document order.
func (s *Session) Find(selector string) ([]Element, error) {
	var found []Element
	err := s.post("/elements", object{"using": "css selector", "value": selector}, &found)
	for i := range found {
		found[i].session = s
	}
	return found, err
}

// Execute runs a function body, awaits what it returns, and decodes that into
// result, which may be nil.
func (s *Session) Execute(result any, body string, args ...any) error {
	return s.post("/execute/sync", object{"script": body, "args": append([]any{}, args...)}, result)
}

// LeaveFrames makes the top page the current frame.
func (s *Session) LeaveFrames() error { return s.post("/frame", object{"id": nil}, nil) }

// EnterFrame makes this iframe the current frame.
func (e Element) EnterFrame() error { return e.session.post("/frame", object{"id": e}, nil) }

// Click scrolls to the element and clicks its centre with the pointer.
func (e Element) Click() error { return e.session.post("/element/"+e.ID+"/click", object{}, nil) }

// Type focuses the element and presses keys.
func (e Element) Type(keys string) error {
	return e.session.post("/element/"+e.ID+"/value", object{"text": keys}, nil)
}

// Drag presses the pointer on the element's centre, moves it by a distance and lets go.
func (e Element) Drag(dx, dy int) error {
	steps := []object{
		{"type": "pointerMove", "origin": e, "x": 0, "y": 0},
		{"type": "pointerDown", "button": 0},
		{"type": "pointerMove", "origin": "pointer", "x": dx / 2, "y": dy / 2},
		{"type": "pointerMove", "origin": "pointer", "x": dx - dx/2, "y": dy - dy/2},
		{"type": "pointerUp", "button": 0},
	}
	return e.session.post("/actions", object{"actions": []object{{"type": "pointer", "id": "mouse", "actions": steps}}}, nil)
}

func (s *Session) post(path string, body object, result any) error {
	return command(http.MethodPost, s.url+path, body, result)
}

func command(method, url string, body object, result any) error {
	var encoded bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&encoded).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequest(method, url, &encoded)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: commandTimeout}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	var failure struct{ Error, Message string }
	if response.StatusCode != http.StatusOK {
		result = &failure
	}
	if err := json.NewDecoder(response.Body).Decode(&struct{ Value any }{result}); err != nil {
		return fmt.Errorf("reading the driver's answer (%s): %w", response.Status, err)
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", failure.Error, failure.Message)
	}
	return nil
}
