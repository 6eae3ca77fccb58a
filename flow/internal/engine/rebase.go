package engine

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// Rebase carries a stale draft onto the current revision by a three-way merge, and validates it there.
// Approvals survive if the draft's own changes and its class are as they were. On a conflict, nothing changes.
func (e *Engine) Rebase(ctx context.Context, id string) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "rebase", id)
	}
	return e.withDraft(ctx, id, func(tx *planTx, d *draft) error {
		if err := d.mustBeOpen(); err != nil {
			return err
		}
		if d.Base != tx.revision {
			if err := tx.rebase(d); err != nil {
				return err
			}
		}
		return d.invalidError()
	})
}

func (tx *planTx) rebase(d *draft) error {
	before, substance := d.standing(), d.approvedContent()
	if err := d.moveTo(tx.current()); err != nil {
		return err
	}
	if len(d.Files) == 0 && len(d.Refused) == 0 {
		d.Revision, d.Effects, d.Diagnostics = tx.revision, nil, nil
		d.note("the plan has these changes already")
		return tx.history.Put(tx.closingRecords(d))
	}
	if _, err := tx.validate(d, tx.current()); err != nil {
		return err
	}
	unchanged := d.approvedContent() == substance
	for _, v := range before {
		// A rejection must still count after a rebase.
		if v.Digest = d.Digest; unchanged || !v.Approve {
			d.Verdicts = append(d.Verdicts, v)
		}
	}
	return tx.save(d)
}

// approvedContent is what an approval was given for: the lines that the draft adds and removes, its class, and what it loosens.
// The ids and times that flow puts in entries and proofs are not part of it.
func (d *draft) approvedContent() string {
	var b strings.Builder
	b.WriteString(string(d.Class) + "\n")
	for _, e := range d.Effects {
		if e.Loosens && e.Entry == "" {
			b.WriteString(e.Text + "\n")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(d.Files)) {
		c := d.Files[path]
		b.WriteString(path + "\n")
		if c.appends(path) {
			added := plan.Parse(path, []byte(c.appended()))
			b.Write(added.Prose[:])
			for _, e := range added.Entries {
				fmt.Fprintf(&b, "%q\n", []string{string(e.Kind), e.Step, e.Ref, e.Source, e.Text})
			}
			continue
		}
		_, hunks, _ := bytes.Cut([]byte(revision.Unified(path, readable(c.Old), readable(c.New))), []byte("\n@@"))
		var lines []string
		for line := range strings.Lines(string(hunks)) {
			if c.Sealed && strings.HasPrefix(line, "+proof") {
				continue
			}
			if (line[0] == '+' || line[0] == '-') && strings.Trim(line[1:], "-\r\n") != "" {
				lines = append(lines, strings.TrimRight(line, "\r\n"))
			}
		}
		b.WriteString(strings.Join(lines, "\n"))
	}
	return b.String()
}

// moveTo merges the draft's changes into another version of the plan, and makes that its base.
func (d *draft) moveTo(base *version) error {
	files := map[string]*Change{}
	var conflicts []plan.Diagnostic
	for path, c := range d.Files {
		theirs, err := base.read(path)
		if err != nil {
			return err
		}
		merged, line := applyChange(path, c, theirs)
		if d.Blind && d.Base == base.revision {
			merged, line = c.New, 0
		} else if d.Blind && theirs != nil && !sameFile(theirs, c.New) {
			line = 1
		}
		if line > 0 {
			conflicts = append(conflicts, failure("conflict", path, plan.Pos{Line: line, Column: 1}, "this is the line as the plan has it now", "the draft and the plan both changed this"))
		} else if !sameFile(merged, theirs) || pathProblem(path) != "" {
			files[path] = &Change{Old: theirs, New: merged, Sealed: c.Sealed, ModeFrom: c.ModeFrom}
		}
	}
	if conflicts != nil {
		conflicts = quoteSource(conflicts, base.read)
		return fault.With(fault.New(fault.Conflict, fault.MergeConflict, phrase.Of("`{flow diff %s}` shows the draft; write that file anew from what the plan has now, and `{flow propose --amend %s --base %s --put PATH=FILE}`", d.ID, d.ID, base.revision),
			"draft %s conflicts with the plan in %s, and nothing was written", d.ID, conflicts[0].File), conflicts)
	}
	d.Files, d.Base, d.Blind = files, base.revision, false
	return nil
}
