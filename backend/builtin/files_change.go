package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/confine"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/internal/plaintext"
)

var errChangeTooLarge = fmt.Errorf("the new text is larger than the limit of %d MiB", maxChangeBytes>>20)

// rewrite returns a file's new text, with line endings as in textFile.
type rewrite func(fileArguments, textFile) (string, error)

func (w *workspace) writeFile() Tool {
	return w.changer(&mcp.Tool{
		Name: "write_file", Title: "Write a file",
		Description: "Create a text file in the chat's folder, or replace all of one. To change a part, use edit_file.",
		InputSchema: json.RawMessage(`{"type": "object", "required": ["path", "content"], "properties": {` + pathProperty + `, "content": {"type": "string"}}}`),
	}, func(asked fileArguments, file textFile) (string, error) {
		if asked.Content == nil {
			return "", errors.New(`write_file needs "content"`)
		}
		if !utf8.ValidString(file.text) {
			return "", fmt.Errorf("%.200s was left alone: %w", asked.Path, errUnknownEncoding)
		}
		if len(file.data) == 0 {
			return *asked.Content, nil // It has no form to keep.
		}
		return plaintext.WithLF(plaintext.DecodeString(*asked.Content)), nil
	})
}

func (w *workspace) editFile() Tool {
	return w.changer(&mcp.Tool{
		Name: "edit_file", Title: "Edit a file",
		Description: "Replace old_text, which must occur exactly once, in a text file of the chat's folder.",
		InputSchema: json.RawMessage(`{"type": "object", "required": ["path", "old_text", "new_text"], "properties": {` + pathProperty + `,
			"old_text": {"type": "string"}, "new_text": {"type": "string"},
			"replace_all": {"type": "boolean", "description": "Replace every occurrence"}}}`),
	}, func(asked fileArguments, file textFile) (string, error) {
		if asked.OldText == "" || asked.NewText == nil {
			return "", errors.New(`edit_file needs "old_text", which is not empty, and "new_text"`)
		} else if file.info == nil {
			return "", fmt.Errorf("%.200s does not exist; write_file creates a file", asked.Path)
		}
		return file.replace(asked.OldText, *asked.NewText, asked.ReplaceAll)
	})
}

func (w *workspace) changer(definition *mcp.Tool, change rewrite) Tool {
	return w.tool(definition,
		func(call Call) Review { return w.reviewChange(call, change) },
		func(_ context.Context, call Call) (string, error) { return w.applyChange(call, change) })
}

// plannedChange is a change that is worked out, and not yet written.
type plannedChange struct {
	file textFile
	data []byte
	diff chat.Diff
}

func (w *workspace) plan(t target, change rewrite) (plannedChange, error) {
	file, err := t.readText(t.name, maxChangeBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return plannedChange{}, err
	} else if file.info != nil && file.info.Mode().Perm()&0o200 == 0 {
		return plannedChange{}, fmt.Errorf("%s is read-only", t.name)
	}
	text, err := change(t.fileArguments, file)
	if err != nil {
		return plannedChange{}, err
	} else if len(text) > maxChangeBytes {
		return plannedChange{}, errChangeTooLarge
	}
	redactor := w.redactor()
	// The model read a mask where the secret is, and the diff would show a mask on both sides.
	if strings.Count(text, secrets.Mask) > strings.Count(file.text, secrets.Mask) && redactor.String(file.text) != file.text {
		return plannedChange{}, fmt.Errorf("%s holds a secret that you see as %s, and writing that would destroy it; use edit_file on the other parts", t.name, secrets.Mask)
	}
	data, err := plaintext.Rewrite(file.data, text)
	if err != nil {
		return plannedChange{}, fmt.Errorf("%s was left alone: %w", t.name, err)
	}
	if len(file.data) == 0 {
		text = plaintext.WithLF(text) // The diff of the next change starts from this.
	}
	diff := chat.Diff{Path: filepath.Join(t.given, t.name), Old: redactor.String(shown(file.text)), New: redactor.String(shown(text))}
	return plannedChange{file, data, diff}, nil
}

// changesTheSame reports whether two diffs remove and add the same lines, in the same order.
func changesTheSame(a, b chat.Diff) bool {
	sameFile := a.Path == b.Path
	return sameFile && slices.EqualFunc(udiff.Lines(a.Old, a.New), udiff.Lines(b.Old, b.New), func(x, y udiff.Edit) bool {
		return x.New == y.New && a.Old[x.Start:x.End] == b.Old[y.Start:y.End]
	})
}

func (w *workspace) reviewChange(call Call, change rewrite) Review {
	t, err := w.locate(call)
	if err != nil {
		return Review{Exempt: true, Refusal: err}
	}
	defer t.close()
	planned, err := w.plan(t, change)
	if err != nil {
		// The error reveals what the file holds, so showing it needs approval to read.
		review := reviewRead(call)
		review.Refusal, review.Warning = err, "This change cannot be made. A yes only tells the model why."
		return review
	}
	review := Review{Subject: subjectChange, Scope: "changing " + call.Folder, Diffs: []chat.Diff{planned.diff}}
	if confine.Guarded(t.actual, t.name) {
		review.Scope, review.Needs = "changing "+planned.diff.Path, chat.AccessUnconfined
		review.Warning = "Git, an editor or another program can run commands from this file, with all of your rights."
	}
	review.Confinable = review.Needs == ""
	return review
}

func (w *workspace) applyChange(call Call, change rewrite) (string, error) {
	w.changing.Lock()
	defer w.changing.Unlock()
	t, err := w.locate(call)
	if err != nil {
		return "", err
	}
	defer t.close()
	planned, err := w.plan(t, change)
	if err != nil {
		return "", err
	}
	// The file may have changed elsewhere, as by a parallel edit.
	if len(call.Reviewed) > 0 && !changesTheSame(call.Reviewed[0], planned.diff) {
		return "", fmt.Errorf("%s changed while this call waited for approval, so it was left alone; read it again", t.name)
	}
	if call.Writing != nil {
		defer call.Writing(t.name)()
	}
	if err := t.writeResolved(t.name, planned.file.info, planned.data); err != nil {
		return "", fmt.Errorf("%s was not written: %w", t.name, cause(err))
	}
	if call.Changed != nil {
		call.Changed(planned.diff)
	}
	if planned.file.info == nil {
		return "Created " + t.name + ".", nil
	}
	return "Changed " + t.name + ".", nil
}

// Redactor masks what the folder tools mask, for a diff that is shown apart from them.
func Redactor(paths config.Paths, launcher *process.Launcher) secrets.Redactor {
	return (&workspace{paths: paths, launcher: launcher}).redactor()
}
