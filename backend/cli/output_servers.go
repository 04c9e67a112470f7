package cli

import "github.com/dowser-app/dowser/backend/chat"

// As in output.go, scripts rely on these types.

type statusJSON struct {
	serverJSON
	State  string `json:"state"`
	Error  string `json:"error,omitempty"`
	Tools  int    `json:"tools"`
	Tokens int    `json:"tokens"`
}

func newStatusJSON(status chat.ServerStatus) statusJSON {
	object := statusJSON{serverJSON: newServerJSON(status.Server), State: stateOf(status), Error: status.Error}
	for _, tool := range status.Tools {
		if !tool.Off {
			object.Tools, object.Tokens = object.Tools+1, object.Tokens+tool.Tokens
		}
	}
	return object
}

type toolJSON struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Tokens      int    `json:"tokens"`
	Enabled     bool   `json:"enabled"`
}

func newToolJSON(tool chat.Tool) toolJSON {
	return toolJSON{Name: tool.CatalogName, Description: tool.Description, Tokens: tool.Tokens, Enabled: !tool.Off}
}

type logLineJSON struct {
	At     string `json:"at"`
	Source string `json:"source"`
	Text   string `json:"text"`
}

type grantJSON struct {
	Subject string `json:"subject"`
	Server  string `json:"server"`
	Scope   string `json:"scope"`
	ChatID  string `json:"chat_id"`
}

func newGrantJSON(grant chat.Grant) grantJSON {
	return grantJSON{Subject: grant.Subject, Server: grant.Server, Scope: grant.Scope, ChatID: grant.ChatID}
}

type progressJSON struct {
	Done    float64 `json:"done"`
	Total   float64 `json:"total,omitempty"`
	Message string  `json:"message,omitempty"`
}
