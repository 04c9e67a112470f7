package mcpapps

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	maxPreviewBytes = 4 << 20
	// maxPreviews is how many of the latest previews can load. Each holds its page in memory.
	maxPreviews = 16
	// previewSandbox gives a page no origin, so it shares nothing with another preview.
	previewSandbox = "allow-scripts allow-forms"
)

// linkHint finds the links that connect to a host whatever the policy says.
// Pages that use web fonts often have them.
var linkHint = regexp.MustCompile(`(?i)<link\s[^<>]*\b(?:preconnect|dns-prefetch)\b[^<>]*>`)

// Preview tells the window how to run a page that a reply holds.
type Preview struct {
	// URL is the proxy page. It holds the sandbox's secret.
	URL string `json:"url"`
	// Origin is what the page's relative addresses start with.
	Origin string `json:"origin"`
}

// MountPreview makes html ready to be loaded with no network, devices or storage.
func (s *Sandbox) MountPreview(html string) (Preview, error) {
	if len(html) > maxPreviewBytes {
		return Preview{}, fmt.Errorf("the page is larger than %d MiB", maxPreviewBytes>>20)
	}
	html = linkHint.ReplaceAllString(html, "")
	m := &mount{
		id: rand.Text(), isPreview: true, policy: previewPolicy(s.Origin()),
		html: func() (string, error) { return html, nil },
	}
	address, err := s.add(m, owner{previews: true})
	if err != nil {
		return Preview{}, err
	}
	return Preview{URL: address, Origin: m.origin.Origin()}, nil
}

// previewPolicy names no source but the page's own text, not even 'self'.
func previewPolicy(proxyOrigin string) string {
	return strings.Join([]string{
		"default-src 'none'",
		"script-src 'unsafe-inline' 'unsafe-eval' blob:",
		"style-src 'unsafe-inline'",
		"img-src data: blob:",
		"media-src data: blob:",
		"font-src data:",
		"base-uri 'none'",
		"form-action 'none'",
		"frame-ancestors " + proxyOrigin + " " + windowOrigins,
		"sandbox " + previewSandbox,
	}, "; ")
}

// withoutOldPreview drops the oldest preview if there are more than maxPreviews.
func withoutOldPreview(mounts []*mount) []*mount {
	previews := 0
	for i, m := range slices.Backward(mounts) {
		if m.isPreview {
			previews++
		}
		if previews > maxPreviews {
			return slices.Delete(mounts, i, i+1)
		}
	}
	return mounts
}
