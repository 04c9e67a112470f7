package adding

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/openapi"
	"github.com/dowser-app/dowser/backend/serverimport"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

// apiURLField names the input for where an API's calls go.
const apiURLField = "api_url"

var (
	descriptionPath = lazyregexp.New(`(?i)\.(json|ya?ml)$|openapi|swagger|api-docs|/(spec|schema)/?$`)
	// versionKey matches the member that every description has, in JSON or YAML.
	versionKey = lazyregexp.New(`(?m)("(openapi|swagger)"\s*|^\W?(openapi|swagger)\W?):\s*["']?[23]\b`)

	errPastedDescription = errors.New("this is an API's description, which Dowser reads again later; give its address, or choose its file")
)

// foundInDescriptionAt falls back on asServer, unless the address can only be a description's.
func (s *Service) foundInDescriptionAt(ctx context.Context, address string, asServer serverimport.Found) (serverimport.Found, error) {
	found, err := s.foundInDescription(ctx, address)
	if err == nil || format.LooksLikeDescription(address) {
		return found, err
	}
	asServer.Notes = []string{"No description of an API could be read there, so the address is taken for a server's own."}
	return asServer, ctx.Err()
}

// foundInDescriptionFile returns openapi.ErrNotDescription for a file that is something else.
func (s *Service) foundInDescriptionFile(ctx context.Context, path string) (serverimport.Found, error) {
	path, err := filepath.Abs(path)
	if err != nil || !hasVersionKey(path) {
		return serverimport.Found{}, openapi.ErrNotDescription
	}
	return s.foundInDescription(ctx, path)
}

func hasVersionKey(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, openapi.MaxSize)) // The reader of lists names a fault.
	return versionKey().Match(data)
}

func (s *Service) foundInDescription(ctx context.Context, source string) (serverimport.Found, error) {
	document, err := openapi.Fetch(ctx, s.Direct, chat.Launch{API: &chat.API{Description: source}})
	if err != nil {
		return serverimport.Found{}, err
	}
	description, err := document.Parse()
	if err != nil {
		return serverimport.Found{}, err
	}
	offer := description.Form(source)
	offer.Title = format.Plain(offer.Title, maxText)
	draft := draftOfOffer(offer)
	draft.Notes = []string{"It is an API, and its calls go to this address."}
	if len(description.Problems) > 0 {
		draft.Notes = append(draft.Notes, "Dowser cannot use all of its description: "+format.Plain(strings.Join(description.Problems, "; "), maxText))
	}
	draft.Fields = append(slices.Clone(offer.Fields), chat.Field{
		Name: apiURLField, Label: "Where the calls go", Placeholder: offer.Endpoint, Required: offer.Endpoint == "",
	})
	if offer.Endpoint == "" {
		draft.Shown.URL = "${" + apiURLField + "}"
	}
	draft.Fill = func(values map[string]string) (chat.Launch, error) { return fillOwnAPI(offer, values) }
	return serverimport.Found{Origin: "an API's description", Drafts: []serverimport.Draft{draft}}, nil
}

func fillOwnAPI(offer chat.Offer, values map[string]string) (launch chat.Launch, err error) {
	launch.URL = values[apiURLField]
	if launch.URL == "" {
		launch, _, err = discovery.Fill(offer, values)
	} else {
		offer.API = &chat.API{Description: offer.API.Description, OAuth: offer.API.OAuth}
	}
	return openapi.FillOwn(launch, offer, values), err
}
