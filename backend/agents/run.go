package agents

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/dowser-app/dowser/backend/acp"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolbox"
	"github.com/dowser-app/dowser/internal/userpath"
)

// For returns the external agent of a chat with this setup.
func (s *Service) For(setup chat.Setup, briefing chat.Briefing) chat.Agent {
	return external{s, setup, briefing}
}

// external answers a message with an ACP agent.
type external struct {
	service  *Service
	setup    chat.Setup
	briefing chat.Briefing
}

func (e external) Run(ctx context.Context, session chat.Session) error {
	s := e.service
	launch, err := s.launch(e.setup, session.ChatID())
	if err != nil {
		return err
	}
	choices, err := s.KnownChoices(e.setup.Agent, e.setup.Model)
	if err != nil {
		return err
	}
	return s.run(ctx, session, func(ctx context.Context, c *agentChat) error {
		return s.pool.Run(ctx, acp.Job{ChatID: c.ChatID(), Chat: c, Setup: e.setup, Instructions: e.briefing.Text(), Choices: choices, Launch: launch})
	})
}

// unprompted shows what a chat's ACP agent goes on to do after its reply.
type unprompted struct{ service *Service }

func (u unprompted) Run(ctx context.Context, session chat.Session) error {
	return u.service.run(ctx, session, func(ctx context.Context, c *agentChat) error {
		return u.service.pool.Listen(ctx, c.ChatID(), c)
	})
}

// run lets the chat's gateway take calls during work, and keeps its tools current.
// It returns once those calls have ended.
func (s *Service) run(ctx context.Context, session chat.Session, work func(context.Context, *agentChat) error) error {
	ctx, cancel := context.WithCancel(ctx)
	c := &agentChat{Session: session, service: s, turn: ctx}
	c.Mask(c.redactor())
	s.running.Store(c.ChatID(), c)
	var watcher sync.WaitGroup
	watcher.Go(func() { s.servers.Watch(ctx, s.refreshGateways) })

	err := work(ctx, c)

	cancel()
	watcher.Wait()
	c.calls.Lock() // Never unlocked: no call may join a turn that has ended.
	s.running.Delete(c.ChatID())
	return c.redactor().Error(err)
}

// callInTurn runs a call that has reached a chat's gateway, as part of its agent's turn.
func (s *Service) callInTurn(ctx context.Context, request toolbox.Request) (chat.Item, error) {
	running, _ := s.running.Load(request.ChatID)
	c, ok := running.(*agentChat)
	if !ok || !c.calls.TryRLock() {
		return chat.Item{}, errors.New("tools can be called only while the chat is working on a message")
	}
	defer c.calls.RUnlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.turn, cancel)()
	s.pool.Relay(request.ChatID, request.Arguments)
	if err := c.EndMessage(); err != nil {
		return chat.Item{}, err
	}
	item, err := s.toolbox.Call(ctx, request)
	if err != nil {
		err = c.Session.Record(&item) // The session keeps it until it can be stored.
	}
	return item, err
}

// scratchFolder is where the agent of a chat with no folder works.
func (s *Service) scratchFolder(chatID string) string {
	return filepath.Join(s.workDir, chatID)
}

// launch makes the scratch folder of this name, if setup has no folder.
func (s *Service) launch(setup chat.Setup, scratch string) (acp.Launch, error) {
	agent, err := s.find(setup.Agent)
	if err == nil {
		agent, err = s.unseal(agent)
	}
	if err != nil {
		return acp.Launch{}, err
	}
	folder, err := filepath.Abs(cmp.Or(userpath.Read(setup.Folder, s.launcher.Home()), s.scratchFolder(scratch)))
	if err == nil && setup.Folder == "" {
		err = os.MkdirAll(folder, 0o700)
	}
	return acp.Launch{Agent: agent, Folder: folder, OwnFolder: setup.Folder == "", Environ: s.launcher.Environ(s.lifetime.Context())}, err
}
