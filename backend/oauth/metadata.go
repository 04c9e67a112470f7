package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/netguard"
)

const (
	resourcePath = "/.well-known/oauth-protected-resource"
	oauthPath    = "/.well-known/oauth-authorization-server"
	openIDPath   = "/.well-known/openid-configuration"
	// maxListed bounds how many addresses of one list a server can have Dowser try.
	maxListed = 4
)

var errNoMetadata = errors.New("publishes no OAuth metadata")

// resource is what a server says of itself (RFC 9728).
type resource struct {
	// name is spelled as the server spells it, since tokens are matched by it.
	name    string
	issuers []string
	scopes  []string
}

// authority is what an authorization server says of itself (RFC 8414).
type authority struct {
	issuer                              string
	authorizeURL, tokenURL, registerURL string
	scopes, authMethods                 []string
	namesIssuer, takesClientDocument    bool
	// isEntra says that every request must have scopes, which name the token's audience.
	isEntra bool
	// guessed says that there was no metadata, and the endpoints are the default ones.
	guessed bool
	// hasNoIssuer says that an API's description gave the endpoints, and so no issuer to compare with.
	hasNoIssuer bool
}

// A finder looks for the metadata of one server.
type finder struct {
	client *http.Client
	// server has no query and no user, which may be secret.
	server *url.URL
	// ownClient says that the user registered a client for this server.
	ownClient bool
}

func (a *Account) newFinder() (finder, error) {
	server, err := url.Parse(a.options.Launch.URL)
	if err != nil {
		return finder{}, errors.New("the server's address is not a URL")
	}
	server.User, server.RawQuery, server.Fragment = nil, "", ""
	return finder{client: a.client, server: server, ownClient: a.options.Launch.ClientID != ""}, nil
}

