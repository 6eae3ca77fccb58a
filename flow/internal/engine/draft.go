package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// DraftState is where a draft stands.
type DraftState string

// The states of a draft.
const (
	DraftInvalid   DraftState = "invalid"   // it adds errors; amend it
	DraftPending   DraftState = "pending"   // it waits for approval
	DraftApproved  DraftState = "approved"  // it can be committed
	DraftRejected  DraftState = "rejected"  // a rejection stands
	DraftStale     DraftState = "stale"     // the plan has changed since its base; rebase it
	DraftCommitted DraftState = "committed" // it is in the plan
	DraftDiscarded DraftState = "discarded" // it was withdrawn
)

// A Draft is a proposed change to a plan.
type Draft struct {
	// ID is "" when a shortcut found nothing to change.
	ID      string     `json:"draft"`
	Class   plan.Class `json:"class"`
	State   DraftState `json:"state"`
	Message string     `json:"message"`
	Author  string     `json:"author"`
	Agent   bool       `json:"agent"`
	Time    time.Time  `json:"time"`
	Base    string     `json:"base"`
	// Branch is the git branch that the draft was made on, if it had to wait.
	Branch string `json:"branch,omitempty"`
	// Revision is the revision that the draft made, once it is committed.
	Revision string `json:"revision,omitempty"`
	// Digest names the draft's bytes, to which verdicts are bound.
	Digest string   `json:"digest"`
	Files  []string `json:"files"`
	// Effects are what changes in the graph.
	Effects []plan.Effect `json:"effects"`
	// Diagnostics are the errors that the draft adds.
	Diagnostics []plan.Diagnostic `json:"diagnostics"`
	// Verdicts are those on the draft as it is now.
	Verdicts []panel.Verdict `json:"verdicts"`
	// Missing are the roles that gave no verdict when the review was run.
	Missing []panel.Absence `json:"missing,omitempty"`
	// Dissents are the roles whose rejection was outvoted or advisory, and has no reply yet.
	Dissents []string `json:"dissents,omitempty"`
	// Standing is, for a stale draft, the state that its errors and verdicts would otherwise give it.
	Standing DraftState `json:"standing,omitempty"`
	// Conflicts are the files in which a stale draft conflicts with the plan.
	Conflicts []string `json:"conflicts,omitempty"`
	// Awaits says what approval is missing.
	Awaits string `json:"awaits,omitempty"`
	// Overlaps are other open drafts that change the same files.
	Overlaps []Overlap `json:"overlaps"`
	// Notes are things that the author should know.
	Notes []string `json:"notes,omitempty"`
	// NotesWording is what those of the Notes that have a template were made from.
	NotesWording []phrase.Text `json:"notes_wording,omitempty"`
	// Entry is the id of the entry, or of the words, that the draft adds.
	Entry string `json:"entry,omitempty"`
}

// An Overlap is another draft that changes some of the same files.
type Overlap struct {
	Draft  string   `json:"draft"`
	Author string   `json:"author"`
	Files  []string `json:"files"`
	// Dir is the plan's folder, if the draft is in another worktree.
	Dir string `json:"dir,omitempty"`
}

// A Review is all that a reviewer needs to see of a draft.
type Review struct {
	*Draft
	// Diff is a unified diff of the draft against its base.
	Diff string `json:"diff"`
	// Code is, for an agent's finish of a step, a unified diff of its work.
	Code string `json:"code,omitempty"`
	// MustNots are what the goal forbids.
	MustNots []string `json:"must_nots"`
	// Clashes are the parts in which a stale draft conflicts with the plan.
	Clashes []Clash `json:"clashes,omitempty"`
}

