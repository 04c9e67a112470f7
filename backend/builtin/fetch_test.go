package builtin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/internal/fakenet"
)

func serving(t *testing.T, contentType, body string) Tool {
	return Fetch(fakenet.Start(t, func(w http.ResponseWriter, r *http.Request) {
		switch to := r.URL.Query().Get("to"); {
		case to != "":
			http.Redirect(w, r, to, http.StatusFound)
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case r.URL.Path == "/missing":
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Type", contentType)
			_, _ = io.WriteString(w, body)
		}
	}).Guard(t))
}

func callFor(address string) Call {
	return Call{Caller: chat.CallerModel, Arguments: fmt.Appendf(nil, `{"url":%q}`, address)}
}

func run(ctx context.Context, tool Tool, call Call) (string, error) {
	result, err := tool.Run(ctx, call)
	if err != nil {
		return "", err
	}
	return result.Content[0].(*mcp.TextContent).Text, nil
}

func TestFetchReads(t *testing.T) {
	article := "<article><h2>Wells</h2>" + strings.Repeat("<p>Water lies under the hill, and a patient person, digging daily, will find it there.</p>", 30) + "</article>"
	for _, test := range []struct{ name, contentType, body, want, unwanted string }{
		{"short page", "text/html", `<title> A
			shop </title><script>track()</script><h1>Hello</h1><nav><a href="more">More</a></nav>`,
			"Title: A shop\nURL: https://site.example/docs/page\n\n# Hello\n\n[More](https://site.example/docs/more)", "track"},
		{"article", "text/html", `<nav class="menu"><a href="/">Menu</a></nav>` + article, "Water lies under", "Menu"},
		{"table", "text/html", "<table><tr><th>a<th>b<tr><td>1<td>2</table>", "| 1 | 2 |", "<td>"},
		{"vast table", "text/html", "<table><tr><td colspan=2000 rowspan=2000>cell</table>", "cell", "|"},
		{"embedded image", "text/html", `<p>Hi<img alt="x" src="data:image/png;base64,AAAA">`, "Hi", "AAAA"},
		{"JSON", "application/json", "\ufeff" + `{"a_b": "<i>"}`, "\n\n" + `{"a_b": "<i>"}`, "\ufeff"},
		{"no type", "", "<html><b>bold</b>", "**bold**", "<b>"},
		{"header charset", "text/plain; charset=iso-8859-1", "caf\xe9", "café", "\ufffd"},
		{"meta charset", "text/html", "<meta charset=shift_jis><p>\x93\xfa\x96\x7b", "日本", "\ufffd"},
		{"UTF-16", "text/plain", "\xff\xfeh\x00i\x00", "\n\nhi", "\x00"},
		{"late UTF-8", "text/plain", strings.Repeat("a", 2000) + "é", "aé", "Ã"},
		{"script only", "text/html", "<div id=app></div>", "no text", "app"},
	} {
		text, err := run(t.Context(), serving(t, test.contentType, test.body), callFor("site.example/?to=/docs/page"))
		if err != nil || !strings.Contains(text, test.want) || strings.Contains(text, test.unwanted) {
			t.Errorf("%s: got %.300q, %v", test.name, text, err)
		}
	}
}

func TestFetchRefusesClearly(t *testing.T) {
	for _, test := range []struct{ address, contentType, body, want string }{
		{"site.example", "application/pdf", "\x00\x01 text", "binary (application/pdf)"},
		{"site.example", "text/plain", "\x89PNG\x00\x00", "binary"},
		{"site.example", "text/plain", strings.Repeat("a", maxPageSize+1), "larger than the limit"},
		{"site.example/loop", "", "", "more than 10 redirects"},
		{"site.example/missing", "", "", "404 Not Found"},
		{"file:///notes.txt", "", "", "only http:// and https://"},
		{"", "", "", `needs "url"`},
	} {
		if _, err := run(t.Context(), serving(t, test.contentType, test.body), callFor(test.address)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}

func TestFetchReadsOn(t *testing.T) {
	tool := serving(t, "text/plain; charset=utf-8", strings.Repeat("é", partLength)+"the end")
	for start, want := range map[int]string{0: fmt.Sprintf("start=%d.]", partLength), partLength: "\n\nthe end", partLength + 7: "characters"} {
		text, err := run(t.Context(), tool, Call{Arguments: fmt.Appendf(nil, `{"url":"site.example","start":%d}`, start)})
		if err != nil {
			text = err.Error()
		}
		if !strings.HasSuffix(text, want) || (err != nil) != (start > partLength) {
			t.Errorf("from %d: got %.80q, %v", start, text, err)
		}
	}
}

func TestFetchStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	network := fakenet.Start(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := run(ctx, Fetch(network.Guard(t)), callFor("site.example")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPrivateAddressesNeedAPerson(t *testing.T) {
	tool := serving(t, "text/plain", "inside")
	for _, test := range []struct {
		address           string
		caller            chat.Caller
		approved, reached bool
	}{
		{"http://localhost:81", chat.CallerModel, false, false},
		{"http://localhost:81", chat.CallerModel, true, true},
		{"http://10.0.0.7/?to=/next", chat.CallerModel, true, true},
		{"http://intranet.example", chat.CallerModel, true, false},
		{"http://intranet.example", chat.CallerUser, false, true},
		{"http://localhost:81/?to=http://localhost:82", chat.CallerUser, true, false},
		{"http://site.example/?to=http://localhost:81", chat.CallerUser, true, false},
		{"http://localhost:81/?to=http://site.example/?to=http://localhost:81", chat.CallerUser, true, false},
		{"http://localhost:90", chat.CallerModel, false, true},
	} {
		call := callFor(test.address)
		call.Caller, call.Approved, call.Allow = test.caller, test.approved, netguard.Allowlist{"localhost:90"}
		if _, err := run(t.Context(), tool, call); test.reached && err != nil || !test.reached && !errors.Is(err, netguard.ErrPrivateAddress) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestFetchReview(t *testing.T) {
	for address, want := range map[string]Review{
		"Site.example/page":                 {Scope: "site.example"},
		"https://site.example@evil.example": {Scope: "evil.example"},
		"http://localhost:90/":              {Scope: "localhost:90", Exempt: true},
		"http://localhost:91/":              {Scope: "localhost:91", Warning: "localhost:91 is on this computer or your private network."},
	} {
		call := callFor(address)
		call.Allow = netguard.Allowlist{"localhost:90"}
		if got := Fetch(nil).Review(call); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", address, got)
		}
	}
}

func TestFetchAsksAboutANameThatLeadsToAPrivateAddress(t *testing.T) {
	tool, denied := serving(t, "text/plain", "inside"), errors.New("denied")
	for _, test := range []struct {
		address      string
		answer, want error
		questions    int
	}{
		{"http://intranet.example", nil, nil, 1},
		{"http://intranet.example", denied, denied, 1},
		{"http://intranet.example/?to=http://intranet.other.example", nil, netguard.ErrPrivateAddress, 1},
		{"http://site.example/?to=http://intranet.example", nil, netguard.ErrPrivateAddress, 0},
		{"http://site.example", nil, nil, 0},
	} {
		call, questions := callFor(test.address), 0
		call.Confirm = func(context.Context, Review) error {
			questions++
			return test.answer
		}
		if _, err := run(t.Context(), tool, call); !errors.Is(err, test.want) || questions != test.questions {
			t.Errorf("%+v: got %v after %d questions", test, err, questions)
		}
	}
}
