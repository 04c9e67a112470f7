package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/models"
	"github.com/dowser-app/dowser/backend/serverimport"
	"github.com/dowser-app/dowser/backend/window"
)

// The page reads a list without checking for null. A new binding that returns
// one is called here by itself, or fails until it is given arguments.
func TestNoBindingSendsANullList(t *testing.T) {
	home := t.TempDir()
	w := window.Open([]string{"HOME=" + home, "DOWSER_HOME=" + home, "DOWSER_DISABLE_KEYRING=1"}, "test")
	require.NoError(t, w.Problem())
	t.Cleanup(func() { require.NoError(t, w.Close()) })
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"data": []}`)
	}))
	t.Cleanup(provider.Close)
	file := filepath.Join(home, "notes.txt")
	require.NoError(t, os.WriteFile(file, []byte("notes"), 0o600))
	require.NoError(t, w.Host().Models.Save(models.Choice{Provider: "compatible", BaseURL: provider.URL, Model: "plain"}))
	empty, err := w.Host().Chats.Create()
	require.NoError(t, err)

	const serverList = `{"mcpServers": {"notes": {"command": "notes"}}}`
	_, err = w.Host().Adding.Preview(t.Context(), "", serverList) // Import takes only what was shown.
	require.NoError(t, err)
	project := t.TempDir()
	arguments := map[string][]any{
		"AddAgent":         {"mine", os.Args[0], []string(nil)},
		"Briefing":         {chat.Setup{}},
		"BrowseDirectory":  {1000},
		"Catalog":          {empty.ID},
		"CheckAttachments": {[]chat.Attachment{}},
		"Import":           {"", serverList, []string(nil), serverimport.Answers{}},
		"CompleteFiles":    {project, "zzzz"},
		"ExistingPaths":    {project, []string{"none"}},
		"ItemsBefore":      {empty.ID, int64(1)},
		"ListModels":       {models.Choice{Provider: "openai", BaseURL: provider.URL}},
		"ModelEfforts":     {chat.Model{Provider: "compatible", Name: "plain"}},
		"ProviderModels":   {"compatible"},
		"PreviewImport":    {"", serverList},
		"Prompts":          {empty.ID},
		"ReadAttachment":   {file},
		"Resources":        {empty.ID},
		"Search":           {"nothing"},
		"SearchDirectory":  {"zzzz"},
		"ServerLog":        {"none"},
		"Snapshot":         {empty.ID},
	}
	// These need a server, a nudge, a skill or a changed file, and a fresh Dowser has none.
	unreachable := map[string]bool{"Attach": true, "CheckSite": true, "ViewSkills": true, "ViewSkillsAt": true, "ViewSkillUpdate": true, "AddSkills": true, "ReadSkill": true, "Undo": true}

	for _, bound := range bindings(w) {
		for method, call := range reflect.ValueOf(bound).Methods() {
			signature := call.Type()
			if signature.NumOut() == 0 || !alwaysHasList(signature.Out(0)) || unreachable[method.Name] {
				continue
			}
			given := arguments[method.Name]
			delete(arguments, method.Name)
			t.Run(method.Name, func(t *testing.T) {
				require.Len(t, given, signature.NumIn(), "this test needs arguments for the binding")
				require.NotRegexp(t, `(^|[:,\[])null`, resultJSON(t, call, given))
			})
		}
	}
	require.Empty(t, arguments, "these bindings were not called")
}

// alwaysHasList reports whether a type's JSON is a list, or has one that is never left out.
func alwaysHasList(kind reflect.Type) bool {
	if kind.Kind() != reflect.Struct {
		return kind.Kind() == reflect.Slice
	}
	for field := range kind.Fields() {
		tag := field.Tag.Get("json")
		isSent := field.IsExported() && tag != "-" && !strings.Contains(tag, ",omit")
		if isSent && alwaysHasList(field.Type) {
			return true
		}
	}
	return false
}

func resultJSON(t *testing.T, call reflect.Value, arguments []any) string {
	t.Helper()
	values := make([]reflect.Value, len(arguments))
	for i, argument := range arguments {
		values[i] = reflect.ValueOf(argument)
	}
	results := call.Call(values)
	if len(results) > 1 {
		require.Nil(t, results[1].Interface(), "the binding failed")
	}
	text, err := json.Marshal(results[0].Interface())
	require.NoError(t, err)
	return string(text)
}
