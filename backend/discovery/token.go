package discovery

import (
	"maps"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
)

// RequireToken returns an offer whose form asks for a token, for a server that
// refused to connect without one.
func RequireToken(offer chat.Offer) chat.Offer {
	offer.Auth, offer.Fields = chat.AuthHeader, slices.Clone(offer.Fields)
	if at := slices.IndexFunc(offer.Fields, func(field chat.Field) bool { return field.Secret }); at >= 0 {
		offer.Fields[at].Required = true
		return offer
	}
	name := "token"
	for slices.ContainsFunc(offer.Fields, func(field chat.Field) bool { return field.Name == name }) {
		name += "_"
	}
	offer.Fields = append(offer.Fields, chat.Field{Name: name, Label: "Access token", Required: true, Secret: true})
	headers := map[string]string{}
	maps.Copy(headers, offer.Headers)
	maps.DeleteFunc(headers, func(header, _ string) bool { return strings.EqualFold(header, "Authorization") })
	headers["Authorization"] = "Bearer {" + name + "}"
	offer.Headers = headers
	return offer
}
