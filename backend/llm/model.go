package llm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	maxRetries = 5
	// maxRemedies bounds how often one request is changed and sent again.
	maxRemedies = 32
	// maxWait is the longest Retry-After that is waited out.
	maxWait = time.Minute
)

type model struct {
	options Options
	memory  *memory
	// told holds the notices given, so that the steps of a turn do not repeat them.
	told map[string]bool
}

// New returns a model, for one caller at a time.
func New(options Options) Model {
	return &model{options: options, memory: openMemory(options), told: map[string]bool{}}
}

// An attempt is one sending of a request.
type attempt struct {
	endpoint
	memory *memory
	// request is as prepare left it, and schemas holds its tools' schemas by name.
	request Request
	schemas map[string]object
	// notices say what the request goes without, because of earlier lessons.
	notices []string
	// listener has every function but Retry and Notice.
	listener Listener
}

// progress is how much of a reply the listener has heard.
type progress int

const (
	heardNothing progress = iota
	heardThought
	// heardAnswer is text, a call, or the end of a reply that has neither.
	heardAnswer
)

func (m *model) api() API {
	switch {
	case m.memory.has(useResponses):
		return APIResponses
	case m.memory.has(useChat):
		return APIChat
	}
	return m.options.firstAPI()
}

func (m *model) Reply(ctx context.Context, request Request, listener Listener) ([]Call, error) {
	if api := m.api(); api == apiMessages || api == apiOllama {
		m.lookUp(ctx) // Their requests depend on the model's limits.
	}
	proven := maps.Clone(m.memory.records)
	// trying holds the remedies that no accepted request has yet borne out.
	var trying []lesson
	for retries := 0; ; {
		next := m.prepare(request)
		calls, heard, err := m.sendOnce(ctx, next, listener, func() { m.accept(trying, next.notices, listener) })
		if heard == heardAnswer {
			return calls, err // A second try would repeat what the user has already read.
		}
		if heard == heardThought { // The request itself was accepted.
			proven, trying = maps.Clone(m.memory.records), nil
		}
		refusal, refused := errors.AsType[*failure](err)
		if refused && ctx.Err() == nil {
			if remedies := next.remedies(refusal); len(remedies) > 0 && heard == heardNothing && len(trying) < maxRemedies {
				m.memory.try(remedies...)
				trying = append(trying, remedies...)
				continue
			}
			if refusal.isTemporary() && listener.Retry != nil && retries < maxRetries && refusal.wait <= maxWait {
				retries++
				if err = pause(ctx, refusal, retries, listener); err == nil {
					continue
				}
			}
		}
		if errors.Is(err, ErrContextFull) {
			m.accept(trying, nil, listener)
			m.noteOverflow(refusal)
		} else {
			m.memory.records = proven
		}
		return nil, err
	}
}

// sendOnce calls accepted before the first part of a reply.
func (m *model) sendOnce(ctx context.Context, next *attempt, listener Listener, accepted func()) (calls []Call, heard progress, err error) {
	hear := func(part progress) {
		if heard == heardNothing {
			accepted()
		}
		heard = max(heard, part)
	}
	next.listener = listener.complete(hear)
	written := &textCalls{next: next.listener.Text}
	if next.api == APIChat || next.api == apiOllama {
		written.tools = next.request.Tools
	}
	next.listener.Text = written.text
	tags := newThinkTags(next.listener, m.memory.has(startsInThought))
	next.listener.Text, next.listener.Thought = tags.text, tags.thought
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	next.listener = next.listener.limitText(stop)
	switch next.api {
	case apiMessages:
		calls, err = next.sendMessages(ctx)
	case apiOllama:
		calls, err = next.sendOllama(ctx)
	case APIResponses:
		calls, err = next.sendResponses(ctx)
	default:
		calls, err = next.sendChat(ctx)
	}
	if errors.Is(context.Cause(ctx), errTextTooLong) {
		calls, err = nil, errTextTooLong
	}
	if _, refused := errors.AsType[*failure](err); refused && heard == heardNothing {
		return nil, heard, err
	}
	if err == nil || errors.Is(err, ErrLength) {
		hear(heardAnswer)
	}
	isAnswer := err == nil && len(calls) == 0
	m.memory.keep(tags.end(isAnswer)...)
	calls = append(calls, written.end(isAnswer)...)
	return calls, heard, err
}

// accept keeps the remedies that led to an accepted request, and tells the user of them.
func (m *model) accept(remedies []lesson, notices []string, listener Listener) {
	if listener.Notice == nil {
		// Nobody can be told, so the next request that can tell learns them again.
		m.memory.keep(slices.DeleteFunc(slices.Clone(remedies), func(remedy lesson) bool { return remedy.notice != "" })...)
		return
	}
	m.memory.keep(remedies...)
	for i, remedy := range remedies {
		isReplaced := slices.ContainsFunc(remedies[i+1:], func(later lesson) bool { return later.topic == remedy.topic })
		if !isReplaced {
			notices = append(notices, remedy.notice)
		}
	}
	for _, notice := range notices {
		if notice != "" && !m.told[notice] {
			m.told[notice] = true
			listener.Notice(notice)
		}
	}
}

// pause announces a retry and waits for its time.
func pause(ctx context.Context, refusal *failure, retry int, listener Listener) error {
	wait := time.Second << (retry - 1)
	if refusal.hasWait {
		wait = refusal.wait
	}
	listener.Retry(refusal.summary(), fmt.Sprintf("Trying again in %s (%d of %d).", chat.SpellDuration(wait.Round(time.Second)), retry, maxRetries))
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// complete returns a listener that a wire may call without checks, and that
// calls hear before each part of a reply.
func (l Listener) complete(hear func(progress)) Listener {
	text := func(part progress, next func(string)) func(string) {
		return func(delta string) {
			if delta == "" {
				return
			}
			hear(part)
			if next != nil {
				next(delta)
			}
		}
	}
	return Listener{
		Text:    text(heardAnswer, l.Text),
		Thought: text(heardThought, l.Thought),
		Call: func(call Call) {
			hear(heardAnswer)
			if l.Call != nil {
				l.Call(call)
			}
		},
		Usage: func(usage Usage) {
			if l.Usage != nil && usage != (Usage{}) {
				l.Usage(usage)
			}
		},
	}
}
