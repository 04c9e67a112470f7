package llm

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
)

// maxSilence leaves time for a model that reasons unseen, or reads a long chat on a slow computer.
const maxSilence = 10 * time.Minute

// stallGuard ends a request whose server sends nothing for too long.
type stallGuard struct {
	next    http.RoundTripper
	silence time.Duration
}

func (t stallGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &watchedBody{ctx: ctx, cancel: cancel, silence: t.silence}
	body.timer = time.AfterFunc(t.silence, func() {
		cancel(fmt.Errorf("it sent nothing for %s; try again, or switch the model", chat.SpellDuration(t.silence)))
	})
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		defer body.release()
		return nil, body.explain(err)
	}
	body.ReadCloser, response.Body = response.Body, body
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	silence time.Duration
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	b.timer.Reset(b.silence)
	count, err := b.ReadCloser.Read(buffer)
	return count, b.explain(err)
}

func (b *watchedBody) explain(err error) error {
	if err != nil && b.ctx.Err() != nil {
		return context.Cause(b.ctx)
	}
	return err
}

func (b *watchedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (b *watchedBody) release() {
	b.timer.Stop()
	b.cancel(nil)
}
