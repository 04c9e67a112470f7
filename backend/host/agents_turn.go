package host

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/dowser-app/dowser/backend/acp"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/secrets"
)

const (
	// relistWait is how long a prompt waits for its agent to read a changed list of tools.
	relistWait = time.Second
	// relistSettle lets the agent take in the list that it has just been sent.
	relistSettle = 200 * time.Millisecond
)

var secretVariable = regexp.MustCompile(`(?i)^[^=]*(?:KEY|TOKEN|SECRET|PASSWORD)=(.{8,})$`)

// canAnswer reports whether a chat has an external agent, or else a model.
func (h *Host) canAnswer(chatID string) bool {
	found, err := h.journal.Chat(chatID)
	return h.modelReady() || err == nil && found.Setup.Agent != ""
}

// scratchFolder is where the agent of a chat with no folder works.
func (h *Host) scratchFolder(chatID string) string {
	return filepath.Join(h.paths.DataDir, "work", chatID)
}

func (h *Host) answerExternally(ctx context.Context, s *session, setup chat.Setup) error {
	agent, err := h.findAgent(setup.Agent)
	if err != nil {
		return err
	}
	folder := setup.Folder
	if folder == "" {
		if folder, err = filepath.Abs(h.scratchFolder(s.chatID)); err == nil {
			err = os.MkdirAll(folder, 0o700)
		}
		if err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel()
	watcher.Go(func() { h.WatchServers(ctx, h.refreshGateways) })
	external := externalChat{s}
	s.reply.mask(s.redactor())
	err = h.agents.Run(ctx, acp.Job{ChatID: s.chatID, Chat: external, Setup: setup, Agent: agent, Folder: folder})
	return s.redactor().Error(err)
}

// redactor knows the secrets that an agent was given, which it may print.
func (s *session) redactor() secrets.Redactor {
	var values []string
	if token := s.gatewayToken.Load(); token != nil {
		values = append(values, *token)
	}
	for _, entry := range s.host.environ {
		if match := secretVariable.FindStringSubmatch(entry); match != nil {
			values = append(values, match[1])
		}
	}
	return secrets.NewRedactor(values...)
}

// externalChat is a session as an [acp.Chat].
type externalChat struct{ *session }

func (e externalChat) Record(item *chat.Item) (err error) {
	saved, redactor := *item, e.redactor()
	saved.Plan = slices.Clone(saved.Plan)
	for i, step := range saved.Plan {
		saved.Plan[i].Text = redactor.String(step.Text)
	}
	if saved.ChatID = e.chatID; saved.Call != nil {
		call := *saved.Call
		call.Title, call.Arguments, call.Diffs = redactor.String(call.Title), redactor.JSON(call.Arguments), redactDiffs(redactor, call.Diffs)
		if saved.Call = &call; call.Result != nil {
			call.Result = redactor.JSON(call.Result)
		}
	}
	if saved.ID != 0 {
		return e.host.journal.UpdateItem(saved)
	}
	if err := e.reply.end(chat.StatusDone); err != nil {
		return err
	}
	saved, err = e.host.journal.AddItem(saved)
	item.ID, item.CreatedAt = saved.ID, saved.CreatedAt
	return err
}

func redactDiffs(redactor secrets.Redactor, diffs []chat.Diff) (clean []chat.Diff) {
	for _, diff := range diffs {
		clean = append(clean, chat.Diff{Path: redactor.String(diff.Path), Old: redactor.String(diff.Old), New: redactor.String(diff.New)})
	}
	return clean
}

func (e externalChat) Notify(text string) error {
	if err := e.reply.end(chat.StatusDone); err != nil {
		return err
	}
	return e.notify(chat.StatusDone, e.redactor().String(text))
}

func (e externalChat) Ask(ctx context.Context, question chat.Approval) (chat.Option, error) {
	if once := chat.OptionFor(question.Options, chat.DecisionOnce); once.ID != "" && question.Kind == "" && e.host.toolPolicy(e.chatID).Auto {
		return once, nil
	}
	if question.ChatID = e.chatID; question.Arguments == nil {
		question.Arguments = json.RawMessage("{}")
	}
	redactor := e.redactor()
	question.Title, question.Message = redactor.String(question.Title), redactor.String(question.Message)
	question.Arguments, question.Diffs = redactor.JSON(question.Arguments), redactDiffs(redactor, question.Diffs)
	question.Options = slices.Clone(question.Options)
	for i, option := range question.Options { // "Always allow …" may quote the command.
		question.Options[i].Name, question.Options[i].Description = redactor.String(option.Name), redactor.String(option.Description)
	}
	return e.host.toolbox.Offer(ctx, question)
}

func (e externalChat) Observe(toolName string, arguments json.RawMessage) {
	e.host.observe(e.chatID, toolName, arguments)
}

func (e externalChat) Setup() (chat.Setup, error) {
	found, err := e.host.journal.Chat(e.chatID)
	return found.Setup, err
}

// ChangeSetup also remembers the agent's modes, to offer them before its next chat's first message.
func (e externalChat) ChangeSetup(change func(*chat.Setup)) error {
	var before, after chat.Setup
	err := e.host.journal.ChangeSetup(e.chatID, func(setup *chat.Setup) {
		before = *setup
		change(setup)
		after = *setup
	})
	if err != nil || slices.Equal(before.Modes, after.Modes) {
		return err
	}
	modes, _ := json.Marshal(after.Modes) // Strings always marshal.
	return e.host.journal.SetMemo(modesMemo(after.Agent), string(modes))
}

func modesMemo(agent string) string { return "modes/" + agent }

// setupFor returns the setup of a chat that has yet to meet its agent.
func (h *Host) setupFor(agent string) chat.Setup {
	setup := chat.Setup{Agent: agentID(agent)}
	if modes, err := h.journal.Memo(modesMemo(setup.Agent)); err == nil {
		_ = json.Unmarshal([]byte(modes), &setup.Modes) // Else they come with the first reply.
	}
	return setup
}

func (e externalChat) Gateway() (url, token string, err error) {
	endpoint, err := e.host.AgentEndpoint(e.chatID)
	if err == nil {
		e.gatewayToken.Store(&endpoint.Token)
		e.reply.mask(e.redactor())
	}
	return endpoint.URL, endpoint.Token, err
}

func (e externalChat) Relist(ctx context.Context) bool {
	if _, _, err := e.Gateway(); err != nil {
		return false
	}
	e.host.gateways.mu.Lock()
	own, ok := e.host.gateways.byChat[e.chatID]
	e.host.gateways.mu.Unlock()
	if !ok {
		return false
	}
	own.Refresh()
	relisted := own.TakeChange()
	if relisted == nil {
		return true
	}
	select {
	case <-relisted:
		time.Sleep(relistSettle)
		return true
	case <-ctx.Done():
	case <-time.After(relistWait):
	}
	return false
}
