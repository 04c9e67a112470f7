// Package acpserver is the built-in agent as an ACP agent, for editors. A
// session is a chat, and has its ID.
package acpserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"

	"github.com/coder/acp-go-sdk"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/host"
)

// The error codes of JSON-RPC and ACP.
const (
	codeInvalidParams = -32602
	codeInternal      = -32603
	codeNotFound      = -32002
)

type server struct {
	unsupported
	host    *host.Host
	version string
	// announcing owns the goroutines of announceCommands.
	announcing sync.WaitGroup

	mu     sync.Mutex
	client *acp.AgentSideConnection
	// sessions is nil once the client has left.
	sessions map[acp.SessionId]*session
}

// Run serves one client until it leaves or ctx ends.
func Run(ctx context.Context, h *host.Host, version string, input io.Reader, output io.Writer) error {
	s := &server{host: h, version: version, sessions: map[acp.SessionId]*session{}}
	s.mu.Lock() // Requests may arrive before the connection is returned.
	s.client = acp.NewAgentSideConnection(s, output, input)
	s.client.SetLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	s.mu.Unlock()
	select {
	case <-ctx.Done():
	case <-s.client.Done():
	}
	s.mu.Lock()
	open := s.sessions
	s.sessions = nil
	s.mu.Unlock()
	var err error
	for _, one := range open {
		err = errors.Join(err, one.close())
	}
	s.announcing.Wait()
	return err
}

// failure puts the cause in the message, which is what editors show.
func failure(err error) error {
	switch {
	case err == nil, errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, chat.ErrNotFound):
		return acp.NewRequestError(codeNotFound, err.Error(), nil)
	}
	return acp.NewRequestError(codeInternal, err.Error(), nil)
}

func invalid(err error) error { return acp.NewRequestError(codeInvalidParams, err.Error(), nil) }

func (s *server) Initialize(context.Context, acp.InitializeRequest) (acp.InitializeResponse, error) {
	return acp.InitializeResponse{
		ProtocolVersion: acp.ProtocolVersionNumber,
		AgentInfo:       &acp.Implementation{Name: "dowser", Title: new("Dowser"), Version: s.version},
		AgentCapabilities: acp.AgentCapabilities{
			LoadSession:         true,
			McpCapabilities:     acp.McpCapabilities{Http: true, Sse: true},
			PromptCapabilities:  acp.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: acp.SessionCapabilities{Close: &acp.SessionCloseCapabilities{}},
		},
	}, nil
}

func (s *server) NewSession(ctx context.Context, request acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	workspace, err := workspaceOf(request.Cwd, request.McpServers)
	if err != nil {
		return acp.NewSessionResponse{}, invalid(err)
	}
	created, err := s.host.Chats.CreateBuiltIn()
	if err != nil {
		return acp.NewSessionResponse{}, failure(err)
	}
	id := acp.SessionId(created.ID)
	opened, err := s.open(ctx, id, true)
	if err == nil {
		err = s.enter(opened.chatID, workspace)
	}
	return acp.NewSessionResponse{SessionId: id}, failure(err)
}

func (s *server) LoadSession(ctx context.Context, request acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	workspace, err := workspaceOf(request.Cwd, request.McpServers)
	if err != nil {
		return acp.LoadSessionResponse{}, invalid(err)
	}
	id := string(request.SessionId)
	snapshot, err := s.host.Chats.Snapshot(id)
	if err == nil && snapshot.Chat.Running {
		err = chat.ErrBusy
	}
	if err == nil {
		err = s.enter(id, workspace)
	}
	if err != nil {
		return acp.LoadSessionResponse{}, failure(fmt.Errorf("session %.80q: %w", id, err))
	}
	opened, err := s.open(ctx, request.SessionId, false)
	if err != nil {
		return acp.LoadSessionResponse{}, failure(err)
	}
	items, err := s.host.Chats.Transcript(id)
	if err == nil {
		err = opened.replay(ctx, items)
	}
	return acp.LoadSessionResponse{}, failure(err)
}

func (s *server) open(request context.Context, id acp.SessionId, isNew bool) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions == nil {
		return nil, context.Canceled
	}
	opened := s.sessions[id]
	if opened == nil {
		opened = newSession(s.host, s.client, string(id), isNew)
		s.sessions[id] = opened
	}
	s.announcing.Go(func() { opened.announceCommands(request) })
	return opened, nil
}

func (s *server) session(id acp.SessionId) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.sessions[id]; found != nil {
		return found, nil
	}
	return nil, failure(fmt.Errorf("session %.80q %w; start or load it first", id, chat.ErrNotFound))
}

func (s *server) CloseSession(_ context.Context, request acp.CloseSessionRequest) (acp.CloseSessionResponse, error) {
	found, err := s.session(request.SessionId)
	if err != nil {
		return acp.CloseSessionResponse{}, err
	}
	s.mu.Lock()
	delete(s.sessions, request.SessionId)
	s.mu.Unlock()
	return acp.CloseSessionResponse{}, failure(found.close())
}

func (s *server) Prompt(ctx context.Context, request acp.PromptRequest) (acp.PromptResponse, error) {
	found, err := s.session(request.SessionId)
	if err != nil {
		return acp.PromptResponse{}, err
	}
	text, attachments, err := messageOf(request.Prompt)
	if err != nil {
		return acp.PromptResponse{}, invalid(err)
	}
	if err = found.prompt(ctx, text, attachments); ctx.Err() != nil || errors.Is(err, context.Canceled) {
		return acp.PromptResponse{StopReason: acp.StopReasonCancelled}, nil //nolint:nilerr // ACP wants no error after a cancel.
	}
	if errors.Is(err, chat.ErrPaused) {
		return acp.PromptResponse{StopReason: acp.StopReasonMaxTurnRequests}, nil
	}
	return acp.PromptResponse{StopReason: acp.StopReasonEndTurn}, failure(err)
}

// Cancel has nothing to do: the SDK cancels the prompt's context.
func (*server) Cancel(context.Context, acp.CancelNotification) error { return nil }
