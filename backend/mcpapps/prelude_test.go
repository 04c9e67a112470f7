package mcpapps

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

func TestALargePageTravelsWholeInAnAttribute(t *testing.T) {
	const doctype = "<!doctype html>"
	rest := "<script>" + strings.Repeat(`"é" &amp;&& '</p>' &lt`+"\n", maxStreamed/10) + "</script>"
	sent, found := strings.CutPrefix(strings.Join(withPrelude(doctype+rest), ""), doctype)
	require.True(t, found, "the doctype stays first")

	tokens := html.NewTokenizer(strings.NewReader(sent))
	require.Equal(t, html.StartTagToken, tokens.Next())
	attributes := tokens.Token().Attr
	require.Len(t, attributes, 1)
	_, scripts, _ := splitForPrelude("", nil)
	require.True(t, attributes[0].Val == scripts+rest, "the attribute is the prelude and then the page")
}
