package turns_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/backend/turns"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

var seeds = flag.Int("seeds", 24, "how many orders of events the property test tries")

const stepsPerSeed = 50

// A message's first word tells the model to answer at once, to answer or fail when let, or to call a tool.
var messagePattern = regexp.MustCompile(`(quick|slow|failing|calling) \d+`)

// The seed fixes the steps. Most steps do not wait for a turn, so they race with it as a person does.
func TestNoOrderOfEventsWedgesAChatOrRunsAMessageUnasked(t *testing.T) {
	for seed := range *seeds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			steps := []func(*process){
				w.send, w.sendOrQueue, w.sendOrQueue, w.sendOrQueue, w.sendOrQueue, w.sendQueued, w.unqueue, w.stop, w.stop,
				w.edit, w.retry, w.showVersion, w.finish, w.finish, w.finish, w.finish, w.deleteChat, w.restoreChat, w.restoreChat, w.restoreChat,
				w.failWrites, w.allowWrites, w.allowWrites, w.restart,
			}
			for range stepsPerSeed {
				pick(w, steps)(w.processes[pick(w, []int{0, 0, 0, 1})])
			}
			w.settle()
			w.checkMessages()
			w.checkReplies()
		})
	}
}

// world is one chat that two processes share, and what the person has asked of it.
type world struct {
	t         *testing.T
	random    *rand.Rand
	fixture   *hosttest.Fixture
	chatID    string
	db        outsider
	modelURL  string
	processes [2]*process
	// proceed lets one waiting request of the model go on.
	proceed chan struct{}
	stopped map[*turns.Turn]bool
	// followed holds the turns of Send, by their messages.
	followed map[string]*turns.Turn
	// lossReported is set once closing has said that a turn is lost.
	lossReported bool

	mu       sync.Mutex
	messages map[string]*message
}

// process has a model of its own name, so that the model knows who asks.
type process struct {
	*host.Host
	name string
}

type message struct {
	// askedOf holds the processes that may run it now.
	askedOf map[string]bool
	// copies is how often it must be stored, and may run: once if accepted, and once for each retry that makes a version.
	// repeats counts the other retries, which run it again as it is stored.
	copies, repeats, runs int
}

func newWorld(t *testing.T, seed int) *world {
	f := hosttest.Start(t, nil)
	f.AddServer()
	w := &world{
		t: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), fixture: f, chatID: f.ChatID, db: connectOutsider(f), proceed: make(chan struct{}),
		stopped: map[*turns.Turn]bool{}, followed: map[string]*turns.Turn{}, messages: map[string]*message{},
	}
	w.modelURL = scriptedmodel.Start(t, w.answer).URL
	t.Cleanup(func() { close(w.proceed) })
	for i, name := range []string{"first", "second"} {
		p := &process{name: name}
		w.open(p)
		t.Cleanup(func() { assert.NoError(t, p.Close()) })
		w.processes[i] = p
	}
	return w
}

func pick[T any](w *world, from []T) T { return from[w.random.IntN(len(from))] }

func (w *world) open(p *process) {
	var err error
	p.Host, err = host.Open(host.Options{Environ: w.fixture.Environ, Flags: map[string]string{"provider": "openai", "model": p.name, "base_url": w.modelURL}})
	require.NoError(w.t, err)
}

// answer is the model, which fails the test if a message runs unasked.
func (w *world) answer(request scriptedmodel.Request) scriptedmodel.Reply {
	if request.Last().Role == "tool" {
		return scriptedmodel.Reply{Text: "The call is done"}
	}
	texts := messagePattern.FindAllString(request.Last().Content, -1)
	text := texts[len(texts)-1]
	w.change(text, func(m *message) {
		m.runs++
		assert.True(w.t, m.askedOf[request.Model], "%s ran %q unasked", request.Model, text)
	})
	reply := scriptedmodel.Reply{Text: "Re: " + text}
	switch kind, _, _ := strings.Cut(text, " "); kind {
	case "slow":
		<-w.proceed
	case "failing":
		<-w.proceed
		reply.Text = ""
	case "calling":
		reply.Calls = hosttest.Calls("test__echo", `{"text":"milk"}`).Calls
	}
	return reply
}

