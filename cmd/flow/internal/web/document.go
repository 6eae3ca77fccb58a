package web

import (
	"encoding/json"
	"slices"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A document is one plan file, as the page's edits leave it.
type document struct {
	Path string `json:"path"`
	Text string `json:"text"`
	HTML string `json:"html"`
	Step *facts `json:"step"`
	// Fields are a step's, unless its file is broken.
	Fields []field `json:"fields,omitempty"`
}

// facts are what flow reads in a step, and makes of it.
type facts struct {
	// Why is the start of a chain of so many Links, which ends in the Causes.
	Why    []plan.Reason   `json:"why"`
	Links  int             `json:"links"`
	Causes []plan.Reason   `json:"causes"`
	Serves []string        `json:"serves"`
	Checks []plan.Check    `json:"checks"`
	Run    string          `json:"run,omitempty"`
	Role   string          `json:"role,omitempty"`
	Watch  []string        `json:"watch,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`
	Proof  *plan.Proof     `json:"proof,omitempty"`
	Log    string          `json:"log,omitempty"`

	PersonsPart *plan.PersonsPart `json:"persons_part,omitempty"`
}

func (r *request) document() (any, error) {
	sketch, err := r.sketch(flow.SketchOptions{Show: r.body.Path})
	if err != nil {
		return nil, err
	}
	file := sketch.Plan.File(sketch.Shown)
	if file == nil {
		return nil, usage("no-file", "it may have been removed or renamed", "%q is not a file of the plan", r.body.Path)
	}
	doc := &document{Path: file.Path, Text: sketch.Text, Fields: formOf(sketch.Fields)}
	// Typing that flow refuses stays in the editor, beside the reason.
	refused := false
	for i, edit := range r.body.Edits {
		if edit.Op == "write" && (edit.Path == file.Path || edit.Path == r.body.Path) {
			if refused = refused || sketch.Failed[i] != nil && sketch.Clashes[i] == nil; refused {
				doc.Text = edit.Text
			}
		}
	}
	parsed := markdown.Parse([]byte(doc.Text))
	doc.HTML = render(parsed.Text[parsed.Body:])
	if i := slices.IndexFunc(sketch.Plan.Steps, func(s *plan.Step) bool { return s.Path == file.Path }); i >= 0 {
		doc.Step = factsOf(sketch.Plan.Steps[i], sketch.States)
		doc.Step.PersonsPart = sketch.States.PersonsPart(sketch.Plan.Steps[i])
		doc.Step.Log = r.engine.LastLog(sketch.Plan.Steps[i].ID)
	}
	return doc, nil
}

func factsOf(step *plan.Step, states *plan.States) *facts {
	const mostReasons = 40
	why := states.Why(step)
	causes := states.Causes(why)
	f := &facts{Why: why[:min(len(why), mostReasons)], Links: len(why), Causes: causes[:min(len(causes), mostReasons)],
		Serves: []string{}, Checks: append([]plan.Check{}, step.Checks...), Run: step.Run, Role: step.Role, Watch: step.Watch, Output: step.Output}
	if step.Status == plan.MarkedDone {
		f.Proof = step.Proof
	}
	for _, ref := range step.Serves {
		f.Serves = append(f.Serves, ref.ID)
	}
	return f
}
