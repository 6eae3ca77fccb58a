package engine

import (
	"context"
	"errors"
	"time"

	"github.com/flow/flow/revision"
)

// A Revision is one entry of the plan's history.
type Revision struct {
	Revision string    `json:"revision"`
	Parent   string    `json:"parent"`
	Time     time.Time `json:"time"`
	// Author is "" for a hand edit, whose author flow cannot know.
	Author    string   `json:"author"`
	Agent     bool     `json:"agent"`
	Message   string   `json:"message"`
	Draft     string   `json:"draft,omitempty"`
	Approvers []string `json:"approvers"`
	Files     []string `json:"files"`
}

// Log returns the newest revisions, newest first; all of them if limit is 0.
// If the history is damaged, it returns what can be read and an error.
func (e *Engine) Log(ctx context.Context, limit int) ([]Revision, error) {
	var revisions []Revision
	err := e.viewRecorded(ctx, func(tx *planTx) error {
		log, err := tx.history.Log(max(limit, 0))
		if err != nil && !errors.Is(err, revision.ErrDamaged) {
			return err
		}
		revisions = make([]Revision, len(log))
		for i, e := range log {
			revisions[i] = Revision{Revision: e.Revision, Parent: e.Parent, Time: e.Time, Author: e.Author, Agent: e.Agent || e.Author == RunName,
				Message: e.Message, Draft: e.Draft, Approvers: orEmpty(e.Approvers), Files: orEmpty(e.Paths)}
		}
		return err
	})
	return revisions, err
}

// newestFirst yields what can be read of the history, and reads little more than is asked for.
func (tx *planTx) newestFirst(yield func(revision.Entry) bool) {
	for seen, limit := 0, 16; ; seen, limit = limit, limit*8 {
		log, _ := tx.history.Log(limit)
		for _, e := range log[min(seen, len(log)):] {
			if !yield(e) {
				return
			}
		}
		if len(log) < limit {
			return
		}
	}
}
