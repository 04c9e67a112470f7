package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/config"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/serverspec"
)

// One "always" covers all the tools that read a folder, and another those that change it.
const (
	subjectRead   = "read_files"
	subjectChange = "change_files"
)

// workspace is what the tools that work in a chat's folder share.
type workspace struct {
	paths    config.Paths
	launcher *process.Launcher
	// changing keeps parallel edits of one file from undoing each other.
	changing sync.Mutex
}

// FolderTools returns the tools that read and change a chat's folder, and run commands in it.
func FolderTools(paths config.Paths, environ []string) []Tool {
	w := &workspace{paths: paths, launcher: process.NewLauncher(environ)}
	return []Tool{w.readFile(), w.listFiles(), w.searchFiles(), w.writeFile(), w.editFile(), w.shell()}
}

// redactor masks the secrets that a command or a stray copy could show.
func (w *workspace) redactor() secrets.Redactor {
	values := secrets.InEnviron(w.launcher.Environ(context.Background()))
	var saved map[string]string
	if data, err := os.ReadFile(w.paths.SecretsFile); err == nil && json.Unmarshal(data, &saved) == nil {
		for _, entry := range saved {
			values = append(values, entry)
			// The entry of a server or a sign-in is JSON, with the tokens inside.
			if sealed, err := serverspec.Unseal(entry); err == nil {
				values = append(values, sealed.Secrets...)
			}
			for _, token := range gjson.GetMany(entry, "ClientSecret", "Token.access_token", "Token.refresh_token") {
				values = append(values, token.Str)
			}
		}
	}
	return secrets.NewRedactor(values...)
}

// tool returns a tool whose result is the text that run returns.
func (w *workspace) tool(definition *mcp.Tool, review func(Call) Review, run func(context.Context, Call) (string, error)) Tool {
	return w.toolWithImages(definition, review, func(ctx context.Context, call Call) (reading, error) {
		text, err := run(ctx, call)
		return reading{text: text}, err
	})
}

func (w *workspace) toolWithImages(definition *mcp.Tool, review func(Call) Review, run func(context.Context, Call) (reading, error)) Tool {
	return Tool{
		Definition: definition, Group: "files", InFolder: true, Review: review,
		Run: func(ctx context.Context, call Call) (*mcp.CallToolResult, error) {
			read, err := run(ctx, call)
			if err != nil {
				return nil, w.redactor().Error(err)
			}
			read.text = w.redactor().String(read.text)
			return read.result(), nil
		},
	}
}

// fileArguments holds the arguments of every file tool.
type fileArguments struct {
	Path, Glob, Pattern string
	Line, Limit         int
	IgnoreCase          bool `json:"ignore_case"`
	Content             *string
	OldText             string  `json:"old_text"`
	NewText             *string `json:"new_text"`
	ReplaceAll          bool    `json:"replace_all"`
}

// target is the place that a call names. Its folder must be closed.
type target struct {
	*folder
	fileArguments
	name string
}

func (w *workspace) open(path string) (*folder, error) {
	return openFolder(path, w.launcher.Home(), w.paths)
}

func (w *workspace) locate(call Call) (t target, err error) {
	if err := json.Unmarshal(call.Arguments, &t.fileArguments); err != nil {
		return t, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	if t.folder, err = w.open(call.Folder); err != nil {
		return t, err
	}
	if t.name, err = t.resolve(t.Path); err != nil {
		t.close()
	}
	return t, err
}

func (t target) close() { _ = t.Close() } // Nothing is written through the folder's own handle.

// reader returns a tool that only reads.
func (w *workspace) reader(definition *mcp.Tool, read func(context.Context, target) (string, error)) Tool {
	definition.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
	return w.tool(definition, w.reviewReader, func(ctx context.Context, call Call) (string, error) {
		t, err := w.locate(call)
		if err != nil {
			return "", err
		}
		defer t.close()
		return read(ctx, t)
	})
}

func (w *workspace) reviewReader(call Call) Review {
	t, err := w.locate(call)
	if err != nil {
		return Review{Exempt: true, Refusal: err}
	}
	t.close()
	return reviewRead(call)
}

func reviewRead(call Call) Review {
	return Review{Subject: subjectRead, Scope: "reading " + call.Folder}
}
