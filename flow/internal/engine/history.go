package engine

import (
	"context"
	"errors"
	"time"

	"github.com/flow/flow/flow/internal/fault"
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
			revisions[i] = Revision{Revision: e.Revision, Parent: e.Parent, Time: e.Time, Author: e.Author, Agent: e.Agent,
				Message: e.Message, Draft: e.Draft, Approvers: orEmpty(e.Approvers), Files: orEmpty(e.Paths)}
		}
		return err
	})
	return revisions, err
}

// Revert makes the plan's files what they were at a revision, as a new revision. It is a shortcut,
// so an agent's revert needs whatever approval its changes do.
func (e *Engine) Revert(ctx context.Context, rev string) (*Draft, error) {
	return e.revert(ctx, rev, nil)
}

// RevertSeen is [Engine.Revert] for someone who was shown the plan at the revision seen, and refuses if it has changed since.
func (e *Engine) RevertSeen(ctx context.Context, rev, seen string) (*Draft, error) {
	return e.revert(ctx, rev, &seen)
}

func (e *Engine) revert(ctx context.Context, rev string, seen *string) (*Draft, error) {
	if rev == "" {
		return nil, fault.New(fault.Usage, fault.BadUsage, "`{flow log}` lists the revisions", "name the revision to go back to")
	}
	return e.shortcut(ctx, "revert to "+rev, func(ed *edit) error {
		if seen != nil && *seen != ed.revision {
			return fault.New(fault.Conflict, fault.Stale, "nothing was written; read the change again", "the plan has changed since this was shown")
		}
		return ed.goBackTo(rev)
	})
}

func (ed *edit) goBackTo(rev string) error {
	then, err := ed.at(rev)
	if err != nil {
		return err
	}
	if ed.draft.Files, err = changesBetween(ed.base, then); err != nil {
		return err
	}
	ed.sealAsHistory()
	if log, _ := ed.history.Log(1); then.revision == ed.revision && len(log) > 0 && log[0].Parent != "" {
		ed.draft.note("the plan is at that revision; to undo it, revert to the one before: {flow revert %s}", log[0].Parent)
	}
	return nil
}

// sealAsHistory is for a draft that brings earlier versions back. Their proofs are the history's, not the caller's.
func (ed *edit) sealAsHistory() {
	for path, c := range ed.draft.Files {
		c.Sealed = true
		// A step that was only unlinked is still there, and linking it again is enough.
		if data, err := ed.disk.Read(path); c.Old == nil && err == nil && sameFile(data, c.New) {
			delete(ed.draft.Files, path)
		}
	}
}

func changesBetween(before, after *version) (map[string]*Change, error) {
	files := map[string]*Change{}
	for _, path := range changedPaths(manifestOf(before.plan), manifestOf(after.plan)) {
		old, err := before.read(path)
		if err != nil {
			return nil, err
		}
		files[path] = &Change{Old: old}
		if files[path].New, err = after.read(path); err != nil {
			return nil, err
		}
	}
	return files, nil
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
