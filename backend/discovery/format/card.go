package format

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
)

// ErrNoRemote means that a card names nothing that Dowser can connect to.
var ErrNoRemote = errors.New("the card has no streamable-http remote")

type remote struct {
	Type, URL string
	Variables map[string]input
	Headers   []header
}

// ReadCard turns a Server Card that came from base into an offer, less its
// Source. It takes the first usable remote; entry supplies text that the card lacks.
func ReadCard(data []byte, base *url.URL, entry CatalogEntry) (chat.Offer, error) {
	var card struct {
		Name, Title, Description string
		Remotes                  []json.RawMessage
	}
	if err := decode(data, &card); err != nil {
		return chat.Offer{}, fmt.Errorf("not a Server Card: %w", err)
	}
	var problem error
	for i, raw := range card.Remotes {
		offer, err := readRemote(raw, base)
		if err == nil {
			offer.Name = cmp.Or(Plain(card.Name, maxTitle), entry.Title, offer.EndpointHost)
			offer.Title = cmp.Or(Plain(card.Title, maxTitle), entry.Title, offer.Name)
			offer.Description = cmp.Or(Plain(card.Description, maxProse), entry.Description)
			return offer, nil
		}
		if problem == nil && !errors.Is(err, ErrNoRemote) {
			problem = fmt.Errorf("/remotes/%d: %w", i, err)
		}
	}
	return chat.Offer{}, cmp.Or(problem, ErrNoRemote)
}

func readRemote(data []byte, base *url.URL) (chat.Offer, error) {
	var remote remote
	if err := json.Unmarshal(data, &remote); err != nil {
		return chat.Offer{}, err
	}
	if !strings.EqualFold(remote.Type, "streamable-http") {
		return chat.Offer{}, ErrNoRemote
	}
	form := form{auth: chat.AuthNone, headers: map[string]string{}}
	template := strings.TrimSpace(remote.URL)
	if strings.HasPrefix(template, "/") && !strings.HasPrefix(template, "//") {
		template = base.Scheme + "://" + base.Host + template
	}
	endpoint := form.bind(template, remote.Variables, input{})
	host, err := shownHost(endpoint)
	if err = cmp.Or(form.err, err); err != nil {
		return chat.Offer{}, err
	}
	for _, header := range remote.Headers {
		if err := form.addHeader(header, remote.Variables); err != nil {
			return chat.Offer{}, err
		}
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
