package engine

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// SketchOptions say what to suppose. The zero value gives the plan as it is.
type SketchOptions struct {
	// Draft is an open draft to lay over the plan. A stale one is carried over, as far as that is clean.
	Draft string
	// Edits are made on top of that.
	Edits []Edit
	// Outputs are given to [Engine.Eval], on the plan with those changes. One whose step has gone, or is a gate, is left out.
	Outputs map[string]json.RawMessage
	// Show is the path of a plan file whose text is wanted.
	Show string
	// Search are words to look for in the steps.
	Search string
	// KeepClashes keeps a write that conflicts with the plan in the sketch, for an editor that must lose no typing.
	KeepClashes bool
	// SkipUnconfirmed leaves hand edits out of the Diagnostics. Finding them means loading the plan twice.
	SkipUnconfirmed bool
}

// A Sketch is what some changes would make of the plan as it is now.
type Sketch struct {
	*Preview
	// Before is the plan without them.
	Before *plan.Plan
	// Files are the files that they change, with nil for one that they delete.
	Files map[string][]byte
	// Review is the draft that they would make, without an ID. It is nil if they change nothing.
	Review *Review
	// Failed are the edits that could not be made, by their index. They were left out, unless they have Clashes.
	Failed map[int]*fault.Error
	// Clashes are those of each write that conflicts with the plan, under KeepClashes. Until one is settled, the sketch has the write's text there.
	Clashes map[int][]Clash
	// Tried is what the Outputs lead to, or nil if there are none.
	Tried *Status
	// Text is that of the file to Show, with the changes. It is "" if the plan has no such file.
	Text string
	// Shown is that file's path, which is a new one if its step has been renamed.
	Shown string
	// Fields are its step's keys, "title" and "boxes", as plain text with one value on each line. They are nil if it is no step, or is broken.
	Fields map[string]string
	// Found has the ids of the steps with all the words of Search, each with a line that matches.
	Found map[string]string
}

// Sketch validates changes without keeping them, and runs no command. [Proposal] takes the same edits.
func (e *Engine) Sketch(ctx context.Context, opts SketchOptions) (*Sketch, error) {
	var sketch *Sketch
	run := e.viewRecorded // edits are proposed later, on the revision that this hands out
	if len(opts.Edits) == 0 {
		run = func(ctx context.Context, fn func(*planTx) error) error { return e.view(ctx, fn, withIndex) }
	}
	err := run(ctx, func(tx *planTx) (err error) {
		if sketch, err = tx.sketch(opts); err != nil {
			return err
		}
		if sketch.Preview, err = tx.preview(sketch.Files, opts.SkipUnconfirmed); err != nil {
			return err
		}
		data, err := tx.current().read(sketch.Shown)
		if err != nil {
			return err
		}
		sketch.Text, sketch.Found = markdown.Decode(data), tx.searchSteps(opts.Search)
		if f := tx.plan.File(sketch.Shown); f != nil && f.Step != nil {
			sketch.Fields = fieldsOf(f.Step, data)
		}
		outputs := maps.Clone(opts.Outputs)
		maps.DeleteFunc(outputs, func(id string, _ json.RawMessage) bool { return tx.plan.Step(id) == nil || tx.plan.Step(id).Gate != "" })
		if len(outputs) > 0 {
			sketch.Tried, err = tx.eval(outputs)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return sketch, nil
}

func (tx *planTx) sketch(opts SketchOptions) (*Sketch, error) {
	sketch := &Sketch{Before: tx.plan, Files: map[string][]byte{}}
	ed := &edit{planTx: tx, draft: tx.newDraft(""), base: tx.current()}
	if err := ed.startFromDraft(opts.Draft); err != nil {
		return nil, err
	}
	var err error
	if sketch.Failed, sketch.Clashes, err = ed.applyEdits(opts.Edits, opts.KeepClashes); err != nil {
		return nil, err
	}
	sketch.Shown = ed.pathNow(opts.Show)
	d := ed.draft
	if len(d.Files) == 0 {
		return sketch, nil
	}
	for file, c := range d.Files {
		sketch.Files[file] = c.New
	}
	if _, err := tx.validate(d, ed.base); err != nil {
		return nil, err
	}
	if err := tx.excuseRestoring(d); err != nil {
		return nil, err
	}
	sketch.Review = &Review{MustNots: tx.mustNots()}
	if sketch.Review.Diff, err = tx.diff(d); err != nil {
		return nil, err
	}
	if sketch.Review.Draft, err = tx.describe(d); err != nil {
		return nil, err
	}
	sketch.Review.ID = ""
	return sketch, nil
}

// excuseRestoring keeps a person from being told that they loosen the plan, when they only take back an unconfirmed hand edit.
func (tx *planTx) excuseRestoring(d *draft) error {
	if d.byAgent() || d.Class != plan.ProtectedClass {
		return nil
	}
	b, err := tx.baseline()
	if err != nil {
		return err
	}
	confirmed, err := b.version()
	if confirmed == nil {
		return err
	}
	for i, effect := range d.Effects {
		if c := d.Files[effect.File]; c != nil && c.New != nil {
			if was, err := confirmed.read(effect.File); err == nil && sameText(was, c.New) {
				d.Effects[i].Loosens = false
			}
		}
	}
	return nil
}

// startFromDraft starts from a stored draft's files, taking its own version of one that conflicts.
func (ed *edit) startFromDraft(id string) error {
	if id == "" {
		return nil
	}
	d, err := ed.loadDraft(id)
	if err != nil {
		return err
	}
	if err := d.mustBeOpen(); err != nil {
		return err
	}
	ed.draft.Authors = d.Authors
	for file, c := range d.Files {
		theirs, err := ed.base.read(file)
		if err != nil {
			return err
		}
		merged, conflict := applyChange(file, c, theirs)
		if conflict > 0 {
			merged = c.New
		}
		if pathProblem(file) == "" && !sameFile(theirs, merged) {
			ed.draft.Files[file] = &Change{Old: theirs, New: merged, Sealed: c.Sealed}
		}
	}
	return nil
}

// Diff returns the unified diff that leads from one revision to another; "" stands for now.
func (e *Engine) Diff(ctx context.Context, from, to string) (diff string, err error) {
	err = e.view(ctx, func(tx *planTx) error {
		if to == "" {
			to = tx.revision
		}
		diff, err = tx.diff(&draft{Base: from, Revision: to})
		return err
	})
	return diff, err
}
