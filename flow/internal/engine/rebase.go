package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// Rebase carries a stale draft onto the current revision by a three-way merge, and validates it there.
// Approvals survive if the draft's own changes, its class and the requirements that its steps serve are as they were.
// On a conflict, nothing changes. It also brings a draft from another git branch to the one that is checked out.
func (e *Engine) Rebase(ctx context.Context, id string) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "rebase", id)
	}
	return e.RebaseWith(ctx, id, RebaseOptions{})
}

func (tx *planTx) rebaseStored(d *draft) error {
	if err := d.mustBeOpen(); err != nil {
		return err
	}
	moves := tx.madeElsewhere(d)
	if err := tx.bringHere(d); err != nil {
		return err
	}
	if moves || d.Base != tx.revision {
		if err := tx.rebase(d); err != nil {
			return err
		}
	}
	return d.invalidError()
}

func (tx *planTx) rebase(d *draft) error {
	if err := cmp.Or(tx.mustBelongHere(d), tx.mustNotBeUndone(d)); err != nil {
		return err
	}
	before, substance, oldBase := d.standing(), d.approvedContent(), d.Base
	if err := d.moveTo(tx.current()); err != nil {
		return err
	}
	if len(d.Files) == 0 && len(d.Refused) == 0 {
		d.Revision, d.Effects, d.Diagnostics = tx.revision, nil, nil
		d.note("the plan has these changes already")
		return tx.history.Put(tx.closingRecords(d))
	}
	after, err := tx.validate(d, tx.current())
	if err != nil {
		return err
	}
	unchanged := d.approvedContent() == substance
	if unchanged && slices.ContainsFunc(before, func(v panel.Verdict) bool { return v.Approve }) {
		if changed := tx.requirementsChangedSince(oldBase, d.served(tx.plan, after)); len(changed) > 0 {
			unchanged = false
			d.note("its approvals no longer count, because its steps serve %s, which changed after they were given", words.List(changed))
		}
	}
	for _, v := range before {
		// A rejection must still count after a rebase.
		if v.Digest = d.Digest; unchanged || !v.Approve {
			d.Verdicts = append(d.Verdicts, v)
		}
	}
	return tx.save(d)
}

// served returns the requirements that the draft's steps serve in any of the plans.
func (d *draft) served(plans ...*plan.Plan) (ids []string) {
	affected := map[string]bool{}
	for _, e := range d.Effects {
		affected[e.Step] = affected[e.Step] || e.Entry == ""
	}
	for _, p := range plans {
		for _, step := range p.Steps {
			if affected[step.ID] {
				for _, ref := range step.Serves {
					ids = append(ids, ref.ID)
				}
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// requirementsChangedSince returns those of the requirements that said something else at a revision: all, if it cannot be read.
func (tx *planTx) requirementsChangedSince(rev string, ids []string) []string {
	if len(ids) == 0 {
		return nil
	}
	then, err := tx.at(rev)
	return slices.DeleteFunc(ids, func(id string) bool { return err == nil && then.plan.Item(id).SameAs(tx.plan.Item(id)) })
}

// approvedContent is what an approval was given for: the lines that the draft adds and removes, its class, and what it loosens.
// The ids and times that flow puts in entries and proofs are not part of it.
func (d *draft) approvedContent() string {
	var b strings.Builder
	b.WriteString(string(d.Class) + "\n")
	if d.Code != nil {
		b.WriteString(d.Code.Sum + "\n")
	}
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
				if d.Code != nil && e.Kind == plan.Result {
					continue // a better summary of the same code gets no second try
				}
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
		return fault.With(fault.New(fault.Conflict, fault.MergeConflict, phrase.Of("`{flow diff %s}` shows the draft; make the change again on the file as it is now, and send it with `{flow propose --amend %s --base %s --put PATH=FILE}`", d.ID, d.ID, base.revision),
			"draft %s conflicts with the plan in %s, and nothing was written", d.ID, conflicts[0].File), conflicts)
	}
	d.Files, d.Base, d.Blind = files, base.revision, false
	return nil
}
