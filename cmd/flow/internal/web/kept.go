package web

import (
	"net/http"
	"strings"
)

func (r *request) transcript() (any, error) { return r.engine.ReadTranscript(r.FormValue("path")) }

// kept serves a file that a worker wrote. Whatever its name, it goes out as a plain picture, as plain text or as
// bytes, and so never as HTML or SVG, which could run script.
func (c *catalogue) kept(w http.ResponseWriter, r *http.Request) {
	var data []byte
	s, err := c.site(r)
	if err == nil {
		data, err = s.engine.ReadKept(r.FormValue("path"))
	}
	if err != nil {
		respond(w, nil, err)
		return
	}
	kind := "application/octet-stream"
	switch found := http.DetectContentType(data); {
	case found == "image/png", found == "image/jpeg", found == "image/gif", found == "image/webp":
		kind = found
	case strings.HasPrefix(found, "text/"):
		kind = "text/plain; charset=utf-8"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Disposition", "attachment")
	_, _ = w.Write(data) // the page has gone
}
