package importer

import (
	"slices"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// makePart makes s a part of the step with this id, if the source has it and that closes no circle.
func (g *Graph) makePart(s *Step, id string, x *index) {
	switch parent := x.find(id); {
	case id == "":
	case parent == nil:
		g.note(unknownDependency, s.at, "%s is a part of %s, which is not in the source", s.ID, words.Summary(id))
	case parent == s || parent.isPartOf(s):
		g.note(cycleBroken, s.at, "%s would be a part of itself, so it has no parent", s.ID)
	case s.parent != nil && s.parent != parent:
		g.note(notCarried, s.at, "%s is a part of %s, so it cannot be one of %s too", s.ID, s.parent.ID, parent.ID)
	default:
		s.parent = parent
	}
}

func (s *Step) isPartOf(whole *Step) bool {
	for above := s.parent; above != nil; above = above.parent {
		if above == whole {
			return true
		}
	}
	return false
}

// settleParents gives each parent the status that its parts will give it in the plan, and reports where the source disagrees.
func (g *Graph) settleParents() {
	parts := map[*Step][]*Step{}
	for _, s := range g.Steps {
		parts[s.parent] = append(parts[s.parent], s)
	}
	var settle func(s *Step)
	settle = func(s *Step) {
		var open []string
		for _, part := range parts[s] {
			if settle(part); part.open() {
				open = append(open, part.ID)
			}
		}
		switch {
		case open != nil && s.Status == plan.MarkedDone:
			s.Status = plan.Todo
			g.note(statusChanged, s.at, "%s is done in the source, but here it waits for its open parts: %s", s.ID, words.List(open))
		case open != nil && s.Status == plan.MarkedDropped:
			g.note(statusChanged, s.at, "%s is dropped, and so are its open parts: %s", s.ID, words.List(open))
		case open != nil && s.Status == plan.MarkedBlocked:
			for _, part := range only(parts[s], func(part *Step) bool { return part.Status == plan.Todo }) {
				part.Status = s.Status
				g.note(statusChanged, part.at, "%s is blocked, as %s is", part.ID, s.ID)
			}
		case s.Group && !s.stated && len(only(parts[s], func(part *Step) bool { return part.Status != plan.MarkedDropped })) == 0 && parts[s] != nil:
			s.Status = plan.MarkedDropped
		case open == nil && s.Status == plan.Todo && s.key("check") == nil && slices.ContainsFunc(parts[s], func(part *Step) bool { return part.Status == plan.MarkedDone }) && len(asBody(s.body).Boxes()) == 0:
			if s.Status = plan.MarkedDone; s.stated {
				g.note(statusChanged, s.at, "%s is open in the source, but all its parts are finished, so it is done", s.ID)
			}
		}
	}
	for _, s := range parts[nil] {
		settle(s)
	}
}