// find returns where to sign in, and for what.
func (f finder) find(ctx context.Context, challenge []string) (resource, authority, error) {
	found, resourceErr := f.findResource(ctx, challenge)
	if _, isForeign := errors.AsType[*foreignResourceError](resourceErr); isForeign {
		return resource{}, authority{}, resourceErr
	}
	found.name = cmp.Or(found.name, f.server.String())
	if len(found.issuers) == 0 { // Before protocol 2025-06-18 a server was its own issuer.
		found.issuers = []string{netguard.Origin(f.server)}
	}
	var firstErr error
	for _, listed := range found.issuers[:min(len(found.issuers), maxListed)] {
		metadata, err := f.findAuthority(ctx, listed)
		if err == nil {
			return found, metadata, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if resourceErr != nil || !errors.Is(firstErr, errNoMetadata) {
		return resource{}, authority{}, cmp.Or(resourceErr, firstErr)
	}
	issuer, err := resolve(f.server, found.issuers[0])
	if err != nil {
		return resource{}, authority{}, err
	}
	base := strings.TrimRight(issuer.String(), "/")
	return found, authority{
		issuer: found.issuers[0], authorizeURL: base + "/authorize", tokenURL: base + "/token", registerURL: base + "/register", guessed: true,
	}, nil
}

// A foreignResourceError reports a server that asks for another one's tokens.
type foreignResourceError struct{ named, server string }

func (e *foreignResourceError) Error() string {
	return fmt.Sprintf("the server's metadata is for %.200q, not for %s; if that is the same server, add it by that address", e.named, e.server)
}

// findResource returns the zero value, and no error, if the server publishes none.
func (f finder) findResource(ctx context.Context, challenge []string) (resource, error) {
	origin, path := netguard.Origin(f.server), strings.TrimRight(f.server.EscapedPath(), "/")
	named := challengeValues(challenge, "resource_metadata")
	pages := slices.Concat(named[:min(len(named), maxListed)], []string{origin + resourcePath + path, origin + resourcePath, origin + path + resourcePath})
	var foreign, firstErr error
	for _, page := range distinct(pages) {
		document, _, err := f.get(ctx, page)
		firstErr = cmp.Or(firstErr, err)
		names, issuers := words(document.Get("resource")), words(document.Get("authorization_servers"))
		if len(names) == 0 && len(issuers) == 0 {
			continue
		}
		found := resource{issuers: issuers, scopes: words(document.Get("scopes_supported"))}
		if len(names) == 0 {
			return found, nil
		}
		if own := slices.IndexFunc(names, f.isOwnResource); own >= 0 {
			found.name = names[own]
			return found, nil
		}
		mismatch := &foreignResourceError{named: names[0], server: f.server.String()}
		if page == origin+resourcePath && !slices.Contains(named, page) && strings.HasPrefix(names[0], origin+"/") {
			// The root may describe a neighbour, while this server is its own issuer.
			firstErr = cmp.Or(firstErr, errors.New(mismatch.Error()))
		} else if foreign == nil {
			foreign = mismatch
		}
	}
	return resource{}, cmp.Or(foreign, firstErr)
}

// isOwnResource takes a name that is no web address, such as Entra's api://ID,
// only for a client that the user registered, and so gave access to it.
func (f finder) isOwnResource(name string) bool {
	address, err := url.Parse(name)
	return covers(name, f.server) || err == nil && f.ownClient && address.Scheme != "http" && address.Scheme != "https"
}

func (f finder) findAuthority(ctx context.Context, listed string) (authority, error) {
	for _, suffix := range []string{oauthPath, openIDPath} {
		listed = strings.TrimSuffix(listed, suffix)
	}
	issuer, err := resolve(f.server, listed)
	if err != nil {
		return authority{}, fmt.Errorf("the authorization server %w", err)
	}
	origin, path := netguard.Origin(issuer), strings.TrimRight(issuer.EscapedPath(), "/")
	// The specification's places come first, then those that servers use instead.
	pages := []string{oauthPath + path, openIDPath + path, path + openIDPath, path + oauthPath, oauthPath, openIDPath}
	if sameOrigin(issuer, f.server) {
		pages = append(pages, oauthPath+strings.TrimRight(f.server.EscapedPath(), "/"))
	}
	var unreadErr, unfitErr error
	for _, page := range distinct(pages) {
		document, reached, err := f.get(ctx, origin+page)
		unreadErr = cmp.Or(unreadErr, err)
		if !reached {
			break
		}
		if document.Get("authorization_endpoint").Str == "" {
			continue
		}
		metadata, err := f.readAuthority(document, issuer)
		if err == nil {
			metadata.issuer = cmp.Or(metadata.issuer, listed)
			return metadata, nil
		}
		unfitErr = cmp.Or(unfitErr, fmt.Errorf("the metadata at %s: %w", origin+page, err))
	}
	return authority{}, cmp.Or(unfitErr, unreadErr, fmt.Errorf("%s %w", issuer.Host, errNoMetadata))
}

func (f finder) readAuthority(document gjson.Result, asked *url.URL) (authority, error) {
	endpoint := func(member string) (*url.URL, error) {
		text := document.Get(member).Str
		if text == "" {
			return nil, fmt.Errorf("it has no %s", member)
		}
		address, err := resolve(asked, text)
		if err == nil {
			err = checkSafe(f.server, address)
		}
		if err != nil {
			return nil, fmt.Errorf("its %s %w", member, err)
		}
		return address, nil
	}
	authorize, authorizeErr := endpoint("authorization_endpoint")
	token, tokenErr := endpoint("token_endpoint")
	if err := cmp.Or(authorizeErr, tokenErr); err != nil {
		return authority{}, err
	}
	metadata := authority{
		issuer: document.Get("issuer").Str, authorizeURL: authorize.String(), tokenURL: token.String(),
		isEntra:             isEntra(token),
		scopes:              words(document.Get("scopes_supported")),
		authMethods:         words(document.Get("token_endpoint_auth_methods_supported")),
		namesIssuer:         document.Get("authorization_response_iss_parameter_supported").Bool(),
		takesClientDocument: document.Get("client_id_metadata_document_supported").Bool(),
	}
	if named, err := resolve(asked, cmp.Or(metadata.issuer, asked.String())); err != nil || !issuerFits(asked, named, token) {
		return authority{}, fmt.Errorf("it names the issuer %.200q, not %s", metadata.issuer, asked)
	}
	// Entra and Cognito have PKCE and do not list it, so only a list without it is a no.
	methods := words(document.Get("code_challenge_methods_supported"))
	if len(methods) > 0 && !slices.ContainsFunc(methods, func(method string) bool { return strings.EqualFold(method, "S256") }) {
		return authority{}, errors.New("it does not offer PKCE with S256, which keeps a stolen code from being used")
	}
	register, err := endpoint("registration_endpoint")
	if err == nil {
		metadata.registerURL = register.String()
	} else if document.Get("registration_endpoint").Str != "" && !f.ownClient {
		return authority{}, err
	}
	return metadata, nil
}

// get returns no document, and no error, where there is none: sites say that
// with any 4xx, or with their home page. reached says that the host answered.
func (f finder) get(ctx context.Context, page string) (document gjson.Result, reached bool, err error) {
	address, err := resolve(f.server, page)
	if err == nil {
		err = checkSafe(f.server, address)
	}
	if err != nil {
		return gjson.Result{}, false, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return gjson.Result{}, false, err
	}
	got, err := send(f.client, request)
	switch {
	case err != nil:
		return gjson.Result{}, false, err
	case got.ok():
		return got.body, true, nil
	case got.status >= http.StatusInternalServerError, got.status == http.StatusTooManyRequests:
		return gjson.Result{}, true, fmt.Errorf("%s%s answered %w", netguard.Origin(address), address.Path, got.refusal())
	}
	return gjson.Result{}, true, nil
}

// distinct keeps the first of each value, in order.
func distinct(values []string) []string {
	var kept []string
	for _, value := range values {
		if !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}
