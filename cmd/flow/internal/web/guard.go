package web

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guarded refuses what another site could make a browser send, and sets the headers of every response.
func guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")

		const hint = "open the address that `{flow serve}` printed"
		// The port is not compared, since a tunnel may have changed it.
		switch origin := r.Header.Get("Origin"); {
		case !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			writeError(w, http.StatusForbidden, usage("foreign-host", hint, "this server does not answer to the name %q", r.Host))
		case origin != "" && origin != "http://"+r.Host:
			writeError(w, http.StatusForbidden, usage("foreign-origin", hint, "this server does not answer pages from %q", origin))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// withToken wants the token in a header. A cookie would also go to every other port of this machine.
func withToken(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeError(w, http.StatusUnauthorized, usage("no-token", "open the address that `{flow serve}` printed; each start has a new token", "the token is missing or wrong"))
			return
		}
		next.ServeHTTP(w, r)
	})
}
