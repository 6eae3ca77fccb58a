package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/flow/flow/flow/internal/draw"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/gates"
)

// A Status is the state of a plan's steps and requirements.
type Status struct {
	Revision     string             `json:"revision"`
	Title        string             `json:"title"`
	Steps        []Step             `json:"steps"`
	Requirements []plan.Requirement `json:"requirements"`
	// Unmet are the ids of the requirements that are open or unserved, or that the judge is yet to see. Idle is never "finished" while there is one.
	Unmet []string `json:"unmet"`
	// Archived is how many steps are archived, and so not among Steps.
	Archived int `json:"archived,omitempty"`
	// Idle is set when no step can be taken up: "finished", "wait" or "needs-person".
	Idle string `json:"idle,omitempty"`
	// Notes are what deserves attention, such as open drafts and questions.
	Notes []string `json:"notes"`
	// NotesWording is what those of the Notes that have a template were made from.
	NotesWording []phrase.Text `json:"notes_wording,omitempty"`
}

// A Step is one step as it stands.
type Step struct {
	ID    string     `json:"id"`
	Title string     `json:"title"`
	State plan.State `json:"state"`
	Needs []string   `json:"needs"`
	// Value is a gate's value once it has one.
	Value  *bool      `json:"value"`
	Gate   gates.Gate `json:"gate,omitempty"`
	Serves []string   `json:"serves"`
	Path   string     `json:"path"`
	Boxes  int        `json:"boxes"`
	Ticked int        `json:"ticked"`
	// Evidence is the grade of a step that is done. TestsChanged is set if its work changed tests, and the old ones fail on it.
	Evidence     plan.Grade `json:"evidence,omitempty"`
	TestsChanged bool       `json:"tests_changed,omitempty"`
	// Holder is who has claimed the step.
	Holder string `json:"holder,omitempty"`
	// Reason is why Next ranks the step where it does.
	Reason string `json:"reason,omitempty"`
	// Parent is the step that this one is a part of.
	Parent   string        `json:"parent,omitempty"`
	Priority plan.Priority `json:"priority,omitempty"`
	Labels   []string      `json:"labels,omitempty"`
	// FoundIn is the step during whose work this one came up.
	FoundIn string `json:"found_in,omitempty"`
}

func describeStep(step *plan.Step, states *plan.States, claims lease.Table) Step {
	out := Step{ID: step.ID, Title: step.Title, State: states.Of(step), Needs: make([]string, len(step.Needs)), Value: states.Value(step),
		Gate: step.Gate, Serves: make([]string, len(step.Serves)), Path: step.Path, Boxes: len(step.Boxes),
		Priority: step.Priority, Labels: step.Labels, FoundIn: step.FoundIn.ID}
	if parent := step.PartOf(); parent != nil {
		out.Parent = parent.ID
	}
	for i, need := range step.Needs {
		out.Needs[i] = need.Step
	}
	for _, need := range step.ArchivedNeeds {
		out.Needs = append(out.Needs, need.Step)
	}
	for i, ref := range step.Serves {
		out.Serves[i] = ref.ID
	}
	for _, box := range step.Boxes {
		if box.Ticked {
			out.Ticked++
		}
	}
	if out.State == plan.Done && step.Gate == "" {
		out.Evidence, out.TestsChanged = step.Grade(), step.Proof != nil && step.Proof.TestsChanged
	}
	if out.State == plan.Doing {
		out.Holder = claims[step.ID].Holder
	}
	return out
}

// Status returns every step, in the plan's order. If the plan has errors, it returns both.
func (e *Engine) Status(ctx context.Context) (*Status, error) {
	var status *Status
	err := e.viewAfterSync(ctx, (*Team).refreshBriefly, func(tx *planTx) (err error) {
		if status, err = tx.status(plan.Given{}); err != nil {
			return err
		}
		status.NotesWording = tx.waitingNotes()
		for _, note := range status.NotesWording {
			status.Notes = append(status.Notes, note.String())
		}
		status.Notes = append(status.Notes, tx.staleClaims()...)
		return tx.planErrors()
	})
	return status, err
}

// Next returns the steps that can be taken up, best first, each with the reason for its rank.
func (e *Engine) Next(ctx context.Context) (*Status, error) {
	var status *Status
	err := e.viewAfterSync(ctx, (*Team).refreshBriefly, func(tx *planTx) error {
		states, _, err := tx.states(plan.Given{})
		if err != nil {
			return err
		}
		status = tx.statusWithoutSteps(states)
		inReview := tx.inReview()
		for _, pick := range tx.rankPicks(states, inReview) {
			step := describeStep(pick.Step, states, nil)
			step.Reason = pick.Reason
			status.Steps = append(status.Steps, step)
		}
		if reason, detail := tx.idle(states, inReview); reason != "" {
			status.Idle, status.Notes = reason, append(status.Notes, detail)
			for _, note := range tx.importNotes() {
				status.Notes = append(status.Notes, note.String())
			}
		} else if warning := states.Tunnel(); warning != "" {
			status.Notes = append(status.Notes, warning)
		}
		status.Notes = append(status.Notes, tx.staleClaims()...)
		return tx.planErrors()
	})
	return status, err
}

