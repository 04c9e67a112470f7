package instructions_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

// folderWith makes files, and for a content of "-> TARGET" links. FOLDER in a target is the folder's path.
func folderWith(t *testing.T, files map[string]string) string {
	folder := filepath.Join(t.TempDir(), "project")
	for name, content := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if target, isLink := strings.CutPrefix(content, "-> "); !isLink {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		} else if err := os.Symlink(strings.Replace(target, "FOLDER", folder, 1), path); err != nil {
			t.Skip("this system makes no links")
		}
	}
	return folder
}

// ofFolder returns the texts and the problems of a folder's parts.
func ofFolder(f *hosttest.Fixture, folder string) (text, problem string) {
	for _, part := range f.Instructions.For(chat.Setup{Folder: folder}).Parts {
		if part.Source == chat.FromFolder {
			text, problem = text+part.Text, problem+part.Problem
		}
	}
	return text, problem
}

func notices(f *hosttest.Fixture) (texts []string) {
	for _, item := range f.ItemsOf(chat.KindNotice) {
		texts = append(texts, item.Text)
	}
	return texts
}

func TestWhatIsShownIsWhatIsSent(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"hi": {Text: "Hello"}})
	folder := folderWith(t, map[string]string{"AGENTS.md": "Use tabs."})
	require.NoError(t, f.Agents.SetChatFolder(f.ChatID, folder))
	require.NoError(t, f.Settings.Set("instructions", "Use metric units.\r\nBe brief."))
	require.NoError(t, f.Instructions.Set(f.ChatID, " Answer in French.\n"))
	require.ErrorContains(t, f.Instructions.Set(f.ChatID, strings.Repeat("x", chat.MaxInstructionBytes+5)), "32 KiB, and these are 5 bytes longer")
	f.Restart()

	f.Say("hi")
	shown, err := f.Instructions.ForChat(f.ChatID)
	require.NoError(t, err)
	sent := f.LastRequest().Messages[0].Content
	require.Equal(t, shown.Text(), sent)
	require.Regexp(t, `(?s)^You are Dowser.*AGENTS.md.*Use tabs\..*Use metric units\.\nBe brief\..*Answer in French\.$`, sent)

	require.NoError(t, os.WriteFile(filepath.Join(folder, "AGENTS.md"), []byte("Use spaces."), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(f.Home, "config.yaml"), []byte("instructions: Use miles.\n"), 0o600))
	f.Say("hi")
	require.Regexp(t, `(?s)Use spaces\..*Use miles\..*French`, f.LastRequest().Messages[0].Content)

	f.NewChat()
	f.Say("hi")
	require.Contains(t, f.LastRequest().Body, "Use miles.")
	require.NotRegexp(t, "French|Use spaces", f.LastRequest().Body)
}

func TestTheFoldersFile(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, nil)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Café\r\nrules\r\n")
	require.NoError(t, err)
	const rules, read = "Café\nrules\n", ":\nCafé\nrules\n[End of "
	type files = map[string]string
	for name, test := range map[string]struct {
		files         files
		from, problem string
	}{
		"AGENTS.md first":      {files{"AGENTS.md": rules, "CLAUDE.md": "other"}, "AGENTS.md", ""},
		"else CLAUDE.md":       {files{"CLAUDE.md": rules}, "CLAUDE.md", ""},
		"an empty one":         {files{"AGENTS.md": "\ufeff \n", "CLAUDE.md": rules}, "CLAUDE.md", ""},
		"BOM and CRLF":         {files{"AGENTS.md": "\ufeffCafé\r\nrules\r\n"}, "AGENTS.md", ""},
		"UTF-16":               {files{"AGENTS.md": wide}, "AGENTS.md", ""},
		"letter case":          {files{"Agents.MD": rules}, "Agents.MD", ""},
		"a link to the other":  {files{"AGENTS.md": "-> CLAUDE.md", "CLAUDE.md": rules}, "AGENTS.md", ""},
		"an absolute link":     {files{"AGENTS.md": "-> FOLDER/.cursorrules", ".cursorrules": rules}, "AGENTS.md", ""},
		"an import of AGENTS":  {files{"AGENTS.md": rules, "CLAUDE.md": "@AGENTS.md\n"}, "AGENTS.md", ""},
		"an import of another": {files{"CLAUDE.md": "@docs/AI.md\n", "docs/AI.md": rules}, "docs/AI.md", ""},
		"a link as git's text": {files{"AGENTS.md": "CLAUDE.md", "CLAUDE.md": rules}, "CLAUDE.md", ""},
		"an import of nothing": {files{"CLAUDE.md": "@AGENTS.md"}, "", "it only names AGENTS.md"},
		"a circle":             {files{"AGENTS.md": "@CLAUDE.md", "CLAUDE.md": "@AGENTS.md"}, "", "more than 3 files"},
		"a link that leaves":   {files{"AGENTS.md": "-> ../own.md", "../own.md": "private", "CLAUDE.md": rules}, "CLAUDE.md", "out of the folder"},
		"an import outside":    {files{"AGENTS.md": "@../own.md", "../own.md": "private"}, "", "out of the folder"},
		"a link to .env":       {files{"AGENTS.md": "-> .env", ".env": "private"}, "", "not a Markdown"},
		"a folder":             {files{"AGENTS.md/x": ""}, "", "not a regular file"},
		"Latin-1":              {files{"AGENTS.md": "Caf\xe9"}, "", "not UTF-8"},
		"none":                 {files{"README.md": rules}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			text, problem := ofFolder(f, folderWith(t, test.files))
			if test.from == "" {
				assert.Empty(t, text)
			} else {
				assert.Contains(t, text, read+test.from+".]")
			}
			assert.NotContains(t, text, "private")
			assert.Contains(t, problem, test.problem)
			assert.Equal(t, test.problem == "", problem == "", problem)
		})
	}
}

