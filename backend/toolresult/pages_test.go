package toolresult

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEmbeddedPagesAreLeftOut(t *testing.T) {
	short := strings.NewReplacer(
		"PAGE", `{"type": "resource", "resource": {"uri": "ui://a", "mimeType": "text/html", "text": "<p>\"é\""}}`,
		"BLOCK", `{"type":"text","text":"[The embedded page ui://a is left out. It is not shown to the user either.]"}`,
		"NOTE", `"[The embedded page ui://a is left out. It is not shown to the user either.]"`,
	)
	for given, want := range map[string]string{
		`{ "content" : [ PAGE, {"type":"text","text":"see ui://a"} , PAGE ] }`:                       `{"content":[BLOCK,{"type":"text","text":"see ui://a"},BLOCK]}`,
		`{"content":[{"type":"resource","resource":{"blob":"PHA+","uri":"ui:\/\/a"}}]}`:              `{"content":[BLOCK]}`,
		`{"structuredContent":{"n":1,"result":[PAGE]},"content":[PAGE]}`:                             `{"structuredContent":{"n":1,"result":[{"type":"resource","resource":{"uri":"ui://a","mimeType":"text/html","text":NOTE}}]},"content":[BLOCK]}`,
		`{"content":[{"type":"resource","resource":{"uri":"file:///ui://a","text":"<p>"}}]}`:         "",
		`{"content":[{"type":"resource_link","uri":"ui://a"}],"structuredContent":{"uri":"ui://a"}}`: "",
		`{"content":[],"_meta":{"widget":PAGE}}`:                                                     "",
	} {
		if want == "" {
			want = given
		}
		require.JSONEq(t, short.Replace(want), string(WithoutPages([]byte(short.Replace(given)))), given)
	}
}
