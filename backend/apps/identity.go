package apps

import (
	"context"
	"errors"

	"github.com/dowser-app/dowser/backend/chat"
)

// isPinned reports whether an App is a pinned one, and not that of a call in a transcript.
func isPinned(appID int64) bool { return appID < 0 }

func (s *Service) find(appID int64) (chat.AppInstance, error) {
	if isPinned(appID) {
		pinned, err := s.journal.Pins.App(appID)
		return pinned.Instance(), err
	}
	item, err := s.journal.Item(appID)
	if err != nil {
		return chat.AppInstance{}, err
	}
	app, ok := item.AppInstance()
	if !ok {
		return app, errors.New("this message has no App")
	}
	return app, nil
}

// serverOf returns the server that an App came from. A later one of that name is not a pinned App's.
func (s *Service) serverOf(app chat.AppInstance) (chat.Server, error) {
	if !isPinned(app.ID) {
		return s.journal.Server(app.Server)
	}
	server, link, err := s.journal.Pins.Server(app.ID)
	if link == chat.PinServerRemoved || link == chat.PinServerReplaced {
		return chat.Server{}, chat.ErrNotFound
	}
	return server, err
}

// withPage finds an App, and asks its server for its page only if that could not be read at first.
func (s *Service) withPage(ctx context.Context, appID int64) (chat.AppInstance, error) {
	app, err := s.find(appID)
	if err != nil || s.journal.HasPage(app.Page) {
		return app, err
	}
	app.Page, err = s.toolbox.ReadPage(ctx, app)
	if err != nil {
		return app, err
	}
	if isPinned(appID) {
		return app, s.journal.Pins.ChangeCall(appID, func(item *chat.Item) { item.Call.App = &app.App })
	}
	item, err := s.journal.Item(appID)
	if err != nil {
		return app, err
	}
	item.Call.App = &app.App
	return app, s.journal.SaveItem(&item)
}
