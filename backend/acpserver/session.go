package acpserver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/journal"
	"github.com/dowser-app/dowser/backend/models"
	"github.com/dowser-app/dowser/backend/turns"
)

// offerWait is how long a finished answer waits for probes. A client expects
// questions only during a prompt, so a later offer comes with the next one.
const offerWait = time.Second

// session is one chat, open in the client.
type session struct {
	host   *host.Host
	client *acp.AgentSideConnection
	chatID string
	isNew  bool

	lifetime context.Context
	end      context.CancelFunc

	// prompting makes a prompt wait for the one that it cancelled, and guards offered.
	prompting sync.Mutex
	offered   map[int64]bool
}

func newSession(h *host.Host, client *acp.AgentSideConnection, chatID string, isNew bool) *session {
	lifetime, end := context.WithCancel(context.Background())
	return &session{host: h, client: client, chatID: chatID, isNew: isNew, lifetime: lifetime, end: end, offered: map[int64]bool{}}
}

// close removes a new chat with nothing in it, as editors start many.
func (s *session) close() error {
	s.end()
	s.prompting.Lock()
	defer s.prompting.Unlock()
	s.host.Servers.GiveBack(s.chatID)
	if snapshot, err := s.host.Chats.Snapshot(s.chatID); err == nil && s.isNew && len(snapshot.Items)+len(snapshot.Nudges) == 0 {
		return s.host.Chats.Delete(s.chatID)
	}
	return nil
}

// update works after a cancel too, when the last states are still to be sent.
func (s *session) update(ctx context.Context, updates ...acp.SessionUpdate) error {
	for _, update := range updates {
		if err := s.client.SessionUpdate(context.WithoutCancel(ctx), acp.SessionNotification{SessionId: acp.SessionId(s.chatID), Update: update}); err != nil {
			return err
		}
	}
	return nil
}

// announceCommands waits until the request that opened the session is answered,
// since a client drops updates to a session that it does not know yet.
func (s *session) announceCommands(request context.Context) {
	select {
	case <-s.lifetime.Done():
	case <-request.Done():
		update := &acp.SessionAvailableCommandsUpdate{}
		for _, command := range chat.SlashCommands() {
			update.AvailableCommands = append(update.AvailableCommands, acp.AvailableCommand{
				Name:        strings.TrimPrefix(command.Name, "/"),
				Description: fmt.Sprintf("%s: %s %s", command.Description, command.Name, command.Usage),
			})
		}
		_ = s.update(request, acp.SessionUpdate{AvailableCommandsUpdate: update}) // It fails only if the client has gone.
	}
}

func (s *session) replay(ctx context.Context, items []chat.Item) error {
	shown := transcript{}
	for _, item := range items {
		if err := s.update(ctx, shown.updates(item)...); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) prompt(ctx context.Context, text string, attachments []chat.Attachment) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.lifetime, cancel)()
	s.prompting.Lock()
	defer s.prompting.Unlock()
	if err := errors.Join(s.lifetime.Err(), s.makeOffers(ctx)); err != nil {
		return err
	}
	attachments, err := s.host.Chats.Attach(ctx, attachments)
	if err != nil {
		return err
	}
	events := s.host.Events.Subscribe()
	defer events.Close()
	turn, err := s.host.Turns.Send(s.chatID, text, attachments...)
	if errors.Is(err, models.ErrNoModel) {
		return errors.New("no model is set up: choose one in the Dowser window or with `dowser config set`, and start the agent again. /fetch and /tool work without one")
	} else if err != nil {
		return err
	}
	if err := s.follow(ctx, turn, events); err != nil {
		return err
	}
	bounded, stop := context.WithTimeout(ctx, offerWait)
	defer stop()
	_ = s.host.Offers.Await(bounded, s.chatID) // See offerWait.
	return s.makeOffers(ctx)
}

// follow sends a turn's updates and questions until it is over.
func (s *session) follow(ctx context.Context, turn *turns.Turn, events *journal.Subscription) error {
	ctx, cancel := context.WithCancel(ctx)
	f := &follower{session: s, shown: transcript{}, withdraw: map[string]context.CancelFunc{}}
	defer f.asking.Wait()
	defer cancel()
	var err error
	for err == nil {
		select {
		case <-turn.Done():
			return errors.Join(turn.Err(), f.relay(ctx, events.Take()))
		case <-ctx.Done():
			err = ctx.Err()
		case <-events.Ready():
			err = f.relay(ctx, events.Take())
		}
	}
	s.host.Turns.Stop(s.chatID)
	<-turn.Done()
	return errors.Join(err, f.relay(ctx, events.Take()))
}

type follower struct {
	*session
	shown  transcript
	asking sync.WaitGroup
	// withdraw ends the permission request of an approval, by its ID.
	withdraw map[string]context.CancelFunc
}

func (f *follower) relay(ctx context.Context, events []chat.Event) error {
	for _, event := range events {
		switch item, approval := event.Item, event.Approval; {
		case event.ChatID != f.chatID:
		case event.Type == chat.EventItem:
			// The client has the prompt already, and gets a failure as the prompt's error.
			if item.Kind == chat.KindUser || item.Kind == chat.KindNotice && item.Status == chat.StatusFailed {
				continue
			}
			if err := f.update(ctx, f.shown.updates(*item)...); err != nil {
				return err
			}
		case event.Type == chat.EventApproval:
			open, withdraw := context.WithCancel(ctx)
			f.withdraw[approval.ID] = withdraw
			f.asking.Go(func() { f.settle(open, *approval) })
		case event.Type == chat.EventApprovalClosed && f.withdraw[approval.ID] != nil:
			f.withdraw[approval.ID]()
		}
	}
	return nil
}