func TestALongFileIsCutAndSaidSoOnce(t *testing.T) {
	t.Parallel()
	f := hosttest.Start(t, hosttest.Script{"hi": {Text: "Hello"}})
	require.NoError(t, f.Agents.SetChatFolder(f.ChatID, folderWith(t, map[string]string{"AGENTS.md": strings.Repeat("€", 200_000)})))
	f.Say("hi")
	f.Say("hi")
	require.Equal(t, (64<<10)/3, strings.Count(f.LastRequest().Messages[0].Content, "€"))
	require.Equal(t, []string{"AGENTS.md is longer than 64 KiB, so the model is told only its start."}, notices(f))
}

// startSmallModel gives the chat a model that refuses a request of more than limit bytes.
func startSmallModel(t *testing.T, limit int) *hosttest.Fixture {
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if len(request.Body) > limit {
			return scriptedmodel.Reply{Status: 400, Text: "prompt is too long"}
		}
		return scriptedmodel.Reply{Text: "Noted."}
	})
	f := hosttest.Start(t, nil, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=small", "DOWSER_BASE_URL="+model.URL)
	f.Model = model
	return f
}

func TestInstructionsOutlastASummary(t *testing.T) {
	t.Parallel()
	f := startSmallModel(t, 40_000)
	require.NoError(t, f.Agents.SetChatFolder(f.ChatID, folderWith(t, map[string]string{"AGENTS.md": "Use tabs."})))
	require.NoError(t, f.Settings.Set("instructions", "Be brief."))
	require.NoError(t, f.Instructions.Set(f.ChatID, "Answer in French."))
	for range 3 {
		f.Say(strings.Repeat("word ", 3000))
	}
	require.Contains(t, f.LastRequest().Body, "A summary of the chat so far")
	require.Regexp(t, `(?s)Use tabs.*Be brief.*French`, f.LastRequest().Messages[0].Content)
}

func TestASmallContextGoesWithoutTheFileButNotWithoutThePersonsWords(t *testing.T) {
	t.Parallel()
	f := startSmallModel(t, 20_000)
	require.NoError(t, f.Agents.SetChatFolder(f.ChatID, folderWith(t, map[string]string{"AGENTS.md": strings.Repeat("Use tabs.\n", 3000)})))
	require.Equal(t, "Noted.", f.Say("hi").Text)
	require.Contains(t, notices(f), "The model's context has no room for AGENTS.md, so it is left out.")

	require.NoError(t, f.Instructions.Set(f.ChatID, strings.Repeat("Be brief.\n", 3000)))
	require.ErrorContains(t, f.Await(f.Begin("hi")), "shorten your instructions")
}

func TestAnExternalAgentIsToldThePersonsInstructionsWhenTheyChange(t *testing.T) {
	t.Parallel()
	f := hosttest.StartAgent(t, nil)
	prompt := func() string { return gjson.Get(f.Say("state").Text, "prompt.#.text").Raw }
	require.NoError(t, f.Agents.SetChatFolder(f.ChatID, folderWith(t, map[string]string{"AGENTS.md": "Use tabs."})))
	require.NoError(t, f.Settings.Set("instructions", "Be brief."))
	first := prompt()
	require.Contains(t, first, "Be brief.")
	require.NotRegexp(t, "Use tabs|You are Dowser", first)
	require.Equal(t, `["state"]`, prompt())

	require.NoError(t, f.Instructions.Set(f.ChatID, "Answer in French."))
	require.Regexp(t, "Be brief.*French", prompt())
	f.Say("/compact")
	require.Regexp(t, "Be brief.*French", prompt())

	require.NoError(t, f.Settings.Set("instructions", ""))
	require.NoError(t, f.Instructions.Set(f.ChatID, ""))
	require.Contains(t, prompt(), "withdrawn")
	require.Equal(t, `["state"]`, prompt())

	require.NoError(t, f.Instructions.Set(f.ChatID, "Answer in Greek."))
	require.NoError(t, f.Agents.SetChatAgent(f.ChatID, "dowser"))
	require.Equal(t, "Answer in Greek.", f.Snapshot().Chat.Setup.Instructions)
}
