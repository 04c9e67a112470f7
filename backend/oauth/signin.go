package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/internal/loopback"
)

const (
	browserTimeout = 10 * time.Minute
	offlineAccess  = "offline_access"
)

// ErrUnfinished reports a sign-in that could work, but that the user did not complete.
var ErrUnfinished = errors.New("it was not completed in the browser")

// Offered reports whether a server that refused with these WWW-Authenticate
// values has OAuth, and not only tokens to paste.
func (a *Account) Offered(ctx context.Context, challenge []string) bool {
	if api := a.options.Launch.API; api != nil {
		return api.OAuth != nil
	}
	if len(challengeValues(challenge, "resource_metadata")) > 0 {
		return true
	}
	finder, err := a.newFinder()
	if err != nil {
		return false
	}
	found, err := finder.findResource(ctx, nil)
	if _, isForeign := errors.AsType[*foreignResourceError](err); isForeign || len(found.issuers) > 0 {
		return true
	}
	_, err = finder.findAuthority(ctx, netguard.Origin(finder.server))
	return err == nil
}

// ExplainRefusal words a server's refusal of the token that a sign-in has just given.
func (a *Account) ExplainRefusal(refusal error, challenge []string) error {
	said := strings.Join(challengeValues(challenge, "error_description"), " ")
	if _, err := a.load(); err != nil { // The token may have been renewed since, and must be masked.
		said = ""
	}
	said = secrets.NewRedactor(a.Secrets()...).String(said)
	if said == "" || strings.Contains(refusal.Error(), said) {
		return fmt.Errorf("you are signed in, but %w", refusal)
	}
	return fmt.Errorf("you are signed in, but %w: %.400q", refusal, said)
}

// A flow is one sign-in by authorization code.
type flow struct {
	account   *Account
	authority authority
	// credential is filled in step by step.
	credential credential
	// neededScopes are those that the server asks for. The credential may have more.
	neededScopes []string
	redirect     string
	returns      chan callback
	open         func(address *url.URL) error
}

// SignIn takes the user through the authorization code flow and saves the
// tokens. open shows them the address, and must not wait for them.
func (a *Account) SignIn(ctx context.Context, challenge []string, open func(address *url.URL) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, browserTimeout, fmt.Errorf("%w within %s", ErrUnfinished, chat.SpellDuration(browserTimeout)))
	defer cancel()
	f := &flow{account: a, returns: make(chan callback), open: open}
	listener, err := loopback.ServeAsLocalhostToo(a.options.Launch.CallbackPort, receive(f.returns))
	if err != nil {
		return fmt.Errorf("signing in: the browser needs a port to come back to: %w", err)
	}
	defer func() { _ = listener.Close() }()
	f.redirect = listener.Origin() + callbackPath
	if err := f.run(ctx, challenge); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return fmt.Errorf("signing in: %w", a.redact(err, f.credential.ClientSecret))
	}
	return a.locked(ctx, func() error { return a.save(f.credential) })
}

func (f *flow) run(ctx context.Context, challenge []string) error {
	if err := f.prepare(ctx, challenge); err != nil {
		return err
	}
	if err := f.identify(ctx); err != nil {
		return err
	}
	for {
		err := f.authorize(ctx)
		refusal, refused := errors.AsType[*refusalError](err)
		switch {
		case !refused || refusal.code == "access_denied":
			return err
		case refusal.mentions("scope") && len(f.credential.Scopes) > len(f.neededScopes) && !refusal.isEntraResourceRefusal():
			f.credential.Scopes = f.neededScopes
		case refusal.isEntraResourceRefusal() && f.credential.Resource != "":
			f.credential.Resource = ""
		default:
			return err
		}
	}
}

// prepare finds the authorization server, and chooses what to ask it for.
func (f *flow) prepare(ctx context.Context, challenge []string) error {
	earlier, err := f.account.load()
	if err != nil {
		return err
	}
	finder, err := f.account.newFinder()
	if err != nil {
		return err
	}
	if launch := f.account.options.Launch; launch.API != nil {
		return f.prepareForAPI(ctx, finder, launch)
	}
	var server resource
	if server, f.authority, err = finder.find(ctx, challenge); err != nil {
		return err
	}
	f.neededScopes = distinct(strings.Fields(strings.Join(challengeValues(challenge, "scope"), " ")))
	if len(f.neededScopes) == 0 {
		f.neededScopes = distinct(server.scopes)
	}
	if len(f.neededScopes) == 0 && f.authority.isEntra {
		f.neededScopes = []string{strings.TrimRight(server.name, "/") + "/.default"}
	}
	scopes := slices.Clone(f.neededScopes)
	if earlier.TokenURL == f.authority.tokenURL { // More access must not cost what was granted.
		scopes = append(scopes, earlier.Scopes...)
	}
	if slices.Contains(f.authority.scopes, offlineAccess) {
		scopes = append(scopes, offlineAccess)
	}
	f.credential = credential{
		Endpoint: chat.EndpointKey(f.account.options.Launch.URL), Resource: server.name, TokenURL: f.authority.tokenURL, Scopes: distinct(scopes),
	}
	return nil
}

// authorize sends the user to the browser, and trades the code for tokens.
func (f *flow) authorize(ctx context.Context) error {
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	address, err := url.Parse(f.authorizationAddress(f.redirect, state, verifier))
	if err != nil {
		return err
	}
	if err := f.open(address); err != nil {
		return err
	}
	back, err := awaitReturn(ctx, f.returns, state)
	if err != nil {
		return err
	}
	issuer := back.Get("iss")
	switch {
	case issuer != "" && !f.authority.hasNoIssuer && !isIssuer(issuer, f.authority.issuer):
		return fmt.Errorf("the browser came back from %.200q, not from %.200q", issuer, f.authority.issuer)
	case back.Get("code") == "":
		return fmt.Errorf("%w: %w", ErrUnfinished, &refusalError{code: back.Get("error"), description: back.Get("error_description")})
	case issuer == "" && f.authority.namesIssuer:
		return errors.New("the answer that the browser brought did not name its issuer, though the metadata says that it will")
	}
	form := url.Values{"grant_type": {"authorization_code"}, "code": {back.Get("code")}, "redirect_uri": {f.redirect}, "code_verifier": {verifier}}
	if f.credential.Resource != "" {
		form.Set("resource", f.credential.Resource)
	}
	if f.authority.isEntra {
		form.Set("scope", strings.Join(f.credential.Scopes, " "))
	}
	f.credential.Token, err = f.account.requestToken(ctx, &f.credential, form)
	return err
}

func (f *flow) authorizationAddress(redirect, state, verifier string) string {
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier)}
	if f.credential.Resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", f.credential.Resource))
	}
	if hostOf(f.authority.authorizeURL) == "accounts.google.com" { // Google's own way to ask for a refresh token.
		options = append(options, oauth2.AccessTypeOffline, oauth2.ApprovalForce)
	}
	config := oauth2.Config{
		ClientID: f.credential.ClientID, Endpoint: oauth2.Endpoint{AuthURL: f.authority.authorizeURL}, RedirectURL: redirect, Scopes: f.credential.Scopes,
	}
	return config.AuthCodeURL(state, options...)
}
