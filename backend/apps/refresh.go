package apps

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolbox"
	"github.com/dowser-app/dowser/internal/lifetime"
)

var errRefreshing = errors.New("this App is being refreshed already")

// Refresh makes a pinned App's call again, which may wait for the user's approval.
// If the call does not work, the last result stays. A no is no error, nor is a stop that can have changed nothing.
func (s *Service) Refresh(ctx context.Context, appID int64) error {
	if err := s.checkLink(appID); err != nil {
		return err
	}
	return s.refresh(ctx, appID, s.toolbox.Repeats.OnRequest)
}

// RefreshIfHarmless is Refresh for an App that has just been opened. It does nothing unless the tool is
// declared read-only and needs no approval, whatever approval_mode says.
func (s *Service) RefreshIfHarmless(ctx context.Context, appID int64) error {
	if link, err := s.PinLink(appID); link != chat.PinLinked {
		return err
	}
	return s.refresh(ctx, appID, s.toolbox.Repeats.Unasked)
}

// CallOnOpening serves the tools/call of a pinned App that the user has not touched since it loaded.
// A tool that may change something waits for approval, whatever approval_mode says.
func (s *Service) CallOnOpening(ctx context.Context, appID int64, params json.RawMessage) (json.RawMessage, error) {
	return lifetime.Within(ctx, s.lifetime, func(ctx context.Context) (json.RawMessage, error) {
		if err := s.checkLink(appID); err != nil {
			return nil, err
		}
		pinned, err := s.Pinned(appID)
		if err != nil {
			return nil, err
		}
		params, err := toolbox.ParseArguments(params)
		if err != nil {
			return nil, err
		}
		return s.toolbox.Repeats.OnOpening(ctx, pinned.Instance(), params)
	})
}

// StopRefresh ends a pinned App's call, or withdraws the question about it.
func (s *Service) StopRefresh(appID int64) {
	s.refreshes.stop(func(id int64) bool { return id == appID })
}

func (s *Service) refresh(ctx context.Context, appID int64, repeat func(context.Context, chat.AppInstance, json.RawMessage) (chat.Item, error)) error {
	return s.lifetime.Do(ctx, func(ctx context.Context) error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		if !s.refreshes.begin(appID, stop) {
			return errRefreshing
		}
		defer s.refreshes.end(appID)
		pinned, err := s.Pinned(appID)
		if err != nil {
			return err
		}
		fresh, err := repeat(ctx, pinned.Instance(), pinned.Item.Call.Arguments)
		switch {
		case errors.Is(err, toolbox.ErrNotRepeated), errors.Is(err, toolbox.ErrDenied), errors.Is(err, context.Canceled):
			return nil
		case err != nil:
			return err
		}
		return s.journal.Pins.ChangeCall(appID, func(item *chat.Item) {
			if old := item.Call.App; fresh.Call.App.Page == "" && fresh.Call.App.ResourceURI == old.ResourceURI {
				fresh.Call.App.Page = old.Page // The new one could not be read.
			}
			item.Call, item.Attachments, item.CreatedAt = fresh.Call, fresh.Attachments, time.Now().UnixMilli()
		})
	})
}
