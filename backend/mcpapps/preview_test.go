package mcpapps

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPreviewHasNoOriginAndNoSource(t *testing.T) {
	s := startSandbox(t)
	_, app := mountApp(t, s, Guest{})
	preview, err := s.MountPreview(`<!doctype html><LINK href="https://fonts.example" rel=Preconnect><p>the page`)
	require.NoError(t, err)
	proxy := get(t, preview.URL, "")
	require.Contains(t, proxy.body, `data-sandbox="allow-scripts allow-forms"`)
	address := guestOf(t, proxy)
	require.Equal(t, preview.Origin, "http://"+address.Host)
	require.NotEqual(t, app.Host, address.Host)

	guest := get(t, address.String(), "")
	require.Regexp(t, `^<!doctype html><script>.*</script><p>the page$`, guest.body)
	sources, framing, _ := strings.Cut(guest.header.Get("Content-Security-Policy"), "frame-ancestors")
	require.Contains(t, sources, "default-src 'none'")
	require.NotRegexp(t, `'self'|http|\*`, sources)
	require.True(t, strings.HasSuffix(framing, "; sandbox allow-scripts allow-forms"), framing)
}

func TestPreviewsHoldBoundedMemory(t *testing.T) {
	s := startSandbox(t)
	_, err := s.MountPreview(strings.Repeat("x", maxPreviewBytes+1))
	require.ErrorContains(t, err, "larger than 4 MiB")

	app, _ := mountApp(t, s, Guest{})
	var previews []Preview
	for range maxPreviews + 1 {
		preview, err := s.MountPreview("<p>")
		require.NoError(t, err)
		previews = append(previews, preview)
	}
	require.Equal(t, http.StatusForbidden, get(t, previews[0].URL, "").status)
	require.Equal(t, http.StatusOK, get(t, previews[1].URL, "").status)
	require.Equal(t, http.StatusOK, get(t, app, "").status)
}
