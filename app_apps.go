package main

import (
	"encoding/json"

	"github.com/dowser-app/dowser/backend/mcpapps"
)

// Apps binds MCP Apps.
type Apps struct{ binding }

// AppRequest serves an MCP request of an App, and returns the result as JSON.
func (a *Apps) AppRequest(appID int64, requestID, method, paramsJSON string) (string, error) {
	ctx, done := a.host.Apps.Cancellable(a.window.Context(), requestID)
	defer done()
	result, err := a.host.Apps.Request(ctx, appID, method, json.RawMessage(paramsJSON))
	return string(result), err
}

// CancelAppRequest stops an AppRequest or SaveAppFiles, and reports whether it was under way.
func (a *Apps) CancelAppRequest(requestID string) bool { return a.host.Apps.Cancel(requestID) }

// SendAppMessage takes the parameters of ui/message.
func (a *Apps) SendAppMessage(appID int64, paramsJSON string) error {
	return a.host.Turns.SendFromApp(appID, json.RawMessage(paramsJSON))
}

// SetAppContext takes the parameters of ui/update-model-context, or "" to remove it.
func (a *Apps) SetAppContext(appID int64, paramsJSON string) error {
	return a.host.Apps.SetContext(appID, json.RawMessage(paramsJSON))
}

// SetAppViewState keeps a JSON value for the App's next mount.
func (a *Apps) SetAppViewState(appID int64, stateJSON string) error {
	return a.host.Apps.SetViewState(appID, json.RawMessage(stateJSON))
}

// SetAppTools offers the model a mounted App's tools, given as a JSON array.
func (a *Apps) SetAppTools(appID int64, toolsJSON string) error {
	return a.host.Apps.SetTools(appID, json.RawMessage(toolsJSON))
}

// CloseApp withdraws an App's tools and its open questions.
func (a *Apps) CloseApp(appID int64) { a.host.Apps.Unmount(appID) }

// ResetApps withdraws the tools of every App.
func (a *Apps) ResetApps() { a.host.Apps.UnmountAll() }

// AnswerAppCall ends an "appCall" with a result, or with failure if that is not empty.
func (a *Apps) AnswerAppCall(id, resultJSON, failure string) {
	a.host.Apps.AnswerCall(id, json.RawMessage(resultJSON), failure)
}

// SaveAppFiles takes the parameters of ui/download-file and asks where to save
// each file. It returns false if the user cancels.
func (a *Apps) SaveAppFiles(appID int64, requestID, paramsJSON string) (bool, error) {
	ctx, done := a.host.Apps.Cancellable(a.window.Context(), requestID)
	defer done()
	files, err := a.host.Apps.Files(ctx, appID, json.RawMessage(paramsJSON))
	if err != nil {
		return false, err
	}
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		if saved, err := a.window.SaveFile("Save a file from an App", file.Name, file.Data); !saved {
			return false, err
		}
	}
	return true, nil
}

// OpenApp returns the address and the terms for one mount of an App.
func (a *Apps) OpenApp(appID int64) (mcpapps.Frame, error) {
	return a.host.Apps.Mount(a.window.Context(), appID)
}

// AllowAppDevices agrees to devices from a Frame's Asks. It holds from the next OpenApp.
func (a *Apps) AllowAppDevices(appID int64, devices []string) error {
	return a.host.Apps.AllowDevices(a.window.Context(), appID, devices)
}

// ResumeApp lets a paused App load again.
func (a *Apps) ResumeApp(appID int64) error { return a.host.Apps.SetPaused(appID, false) }

// WatchApps takes the Apps that are in the page, the last to have run last.
func (a *Apps) WatchApps(revision int64, appIDs []int64) { a.window.WatchApps(revision, appIDs) }
