package acp

import (
	"crypto/sha256"
	"fmt"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// perhapsForgotten matches no digest, so the next message brings the instructions again.
const perhapsForgotten = "?"

var ownCommand = lazyregexp.New(`^/[\w:-]+(\s|$)`)

// withInstructions puts the person's instructions ahead of a prompt, since ACP has no system
// prompt, unless the session has them already. It returns the digest of those that it then has.
func (c *client) withInstructions(prompt []sdk.ContentBlock, job Job) (_ []sdk.ContentBlock, digest string) {
	known := job.Setup.ToldInstructions
	if c.told == 0 {
		known = ""
	}
	// An agent sees its own commands only at the start of a prompt. One such as /compact may drop what it was told.
	if len(prompt) == 1 && prompt[0].Text != nil && ownCommand().MatchString(prompt[0].Text.Text) {
		if known == "" {
			return prompt, ""
		}
		return prompt, perhapsForgotten
	}
	text := "[The user has withdrawn the instructions that came ahead of an earlier message.]\n"
	if job.Instructions != "" {
		digest = fmt.Sprintf("%.8x", sha256.Sum256([]byte(job.Instructions)))
		text = "[These hold for the rest of the chat, in place of any sent this way before.]\n" + job.Instructions + "\n[End of the instructions.]\n"
	}
	if digest == known {
		return prompt, digest
	}
	return slices.Insert(prompt, 0, sdk.TextBlock(text)), digest
}

// markInstructed records which instructions the session has, once the agent has heard the prompt.
func markInstructed(job Job, digest string) error {
	if digest == job.Setup.ToldInstructions {
		return nil
	}
	return job.Chat.ChangeSetup(func(setup *chat.Setup) { setup.ToldInstructions = digest })
}
