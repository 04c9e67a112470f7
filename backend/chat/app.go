package chat

import (
	"encoding/json"
	"fmt"
)

// App is the stored decision to render a call as an MCP App.
type App struct {
	ResourceURI string `json:"resourceUri"`
	// Tool is the tools/list entry that decided it.
	Tool json.RawMessage `json:"tool" ts_type:"unknown"`
	// Page is the digest of the stored AppPage; empty if it could not be read.
	Page string `json:"page,omitempty"`
	// DataForModel is set if the model reads the result's structured content too, as ChatGPT's Apps expect.
	DataForModel bool `json:"dataForModel,omitempty"`
}

// AppPage is an App's resource as its server gave it.
type AppPage struct {
	HTML string
	// Meta is the resource's _meta.ui, not yet validated; it may be empty.
	Meta json.RawMessage
}

// AppInstance is one App that can be shown: that of a call in a transcript, or a pinned one.
type AppInstance struct {
	// ID is that of the call's item. A pinned App has a negative one.
	ID int64
	// ChatID is the PinScope of a pinned App.
	ChatID                     string
	Server, CatalogName, Title string
	App
}

// AppRef names an AppInstance.
type AppRef struct {
	// ItemID is the instance's ID.
	ItemID int64  `json:"itemId"`
	Server string `json:"server"`
	Title  string `json:"title"`
}

// Ref returns the App's name.
func (a AppInstance) Ref() AppRef { return AppRef{ItemID: a.ID, Server: a.Server, Title: a.Title} }

// AppInstance returns an item's App, if it has one.
func (i Item) AppInstance() (app AppInstance, ok bool) {
	if i.Call == nil || i.Call.App == nil {
		return AppInstance{}, false
	}
	return AppInstance{ID: i.ID, ChatID: i.ChatID, Server: i.Call.Server, CatalogName: i.Call.CatalogName, Title: i.Call.Title, App: *i.Call.App}, true
}

// Prompt returns a user item's text for a model, which is told if an App wrote it.
func (i Item) Prompt() string {
	if i.Kind == KindInstalled {
		return "[Sent by Dowser, not typed by the user]\n" + i.Text +
			" The user installed it and asked you to go on with their last request. Use its tools where they help."
	}
	if i.Kind == KindUndone {
		return "[Sent by Dowser, not typed by the user]\nThe user chose Undo. " + i.Text +
			" Those files are as they were before the turn that changed them, and new ones are removed. Read a file again before you change it."
	}
	if i.FromApp == nil {
		return i.Text
	}
	return fmt.Sprintf("[Sent by the App %q of the server %s, not typed by the user]\n%s", i.FromApp.Title, i.FromApp.Server, i.Text)
}

// AppState is what is kept of an App beside its call.
type AppState struct {
	App AppRef `json:"app"`
	// View is the App's own saved state, which no model sees.
	View json.RawMessage `json:"view,omitempty" ts_type:"unknown"`
	// Paused Apps have hung the window, and load only when the user asks.
	Paused bool `json:"paused,omitempty"`
}

// AppContext is what a running App tells the model of its state.
type AppContext struct {
	App  AppRef `json:"app"`
	Text string `json:"text"`
}

// AppCall asks the window to run a tool that a mounted App has registered.
type AppCall struct {
	ID        string          `json:"id"`
	ItemID    int64           `json:"itemId"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments" ts_type:"Record<string, unknown>"`
}