func (w *world) change(text string, change func(*message)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(w.messages[text])
}

// submit gives a new message to send, and notes whether it was accepted.
func (w *world) submit(p *process, kind string, send func(text string) error) {
	w.mu.Lock()
	text := fmt.Sprint(kind, " ", len(w.messages))
	w.messages[text] = &message{askedOf: map[string]bool{p.name: true}}
	w.mu.Unlock()
	err := send(text)
	w.note(p, "submits "+text, err)
	if err == nil {
		w.change(text, func(m *message) { m.copies++ })
	}
}

// note logs a step, which may fail only for a cause that the test has given it.
func (w *world) note(p *process, step string, err error) {
	w.t.Log(p.name, step, err)
	if err != nil && !errors.Is(err, chat.ErrBusy) && !errors.Is(err, chat.ErrNotFound) {
		require.Regexp(w.t, refusal+"|no message to answer again", err.Error())
	}
}

func (w *world) anyKind() string { return pick(w, []string{"quick", "slow", "failing", "calling"}) }

// askQueueOf says whether a process may run what is queued now.
func (w *world) askQueueOf(p *process, asked bool) {
	for _, text := range w.db.texts("SELECT body ->> 'text' FROM queue") {
		w.change(text, func(m *message) { m.askedOf[p.name] = asked })
	}
}

func (w *world) send(p *process) {
	w.submit(p, w.anyKind(), func(text string) error {
		turn, err := p.Turns.Send(w.chatID, text)
		if err == nil {
			w.followed[text] = turn
		}
		return err
	})
}

func (w *world) sendOrQueue(p *process) {
	w.submit(p, w.anyKind(), func(text string) error { return p.Turns.SendOrQueue(w.chatID, text) })
}

func (w *world) sendQueued(p *process) {
	w.askQueueOf(p, true)
	w.note(p, "sends the queue", p.Turns.SendQueued(w.chatID))
}

func (w *world) unqueue(p *process) {
	snapshot, _ := p.Chats.Snapshot(w.chatID) // A deleted chat shows nothing.
	if len(snapshot.Queue) == 0 {
		return
	}
	queued := snapshot.Queue[len(snapshot.Queue)/2]
	err := p.Turns.Unqueue(w.chatID, queued.ID)
	w.note(p, "unqueues "+queued.Text, err)
	if err == nil {
		w.change(queued.Text, func(m *message) { m.copies-- })
	}
}

func (w *world) stop(p *process) {
	p.Turns.Stop(w.chatID)
	w.stopped[p.Turns.Running(w.chatID)] = true
	w.note(p, "stops", nil)
	w.askQueueOf(p, false)
}

func (w *world) edit(p *process) {
	kind := w.anyKind()
	ids := w.db.texts("SELECT id FROM items WHERE kind = 'user' AND NOT replaced")
	if len(ids) == 0 {
		return
	}
	id, err := strconv.ParseInt(ids[len(ids)/2], 10, 64)
	require.NoError(w.t, err)
	w.submit(p, kind, func(text string) error {
		_, err := p.Turns.Resend(id, text)
		return err
	})
}

func (w *world) showVersion(p *process) {
	ids := w.db.texts("SELECT item_id FROM versions")
	if len(ids) == 0 {
		return
	}
	id, err := strconv.ParseInt(ids[len(ids)/3], 10, 64)
	require.NoError(w.t, err)
	_, err = p.Turns.ShowVersion(id)
	w.note(p, "shows a version", err)
}

// retry keeps the model waiting until it knows which message was the last.
func (w *world) retry(p *process) {
	w.mu.Lock()
	defer w.mu.Unlock()
	countVersions := func() int { return len(w.db.texts("SELECT item_id FROM versions")) }
	before := countVersions()
	_, err := p.Turns.Retry(w.chatID)
	w.note(p, "retries", err)
	if err == nil {
		last := w.messages[w.db.texts("SELECT text FROM items WHERE kind = 'user' AND NOT replaced ORDER BY id DESC")[0]]
		last.askedOf[p.name] = true
		if countVersions() > before {
			last.copies++
		} else {
			last.repeats++
		}
	}
}

