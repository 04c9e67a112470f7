package turns

import (
	"iter"
	"math"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/journal"
)

// backwards yields a transcript from its end, a page at a time. An error comes last.
func (s *Service) backwards(chatID string) iter.Seq2[chat.Item, error] {
	return func(yield func(chat.Item, error) bool) {
		for before := int64(math.MaxInt64); ; {
			page, err := s.journal.ItemsBefore(chatID, before, journal.PageSize)
			if err != nil {
				yield(chat.Item{}, err)
				return
			}
			for _, item := range slices.Backward(page.Items) {
				if !yield(item, nil) {
					return
				}
			}
			if !page.Earlier {
				return
			}
			before = page.Items[0].ID
		}
	}
}

func (s *session) Recent() (chat.Summary, []chat.Item, error) {
	now, err := s.service.history(s.chatID)
	return now.summary, now.items, err
}

func (s *session) Summarized(summary chat.Summary) error {
	return s.Record(&chat.Item{
		Kind: chat.KindNotice, Status: chat.StatusDone, Summary: &summary,
		Text: "The model now reads a summary in place of the earlier messages. They are all still here.",
	})
}

func (s *session) Count(usage chat.Usage) {
	s.reply.charge(usage.Cost)
	err := s.service.journal.ChangeSetup(s.chatID, func(setup *chat.Setup) {
		if before := setup.Usage; before != nil {
			usage.Input, usage.Cached, usage.Output = usage.Input+before.Input, usage.Cached+before.Cached, usage.Output+before.Output
			usage.Cost += before.Cost
		}
		setup.Usage = &usage
	})
	if err != nil {
		s.service.log.Warn("token use not saved", "error", err)
	}
}
