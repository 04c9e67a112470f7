package loopback

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestGuardAdmitsOnlyALoopbackPeerAtTheOwnAddress(t *testing.T) {
	const own = "127.0.0.1:4000"
	handler := guard(own, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }))
	for _, c := range []struct {
		peer, host string
		want       int
	}{
		{"127.0.0.1:5", own, http.StatusNoContent},
		{"192.0.2.1:5", own, http.StatusForbidden},
		{"", own, http.StatusForbidden},
		{"127.0.0.1:5", "rebound.example:4000", http.StatusForbidden},
		{"127.0.0.1:5", "localhost:4000", http.StatusForbidden},
		{"127.0.0.1:5", "127.0.0.1:4001", http.StatusForbidden},
		{"127.0.0.1:5", "", http.StatusForbidden},
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		request.RemoteAddr, request.Host = c.peer, c.host
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		if response.Code != c.want {
			t.Errorf("peer %q, host %q: status %d, want %d", c.peer, c.host, response.Code, c.want)
		}
	}
}
