package mcpconn

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// LastStatefulVersion is the newest protocol version that begins with
// initialize, and in which a server may send requests of its own.
const LastStatefulVersion = "2025-11-25"

// discoverWait is how long server/discover goes unanswered before initialize is sent too.
const discoverWait = 3 * time.Second

// handshake finds the protocol version of one connection. Its methods run one
// after another, within the SDK's Connect.
type handshake struct {
	// ctx ends when the handshake does, and with it an ignored server/discover.
	ctx context.Context
	// params is what initialize sends, less the version.
	params mcp.InitializeParams
	// pinned is the only version that may be tried, if there is one.
	pinned string
	wait   time.Duration
	note   func(source, text string)
	// initialized is the answer to an initialize that discover sent.
	initialized mcp.Result
}

func (h *handshake) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		switch {
		case method == "server/discover" && h.pinned == "":
			return h.discover(ctx, next, request)
		case method == "initialize":
			return h.initialize(next, request)
		}
		return next(ctx, method, request)
	}
}

// discover never gives up on its request, since a server that ignores it and
// one that is still starting look alike. The first answers initialize. The
// second answers both, and may refuse initialize for having been discovered.
func (h *handshake) discover(ctx context.Context, next mcp.MethodHandler, request mcp.Request) (mcp.Result, error) {
	var result mcp.Result
	var err error
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		result, err = next(ctx, "server/discover", request)
	}()
	select {
	case <-answered:
		return result, err
	case <-time.After(h.wait):
	}
	if _, refusal := h.initialize(next, request); refusal == nil {
		return nil, errors.New("the server has answered initialize")
	}
	select {
	case <-answered:
		return result, err
	case <-time.After(discoverWait):
		return nil, errors.New("the server ignores server/discover")
	}
}

// initialize asks for less, step by step, of a server that refuses a version
// where it should have named its own, or a member that it should have ignored.
func (h *handshake) initialize(next mcp.MethodHandler, request mcp.Request) (mcp.Result, error) {
	if h.initialized != nil {
		return h.initialized, nil
	}
	session, _ := request.GetSession().(*mcp.ClientSession)
	params, plain := h.params, false
	params.ProtocolVersion = min(cmp.Or(h.pinned, LastStatefulVersion), LastStatefulVersion)
	for {
		result, err := next(h.ctx, "initialize", &mcp.InitializeRequest{Session: session, Params: &params})
		if err == nil {
			h.initialized = result
			return result, nil
		}
		older := versionBefore(params.ProtocolVersion)
		switch reason := refusalText(err); {
		case unknownMember().MatchString(reason) && !plain:
			h.note("dowser", "the server refused Dowser's capabilities; going on without forms, roots and Apps")
			plain = true
			params.Capabilities = &mcp.ClientCapabilities{}
			params.ClientInfo = &mcp.Implementation{Name: h.params.ClientInfo.Name, Version: h.params.ClientInfo.Version}
		case strings.Contains(strings.ToLower(reason), "version") && h.pinned == "" && older != "":
			params.ProtocolVersion = older
		default:
			return nil, err
		}
	}
}

var unknownMember = lazyregexp.New(`(?i)(unrecognized|unknown|unexpected) (field|key|property)`)

// refusalText returns "" unless the server has refused in a way that another initialize may mend.
func refusalText(err error) string {
	if failure, ok := errors.AsType[*statusError](err); ok {
		return failure.detail
	}
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || !isAnswer(err) || refusal.Code == mcp.CodeUnsupportedProtocolVersion {
		return ""
	}
	return refusal.Message
}

func versionBefore(version string) string {
	for _, older := range mcp.SupportedProtocolVersions() { // Newest first.
		if older < version {
			return older
		}
	}
	return ""
}

// nearestVersion returns the version to speak with a server that has answered
// initialize with one that does not exist, or with none.
func nearestVersion(answered string) string {
	var nearest string
	for _, nearest = range mcp.SupportedProtocolVersions() { // Newest first.
		if nearest <= min(answered, LastStatefulVersion) {
			break
		}
	}
	return nearest
}
