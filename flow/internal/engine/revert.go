package engine

import (
	"context"
	"maps"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/revision"
)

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
			return planChangedError()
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

// RevertOptions say what to take back. With none, the whole plan goes back to the revision.
type RevertOptions struct {
	// Parent makes it [Engine.RevertOnly], for the entry of the history that has this parent. A revision can be there more than once.
	Parent string
	// Path puts only this file back to how it was at the revision.
	Path string
	// DryRun changes nothing, and the result says what would change.
	DryRun bool
	// Seen is the Digest that a dry run gave. If it is given and the revert would now change anything else, nothing is written.
	Seen string
}

// RevertWith is [Engine.Revert] with options. The Digest of its result names the diff.
func (e *Engine) RevertWith(ctx context.Context, rev string, opts RevertOptions) (*Review, error) {
	if rev == "" || opts.Parent != "" && opts.Path != "" {
		return nil, fault.New(fault.Usage, fault.BadUsage, "`{flow log}` lists the revisions", "name a revision, and at most one of its parent and a file")
	}
	review := &Review{MustNots: []string{}}
	var digest string
	build := func(ed *edit) (err error) {
		if opts.Parent != "" {
			err = ed.undoRevision(rev, opts.Parent)
		} else {
			err = ed.goBackTo(rev)
		}
		if err != nil {
			return err
		}
		if opts.Path != "" {
			maps.DeleteFunc(ed.draft.Files, func(path string, _ *Change) bool { return path != opts.Path })
			ed.draft.Message = "restore " + opts.Path + " from " + rev
		}
		if review.Diff, err = ed.diff(ed.draft); err != nil {
			return err
		}
		if digest = revision.Sum([]byte(review.Diff)).String(); opts.Seen != "" && opts.Seen != digest {
			return planChangedError()
		}
		return nil
	}
	var err error
	if opts.DryRun {
		review.Draft, err = e.rehearseShortcut(ctx, "revert to "+rev, build)
	} else {
		review.Draft, err = e.shortcut(ctx, "revert to "+rev, build)
	}
	if review.Draft == nil {
		return nil, err
	}
	review.Digest = digest
	return review, err
}

// rehearseShortcut returns the draft that a shortcut would make, without an ID.
func (e *Engine) rehearseShortcut(ctx context.Context, message string, build func(*edit) error) (out *Draft, err error) {
	err = e.view(ctx, func(tx *planTx) error {
		d, err := tx.compose(message, build)
		if err == nil && len(d.Files) > 0 {
			_, err = tx.validate(d, tx.current())
		}
		if err != nil {
			return err
		}
		d.ID = ""
		out, err = tx.describe(d)
		return err
	})
	return out, err
}

func planChangedError() error {
	return fault.New(fault.Conflict, fault.Stale, "nothing was written; read the change again", "the plan has changed since this was shown")
}
