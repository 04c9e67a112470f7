package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/cli/console"
	"github.com/dowser-app/dowser/backend/discovery"
	"github.com/dowser-app/dowser/backend/discovery/format"
)

// This file and output_servers.go are all that scripts can parse; docs/terminal.md describes it. The
// types are kept apart from the internal ones, which are free to change.

const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitDenied      = 3
	exitInterrupted = 130
)

type serverJSON struct {
	Name         string   `json:"name"`
	Transport    string   `json:"transport"`
	URL          string   `json:"url"`
	Command      string   `json:"command,omitempty"`
	Args         []string `json:"args,omitempty"`
	HeaderNames  []string `json:"header_names,omitempty"`
	EnvNames     []string `json:"env_names,omitempty"`
	Source       string   `json:"source,omitempty"`
	AllChats     bool     `json:"all_chats"`
	Enabled      bool     `json:"enabled"`
	SignedIn     bool     `json:"signed_in"`
	ImportedFrom string   `json:"imported_from,omitempty"`
	Dir          string   `json:"dir,omitempty"`
	Roots        []string `json:"roots,omitempty"`
	ClientID     string   `json:"client_id,omitempty"`
}

func newServerJSON(server chat.Server) serverJSON {
	transport := "http"
	if server.Command != "" {
		transport = "stdio"
	}
	return serverJSON{
		Name: server.Name, Transport: transport, URL: server.URL, Command: server.Command, Args: server.Args,
		HeaderNames: server.HeaderNames, EnvNames: server.EnvNames, Source: server.Source, AllChats: server.AllChats,
		Enabled: !server.Disabled, SignedIn: server.SignedIn, ImportedFrom: server.ImportedFrom, Dir: server.Dir, Roots: server.Roots, ClientID: server.ClientID,
	}
}

type chatJSON struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	CreatedAt string `json:"created_at"`
	UpdatedAt string `json:"updated_at"`
	Pinned    bool   `json:"pinned,omitempty"`
}

type matchJSON struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	ItemID  int64  `json:"item_id,omitempty"`
	Snippet string `json:"snippet"`
}

func newMatchJSON(match chat.Match) matchJSON {
	return matchJSON{ID: match.ChatID, Title: match.Title, ItemID: match.ItemID, Snippet: strings.Join(match.Snippet, "")}
}

type checkJSON struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

type diffJSON struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

func newChatJSON(c chat.Chat) chatJSON {
	return chatJSON{ID: c.ID, Title: c.Title, CreatedAt: stamp(c.CreatedAt), UpdatedAt: stamp(c.UpdatedAt), Pinned: c.Pinned}
}

func stamp(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339) }

type skillJSON struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Source      string `json:"source"`
	InstalledAt string `json:"installed_at"`
}

func newSkillJSON(skill chat.Skill) skillJSON {
	return skillJSON{Name: skill.Name, Description: skill.Description, Source: skill.Source, InstalledAt: stamp(skill.InstalledAt)}
}

type skillFileJSON struct {
	Path string `json:"path"`
	Size int    `json:"size"`
	Text string `json:"text"`
}

type siteJSON struct {
	Name     string   `json:"name"`
	ProbedAt string   `json:"probed_at,omitempty"`
	Outcome  string   `json:"outcome,omitempty"`
	Detail   string   `json:"detail,omitempty"`
	Offers   []string `json:"offers"`
	Fixture  bool     `json:"fixture"`
	Muted    bool     `json:"muted"`
}

func newSiteJSON(site chat.Site) siteJSON {
	object := siteJSON{Name: site.Name, Detail: site.Detail, Offers: append([]string{}, site.Offers...), Fixture: site.Fixture, Muted: site.Muted}
	if site.ProbedAt != 0 {
		object.ProbedAt, object.Outcome = stamp(site.ProbedAt), string(site.Outcome)
	}
	return object
}

type servingJSON struct {
	URL            string `json:"url"`
	MCPURL         string `json:"mcp_url"`
	MCPToken       string `json:"mcp_token"`
	DiscoveryToken string `json:"discovery_token"`
	ChatID         string `json:"chat_id"`
}

type findingsJSON struct {
	Entries  []entryJSON   `json:"entries"`
	Problems []problemJSON `json:"problems"`
}

type entryJSON struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	URL      string `json:"url,omitempty"`
	Endpoint string `json:"endpoint,omitempty"`
	Auth     string `json:"auth,omitempty"`
	Fixture  bool   `json:"fixture,omitempty"`
	Note     string `json:"note,omitempty"`
}

