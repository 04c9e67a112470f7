package apps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dowser-app/dowser/backend/chat"
)

const maxPinNameLength = 200

// Pins returns every pinned App, the oldest first.
func (s *Service) Pins() ([]chat.Pin, error) { return s.journal.Pins.List() }

// Pinned returns a pinned App as it was last. It calls nothing.
func (s *Service) Pinned(appID int64) (chat.PinnedApp, error) { return s.journal.Pins.App(appID) }

// PinLink says whether a pinned App can reach its server.
func (s *Service) PinLink(appID int64) (chat.PinLink, error) {
	_, link, err := s.journal.Pins.Server(appID)
	return link, err
}

// Pin keeps a copy of an item's App, with its call and its state, but none of its chat's grants.
// Asked again, it returns the same pin.
func (s *Service) Pin(itemID int64) (chat.Pin, error) {
	item, err := s.journal.Item(itemID)
	if err != nil {
		return chat.Pin{}, err
	}
	if _, hasApp := item.AppInstance(); !hasApp || item.Status != chat.StatusDone {
		return chat.Pin{}, errors.New("only the App of a call that has worked can be pinned")
	}
	server, err := s.journal.Reader.Server(item.Call.Server)
	if err != nil && !errors.Is(err, chat.ErrNotFound) {
		return chat.Pin{}, err
	}
	earlier, err := s.journal.FromEarlierServer(itemID, item.Call.Server)
	if err != nil {
		return chat.Pin{}, err
	}
	if earlier {
		server.ID = "" // Only LinkPin gives an App to a server that has taken the name of its own.
	}
	others, err := s.Pins()
	if err != nil {
		return chat.Pin{}, err
	}
	// What tied the call to a model's reply would mislead the model of another chat.
	item.Call.Caller, item.Call.CallID, item.Call.Batch, item.Call.Replay = chat.CallerUser, "", "", ""
	return s.journal.Pins.Add(item, freeName(item.Call.Title, others), server.ID)
}

// freeName returns a title as a name that no other pin has.
func freeName(title string, others []chat.Pin) string {
	title = fmt.Sprintf("%.*s", maxPinNameLength/2, strings.Join(strings.Fields(title), " "))
	name := title
	for number := 2; slices.ContainsFunc(others, func(other chat.Pin) bool { return other.Name == name }); number++ {
		name = fmt.Sprint(title, " ", number)
	}
	return name
}

// RenamePin gives a pinned App the user's own name.
func (s *Service) RenamePin(appID int64, name string) error {
	name = strings.Join(strings.Fields(name), " ")
	if name == "" || utf8.RuneCountInString(name) > maxPinNameLength {
		return fmt.Errorf("a name has 1 to %d characters", maxPinNameLength)
	}
	return s.journal.Pins.Rename(appID, name)
}

// Unpin erases a pinned App with its result, state and grants. One that is gone already is no error.
func (s *Service) Unpin(appID int64) error {
	err := s.journal.Pins.Remove(appID)
	if errors.Is(err, chat.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	s.StopRefresh(appID)
	s.Unmount(appID)
	if err := s.journal.Scrub(); err != nil {
		s.log.Warn("an unpinned App not scrubbed yet", "error", err)
	}
	return nil
}

// LinkPin gives a pinned App the server that has taken the name of its own, and that server's page.
// The old page could read the new server's localStorage. If no page can be read, nothing changes.
func (s *Service) LinkPin(ctx context.Context, appID int64) error {
	server, link, err := s.journal.Pins.Server(appID)
	switch {
	case err != nil:
		return err
	case link == chat.PinServerRemoved:
		return linkError(link)
	case link != chat.PinServerReplaced:
		return nil
	case server.Disabled:
		return linkError(chat.PinServerOff)
	}
	return s.lifetime.Do(ctx, func(ctx context.Context) error {
		app, err := s.find(appID)
		if err != nil {
			return err
		}
		page, err := s.toolbox.Repeats.PageFrom(ctx, server, app)
		if err != nil {
			return fmt.Errorf("that server did not give this App's page: %w", err)
		}
		if err := s.journal.Pins.ChangeCall(appID, func(item *chat.Item) { item.Call.App.Page = page }); err != nil {
			return err
		}
		return s.journal.Pins.Link(appID, server.ID)
	})
}

// checkLink says why a pinned App cannot reach its server, if so.
func (s *Service) checkLink(appID int64) error {
	link, err := s.PinLink(appID)
	if err != nil {
		return err
	}
	return linkError(link)
}

func linkError(link chat.PinLink) error {
	switch link {
	case chat.PinServerOff:
		return errors.New("this App's server is switched off")
	case chat.PinServerRemoved:
		return errors.New("this App's server was removed")
	case chat.PinServerReplaced:
		return errors.New("this App's server was replaced or changed after the App was pinned")
	}
	return nil
}

// TakeIntoChat returns a new chat that has a copy of a pinned App, with its result and its state.
// It calls no tool and no model, and the pin stays.
func (s *Service) TakeIntoChat(appID int64) (chat.Chat, error) {
	// In a chat, the App would pass for one of the server that has the name now.
	if link, _ := s.PinLink(appID); link == chat.PinServerReplaced { // CopyToChat reports a pin that cannot be read.
		return chat.Chat{}, fmt.Errorf("%w; choose to use that server first", linkError(link))
	}
	draft := chat.Chat{Setup: chat.Setup{Agent: chat.AgentID(s.config.Settings().Agent)}}
	// Providers want a message ahead of a call. It is in the user's voice, so it has none of a server's words.
	return s.journal.Pins.CopyToChat(appID, draft, func(pin chat.Pin) string {
		return fmt.Sprintf("Here is my pinned App, with its result from %s.", time.UnixMilli(pin.RanAt).Format("2 January 2006 at 15:04"))
	})
}
