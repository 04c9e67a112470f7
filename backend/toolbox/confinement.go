package toolbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/dowser-app/dowser/backend/builtin"
	"github.com/dowser-app/dowser/backend/chat"
)

// A chat's confinement is two grants, so it is listed, revoked and deleted as the others are.
// Each names the folder, and says nothing of another.
func confinedGrant(chatID, folder string) chat.Grant {
	return chat.Grant{ChatID: chatID, Subject: "confined", Scope: "working in " + folder}
}

func networkGrant(chatID, folder string) chat.Grant {
	return chat.Grant{ChatID: chatID, Subject: "confined_network", Scope: "working in " + folder}
}

// Confinement says whether a chat works confined in its folder, and whether it could.
func (t *Toolbox) Confinement(chatID string) (chat.Confinement, error) {
	folder, err := t.confinableFolder(chatID)
	if errors.Is(err, errNoFolder) || errors.Is(err, errExternalAgent) {
		return chat.Confinement{Unavailable: err.Error()}, nil
	}
	if err != nil {
		return chat.Confinement{}, err
	}
	confinement, err := t.grantedConfinement(chatID, folder)
	confinement.Unavailable = t.whyNotConfinable(folder)
	return confinement, err
}

// SetConfinement says how far a chat's commands reach from the next one on.
// AccessUnconfined turns confinement off, so that they are asked about again.
func (t *Toolbox) SetConfinement(chatID string, access chat.Access) error {
	folder, err := t.confinableFolder(chatID)
	if err == nil && access != chat.AccessUnconfined {
		err = t.options.CanConfine(folder)
	}
	if err != nil {
		return fmt.Errorf("commands cannot be confined: %w", err)
	}
	confined, network := confinedGrant(chatID, folder), networkGrant(chatID, folder)
	switch access {
	case chat.AccessUnconfined:
		return errors.Join(t.forget(network), t.forget(confined))
	case chat.AccessConfined:
		err = t.forget(network)
	case chat.AccessNetwork:
		err = t.options.Journal.AddGrant(network)
	default:
		err = fmt.Errorf("%q is no access; use confined, network or unconfined", access)
	}
	if err != nil {
		return err
	}
	return t.options.Journal.AddGrant(confined)
}

var (
	errNoFolder      = errors.New("the chat has no folder")
	errExternalAgent = errors.New("an external agent runs its commands itself")
)

func (t *Toolbox) confinableFolder(chatID string) (string, error) {
	found, err := t.options.Journal.Chat(chatID)
	switch {
	case err != nil:
		return "", err
	case found.Setup.Agent != "":
		return "", errExternalAgent
	case found.Setup.Folder == "":
		return "", errNoFolder
	}
	return found.Setup.Folder, nil
}

// forget revokes a grant that may not have been given.
func (t *Toolbox) forget(grant chat.Grant) error {
	if err := t.options.Journal.Revoke(grant); !errors.Is(err, chat.ErrNotFound) {
		return err
	}
	return nil
}

// whyNotConfinable returns "" if a command can be confined to the folder.
func (t *Toolbox) whyNotConfinable(folder string) string {
	if err := t.options.CanConfine(folder); err != nil {
		return err.Error()
	}
	return ""
}

func (t *Toolbox) grantedConfinement(chatID, folder string) (chat.Confinement, error) {
	on, err := t.options.Journal.Granted(confinedGrant(chatID, folder))
	if err != nil || !on {
		return chat.Confinement{}, err
	}
	network, err := t.options.Journal.Granted(networkGrant(chatID, folder))
	return chat.Confinement{On: true, Network: network}, err
}

// confinementFor returns what holds for a call of the tool. Only the folder's tools are ever confined.
func (t *Toolbox) confinementFor(chatID string, tool entry) (chat.Confinement, error) {
	if tool.builtin == nil || !tool.builtin.InFolder {
		return chat.Confinement{}, nil
	}
	return t.grantedConfinement(chatID, tool.folder)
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
		if why := t.whyNotConfinable(call.Folder); why != "" {
			review.Needs, review.Warning = chat.AccessUnconfined, "Commands can no longer be confined: "+why+"."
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