// Drafts returns the drafts that are neither committed nor discarded, oldest first.
func (e *Engine) Drafts(ctx context.Context) ([]*Draft, error) {
	var drafts []*Draft
	err := e.view(ctx, func(tx *planTx) error {
		open, err := tx.openDrafts()
		drafts = make([]*Draft, len(open))
		for i := 0; i < len(open) && err == nil; i++ {
			drafts[i], err = tx.describeAmong(open[i], open)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return drafts, nil
}

// Review returns a draft with its diff.
func (e *Engine) Review(ctx context.Context, id string) (*Review, error) {
	var review *Review
	err := e.view(ctx, func(tx *planTx) error {
		d, err := tx.loadDraft(id)
		if err != nil {
			return err
		}
		review = &Review{MustNots: tx.mustNots()}
		if review.Diff, err = tx.diff(d); err == nil {
			review.Draft, err = tx.describe(d)
		}
		if err == nil {
			tx.showCode(review, d)
		}
		if err == nil && review.Conflicts != nil {
			_, review.Clashes, err = tx.mergeDraft(d, nil)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return review, nil
}

func (tx *planTx) diff(d *draft) (string, error) {
	files := d.Files
	if d.Revision != "" {
		before, err := tx.at(d.Base)
		if err != nil {
			return "", err
		}
		after, err := tx.at(d.Revision)
		if err != nil {
			return "", err
		}
		if files, err = changesBetween(before, after); err != nil {
			return "", err
		}
	}
	var b strings.Builder
	for _, path := range slices.Sorted(maps.Keys(files)) {
		b.WriteString(revision.Unified(path, readable(files[path].Old), readable(files[path].New)))
	}
	return b.String() + string(d.Patch), nil
}

func (tx *planTx) describe(d *draft) (*Draft, error) {
	var open []*draft
	if d.open() {
		var err error
		if open, err = tx.openDrafts(); err != nil {
			return nil, err
		}
	}
	return tx.describeAmong(d, open)
}

func (tx *planTx) describeAmong(d *draft, open []*draft) (*Draft, error) {
	out := &Draft{
		ID: d.ID, Class: cmp.Or(d.Class, plan.PlanClass), Message: d.Message, Author: d.Authors[0].Name, Agent: d.Authors[0].Agent, Time: d.Time,
		Base: d.Base, Revision: d.Revision, Digest: d.Digest, Files: orEmpty(slices.Sorted(maps.Keys(d.Files))), Effects: orEmpty(d.Effects),
		Diagnostics: orEmpty(d.Diagnostics), Verdicts: orEmpty(d.standing()), Overlaps: []Overlap{}, Notes: d.Notes, NotesWording: d.NotesWording, Entry: d.Entry,
	}
	if out.Branch = d.Branch; tx.madeElsewhere(d) {
		note := phrase.Of("it was made on the branch %s, and %s is checked out", d.Branch, tx.branch())
		out.Notes, out.NotesWording = append(slices.Clip(out.Notes), note.String()), append(slices.Clip(out.NotesWording), note)
	}
	if d.open() {
		open = slices.Concat(open, tx.draftsElsewhere())
	}
	for _, other := range open {
		shared := slices.DeleteFunc(slices.Clone(out.Files), func(path string) bool {
			return other.Files[path] == nil || d.Files[path].appends(path) || other.Files[path].appends(path)
		})
		if other.ID != d.ID && len(shared) > 0 {
			out.Overlaps = append(out.Overlaps, Overlap{Draft: other.ID, Author: other.Authors[0].Name, Files: shared, Dir: other.elsewhere})
		}
	}
	r, err := tx.rulingOn(d)
	out.State, out.Awaits, out.Dissents, out.Missing = r.state, r.awaits, r.dissents, d.absences()
	if r.state == DraftStale {
		err = tx.describeStale(d, out)
	}
	return out, err
}

// withDraft runs fn on a stored draft under the lock. The draft is returned also when fn refuses.
func (e *Engine) withDraft(ctx context.Context, id string, fn func(*planTx, *draft) error) (*Draft, error) {
	return e.writeDraft(ctx, func(tx *planTx) (*draft, error) {
		d, err := tx.loadDraft(id)
		if err != nil {
			return nil, err
		}
		return d, fn(tx, d)
	})
}

func (e *Engine) writeDraft(ctx context.Context, fn func(*planTx) (*draft, error)) (*Draft, error) {
	var out *Draft
	err := e.update(ctx, func(tx *planTx) error {
		d, err := fn(tx)
		if _, refused := err.(*fault.Error); d == nil || err != nil && !refused { //nolint:errorlint // refusals are never wrapped
			return err
		}
		var describeErr error
		out, describeErr = tx.describe(d)
		return cmp.Or(err, describeErr)
	})
	return out, err
}
