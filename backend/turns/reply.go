package turns

import (
	"strings"
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

// reply records an agent's streamed text as one item at a time.
type reply struct {
	recorder *recorder

	mu   sync.Mutex
	item chat.Item
	text strings.Builder
	// timer is set while text waits to be saved.
	timer *time.Timer
	// masker reads the whole text, since a secret may arrive in pieces. It may be nil.
	masker chat.Masker
	// author is zero in a turn that no model answers.
	author chat.Author
}

func (r *reply) setAuthor(author chat.Author) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.author = author
}

// charge adds a request's cost to the turn's, which the current reply and later ones carry.
func (r *reply) charge(cost float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.author.TurnCost += cost
}

func (r *reply) mask(masker chat.Masker) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.masker = masker
}

func (r *reply) add(kind chat.Kind, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if kind != r.item.Kind && text != "" {
		r.close(chat.StatusDone)
		r.item.Kind = kind
	}
	isFirst := r.text.Len() == 0
	if isFirst && strings.TrimSpace(text) == "" {
		return // Many models send a blank line before a tool call.
	}
	r.text.WriteString(text)
	if isFirst {
		r.save(chat.StatusRunning) // The first words show at once.
	} else if r.timer == nil {
		r.timer = time.AfterFunc(chat.SaveInterval(r.text.Len()), r.flush)
	}
}

func (r *reply) flush() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.timer != nil {
		r.timer = nil
		r.save(chat.StatusRunning)
	}
}

// end gives the current item, if there is one, its final status.
func (r *reply) end(status chat.Status) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.close(status)
}

func (r *reply) close(status chat.Status) {
	if r.timer != nil {
		r.timer.Stop()
		r.timer = nil
	}
	r.save(status)
	r.item = chat.Item{}
	r.text.Reset()
}

// save may fail unnoticed: unfinished text is saved again, and the recorder keeps a final item.
func (r *reply) save(status chat.Status) {
	text := r.text.String()
	switch {
	case r.masker == nil:
	case status == chat.StatusRunning:
		text = r.masker.Unfinished(text)
	default:
		text = r.masker.String(text)
	}
	if r.item.Kind == chat.KindAssistant && r.author.Model != "" {
		r.item.Author = new(r.author)
	}
	if text != "" {
		r.item.Status, r.item.Text = status, text
		_ = r.recorder.save(&r.item)
	}
}
