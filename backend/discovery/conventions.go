package discovery

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	metadataPath = "/.well-known/oauth-protected-resource"
	// unusedPath has nothing on any site, so it shows what a host says to every address.
	unusedPath = "/dowser-expects-404"
)

var mcpInAddress = lazyregexp.New(`(?i)[/._-]mcp|mcp([/._-]|$)|/sse/?$`)

// usualPlaces lists where sites have their servers, the most common first. SITE is
// the host that was touched, and DOMAIN its registrable domain.
func usualPlaces() []string {
	return []string{
		"mcp.DOMAIN/mcp", "SITE/mcp", "DOMAIN/mcp", "mcp.DOMAIN" + metadataPath, "mcp.DOMAIN", "api.DOMAIN/mcp",
		"www.DOMAIN/mcp", "app.DOMAIN/mcp", "SITE/api/mcp", "SITE" + metadataPath, "mcp.DOMAIN/sse",
		"mcp.DOMAIN/v1/mcp", "api.DOMAIN" + metadataPath, "api.DOMAIN/v1/mcp", "DOMAIN/api/mcp", "DOMAIN" + metadataPath,
		"chatgpt-app.DOMAIN/mcp", "ai.DOMAIN/mcp", "chatgpt.DOMAIN/mcp",
		"app.DOMAIN/api/mcp", "www.DOMAIN/api/mcp", "mcp.DOMAIN/api/mcp", "api.DOMAIN/api/mcp", "SITE/sse",
	}
}

// A server is an endpoint that has been confirmed.
type server struct {
	endpoint string
	auth     chat.Auth
}

// guesses returns the usual places that are the site's owner's.
func (s *search) guesses() []string {
	site := s.collector.site
	domain := netguard.Domain(site.name)
	var addresses []string
	for _, place := range usualPlaces() {
		host, path, _ := strings.Cut(place, "/")
		host = strings.NewReplacer("SITE", site.name, "DOMAIN", domain).Replace(host)
		origin := "https://" + host
		if host == site.name {
			origin = s.origin.String()
		} else if !s.mayAsk(origin) {
			continue
		}
		if address := strings.TrimSuffix(origin+"/"+path, "/"); !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// guess tries the usual places one by one, until one has a server or the budget is spent.
func (s *search) guess(ctx context.Context) (server, bool) {
	for _, address := range s.guesses() {
		if s.fetcher.budget.isSpent() || ctx.Err() != nil {
			break
		}
		confirm := s.confirm
		if strings.HasSuffix(address, metadataPath) {
			confirm = s.followMetadata
		}
		if found, ok := confirm(ctx, address); ok {
			return found, true
		}
	}
	return s.guardedByAKey()
}

// confirm reports whether an address leads to an MCP server. A demand for a
// credential is not enough, since many hosts make one at every address.
func (s *search) confirm(ctx context.Context, address string) (server, bool) {
	answer := s.ask(ctx, address)
	if !answer.Guarded {
		return server{address, chat.AuthNone}, answer.Open
	}
	resource := s.resourceOf(ctx, cmp.Or(answer.Metadata, netguard.Origin(parsed(address))+metadataPath+pathOf(address)))
	if resource == "" && answer.Metadata == "" {
		resource = s.resourceOf(ctx, netguard.Origin(parsed(address))+metadataPath)
	}
	if resource == "" {
		return server{}, false
	}
	if sameAddress(resource, address) {
		return server{address, chat.AuthOAuth}, true
	}
	if s.namesMCP(resource) && s.ask(ctx, resource).Guarded {
		return server{resource, chat.AuthOAuth}, true
	}
	// The metadata is that of a whole host, which may guard an ordinary API.
	return server{address, chat.AuthOAuth}, s.ask(ctx, netguard.Origin(parsed(address))+unusedPath) == reply{}
}

// followMetadata confirms the resource that a host's OAuth metadata is about.
func (s *search) followMetadata(ctx context.Context, address string) (server, bool) {
	resource := s.resourceOf(ctx, address)
	if resource == "" {
		return server{}, false
	}
	answer := s.ask(ctx, resource)
	if answer.Open {
		return server{resource, chat.AuthNone}, true
	}
	return server{resource, chat.AuthOAuth}, answer.Guarded && s.namesMCP(resource)
}

// guardedByAKey finds a server with no OAuth metadata: the host is named for MCP, and
// wants a credential at /mcp but not at another path.
func (s *search) guardedByAKey() (server, bool) {
	origin := "https://mcp." + netguard.Domain(s.collector.site.name)
	other, asked := s.replies[origin+"/v1/mcp"]
	return server{origin + "/mcp", chat.AuthUnknown}, s.replies[origin+"/mcp"].Guarded && asked && other == reply{}
}

// resourceOf returns the resource of RFC 9728 metadata, or "". Both must be on the site's domain.
func (s *search) resourceOf(ctx context.Context, metadata string) string {
	if !s.mayAsk(metadata) {
		return ""
	}
	resource, known := s.resources[metadata]
	if !known {
		data, _, err := s.fetcher.get(ctx, metadata)
		s.noteFailure(metadata, err)
		resource = gjson.GetBytes(data, "resource").Str
		s.resources[metadata] = resource
	}
	if !plainAddress().MatchString(resource) || !s.collector.site.sharesDomain(hostOf(resource)) {
		return ""
	}
	return resource
}

// namesMCP leaves out the domain, which says nothing of one address on it.
func (s *search) namesMCP(address string) bool {
	return mcpInAddress().MatchString(strings.Replace(address, netguard.Domain(hostOf(address)), "", 1))
}

func sameAddress(a, b string) bool { return chat.EndpointKey(a) == chat.EndpointKey(b) }

func parsed(address string) *url.URL {
	if result, err := url.Parse(address); err == nil {
		return result
	}
	return &url.URL{}
}

func hostOf(address string) string { return netguard.Site(parsed(address)) }

func pathOf(address string) string { return strings.TrimRight(parsed(address).EscapedPath(), "/") }
