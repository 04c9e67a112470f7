package discovery

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/netguard"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const maxValueSize = 16 << 10

var hostLabel = lazyregexp.New(`^[\w-]+$`)

// Fill turns the values of an offer's form, by Field.Name, into a URL and
// headers, and lists the secrets among them. No error quotes a value.
func Fill(offer chat.Offer, values map[string]string) (launch chat.Launch, secretValues []string, err error) {
	filled := map[string]string{}
	for _, field := range offer.Fields {
		value, err := fieldValue(field, values[field.Name], offer.Headers)
		if err != nil {
			return chat.Launch{}, nil, err
		}
		filled[field.Name] = value
		if field.Secret && value != "" {
			secretValues = append(secretValues, value)
		}
	}
	if launch.URL, err = fillEndpoint(offer, filled); err != nil {
		return chat.Launch{}, nil, err
	}
	for name, template := range offer.Headers {
		variables := format.Variables(template)
		if len(variables) > 0 && !slices.ContainsFunc(variables, func(name string) bool { return filled[name] != "" }) {
			continue // An optional header that was left blank.
		}
		value := format.Expand(template, func(name string) string { return filled[name] })
		if strings.EqualFold(name, "Authorization") && format.IsVariable(template) && !strings.Contains(value, " ") {
			value = "Bearer " + value
		}
		if launch.Headers == nil {
			launch.Headers = map[string]string{}
		}
		launch.Headers[name] = value
	}
	return launch, secretValues, nil
}

func fieldValue(field chat.Field, typed string, headers map[string]string) (string, error) {
	label := cmp.Or(field.Label, field.Name)
	value := cmp.Or(strings.TrimFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }), field.Default)
	if strings.ContainsFunc(value, unicode.IsControl) {
		return "", fmt.Errorf("%s must be one line, with no control characters", label)
	}
	if field.Secret {
		value = withoutScheme(value, field.Name, headers)
	}
	switch {
	case value == "" && field.Required:
		return "", fmt.Errorf("%s is required", label)
	case len(value) > maxValueSize:
		return "", fmt.Errorf("%s is longer than the limit of %d KiB", label, maxValueSize>>10)
	case value != "" && len(field.Choices) > 0 && !slices.Contains(field.Choices, value):
		return "", fmt.Errorf("%s must be one of: %s", label, strings.Join(field.Choices, ", "))
	}
	return value, nil
}

// withoutScheme drops a pasted "Bearer", or the like, that a header supplies itself.
func withoutScheme(value, name string, headers map[string]string) string {
	scheme, token, _ := strings.Cut(value, " ")
	for _, template := range headers {
		if strings.EqualFold(template, scheme+" {"+name+"}") {
			return strings.TrimSpace(token)
		}
	}
	return value
}

// fillEndpoint keeps each value inside its own part of the URL.
func fillEndpoint(offer chat.Offer, values map[string]string) (string, error) {
	scheme, host, rest := format.SplitEndpoint(offer.Endpoint)
	origin, err := fillOrigin(scheme, host, values)
	if err != nil {
		return "", err
	}
	path, query, hasQuery := strings.Cut(rest, "?")
	endpoint := origin.String() + format.Expand(path, func(name string) string {
		return strings.ReplaceAll(url.PathEscape(values[name]), "%2F", "/")
	})
	if hasQuery {
		endpoint += "?" + format.Expand(query, func(name string) string { return url.QueryEscape(values[name]) })
	}
	if address, err := url.Parse(endpoint); err != nil || address.Host != origin.Host || address.User != nil {
		return "", fmt.Errorf("these values do not make an address on %s", offer.EndpointHost)
	}
	return endpoint, nil
}

func fillOrigin(scheme, host string, values map[string]string) (*url.URL, error) {
	value := func(name string) string { return values[name] }
	text := format.Expand(scheme+host, value)
	for _, name := range format.Variables(scheme + host) {
		if host == "{"+name+"}" {
			if strings.Contains(values[name], "://") {
				text = values[name]
			}
			text = strings.TrimRight(text, "/")
		} else if !hostLabel().MatchString(values[name]) {
			return nil, fmt.Errorf("%s is part of the host %s: it takes letters, digits and hyphens only", name, host)
		}
	}
	origin, err := netguard.ParseURL(text)
	if err != nil || origin.User != nil || strings.ContainsAny(text, "?#") {
		return nil, fmt.Errorf("%s must be a web address with no user name or query, such as https://example.com", host)
	}
	return origin, nil
}
