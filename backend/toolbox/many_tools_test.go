package toolbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/hosttest"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
	"github.com/dowser-app/dowser/internal/testserver"
)

func TestFiveHundredTools(t *testing.T) {
	replies, wanted, allBytes := hosttest.Script{}, []string{}, 0
	server := &testserver.Server{Server: mcp.NewServer(&mcp.Implementation{Name: "big"}, &mcp.ServerOptions{PageSize: 40})}
	for area := range strings.FieldsSeq("billing sales support legal travel") {
		for thing := range strings.FieldsSeq("invoice contact ticket report note task event file policy address") {
			for verb := range strings.FieldsSeq("create delete list update archive export share copy approve restore") {
				name := verb + "_" + area + "_" + thing
				tool := &mcp.Tool{Name: name, Description: fmt.Sprintf("Use this to %s one %s of the %s team. Returns the outcome.", verb, thing, area)}
				server.Add(tool, func(context.Context, string) *mcp.CallToolResult { return testserver.Text("ran " + name) })
				definition, _ := json.Marshal(tool)
				allBytes += len(definition)
				replies["find "+name] = hosttest.Calls("search_tools", fmt.Sprintf(`{"query":"%s my %ss in %s"}`, verb, thing, area))
				replies["call "+name] = hosttest.Calls(name, `{}`)
				wanted = append(wanted, name)
			}
		}
	}
	f := hosttest.Start(t, replies, "DOWSER_APPROVAL_MODE=auto")
	require.NoError(t, f.Servers.Add("big", chat.Launch{URL: server.Listen(t, server.Handler("")).URL}))
	f.NewChat()
	f.Say("hello")
	require.Len(t, f.LastRequest().Tools, 5, "fetch, search_tools, offer_search_engine and the two that describe Dowser")
	require.Contains(t, f.LastRequest().Body, "big (500)")
	for i := 0; i < len(wanted); i += 41 {
		require.Contains(t, f.Say("find "+wanted[i]).Text, "called:\n- big__"+wanted[i]+":")
		require.NotEmpty(t, f.LastRequest().Tool(wanted[i]))
	}
	f.Restart()
	require.Equal(t, "Result: ran "+wanted[492], f.Say("call "+wanted[492]).Text)
	most, mostBytes := 0, 0
	for _, request := range f.Model.Requests() {
		most, mostBytes = max(most, len(request.Tools)), max(mostBytes, len(gjson.Get(request.Body, "tools").Raw))
	}
	t.Logf("at most %d definitions and %d of %d bytes", most, mostBytes, allBytes)
	require.LessOrEqual(t, most, 64)
	require.LessOrEqual(t, mostBytes, allBytes/10)

	f.AddServer()
	f.Say("hello")
	require.NotEmpty(t, f.LastRequest().Tool("test__echo"), "just installed")
	require.NotContains(t, hosttest.ResultOf(f.Say(`/tool search_tools {"query":"refresh"}`)), "refresh", "for Apps only")
}

func TestAHugeResultIsReadInParts(t *testing.T) {
	huge := "x" + strings.Repeat("é", chat.MaxResultBytes) + "the end"
	readOn := regexp.MustCompile(`call read_result with (\{.*\})\.\]$`)
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		if request.Last().Role == "user" {
			return hosttest.Calls("huge", `{}`)
		}
		if next := readOn.FindStringSubmatch(request.Last().Content); next != nil && request.Tool("read_result") != "" {
			return hosttest.Calls("read_result", next[1])
		}
		return scriptedmodel.Reply{Text: "done"}
	})
	f := hosttest.Start(t, nil, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL)
	f.Model = model
	f.AddServer().Add(&mcp.Tool{Name: "huge"}, func(context.Context, string) *mcp.CallToolResult { return testserver.Text(huge) })
	f.SayAndAnswer("go", chat.DecisionOnce)
	var read strings.Builder
	for _, message := range f.LastRequest().Messages {
		part, _, _ := strings.Cut(message.Content, "\n[Cut here")
		if message.Role == "tool" {
			require.LessOrEqual(t, len(part), chat.MaxResultBytes)
			read.WriteString(part)
		}
	}
	require.Equal(t, huge, read.String())
	stored := f.ItemsOf(chat.KindTool)[0]
	require.Equal(t, huge, hosttest.ResultOf(stored))
	f.NewChat()
	require.Contains(t, hosttest.ResultOf(f.Say(fmt.Sprintf(`/tool read_result {"id":%d}`, stored.ID))), "this chat has no result")
}
