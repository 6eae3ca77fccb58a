package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/flow/flow/flow/internal/panel"
)

// RebaseOptions change how a draft is rebased.
type RebaseOptions struct {
	// Seen is the Digest of the draft as the caller read it. If it is given and the draft has changed, nothing happens.
	Seen string
	// Choices are "choose" edits for the Clashes of the draft's [Review]. Only a person can give them,
	// and so becomes one of its authors. Its approvals lapse.
	Choices []Edit
}

// RebaseWith is [Engine.Rebase] with options.
func (e *Engine) RebaseWith(ctx context.Context, id string, opts RebaseOptions) (*Draft, error) {
	if len(opts.Choices) > 0 {
		if err := e.requirePerson("choose between a draft and the plan", "make the change again on the file as it is now, and send it with `{flow propose --amend DRAFT --base REV --put PATH=FILE}`"); err != nil {
			return nil, err
		}
	}
	return e.withDraft(ctx, id, func(tx *planTx, d *draft) error {
		if err := d.mustBeAsSeen(opts.Seen); err != nil {
			return err
		}
		if len(opts.Choices) > 0 && d.open() {
			if err := tx.settle(d, choicesIn(opts.Choices)); err != nil {
				return err
			}
		}
		return tx.rebaseStored(d)
	})
}

// settle merges the draft's files with the plan's, if every clash has a choice. Otherwise the rebase reports the conflict.
func (tx *planTx) settle(d *draft, chosen choices) error {
	files, open, err := tx.mergeDraft(d, chosen)
	if err != nil || len(open) > 0 || d.Base == tx.revision {
		return err
	}
	if !d.by(tx.actor) {
		if err := tx.addAuthor(d); err != nil {
			return err
		}
	}
	d.Files, d.Blind = files, false
	d.Verdicts = slices.DeleteFunc(d.Verdicts, func(v panel.Verdict) bool { return v.Approve })
	return nil
}

// mergeDraft returns the draft's changes as they would be on the plan as it is now, and the clashes that have no choice.
func (tx *planTx) mergeDraft(d *draft, chosen choices) (files map[string]*Change, open []Clash, err error) {
	files = map[string]*Change{}
	for _, path := range slices.Sorted(maps.Keys(d.Files)) {
		theirs, err := tx.current().read(path)
		if err != nil {
			return nil, nil, err
		}
		c := *d.Files[path]
		if d.Blind { // what it started from is unknown
			c.Old = nil
		}
		merged, clashes := chosen.merge(path, &c, theirs)
		c.Old, c.New = theirs, merged
		files[path], open = &c, append(open, clashes...)
	}
	return files, open, nil
}

// describeStale says what being stale would otherwise hide: the verdicts' outcome, and the files that conflict.
func (tx *planTx) describeStale(d *draft, out *Draft) error {
	_, clashes, _ := tx.mergeDraft(d, nil) // a file that is being saved is no reason to fail
	for _, clash := range clashes {
		out.Conflicts = append(out.Conflicts, clash.Path)
	}
	out.Conflicts = slices.Compact(out.Conflicts)
	if len(d.Diagnostics) > 0 {
		out.Standing = DraftInvalid
		return nil
	}
	r, err := tx.ruleOnVerdicts(d)
	out.Standing = r.state
	return err
}
