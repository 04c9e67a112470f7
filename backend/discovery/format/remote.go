package format

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var (
	endpointAddress = lazyregexp.New(`(?i)(/(mcp([-_]server)?|sse)(/(v\d+|http|stream|rpc))?/?($|\?)|^https?://mcp[.-][^/]+/?($|\?))`)
	documentAddress = lazyregexp.New(`(?i)\.(json|ya?ml|txt|md|html?|xml)($|\?)`)
	homePage        = lazyregexp.New(`^(https?://[^/]+)?/?$`)
	httpTransport   = lazyregexp.New(`streamable|^https?($|[+/:]|stream|json|sse|post)|^remote|^jsonrpc|^mcp$`)
	localTransport  = lazyregexp.New(`stdio|webmcp|browser|socket|^wss?$|static|none|local`)
)

// A remote is one way, in any dialect, to reach a card's server.
type remote struct {
	// holder is the object with the headers and variables.
	holder, address node
	legacy          bool
}

// LooksLikeEndpoint reports whether an address has the host or path usual for an MCP server.
func LooksLikeEndpoint(address string) bool { return endpointAddress().MatchString(address) }

func isDocumentPath(pathAndQuery string) bool {
	path, _, _ := strings.Cut(pathAndQuery, "?")
	return documentAddress().MatchString(path)
}

// remotesOf returns a card's remotes, the most trustworthy first.
func remotesOf(card node) []remote {
	if !card.IsObject() {
		return nil
	}
	var found []remote
	declared := transportOf(card)
	for _, name := range []string{"remotes", "transport", "transports", "remote", "mcp", "connection", "connections", "endpoints", "endpoint", "server", "serverInfo"} {
		member := card.get(name)
		certain := slices.Contains([]string{"remotes", "remote"}, name)
		if member.IsObject() {
			found = append(found, remotesIn(member, declared, certain)...)
		}
		if name == "server" || name == "serverInfo" {
			continue
		}
		for _, item := range member.children() {
			switch kind := fold(item.key); {
			case member.IsArray():
				found = append(found, remotesIn(item, "", certain)...)
			case kind == "sse" || httpTransport().MatchString(kind): // A map by transport.
				found = append(found, remotesIn(item, kind, false)...)
			}
		}
	}
	found = append(found, remotesIn(card, declared, false)...)
	found = append(found, bridgedRemotes(card)...)
	slices.SortStableFunc(found, func(a, b remote) int { return rank(a) - rank(b) })
	return found
}

func rank(r remote) int {
	if r.legacy {
		return 1
	}
	return 0
}

// transportOf returns the folded name of the transport that an object declares.
func transportOf(object node) string {
	transport := object.get("transport", "transportType", "transports")
	if all := transport.list(); len(all) > 0 {
		transport = all[max(0, slices.IndexFunc(all, func(one node) bool { return httpTransport().MatchString(fold(one.text())) }))]
	}
	return fold(cmp.Or(transport.text(), transport.get("type").text(), object.get("type").text()))
}

// remotesIn reads the address in one object or string. Unless certain, an
// address needs a transport or a telling path, since cards also name home pages.
func remotesIn(holder node, inherited string, certain bool) []remote {
	kind := cmp.Or(transportOf(holder), inherited)
	address := holder.first("mcpEndpoint", "mcpUrl", "mcpServerUrl", "endpoint", "endpointUrl", "serverUrl", "httpUrl", "remoteUrl", "url", "uri", "baseUrl")
	if holder.Type == gjson.String {
		address = holder
	}
	text := address.text()
	declared := kind == "sse" || httpTransport().MatchString(kind)
	generic := slices.Contains([]string{"url", "uri", "baseurl"}, fold(address.key)) || holder.Type == gjson.String
	switch {
	case text == "", localTransport().MatchString(kind) && !declared:
		return nil
	case certain, LooksLikeEndpoint(text):
	case documentAddress().MatchString(text), !strings.Contains(text, "/"):
		return nil
	case !declared && (generic || kind != "" || homePage().MatchString(text)):
		return nil
	case generic && homePage().MatchString(text) && (kind != transportOf(holder) || holder.get("transport").IsObject()):
		return nil
	}
	return []remote{{holder: holder, address: address, legacy: kind == "sse" || strings.HasSuffix(text, "/sse")}}
}

// bridgedRemotes finds the server behind "npx mcp-remote URL".
func bridgedRemotes(card node) []remote {
	args := card.get("args").children()
	at := slices.IndexFunc(args, func(arg node) bool { return strings.HasPrefix(arg.text(), "mcp-remote") })
	if at < 0 || at+1 == len(args) {
		return nil
	}
	return remotesIn(args[at+1], "http", false)
}

func (r *reader) readRemote(remote remote, card node) (chat.Offer, error) {
	template, err := r.absoluteTemplate(remote.address.text())
	if err != nil {
		return chat.Offer{}, err
	}
	form := form{auth: chat.AuthUnknown, headers: map[string]string{}}
	variables := inputsOf(remote.holder.get("variables"))
	endpoint := form.bind(template, variables, input{})
	host, err := shownHost(endpoint)
	if err = cmp.Or(form.err, err); err != nil {
		return chat.Offer{}, err
	}
	if _, _, rest := SplitEndpoint(endpoint); isDocumentPath(rest) {
		return chat.Offer{}, errors.New("this is the address of a document, not of a server")
	}
	if err := form.addAuth(headersOf(remote.holder), variables, authOf(slices.Concat([]node{remote.holder, card}, card.get("transport", "transports").list())...)); err != nil {
		return chat.Offer{}, err
	}
	for _, field := range form.fields {
		if field.Secret && strings.Contains(host, "{"+field.Name+"}") {
			return chat.Offer{}, errors.New("a secret variable would hide the host")
		}
	}
	return chat.Offer{
		Endpoint: endpoint, EndpointHost: host, Headers: form.headers,
		Auth: form.auth, Instructions: Plain(strings.Join(form.instructions, " "), maxProse), Fields: form.fields,
	}, nil
}

// absoluteTemplate resolves a relative endpoint, and leaves its braces as they are.
func (r *reader) absoluteTemplate(template string) (string, error) {
	reference, err := url.Parse(template)
	switch {
	case err != nil || reference.IsAbs() || strings.HasPrefix(template, "{") || strings.ContainsFunc(template, hidden):
		return template, nil //nolint:nilerr // shownHost validates the template, once its variables are known.
	case r.base == nil:
		return "", errors.New("this address is relative, and the document's own is unknown")
	}
	return strings.NewReplacer("%7B", "{", "%7D", "}").Replace(r.base.ResolveReference(reference).String()), nil
}
