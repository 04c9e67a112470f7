package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/loopback"
)

const (
	browserTimeout = 10 * time.Minute
	callbackPath   = "/callback"
)

// ErrUnfinished reports a sign-in that could work, but that the user did not complete.
var ErrUnfinished = errors.New("it was not completed in the browser")

// Offered reports whether a server that refused with these WWW-Authenticate
// values has OAuth, and not only tokens to paste.
func (a *Account) Offered(ctx context.Context, challenge []string) bool {
	if strings.Contains(strings.Join(challenge, " "), "resource_metadata") {
		return true
	}
	endpoint, err := url.Parse(a.options.Launch.URL)
	if err != nil {
		return false
	}
	origin := endpoint.Scheme + "://" + endpoint.Host
	for _, path := range slices.Compact([]string{endpoint.EscapedPath(), ""}) {
		address := origin + "/.well-known/oauth-protected-resource" + path
		if found, _ := oauthex.GetProtectedResourceMetadata(ctx, address, origin+path, a.client); found != nil {
			return true
		}
	}
	found, _ := auth.GetAuthServerMetadata(ctx, origin, a.client)
	return found != nil
}

// SignIn takes the user through the authorization code flow and saves the
// tokens. open shows them the address, and must not wait for them.
func (a *Account) SignIn(ctx context.Context, challenge []string, open func(address *url.URL) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, browserTimeout, fmt.Errorf("%w within %s", ErrUnfinished, browserTimeout))
	defer cancel()
	earlier, err := a.load()
	if err != nil {
		return err
	}
	returns := make(chan callback)
	listener, err := loopback.Serve(a.options.Launch.CallbackPort, receive(returns))
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()

	fresh := credential{Endpoint: chat.EndpointKey(a.options.Launch.URL)}
	config := a.clientConfig(listener.Origin() + callbackPath)
	config.ScopeFilter = func(asked []string) []string { // More access must not cost what was granted.
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier.Scopes, asked))))
	}
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		address, err := url.Parse(args.URL)
		if err != nil {
			return nil, err
		}
		fresh.Resource = address.Query().Get("resource")
		if err := open(address); err != nil {
			return nil, err
		}
		return awaitCode(ctx, returns, address.Query().Get("state"))
	}
	config.NewTokenSource = func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		fresh.ClientID, fresh.ClientSecret, fresh.Scopes = client.ClientID, client.ClientSecret, client.Scopes
		fresh.TokenURL, fresh.AuthStyle, fresh.Token = client.Endpoint.TokenURL, client.Endpoint.AuthStyle, *token
		return oauth2.StaticTokenSource(token), nil
	}
	if err := a.authorize(ctx, config, challenge); err != nil {
		return fmt.Errorf("signing in: %w", a.discreet(err))
	}
	return a.locked(ctx, func() error { return a.save(fresh) })
}

func (a *Account) authorize(ctx context.Context, config *auth.AuthorizationCodeHandlerConfig, challenge []string) error {
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.options.Launch.URL, nil)
	if err != nil {
		return err
	}
	// A resource is named without these, and they may be secret.
	request.URL.User, request.URL.RawQuery = nil, ""
	return handler.Authorize(ctx, request, &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": challenge}, Body: http.NoBody})
}

func (a *Account) clientConfig(redirect string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, Client: a.client, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Dowser", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
	}
	switch launch := a.options.Launch; {
	case strings.HasPrefix(launch.ClientID, "https://"):
		config.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: launch.ClientID}
	case launch.ClientSecret != "":
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: launch.ClientID, ClientSecretAuth: &oauthex.ClientSecretAuth{ClientSecret: launch.ClientSecret}}
	case launch.ClientID != "":
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: launch.ClientID}
	}
	return config
}

// A callback is the browser's return. answer writes its page.
type callback struct {
	query  url.Values
	answer func(text string)
}

func receive(returns chan<- callback) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != callbackPath {
			http.NotFound(w, r)
			return
		}
		written := make(chan struct{})
		select {
		case returns <- callback{r.URL.Query(), func(text string) {
			defer close(written)
			page := `<!doctype html><meta name="color-scheme" content="light dark"><title>Dowser</title><p style="font:16px system-ui;margin:30vh auto;text-align:center">` + text
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Content-Length", fmt.Sprint(len(page)))
			_, _ = io.WriteString(w, page)
			_ = http.NewResponseController(w).Flush() // The listener closes next.
		}}:
			<-written
		case <-r.Context().Done():
		}
	})
}

// awaitCode passes over a return with another state, which any page could send.
func awaitCode(ctx context.Context, returns <-chan callback, state string) (*auth.AuthorizationResult, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case back := <-returns:
			switch query := back.query; {
			case query.Get("state") != state:
				back.answer("This is not the sign-in that Dowser is waiting for.")
			case query.Get("code") == "":
				back.answer("You are not signed in. You can close this tab.")
				return nil, fmt.Errorf("%w: %.300q", ErrUnfinished, strings.TrimSpace(query.Get("error")+" "+query.Get("error_description")))
			default:
				back.answer("You can close this tab and go back to Dowser.")
				return &auth.AuthorizationResult{Code: query.Get("code"), State: state, Iss: query.Get("iss")}, nil
			}
		}
	}
}
