package web

import (
	"cmp"
	"maps"
	"slices"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/gates"
)

type node struct {
	ID     string     `json:"id"`
	Title  string     `json:"title"`
	Path   string     `json:"path"`
	State  plan.State `json:"state"`
	Kind   plan.Kind  `json:"kind"`
	Gate   gates.Gate `json:"gate,omitempty"`
	Value  *bool      `json:"value,omitempty"`
	Boxes  int        `json:"boxes,omitempty"`
	Ticked int        `json:"ticked,omitempty"`
	Labels []string   `json:"labels,omitempty"`
	// Command is set for a step whose output is one command's {ok, exit, data}.
	Command bool `json:"command,omitempty"`
	// Evidence is the grade of a step that is done.
	Evidence     plan.Grade `json:"evidence,omitempty"`
	TestsChanged bool       `json:"tests_changed,omitempty"`
	// Reason is given for the states that someone may have to act on.
	Reason string   `json:"reason,omitempty"`
	Errors []string `json:"errors,omitempty"`
	// Change is "added", "changed" or "removed".
	Change string `json:"change,omitempty"`
	// Held is set when the step is drawn as it was before its file broke.
	Held bool `json:"held,omitempty"`
}

type edge struct {
	From  string          `json:"from"`
	To    string          `json:"to"`
	Field string          `json:"field,omitempty"`
	Is    gates.Predicate `json:"is,omitempty"`
	// Part is set on the edge from a part to its parent.
	Part bool `json:"part,omitempty"`
	// Loop is the most rounds, on an edge that leads back.
	Loop   int    `json:"loop,omitempty"`
	Round  int    `json:"round,omitempty"`
	Change string `json:"change,omitempty"`
}

// A shape is a step's node, with the edges that its file gives.
type shape struct {
	node
	edges []edge
}

func shapesOf(p *plan.Plan, states *plan.States) []shape {
	shapes := make([]shape, len(p.Steps))
	for i, step := range p.Steps {
		shapes[i] = shapeOf(step, states)
	}
	return shapes
}

func shapeOf(step *plan.Step, states *plan.States) shape {
	s := shape{node: node{ID: step.ID, Title: step.Title, Path: step.Path, State: states.Of(step), Kind: step.Kind, Gate: step.Gate, Value: states.Value(step), Boxes: len(step.Boxes)}}
	s.Labels, s.Command = step.Labels, step.Run != "" && step.Each == nil
	if s.State == plan.Done && step.Gate == "" {
		s.Evidence, s.TestsChanged = step.Grade(), step.Proof != nil && step.Proof.TestsChanged
	}
	for _, box := range step.Boxes {
		if box.Ticked {
			s.Ticked++
		}
	}
	if s.State == plan.Doing || s.State == plan.Blocked || s.State == plan.Outdated {
		s.Reason = states.Reason(step)
	}
	seen := map[edge]bool{}
	for _, need := range step.Needs {
		e := edge{From: need.Step, To: step.ID, Field: need.Field}
		if need.Is != gates.Truthy {
			e.Is = need.Is
		}
		if !seen[e] {
			s.edges, seen[e] = append(s.edges, e), true
		}
	}
	if parent := step.PartOf(); parent != nil {
		s.edges = append(s.edges, edge{From: step.ID, To: parent.ID, Part: true})
	}
	if step.Loop != nil {
		s.edges = append(s.edges, edge{From: step.ID, To: step.Loop.To, Loop: step.Loop.Max, Round: step.Round})
	}
	return s
}

func (e edge) same(other edge) bool {
	return e.From == other.From && e.To == other.To && e.Field == other.Field && e.Is == other.Is && e.Part == other.Part && (e.Loop > 0) == (other.Loop > 0)
}

// markChanges says what a sketch does to each node and edge, and brings back those that it removes.
func markChanges(shapes []shape, sketch *flow.Sketch) []shape {
	states := sketch.Before.States(plan.Given{})
	oldIDs, newIDs := map[string]string{}, map[string]string{}
	for _, effect := range sketch.Review.Effects {
		if effect.Was != "" {
			oldIDs[effect.Step], newIDs[effect.Was] = effect.Was, effect.Step
		}
	}
	// A renamed step is drawn once, with the edges that it had.
	shapeBefore := func(step *plan.Step) shape {
		s := shapeOf(step, states)
		for k, e := range s.edges {
			s.edges[k].From, s.edges[k].To = cmp.Or(newIDs[e.From], e.From), cmp.Or(newIDs[e.To], e.To)
		}
		return s
	}
	for i := range shapes {
		s := &shapes[i]
		var was shape
		if step := sketch.Before.Step(cmp.Or(oldIDs[s.ID], s.ID)); step == nil {
			s.Change = "added"
		} else if was = shapeBefore(step); sketch.Files[s.Path] != nil {
			s.Change = "changed"
		}
		for k, e := range s.edges {
			if !slices.ContainsFunc(was.edges, e.same) {
				s.edges[k].Change = "added"
			}
		}
		s.edges = append(s.edges, removed(slices.DeleteFunc(was.edges, func(e edge) bool { return slices.ContainsFunc(s.edges, e.same) }))...)
	}
	for i, step := range sketch.Before.Steps {
		if sketch.Plan.Step(step.ID) == nil && newIDs[step.ID] == "" {
			s := shapeBefore(step)
			s.Change, s.edges = "removed", removed(s.edges)
			shapes = slices.Insert(shapes, min(i, len(shapes)), s)
		}
	}
	return shapes
}

func removed(edges []edge) []edge {
	for i := range edges {
		edges[i].Change = "removed"
	}
	return edges
}

// keepGood draws a step whose file is broken as it last was, so that the graph does not jump while someone types.
// The rest stays live.
func (s *site) keepGood(shapes []shape, sketch *flow.Sketch) []shape {
	broken := map[string]bool{}
	for _, d := range sketch.Before.Diagnostics {
		if d.Blocks(plan.Drawing) {
			broken[d.File] = true
		}
	}
	// WORKFLOW.md brings steps into the plan, and gives some their edges.
	workflow := sketch.Before.Document(plan.WorkflowFile)
	listBroken := !sketch.Before.Exists() || workflow != nil && broken[workflow.Path] && sketch.Files[workflow.Path] == nil
	var last map[string]shape
	if kept := s.good.Load(); kept != nil {
		last = *kept
	}
	good := make(map[string]shape, len(shapes))
	for i, now := range shapes {
		was, known := last[now.ID]
		step := sketch.Plan.Step(now.ID)
		if known && now.Change == "" && (broken[now.Path] || listBroken && !step.NeedsGiven && !slices.Equal(was.edges, now.edges)) {
			shapes[i], shapes[i].Held = was, true
			if broken[now.Path] { // its state is the one that every command gives
				shapes[i].State, shapes[i].Reason, shapes[i].Evidence = now.State, now.Reason, now.Evidence
			}
		}
		if known || !broken[now.Path] {
			good[now.ID] = shapes[i]
		}
	}
	if listBroken {
		for _, id := range slices.Sorted(maps.Keys(last)) {
			if _, drawn := good[id]; !drawn {
				gone := last[id]
				gone.Held = true
				shapes, good[id] = append(shapes, gone), gone
			}
		}
	}
	if len(sketch.Files) == 0 && sketch.Tried == nil {
		s.good.Store(&good)
	}
	return shapes
}
