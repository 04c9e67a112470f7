package toolbox

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/journal"
)

// Confinements keeps which chats work confined. It has no state but the journal's.
type Confinements struct {
	journal    *journal.Journal
	canConfine func(folder string) chat.Confinability
}

const subjectConfined, subjectNetwork = "confined", "confined_network"

// A chat's confinement is two grants, so it is listed, revoked and deleted as the others are.
// Each names the folder, and says nothing of another. The first also holds where that name led.
func confinedGrant(chatID, folder string) chat.Grant {
	actual, _ := filepath.EvalSymlinks(folder) // A folder that is gone leads nowhere.
	return chat.Grant{ChatID: chatID, Subject: subjectConfined, Scope: "working in " + folder, Fingerprint: actual}
}

func networkGrant(chatID, folder string) chat.Grant {
	return chat.Grant{ChatID: chatID, Subject: subjectNetwork, Scope: "working in " + folder}
}

// Check says how well commands can be confined to a folder. The first call tries the system.
func (c *Confinements) Check(folder string) chat.Confinability {
	return c.canConfine(folder)
}

// Of says whether a chat works confined in its present folder. One with an external agent never does.
func (c *Confinements) Of(chatID string) (chat.Confinement, error) {
	found, err := c.journal.Chat(chatID)
	if err != nil || found.Setup.Agent != "" {
		return chat.Confinement{}, err
	}
	return c.in(chatID, found.Setup.Folder)
}

func (c *Confinements) in(chatID, folder string) (chat.Confinement, error) {
	_, err := c.journal.GrantedFingerprint(confinedGrant(chatID, folder))
	if errors.Is(err, chat.ErrNotFound) {
		return chat.Confinement{}, nil
	}
	if err != nil {
		return chat.Confinement{}, err
	}
	network, err := c.journal.Granted(networkGrant(chatID, folder))
	return chat.Confinement{On: true, Network: network}, err
}

// grantsOf returns the grants of a chat's confinement, in all the folders that it has had.
func (c *Confinements) grantsOf(chatID string) ([]chat.Grant, error) {
	grants, err := c.journal.Grants()
	return slices.DeleteFunc(grants, func(grant chat.Grant) bool {
		return grant.ChatID != chatID || grant.Server != "" || grant.Subject != subjectConfined && grant.Subject != subjectNetwork
	}), err
}

// forTool returns what holds for a call of the tool. Only the folder's tools are ever confined.
func (c *Confinements) forTool(chatID string, tool entry) (chat.Confinement, error) {
	if tool.builtin == nil || !tool.builtin.InFolder {
		return chat.Confinement{}, nil
	}
	confinement, err := c.in(chatID, tool.folder)
	if err != nil || !confinement.On {
		return confinement, err
	}
	// A command confined to a folder above this one could have put a link in its place.
	unmoved, err := c.journal.Granted(confinedGrant(chatID, tool.folder))
	if err == nil && !unmoved {
		err = fmt.Errorf("%s is gone, or leads to another folder than when this chat was confined to it; the user must turn confinement off, or on again", tool.folder)
	}
	return confinement, err
}

// Set says how far a chat's commands reach from the next one on.
// AccessUnconfined turns confinement off in every folder, so that they are asked about as usual.
func (c *Confinements) Set(chatID string, access chat.Access) error {
	found, err := c.journal.Chat(chatID)
	if err != nil {
		return err
	}
	if access == chat.AccessUnconfined {
		grants, err := c.grantsOf(chatID)
		for _, grant := range grants {
			err = errors.Join(err, c.forget(grant))
		}
		return err
	}
	confined, network := confinedGrant(chatID, found.Setup.Folder), networkGrant(chatID, found.Setup.Folder)
	if err := c.checkSetup(found.Setup); err != nil {
		return err
	}
	switch access {
	case chat.AccessConfined:
		err = c.forget(network)
	case chat.AccessNetwork:
		err = c.journal.AddGrant(network)
	default:
		err = fmt.Errorf("%q is no access; use confined, network or unconfined", access)
	}
	if err != nil {
		return err
	}
	return c.journal.AddGrant(confined)
}

func (c *Confinements) checkSetup(setup chat.Setup) error {
	switch {
	case setup.Agent != "":
		return errors.New("an external agent runs its commands itself, so Dowser cannot confine them")
	case setup.Folder == "":
		return errors.New("the chat has no folder to confine commands to")
	}
	if why := c.Check(setup.Folder).Unavailable; why != "" {
		return errors.New(why)
	}
	return nil
}

// forget revokes a grant that may not have been given.
func (c *Confinements) forget(grant chat.Grant) error {
	if err := c.journal.Revoke(grant); !errors.Is(err, chat.ErrNotFound) {
		return err
	}
	return nil
}

// askIfMoved asks about a call that would have all of the person's rights, in a chat that is confined
// to another folder. It asks whatever the approval mode. The decision is empty for any other call.
func (t *Toolbox) askIfMoved(ctx context.Context, item *chat.Item, tool entry, call *builtin.Call) (chat.Decision, error) {
	if tool.builtin == nil || !tool.builtin.InFolder {
		return "", nil
	}
	grants, err := t.Confinements.grantsOf(item.ChatID)
	if err != nil || !slices.ContainsFunc(grants, func(grant chat.Grant) bool { return grant.Subject == subjectConfined }) {
		return "", err
	}
	review := tool.builtin.Review(*call)
	if review.Command == "" && review.Needs == "" {
		return "", nil
	}
	approval := approvalOf(item, tool, *call, review)
	approval.Needs = chat.AccessUnconfined
	if review.Command != "" {
		approval.Warning = "This chat is confined only in another folder. Each command here is asked about until you work confined here, or revoke that among your approvals."
		approval.Confinability = new(t.Confinements.Check(call.Folder))
	}
	call.Reviewed = review.Diffs
	return t.askAbout(ctx, item, chat.Grant{}, approval)
}

// approveConfined lets a call of a confined chat run unasked, unless it goes beyond the
// confinement. That is asked about whoever calls, whatever the approval mode, and despite any "always".
func (t *Toolbox) approveConfined(ctx context.Context, item *chat.Item, tool entry, call *builtin.Call, confinement chat.Confinement) error {
	review := tool.builtin.Review(*call)
	if review.Refusal != nil {
		return review.Refusal
	}
	if call.Reviewed == nil { // Else the person has seen those, and no other change may be made.
		call.Reviewed = review.Diffs
	}
	access := chat.AccessConfined
	if confinement.Network {
		access = chat.AccessNetwork
	}
	if review.Command != "" {
		if can := t.Confinements.Check(call.Folder); can.Unavailable != "" {
			review.Needs, review.Warning = chat.AccessUnconfined, can.Notes()
		}
	}
	if review.Needs != "" && review.Needs != access {
		approval := approvalOf(item, tool, *call, review)
		approval.Needs = review.Needs
		var grant chat.Grant
		if review.Needs == chat.AccessNetwork {
			grant, approval.ForChat = networkGrant(item.ChatID, call.Folder), true
		}
		if _, err := t.askAbout(ctx, item, grant, approval); err != nil {
			return err
		}
		access = review.Needs
	}
	if review.Command != "" {
		call.Access, item.Call.Access = access, access
		call.Obstructed = func(obstacle chat.Obstacle) { item.Call.Obstacle = &obstacle }
	}
	return nil
}
