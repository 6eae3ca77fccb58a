package web

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func (c *catalogue) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/plans", func(w http.ResponseWriter, r *http.Request) {
		list, err := c.list(r.Context())
		respond(w, list, err)
	})
	mux.HandleFunc("GET /api/events", c.events)
	mux.HandleFunc("GET /api/kept", c.kept)
	for pattern, call := range map[string]func(*request) (any, error){
		"POST /api/graph":                   (*request).graph,
		"POST /api/document":                (*request).document,
		"POST /api/search":                  (*request).search,
		"GET /api/inbox":                    (*request).inbox,
		"GET /api/drafts/{draft}":           (*request).review,
		"GET /api/history":                  (*request).history,
		"GET /api/diff":                     (*request).diff,
		"GET /api/account":                  (*request).account,
		"GET /api/log":                      (*request).log,
		"GET /api/work":                     (*request).work,
		"GET /api/code":                     (*request).code,
		"GET /api/decisions":                (*request).decisions,
		"GET /api/transcript":               (*request).transcript,
		"GET /api/requirement":              (*request).requirement,
		"GET /api/news":                     (*request).news,
		"POST /api/news":                    (*request).markRead,
		"POST /api/note":                    (*request).decision,
		"POST /api/say":                     (*request).say,
		"POST /api/tick":                    (*request).tick,
		"POST /api/done":                    (*request).done,
		"POST /api/send-back":               (*request).sendBack,
		"POST /api/undo":                    (*request).undo,
		"POST /api/stop":                    (*request).stop,
		"POST /api/drafts":                  (*request).propose,
		"POST /api/drafts/{draft}/{action}": (*request).decide,
		"POST /api/improve":                 (*request).improve,
		"POST /api/answer":                  (*request).answer,
		"POST /api/confirm":                 (*request).confirm,
		"POST /api/hand-edit":               (*request).handEdit,
		"POST /api/take-back":               (*request).takeBack,
		"POST /api/revert":                  (*request).revert,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var result any
			req, err := c.read(w, r)
			if err == nil {
				result, err = call(req)
			}
			respond(w, result, err)
		})
	}
	return mux
}

// A request is a call on one plan. Each route reads the fields of the body that concern it.
type request struct {
	*http.Request
	*site
	body struct {
		Edits   []flow.Edit
		Outputs map[string]json.RawMessage
		Box     int
		// Seen is the digest or the revision that the person was shown.
		Seen                                                                            string
		Base, Draft, Step, Path, Message, Role, Entry, Text, Revision, Parent, Overrule string
		Commit, Undo, Now                                                               bool
	}
}

func (c *catalogue) read(w http.ResponseWriter, r *http.Request) (_ *request, err error) {
	req := &request{Request: r}
	if req.site, err = c.site(r); err != nil {
		return nil, err
	}
	// An edit holds a file twice.
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, 8*plan.MaxFileSize))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&req.body); err != nil && !errors.Is(err, io.EOF) {
		return nil, usage("usage", "send one JSON object", "the request cannot be read: %v", err)
	}
	return req, nil
}

// respond gives {result, error}. A refusal may come with a result, such as the draft that was kept.
func respond(w http.ResponseWriter, result any, err error) {
	if err == nil {
		writeJSON(w, http.StatusOK, map[string]any{"result": result})
		return
	}
	failure, typed := errors.AsType[*flow.Error](err)
	if !typed {
		failure = flow.NewError(flow.IO, "io", "try again", "%v", err)
	}
	status := map[flow.Kind]int{
		flow.Invalid: http.StatusUnprocessableEntity, flow.Usage: http.StatusBadRequest, flow.Conflict: http.StatusConflict,
		flow.NotAllowed: http.StatusForbidden, flow.IO: http.StatusInternalServerError,
	}[failure.Kind]
	writeJSON(w, status, map[string]any{"result": result, "error": failure})
}

func writeError(w http.ResponseWriter, status int, failure *flow.Error) {
	writeJSON(w, status, map[string]any{"error": failure})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the page has gone
}
