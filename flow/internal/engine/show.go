package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// Shown is one thing in a plan.
type Shown struct {
	Revision string `json:"revision"`
	// Kind is "file", "step", "requirement", "standard", "words" or "entry".
	Kind string `json:"kind"`
	ID   string `json:"id,omitempty"`
	Path string `json:"path"`
	Line int    `json:"line"`
	// Archived is set for a step or a requirement that is in the archive at Path.
	Archived bool `json:"archived,omitempty"`
	// Text is the whole file for a file or a step, and otherwise the item's own text.
	Text  string      `json:"text"`
	Step  *StepDetail `json:"step,omitempty"`
	Entry *Entry      `json:"entry,omitempty"`
	// Digest names a step or a requirement as it is shown here.
	Digest string `json:"digest,omitempty"`
	// Trace follows the user's words to requirements and decisions, and requirements to their steps and proofs.
	Trace []Traced `json:"trace,omitempty"`
}

// A StepDetail is all that flow reads in a step.
type StepDetail struct {
	Step
	Why        string          `json:"why"`
	Kind       plan.Kind       `json:"kind"`
	NeededBy   []string        `json:"needed_by"`
	Parts      []string        `json:"parts,omitempty"`
	Checks     []plan.Check    `json:"checks"`
	Run        string          `json:"run,omitempty"`
	Watch      []string        `json:"watch"`
	Acceptance []plan.Box      `json:"acceptance"`
	Loop       *plan.Loop      `json:"loop,omitempty"`
	Round      int             `json:"round,omitempty"`
	Output     json.RawMessage `json:"output,omitempty"`
	Proof      *plan.Proof     `json:"proof,omitempty"`
}

// Traced is one link in the chain from words to proof.
type Traced struct {
	// Kind is "words", "requirement", "decision" or "step".
	Kind  string      `json:"kind"`
	ID    string      `json:"id"`
	Text  string      `json:"text"`
	State string      `json:"state,omitempty"`
	Proof *plan.Proof `json:"proof,omitempty"`
	Depth int         `json:"depth"`
	// Evidence is the grade of a step that is done, or of a requirement's weakest.
	Evidence plan.Grade `json:"evidence,omitempty"`
	// Verdict is the entry that stands on a requirement.
	Verdict *plan.Entry `json:"verdict,omitempty"`
}

// Show returns a step, an item or an entry by its id, or a plan file by its path. at is a revision, or "" for now.
func (e *Engine) Show(ctx context.Context, name, at string) (*Shown, error) {
	var shown *Shown
	err := e.viewRecorded(ctx, func(tx *planTx) error {
		v, err := tx.at(at)
		if err != nil {
			return err
		}
		states, claims, err := tx.states(plan.Given{})
		if err != nil {
			return err
		}
		packed := v.plan
		v, unpacked, err := v.withArchived(name)
		if err != nil {
			return err
		}
		defer func() { shown.inArchive(packed, unpacked) }()
		if v.plan != tx.plan {
			states, claims = v.plan.States(plan.Given{}), nil
		}
		shown = &Shown{Revision: v.revision, Kind: "file", Line: 1, Digest: states.Digest(name)}
		if step := v.plan.Step(name); step != nil {
			shown.Kind, shown.ID, shown.Path = "step", step.ID, step.Path
			shown.Step = detail(v.plan, step, describeStep(step, states, claims), states)
		} else if f := v.plan.File(pathAsInPlan(v.plan, strings.TrimPrefix(name, tx.planPrefix()))); f != nil {
			shown.Path = f.Path
		} else if !shown.item(v.plan, name, states) {
			return fault.New(fault.Usage, fault.NoStep, cmp.Or(tx.hintOtherPlan(name), words.DidYouMean(v.plan.NearestStep(name), "`{flow status}` lists the steps and requirements")), "%q is not a step, an item, an entry or a file of the plan", name)
		} else {
			return nil
		}
		data, err := v.read(shown.Path)
		shown.Text = markdown.Decode(data)
		return err
	})
	if err != nil {
		return nil, err
	}
	return shown, nil
}

func detail(p *plan.Plan, step *plan.Step, summary Step, states *plan.States) *StepDetail {
	d := &StepDetail{Step: summary, Why: states.Reason(step), Kind: step.Kind, NeededBy: []string{}, Checks: orEmpty(step.Checks), Run: step.Run,
		Watch: orEmpty(step.Watch), Acceptance: orEmpty(step.Boxes), Loop: step.Loop, Round: step.Round, Output: step.Output, Proof: step.Proof}
	for _, user := range p.Users(step) {
		d.NeededBy = append(d.NeededBy, user.ID)
	}
	for _, part := range step.Parts() {
		d.Parts = append(d.Parts, part.ID)
	}
	d.NeededBy = slices.Compact(d.NeededBy)
	return d
}

func (shown *Shown) item(p *plan.Plan, id string, states *plan.States) bool {
	if m := p.Memo(id); m != nil {
		shown.Kind, shown.ID, shown.Path, shown.Line, shown.Text, shown.Entry = "entry", id, m.File, m.Line, m.Text, new(describeEntry(m))
		return true
	}
	item := p.Item(id)
	if item == nil {
		return false
	}
	shown.ID, shown.Line, shown.Text = id, item.At.Line, item.Text
	if item.Inherited() {
		shown.inherited(p, item)
		return true
	}
	switch id[0] {
	case 'S':
		shown.Kind, shown.Path = "standard", PathOf(p, plan.StandardsFile)
	case 'R':
		shown.Kind, shown.Path = "requirement", PathOf(p, plan.GoalFile)
		for _, said := range slices.Compact(slices.Sorted(slices.Values(plan.Claims(item.Text)))) {
			if v := p.Item(said); v != nil {
				shown.Trace = append(shown.Trace, Traced{Kind: "words", ID: v.ID, Text: v.Text})
			}
		}
		shown.traceRequirement(p, id, states, min(len(shown.Trace), 1))
	default:
		shown.Kind, shown.Path = "words", PathOf(p, plan.VoiceFile)
		shown.Trace = []Traced{{Kind: "words", ID: id, Text: item.Text}}
		for _, claimant := range p.Claimants()[id] {
			if m := p.Memo(claimant); m != nil {
				shown.Trace = append(shown.Trace, Traced{Kind: "decision", ID: m.ID, Text: m.Text, Depth: 1})
			} else {
				shown.traceRequirement(p, claimant, states, 1)
			}
		}
	}
	return true
}

func (shown *Shown) traceRequirement(p *plan.Plan, id string, states *plan.States, depth int) {
	all := states.Requirements()
	r := all[slices.IndexFunc(all, func(r plan.Requirement) bool { return r.ID == id })]
	shown.Trace = append(shown.Trace, Traced{Kind: "requirement", ID: id, Text: r.Text, State: r.State, Depth: depth, Evidence: r.Evidence})
	if m := states.VerdictOn(r); m != nil {
		shown.Trace[len(shown.Trace)-1].Verdict = m.Entry
	}
	for _, stepID := range r.Steps {
		step := p.Step(stepID)
		traced := Traced{Kind: "step", ID: step.ID, Text: step.Title, State: string(states.Of(step)), Depth: depth + 1}
		if step.Status == plan.MarkedDone {
			traced.Proof = step.Proof
		}
		if states.Of(step) == plan.Done {
			traced.Evidence = step.Grade()
		}
		shown.Trace = append(shown.Trace, traced)
	}
}