// Eval returns the status that the plan would have if these steps had finished with these outputs. It writes nothing.
func (e *Engine) Eval(ctx context.Context, outputs map[string]json.RawMessage) (*Status, error) {
	var status *Status
	err := e.view(ctx, func(tx *planTx) (err error) {
		if status, err = tx.eval(outputs); err != nil {
			return err
		}
		return tx.planErrors()
	})
	return status, err
}

func (tx *planTx) eval(outputs map[string]json.RawMessage) (*Status, error) {
	given := plan.Given{Finished: map[string]json.RawMessage{}}
	var notes []string
	for _, id := range slices.Sorted(maps.Keys(outputs)) {
		step, err := tx.step(id)
		if err != nil {
			return nil, err
		}
		if step.Gate != "" {
			return nil, fault.New(fault.Usage, fault.BadUsage, "give the outputs of the steps that it reads", "%s is a gate, and its value is computed", id)
		}
		if gate, need := tx.plan.Unread(step, outputs[id]); gate != nil {
			notes = append(notes, fmt.Sprintf("the gate %s reads %s, which this output lacks, so it waits", gate.ID, need))
		}
		given.Finished[step.ID] = outputs[id]
	}
	status, err := tx.status(given)
	if err != nil {
		return nil, err
	}
	status.Notes = orEmpty(slices.Concat(notes, tx.plan.StringFalse(given)))
	return status, nil
}

func (tx *planTx) status(given plan.Given) (*Status, error) {
	states, claims, err := tx.states(given)
	if err != nil {
		return nil, err
	}
	status := tx.statusWithoutSteps(states)
	status.Idle, _ = tx.idle(states, tx.inReview())
	steps := tx.selectedSteps()
	if len(steps) == 0 && tx.labels != nil {
		status.Notes = append(status.Notes, tx.noneSelected())
	}
	status.Steps = make([]Step, len(steps))
	for i, step := range steps {
		status.Steps[i] = describeStep(step, states, claims)
	}
	return status, nil
}

func (tx *planTx) statusWithoutSteps(states *plan.States) *Status {
	requirements := tx.selectedRequirements(states.Requirements())
	archived, _ := tx.plan.Archived()
	return &Status{Revision: tx.revision, Title: tx.plan.Title(), Steps: []Step{}, Archived: archived, Requirements: requirements, Unmet: tx.unmet(states, requirements), Notes: []string{}}
}

// waitingNotes lists what waits for someone.
func (tx *planTx) waitingNotes() (notes []phrase.Text) {
	const largeLog = 500
	notes = tx.importNotes()
	if ids, _ := tx.history.List(openFolder); len(ids) > 0 {
		notes = append(notes, phrase.Of("%s: {flow drafts}", phrase.Count(len(ids), "open draft")))
	}
	if unconfirmed, _ := tx.unconfirmed(); len(unconfirmed) > 0 {
		notes = append(notes, phrase.Of("%s: {flow check}", phrase.Count(len(unconfirmed), "unconfirmed hand edit")))
	}
	notes = slices.Concat(notes, tx.noteOnArchive(), tx.notesOnPlans())
	if questions := len(openQuestions(tx.plan)); questions > 0 {
		notes = append(notes, phrase.Of("%s: {flow entries --kind question}", phrase.Count(questions, "open question")))
	}
	if said := len(slices.DeleteFunc(slices.Clone(tx.plan.Diagnostics), func(d plan.Diagnostic) bool { return d.Code != "unclaimed-words" })); said > 0 {
		notes = append(notes, phrase.Of("%s in VOICE.md: {flow check}", phrase.Count(said, "unclaimed item")))
	}
	if f := tx.plan.Document(plan.ProgressFile); f != nil && len(f.Entries) > largeLog && len(tx.archivable(keepEntries)) > largeLog/2 {
		notes = append(notes, phrase.Of("%s has %d entries: {flow compact}", f.Path, len(f.Entries)))
	}
	return notes
}

// Graph draws the plan, coloured by state, as "mermaid", "dot" or "svg". If the plan has errors, it returns both.
func (e *Engine) Graph(ctx context.Context, format string) (string, error) {
	render := map[string]func(*plan.Plan, *plan.States) string{"mermaid": draw.Mermaid, "dot": draw.Dot, "svg": draw.SVG}[format]
	if render == nil {
		return "", fault.New(fault.Usage, fault.BadUsage, "use mermaid, dot or svg", "%q is not a format", format)
	}
	var drawing string
	err := e.view(ctx, func(tx *planTx) error {
		states, _, err := tx.states(plan.Given{})
		if err != nil {
			return err
		}
		drawing = render(tx.plan, states)
		return tx.planErrors()
	})
	return drawing, err
}