type problemJSON struct {
	Document string `json:"document,omitempty"`
	Path     string `json:"path"`
	Message  string `json:"message"`
}

func newFindingsJSON(findings discovery.Findings) findingsJSON {
	report := findingsJSON{Entries: []entryJSON{}, Problems: []problemJSON{}}
	for _, entry := range findings.Entries {
		object := entryJSON{
			Kind: string(entry.Kind), Name: entry.Name, URL: entry.URL, Note: entry.Note,
			Fixture: findings.Site.Fixture && (entry.Offer != nil || entry.Skill != nil),
		}
		if entry.Offer != nil {
			object.Endpoint, object.Auth = entry.Offer.Endpoint, string(entry.Offer.Auth)
		} else if entry.Kind == format.KindServer {
			object.Auth = string(chat.AuthUnknown)
		}
		report.Entries = append(report.Entries, object)
	}
	for _, problem := range findings.Problems {
		report.Problems = append(report.Problems, problemJSON(problem))
	}
	return report
}

// eventJSON is one line of `run --json`. Type says which other keys it has.
type eventJSON struct {
	Type      string          `json:"type"`
	ChatID    string          `json:"chat_id,omitempty"`
	CallID    int64           `json:"call_id,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Status    string          `json:"status,omitempty"`
	Text      *string         `json:"text,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	Progress  *progressJSON   `json:"progress,omitempty"`
	Nudge     *nudgeJSON      `json:"nudge,omitempty"`
	Message   string          `json:"message,omitempty"`
	ExitCode  *int            `json:"exit_code,omitempty"`
	Steps     []stepJSON      `json:"steps,omitempty"`
	Diffs     []diffJSON      `json:"diffs,omitempty"`
}

type nudgeJSON struct {
	Title        string   `json:"title"`
	Description  string   `json:"description"`
	Source       string   `json:"source"`
	EndpointHost string   `json:"endpoint_host"`
	Auth         string   `json:"auth"`
	OffSite      bool     `json:"off_site"`
	Fixture      bool     `json:"fixture"`
	Skills       []string `json:"skills,omitempty"`
}

// jsonView shows a turn as one event a line.
type jsonView struct{ out *console.Printer }

func (v jsonView) emit(event eventJSON) {
	if err := printJSON(v.out, event); err != nil {
		v.emit(eventJSON{Type: "error", Message: err.Error()})
	}
}

func (v jsonView) started(chatID string) { v.emit(eventJSON{Type: "chat", ChatID: chatID}) }
func (v jsonView) text(delta string)     { v.emit(eventJSON{Type: "text", Text: &delta}) }
func (v jsonView) endText()              {}
func (v jsonView) notice(text string)    { v.emit(eventJSON{Type: "notice", Message: text}) }

func (v jsonView) toolCall(item chat.Item) {
	v.emit(eventJSON{Type: "tool_call", CallID: item.ID, Tool: item.Call.CatalogName, Arguments: item.Call.Arguments})
}

func (v jsonView) toolProgress(item chat.Item) {
	v.emit(eventJSON{Type: "tool_progress", CallID: item.ID, Tool: item.Call.CatalogName, Progress: (*progressJSON)(item.Call.Progress)})
}

func (v jsonView) toolResult(item chat.Item) {
	var diffs []diffJSON
	for _, diff := range item.Call.Diffs {
		diffs = append(diffs, diffJSON(diff))
	}
	v.emit(eventJSON{
		Type: "tool_result", CallID: item.ID, Tool: item.Call.CatalogName, Status: string(item.Status),
		Text: new(chat.ResultText(item.Call.Result)), Result: item.Call.Result, Diffs: diffs,
	})
}

func (v jsonView) nudge(offer chat.Offer) {
	v.emit(eventJSON{Type: "nudge", Nudge: &nudgeJSON{
		Title: offer.Title, Description: offer.Description, Source: offer.Source,
		EndpointHost: offer.EndpointHost, Auth: string(cmp.Or(offer.Auth, chat.AuthNone)),
		OffSite: offer.OffSite, Fixture: offer.Fixture, Skills: skillNames(offer),
	}})
}

func (v jsonView) done(err error) {
	if err != nil {
		v.emit(eventJSON{Type: "error", Message: err.Error()})
	}
	v.emit(eventJSON{Type: "done", ExitCode: new(exitCode(err))})
}

// printJSON writes value on one line.
func printJSON(to *console.Printer, value any) error {
	text, err := encodeJSON(value, "")
	if err == nil {
		to.Line(console.Plain, text)
	}
	return err
}

func encodeJSON(value any, indent string) (string, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return console.EscapeJSON(bytes.TrimSpace(text.Bytes())), err
}
