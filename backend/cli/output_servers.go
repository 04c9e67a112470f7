package cli

import (
	"github.com/dowser-app/dowser/backend/chat"
)

type serverJSON struct {
	Name            string   `json:"name"`
	Transport       string   `json:"transport"`
	URL             string   `json:"url"`
	Command         string   `json:"command,omitempty"`
	Args            []string `json:"args,omitempty"`
	HeaderNames     []string `json:"header_names,omitempty"`
	EnvNames        []string `json:"env_names,omitempty"`
	Source          string   `json:"source,omitempty"`
	AllChats        bool     `json:"all_chats"`
	Enabled         bool     `json:"enabled"`
	SignedIn        bool     `json:"signed_in"`
	ImportedFrom    string   `json:"imported_from,omitempty"`
	Dir             string   `json:"dir,omitempty"`
	Roots           []string `json:"roots,omitempty"`
	ClientID        string   `json:"client_id,omitempty"`
	Protocol        string   `json:"protocol,omitempty"`
	OpenAPI         string   `json:"openapi,omitempty"`
	CredentialNames []string `json:"credential_names,omitempty"`
	confinementJSON
}

func newServerJSON(server chat.Server) serverJSON {
	return serverJSON{
		Name: server.Name, Transport: server.Transport(), URL: server.URL, Command: server.Command, Args: server.Args,
		HeaderNames: server.HeaderNames, EnvNames: server.EnvNames, Source: server.Source, AllChats: server.AllChats,
		Enabled: !server.Disabled, SignedIn: server.SignedIn, ImportedFrom: server.ImportedFrom, Dir: server.Dir, Roots: server.Roots, ClientID: server.ClientID,
		Protocol: server.Protocol, OpenAPI: descriptionOf(server), CredentialNames: server.CredentialNames,
		confinementJSON: newConfinementJSON(server),
	}
}

type statusJSON struct {
	serverJSON
	State    string   `json:"state"`
	Error    string   `json:"error,omitempty"`
	Tools    int      `json:"tools"`
	Tokens   int      `json:"tokens"`
	Problems []string `json:"problems,omitempty"`
}

func newStatusJSON(status chat.ServerStatus) statusJSON {
	object := statusJSON{serverJSON: newServerJSON(status.Server), State: stateOf(status), Error: status.Error, Problems: status.Problems}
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
	HasApp      bool   `json:"has_app"`
}

func newToolJSON(tool chat.Tool) toolJSON {
	return toolJSON{Name: tool.CatalogName, Description: tool.Description, Tokens: tool.Tokens, Enabled: !tool.Off, HasApp: tool.HasApp}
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
