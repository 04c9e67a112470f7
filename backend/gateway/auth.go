package gateway

import (
	"crypto/subtle"
	"net/http"
	"strings"
)

// Guard admits the requests that bear token and that no other origin's page made.
func Guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch origin := r.Header.Get("Origin"); {
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "Requests from web pages are refused.", http.StatusForbidden)
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			w.Header().Set("WWW-Authenticate", `Bearer realm="Dowser"`)
			http.Error(w, "The bearer token is missing or wrong.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
