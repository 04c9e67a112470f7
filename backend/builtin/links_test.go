package builtin

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCatalogLinks(t *testing.T) {
	require.Equal(t, []string{"https://site.example/a,b", "https://site.example/docs/c", "https://cdn.example/d"}, catalogLinks(resource{
		url:    &url.URL{Scheme: "https", Host: "site.example", Path: "/docs/page"},
		header: http.Header{"Content-Type": {"text/html"}, "Link": {`</x>; rel=preload, </a,b>; type="a"; REL="other ai-catalog"`, `<c>;rel=ard`}},
		body:   []byte(`<LINK rel="AI-Catalog" href="//me:pw@cdn.example/d"><link rel=ard href=c><body><link rel=ard href=/comment>`),
	}))
}
