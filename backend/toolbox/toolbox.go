// Package toolbox is the one path of every tool call, whoever makes it:
// visibility, approval, record, server, record. It also knows each chat's
// catalog, which alone decides whether a result is an App.
//
// Its methods may be called concurrently. One lock guards the open questions and
// the mounted Apps. It is held while a question is stored or closed, so that its
// events keep their order, and never while a server or a person is waited for.
package toolbox

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/url"
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/documents"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/mcpconn"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/openapi"
	"github.com/dowser-app/dowser/internal/lifetime"
)

// Policy is what the settings say about one chat's calls.
type Policy struct {
	// Auto runs calls without asking.
	Auto  bool
	Allow netguard.Allowlist
}

// Options configures a Toolbox.
type Options struct {
	Lifetime  *lifetime.Lifetime
	Journal   *journal.Journal
	Pool      *mcpconn.Pool
	Builtins  []builtin.Tool
	Logger    *slog.Logger
	Documents *documents.Reader
	// Policy is asked at each call, so that a changed setting holds at once.
	Policy func(chatID string) Policy
	// CanConfine says how well commands can be confined to a folder.
	CanConfine func(folder string) chat.Confinability
	// Observe hears of each call that is allowed to run. It must not block.
	Observe func(chatID, toolName string, arguments json.RawMessage)
	// ObservePage hears of a fetched page and the documents that it points at.
	ObservePage func(chatID string, page *url.URL, links chat.PageLinks, body []byte)
	// CanSignIn reports whether SignIn might overcome a server's refusal.
	CanSignIn func(ctx context.Context, server string, refusal *mcpconn.RefusalError) bool
	SignIn    func(ctx context.Context, server string, refusal *mcpconn.RefusalError) error
	OpenLink  func(address string) error
	// MoveAPI points an API at its new host, to which a person has just agreed.
	MoveAPI func(server chat.Server, moved *openapi.MovedError) error
}

// Toolbox runs tool calls for all chats.
type Toolbox struct {
	Confinements *Confinements
	Repeats      Repeats

	options Options
	recent  recentPages

	mu        sync.Mutex
	questions map[string]*question
	// refusedApps holds when each App's item was last denied, so that one that
	// polls cannot wear the user down.
	refusedApps map[int64]time.Time
	mounted     map[int64]mounted
	appCalls    map[string]*appCall
	signIns     map[string]*signInRound
}

// New returns a toolbox.
func New(options Options) *Toolbox {
	t := &Toolbox{
		Confinements: &Confinements{journal: options.Journal, canConfine: options.CanConfine},

		options: options, questions: map[string]*question{}, refusedApps: map[int64]time.Time{}, signIns: map[string]*signInRound{},
		recent: recentPages{pages: map[string]recentPage{}}, mounted: map[int64]mounted{}, appCalls: map[string]*appCall{},
	}
	t.Repeats = Repeats{t}
	options.Journal.Listen(journal.Listener{ChatDeleted: t.withdrawFromChat, ServersChanged: t.withdrawFromGoneServers})
	return t
}

// Request is a call by a model or a person.
type Request struct {
	chat.CallRequest
	// ChatID is empty or a [chat.PinScope] for a call outside any chat, which is not recorded.
	ChatID string
	Caller chat.Caller
	// Shared calls come through the gateway. Those ByClient are approved and
	// recorded by the client, and so not by Dowser.
	Shared, ByClient bool
	// Progress, if set, hears what the server reports.
	Progress func(chat.Progress)
	// Draft, if set, is the item that Draft began for this call.
	Draft *chat.Item
	// approve, if set, must return nil before the tool that was found may run.
	approve func(context.Context, entry) error
}

func (r Request) item() chat.Item {
	if r.Draft != nil {
		r.Draft.Call.Partial, r.Draft.Call.Replay = "", r.Replay
		return *r.Draft
	}
	if r.ByClient || !chat.IsChat(r.ChatID) {
		r.ChatID = ""
	}
	return chat.Item{ChatID: r.ChatID, Kind: chat.KindTool, Status: chat.StatusRunning, Call: &chat.ToolCall{
		CatalogName: r.CatalogName, Title: r.CatalogName, Caller: r.Caller, CallID: r.CallID, Batch: r.Batch, Replay: r.Replay, Arguments: json.RawMessage("{}"),
	}}
}
