package export

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dowser-app/dowser/backend/chat"
)

func TestAnExportIsNamedByItsTitle(t *testing.T) {
	for title, want := range map[string]string{
		"Trip to Zu\u0308rich":         "Trip to Zürich",
		`What is a/b\c: "d" | <e>*?`:   "What is a b c d e",
		"../../.bashrc":                "bashrc",
		"-rf and so on…":               "rf and so on",
		"東京の天気":                        "東京の天気",
		"می\u200Cخواهم":                "می\u200Cخواهم",
		"photo\u202Egnp\x00.":          "photognp",
		"nul":                          "Chat nul",
		"Com¹ .txt":                    "Chat Com¹ .txt",
		"Console":                      "Console",
		"???":                          "chat-abc",
		"":                             "chat-abc",
		"a" + strings.Repeat("語", 199): "a" + strings.Repeat("語", 49),
	} {
		assert.Equal(t, want+".md", FileName(chat.Chat{ID: "abc", Title: title}, "md"))
	}
}
