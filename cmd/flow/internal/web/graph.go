package web

import (
	"cmp"
	"slices"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// A graph is the plan as the page draws it, with some changes laid over it or none.
type graph struct {
	Revision     string               `json:"revision"`
	Title        string               `json:"title"`
	Nodes        []node               `json:"nodes"`
	Edges        []edge               `json:"edges"`
	Documents    []string             `json:"documents"`
	Requirements []plan.Requirement   `json:"requirements"`
	Diagnostics  []plan.Diagnostic    `json:"diagnostics"`
	Errors       int                  `json:"errors"`
	Roles        []string             `json:"roles"`
	Review       *flow.Review         `json:"review"`
	Failed       map[int]*flow.Error  `json:"failed"`
	Clashes      map[int][]flow.Clash `json:"clashes"`
	// Notes are about the outputs that were tried.
	Notes []string `json:"notes"`
}

// sketch leaves hand edits to the inbox. Here the page's own edits would pass for some.
func (r *request) sketch(opts flow.SketchOptions) (*flow.Sketch, error) {
	opts.Edits, opts.KeepClashes, opts.SkipUnconfirmed = r.body.Edits, true, true
	return r.engine.Sketch(r.Context(), opts)
}

func (r *request) graph() (any, error) {
	sketch, err := r.sketch(flow.SketchOptions{Draft: r.body.Draft, Outputs: r.body.Outputs})
	if err != nil {
		return nil, err
	}
	const mostDiagnostics = 500
	g := &graph{
		Revision: sketch.Revision, Title: sketch.Plan.Title(), Documents: []string{}, Roles: []string{}, Notes: []string{},
		Requirements: append([]plan.Requirement{}, sketch.States.Requirements()...), Errors: plan.Errors(sketch.Diagnostics), Review: sketch.Review, Failed: sketch.Failed, Clashes: sketch.Clashes,
	}
	listed := sketch.Diagnostics
	slices.SortStableFunc(listed, func(a, b plan.Diagnostic) int { return cmp.Compare(a.Severity, b.Severity) }) // errors first
	g.Diagnostics = listed[:min(len(listed), mostDiagnostics)]
	for _, f := range sketch.Plan.Files {
		if role := plan.RoleOf(f.Path); role != plan.StepFile && role != plan.StepsArchive && role != "" {
			g.Documents = append(g.Documents, f.Path)
		}
	}
	for _, role := range sketch.Before.Policy().Roles {
		g.Roles = append(g.Roles, role.Name)
	}

	shapes := shapesOf(sketch.Plan, sketch.States)
	if sketch.Tried != nil {
		g.Notes = sketch.Tried.Notes
		for i, step := range sketch.Tried.Steps {
			shapes[i].State, shapes[i].Value = step.State, step.Value
		}
	}
	if len(sketch.Files) > 0 {
		shapes = markChanges(shapes, sketch)
	}
	shapes = r.keepGood(shapes, sketch)
	g.draw(shapes, sketch.Diagnostics)
	return g, nil
}

func (g *graph) draw(shapes []shape, diagnostics []plan.Diagnostic) {
	errs, drawn := map[string][]string{}, make(map[string]bool, len(shapes))
	for _, d := range diagnostics {
		if d.Severity == plan.Error {
			errs[d.File] = append(errs[d.File], d.Message)
		}
	}
	g.Nodes, g.Edges = make([]node, 0, len(shapes)), make([]edge, 0, 2*len(shapes))
	for _, s := range shapes {
		s.Errors, drawn[s.ID] = errs[s.Path], true
		g.Nodes = append(g.Nodes, s.node)
	}
	for _, s := range shapes {
		for _, e := range s.edges {
			if drawn[e.From] && drawn[e.To] {
				g.Edges = append(g.Edges, e)
			}
		}
	}
}
