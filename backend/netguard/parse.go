package netguard

import (
	"errors"
	"net/url"
	"strings"
)

// ParseURL reads a web address as people and models write it: a bare domain
// gets https://.
func ParseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	authority, _, _ := strings.Cut(text, "/")
	bare := !strings.HasSuffix(authority, ":")
	if bare {
		text = "https://" + strings.TrimPrefix(text, "//")
	}
	address, err := url.Parse(text)
	// A bare "mailto:a@b.example" or "a@b.example" would parse as a user and a host.
	if err != nil || bare && address.User != nil {
		return nil, errors.New("not a web address such as https://example.com/page")
	}
	if !isWeb(address) {
		return nil, ErrScheme
	}
	return address, nil
}
