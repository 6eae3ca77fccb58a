package engine

import (
	"context"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// An edit builds a draft, each change on top of the one before.
type edit struct {
	*planTx
	draft *draft
	base  *version
	// entries wait until the end, so that a large PROGRESS.md is copied once.
	entries string
}

// shortcut builds a draft from the newest revision, under the lock, and commits it if it needs no approval.
func (e *Engine) shortcut(ctx context.Context, message string, build func(*edit) error) (*Draft, error) {
	return e.writeDraft(ctx, func(tx *planTx) (*draft, error) {
		d, err := tx.compose(message, build)
		if err != nil {
			return nil, err
		}
		if len(d.Files) == 0 {
			d.ID, d.Revision, d.Class = "", tx.revision, plan.ProgressClass
			return d, nil
		}
		return d, tx.submit(d)
	})
}

// compose builds a draft from the current revision.
func (tx *planTx) compose(message string, build func(*edit) error) (*draft, error) {
	if err := tx.mustBeAsSeen(); err != nil {
		return nil, err
	}
	ed := &edit{planTx: tx, draft: tx.newDraft(message), base: tx.current()}
	if err := build(ed); err != nil {
		return nil, err
	}
	if len(ed.draft.Finished) > 0 {
		ed.draft.Standards = checks.DigestStandards(tx.plan.Items(plan.StandardsFile))
	}
	return ed.draft, ed.appendEntries()
}

// read returns a file as the draft has it so far, or nil if there is none.
func (ed *edit) read(file string) ([]byte, error) {
	if c := ed.draft.Files[file]; c != nil {
		return c.New, nil
	}
	return ed.base.read(file)
}

func (ed *edit) has(file string) bool {
	if c := ed.draft.Files[file]; c != nil {
		return c.New != nil
	}
	return ed.base.plan.File(file) != nil
}

// put gives a file new bytes, or deletes it if they are nil. The file then no longer counts as written by flow.
func (ed *edit) put(file string, data []byte) error {
	old, err := ed.base.read(file)
	if err != nil {
		return err
	}
	if c := ed.draft.Files[file]; c != nil && sameFile(c.New, data) {
		return nil
	}
	ed.draft.Finished = slices.DeleteFunc(ed.draft.Finished, func(id string) bool { return id == path.Base(path.Dir(file)) })
	if ed.draft.Files[file] = (&Change{Old: old, New: data}); sameFile(old, data) && pathProblem(file) == "" {
		delete(ed.draft.Files, file)
	}
	return nil
}

// splice applies a byte-exact edit to a file.
func (ed *edit) splice(file string, fn func(*markdown.Document) ([]byte, error)) error {
	data, err := ed.read(file)
	if err != nil {
		return err
	}
	if f := ed.base.plan.File(file); f != nil && f.Irregular != "" {
		return ed.cannotEdit(file, "it is "+f.Irregular)
	}
	if data, err = fn(markdown.Parse(data)); err != nil {
		return ed.cannotEdit(file, err.Error())
	}
	previous := ed.draft.Files[file]
	if err := ed.put(file, data); err != nil {
		return err
	}
	if c := ed.draft.Files[file]; c != nil && previous != nil {
		c.Sealed, c.ModeFrom = previous.Sealed, previous.ModeFrom
	}
	return nil
}

func (tx *planTx) cannotEdit(file, why string) error {
	return fault.With(fault.New(fault.Invalid, fault.InvalidPlan, "fix the file in an editor, or with `{flow propose}`", "%s cannot be edited: %s", file, why), tx.errorsIn(file))
}

// set sets a key in a file's front matter, or deletes it if v is nil.
func (ed *edit) set(file, key string, v *markdown.Value) error {
	return ed.splice(file, func(doc *markdown.Document) ([]byte, error) {
		if v == nil {
			return doc.Delete(key)
		}
		return doc.Set(key, v)
	})
}

// setBox ticks or opens a step's box, counting from 0.
func (ed *edit) setBox(step *plan.Step, i int, ticked bool) error {
	return ed.splice(step.Path, func(doc *markdown.Document) ([]byte, error) { return doc.Tick(doc.Boxes()[i], ticked), nil })
}

// reparse reads a step as the draft has it, with the requirements that it inherits.
func reparse(was *plan.Step, file string, data []byte) *plan.Step {
	step := plan.Parse(file, data).Step
	step.Serves = was.Serves
	return step
}

// writeProof writes the proof of a step that is now at file, or removes it if nothing is left of it.
func (ed *edit) writeProof(was *plan.Step, file string, proof plan.Proof) error {
	if proof.Means = ""; proof.Asked != "" {
		data, err := ed.read(file)
		if err != nil {
			return err
		}
		if step := reparse(was, file, data); ed.plan.Asked(step) == proof.Asked {
			proof.Means = ed.plan.Means(step)
		}
	}
	v := &markdown.Value{Kind: markdown.Map}
	for _, field := range []markdown.Field{
		{Key: "asked", Value: text(proof.Asked)}, {Key: "means", Value: text(proof.Means)},
		{Key: "watched", Value: text(proof.Watched)}, {Key: "output", Value: text(proof.Output)},
		{Key: "parts", Value: text(proof.Parts)}, {Key: "tests", Value: number(proof.Tests)},
		{Key: "by", Value: text(proof.By)}, {Key: "at", Value: text(proof.At)},
		{Key: "evidence", Value: text(string(proof.Evidence))}, {Key: "because", Value: text(proof.Because)},
	} {
		if field.Value.Text != "" && (field.Key != "tests" || proof.Tests > 0) {
			v.Fields = append(v.Fields, field)
		}
	}
	if proof.TestsChanged {
		v.Fields = append(v.Fields, markdown.Field{Key: "tests_changed", Value: &markdown.Value{Kind: markdown.Bool, Text: "true"}})
	}
	if seal := proof.Sealed().Seal; seal != "" {
		v.Fields = append(v.Fields, markdown.Field{Key: "seal", Value: text(seal)})
	}
	if v.Fields == nil {
		v = nil
	}
	err := ed.set(file, "proof", v)
	if c := ed.draft.Files[file]; c != nil {
		c.Sealed = true
	}
	return err
}

// dropProof removes the proof of a step that is no longer done, and keeps only its count of tests.
func (ed *edit) dropProof(step *plan.Step) error {
	if step.Proof == nil {
		return nil
	}
	if err := ed.untickForPerson(step); err != nil {
		return err
	}
	return ed.writeProof(step, step.Path, plan.Proof{Tests: step.Proof.Tests})
}

func (ed *edit) reopen(step *plan.Step) error {
	ed.draft.Reopened = append(ed.draft.Reopened, step.ID)
	if err := ed.set(step.Path, "status", text(string(plan.Todo))); err != nil {
		return err
	}
	if err := ed.set(step.Path, "output", nil); err != nil {
		return err
	}
	return ed.dropProof(step)
}

// log adds an entry in the caller's name, and returns its id.
func (ed *edit) log(entry plan.Entry) string {
	entry.Time, entry.Author, entry.Agent = now().Format(time.RFC3339), ed.actor.Name, ed.actor.Agent
	// A run needs no review for a step that no agent worked on, but it is no person.
	entry.Agent = entry.Agent || entry.Kind == plan.Result && entry.Author == RunName
	entry.ID = entry.IDFrom(words.RandomID(7))
	if ed.entries != "" {
		ed.entries += "\n"
	}
	ed.entries += entry.Markdown()
	return entry.ID
}

func (ed *edit) logResult(step, text string) {
	ed.log(plan.Entry{Kind: plan.Result, Step: step, Text: text})
}

func (ed *edit) appendEntries() error {
	if ed.entries == "" {
		return nil
	}
	file := PathOf(ed.plan, plan.ProgressFile)
	if !ed.has(file) {
		return ed.put(file, appendTo(nil, ed.entries))
	}
	return ed.splice(file, func(doc *markdown.Document) ([]byte, error) { return doc.Append(ed.entries), nil })
}

// PathOf returns the path that a document has, or would be given.
func PathOf(p *plan.Plan, role plan.Role) string {
	if f := p.Document(role); f != nil {
		return f.Path
	}
	return string(role)
}

func text(s string) *markdown.Value { return &markdown.Value{Kind: markdown.String, Text: s} }

func number(n int) *markdown.Value {
	return &markdown.Value{Kind: markdown.Number, Text: strconv.Itoa(n)}
}

func texts(all []string) *markdown.Value {
	v := &markdown.Value{Kind: markdown.List}
	for _, s := range all {
		v.Items = append(v.Items, text(s))
	}
	return v
}
