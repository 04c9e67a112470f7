package toolbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/mcpconn"
)

// signInRound is a server's next sign-in, which serves every call refused before it.
type signInRound struct {
	// done ends when a sign-in has worked.
	done   context.Context
	finish context.CancelFunc
	// browser is held by the call that signs in, since a second sign-in would end the first.
	browser chan struct{}
}

func (t *Toolbox) nextSignIn(server string) *signInRound {
	t.mu.Lock()
	defer t.mu.Unlock()
	round := t.signIns[server]
	if round == nil || round.done.Err() != nil {
		round = &signInRound{browser: make(chan struct{}, 1)}
		round.done, round.finish = context.WithCancel(context.Background())
		t.signIns[server] = round
	}
	return round
}

// signIn returns nil once the user has signed in, for this call or for another.
func (t *Toolbox) signIn(ctx context.Context, asker Asker, round *signInRound, refusal *mcpconn.RefusalError) error {
	if round.done.Err() != nil {
		return nil
	}
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(round.done, cancel)()
	if _, err := t.question(waiting, chat.Grant{}, asker.approval(chat.ApprovalSignIn)); errors.Is(err, ErrDenied) || err != nil && round.done.Err() == nil {
		return fmt.Errorf("%w, and the user did not sign in", refusal)
	}
	select {
	case round.browser <- struct{}{}:
		defer func() { <-round.browser }()
	case <-waiting.Done():
	}
	if ctx.Err() != nil || round.done.Err() != nil {
		return ctx.Err()
	}
	err := t.options.SignIn(ctx, asker.Server, refusal)
	if err == nil {
		round.finish()
	}
	return err
}