// finish lets a process's turn end. If it fails, the queue must be held.
func (w *world) finish(p *process) {
	turn := p.Turns.Running(w.chatID)
	if turn == nil {
		return
	}
	w.helpUntil("the turn's end", func() bool { return isOver(turn) })
	w.t.Log(p.name, "finishes", turn.Err())
	if turn.Err() != nil && !w.stopped[turn] {
		w.askQueueOf(p, false)
	}
}

// helpUntil lets the model answer and allows its calls.
func (w *world) helpUntil(what string, condition func() bool) {
	w.fixture.Until(what, func() bool {
		if condition() {
			return true
		}
		select {
		case w.proceed <- struct{}{}:
		default:
		}
		for _, p := range w.processes {
			allowOpenCalls(p.Host, w.chatID)
		}
		return false
	})
}

func (w *world) deleteChat(p *process) {
	err := p.Chats.Delete(w.chatID)
	w.note(p, "deletes", err)
	if err == nil {
		w.askQueueOf(p, false)
	}
}

func (w *world) restoreChat(p *process) { w.note(p, "restores", p.Chats.Restore(w.chatID)) }

func (w *world) failWrites(*process) {
	writes := pick(w, [][]string{
		{"INSERT ON items", "UPDATE ON items", "UPDATE ON chats", "INSERT ON queue", "DELETE ON queue", addingApproval, removingApproval},
		{addingAnswer, "UPDATE ON items"}, {releasingLease}, {addingMessage}, {"DELETE ON queue", removingApproval},
	})
	w.t.Log("refusing", writes)
	w.db.refuse(writes...)
}

func (w *world) allowWrites(*process) {
	w.t.Log("allowing all writes")
	w.db.allowAll()
}

func (w *world) restart(p *process) {
	err := p.Close()
	w.note(p, "restarts", err)
	w.lossReported = w.lossReported || err != nil
	w.askQueueOf(p, false)
	w.db.allowAll()
	w.open(p)
}

// settle checks that the chat comes to rest with no Stop and no restart, and then works in each process.
func (w *world) settle() {
	w.db.allowAll()
	w.restoreChat(w.processes[0])
	views := make([]hosttest.Fixture, len(w.processes))
	for i, p := range w.processes {
		views[i] = *w.fixture
		views[i].Host = p.Host
		w.helpUntil("the last turn's end", func() bool { return p.Turns.Running(w.chatID) == nil })
	}
	for _, view := range views {
		view.Until("the turn to be saved", func() bool { return view.Snapshot().Chat.Unsaved == "" })
	}
	for _, p := range w.processes {
		w.askQueueOf(p, false)
	}
	for i, view := range views {
		requireRecovery(&view)
		for _, queued := range view.Snapshot().Queue {
			require.True(w.t, queued.Held, "%q is due in an idle chat", queued.Text)
		}
		w.submit(w.processes[i], "quick", func(text string) error {
			require.Equal(w.t, "Re: "+text, view.Say(text).Text)
			return nil
		})
		require.Nil(w.t, view.Turns.Running(w.chatID))
	}
	require.Empty(w.t, w.db.texts("SELECT text FROM items WHERE status IN ('waiting', 'running')"))
}

// checkMessages holds that none is lost, none is stored or run twice, and none that was refused is there.
func (w *world) checkMessages() {
	stored := map[string]int{}
	for _, text := range w.db.texts("SELECT text FROM items WHERE kind = 'user' UNION ALL SELECT body ->> 'text' FROM queue") {
		stored[text]++
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for text, m := range w.messages {
		require.Equal(w.t, m.copies, stored[text], "copies of %q", text)
		require.LessOrEqual(w.t, m.runs, m.copies+m.repeats, "runs of %q", text)
	}
}

// checkReplies holds that a reply which the model has given is saved, or its loss was shown.
func (w *world) checkReplies() {
	replies := w.db.texts("SELECT text FROM items WHERE kind = 'assistant' AND status = 'done'")
	for text, turn := range w.followed {
		err := turn.Err()
		if strings.HasPrefix(text, "failing") || errors.Is(err, context.Canceled) || slices.Contains(replies, "Re: "+text) {
			continue
		}
		require.Error(w.t, err, "the reply to %q is missing", text)
		require.True(w.t, w.lossReported, "the reply to %q is missing, after %v", text, err)
	}
}
