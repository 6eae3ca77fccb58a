package importer

import (
	"slices"

	"github.com/flow/flow/flow/plan"
)

// resolve makes the graph one that a plan can hold, and notes each change.
func (g *Graph) resolve(opts Options) error {
	x := newIndex(g.Steps)
	for _, s := range g.Steps {
		g.connect(s, x, opts.Into)
	}
	g.breakCycles()
	g.rename(opts.Prefix)
	for _, s := range g.Steps {
		for i, need := range s.Needs {
			if need.from != nil {
				s.Needs[i].Step = need.from.ID
			}
		}
		if s.loop != nil && x.exact[s.loop.To] != nil {
			s.loop.To = x.exact[s.loop.To].ID
		}
		if s.each != nil && x.exact[s.each.Step] != nil {
			s.each.Step = x.exact[s.each.Step].ID
		}
		if s.gate != "" && !s.gate.Accepts(len(s.Needs)) {
			return fail(s.at, "if and not take one input, and the other gates two or more", "the %s gate %s has %s", s.gate, s.ID, count(len(s.Needs), "input"))
		}
	}
	return nil
}

// connect finds the step that each need means, and drops those that mean nothing.
func (g *Graph) connect(s *Step, x *index, into *plan.Plan) {
	var kept []Need
	seen := map[Need]bool{}
	for _, need := range s.Needs {
		outside := need.from == nil && x.exact[need.Step] == nil && into != nil && into.Step(need.Step) != nil
		if need.from == nil && !outside {
			if need.from = x.find(need.Step); need.from == nil {
				g.note(unknownDependency, need.at, "%s depends on %s, which is not in the source, so that edge is left out", s.ID, clip(need.Step))
				continue
			}
			if x.exact[need.Step] == nil && fold(need.from.ID) != fold(need.Step) {
				g.note(guessed, need.at, "%s depends on %s, which is taken to mean %s", s.ID, clip(need.Step), need.from.ID)
			}
			need.Step = need.from.ID
		}
		// A gate counts each operand, also one that it reads twice.
		if same := (Need{Step: need.Step, Is: need.Is, from: need.from}); s.gate != "" || !seen[same] {
			seen[same], kept = true, append(kept, need)
		}
	}
	s.Needs = kept
}

// rename gives every step a legal id of its own. Ids that are fine are served first, and so never change.
func (g *Graph) rename(prefix string) {
	names := namer{}
	var rest []*Step
	for _, s := range g.Steps {
		if id := prefix + s.ID; legalID(id) == id && names[fold(id)] == 0 {
			s.ID = names.free(id)
		} else {
			rest = append(rest, s)
		}
	}
	for _, s := range rest {
		was, why := s.ID, plan.IDProblem(prefix+s.ID)
		if why == "" {
			why = "an earlier step has that id, or one that differs only in letter case"
		}
		s.ID = names.free(legalID(prefix + was))
		g.note(renamed, s.at, "%q becomes %s: %s", clip(was), s.ID, why)
	}
}

// breakCycles drops the edges that close a cycle: guesses first, then those that point at a later step.
func (g *Graph) breakCycles() {
	tangled := g.tangled()
	if len(tangled) == 0 {
		return
	}
	place := map[*Step]int{}
	for i, s := range g.Steps {
		place[s] = i
	}
	rank := func(s *Step, need Need) int {
		switch {
		case need.guessed:
			return 2
		case place[need.from] >= place[s]:
			return 1
		}
		return 0
	}
	accepted := map[*Step][]*Step{}
	for round := range 3 {
		for _, s := range g.Steps {
			s.Needs = slices.DeleteFunc(s.Needs, func(need Need) bool {
				if !tangled[s] || !tangled[need.from] || rank(s, need) != round {
					return false
				}
				switch {
				case need.from == s:
					g.note(cycleBroken, need.at, "%s depends on itself, so that edge is left out", s.ID)
				case round == 0 || !reaches(need.from, s, accepted):
					accepted[s] = append(accepted[s], need.from)
					return false
				case need.guessed:
					g.note(guessed, s.at, "%s does not wait for %s, which depends on it", s.ID, need.from.ID)
				default:
					g.note(cycleBroken, need.at, "%s depends on %s, which itself waits for %[1]s, so that edge is left out", s.ID, need.from.ID)
				}
				return true
			})
		}
	}
}

// tangled returns the steps that are in or behind a cycle.
func (g *Graph) tangled() map[*Step]bool {
	tangled := map[*Step]bool{}
	for _, s := range g.Steps {
		tangled[s] = true
	}
	for _, s := range g.sorted() {
		delete(tangled, s)
	}
	return tangled
}

// sorted lists each step after its needs, and leaves out those in or behind a cycle.
func (g *Graph) sorted() (order []*Step) {
	open, users := map[*Step]int{}, map[*Step][]*Step{}
	for _, s := range g.Steps {
		for _, need := range s.Needs {
			if need.from != nil {
				open[s]++
				users[need.from] = append(users[need.from], s)
			}
		}
		if open[s] == 0 {
			order = append(order, s)
		}
	}
	for next := 0; next < len(order); next++ {
		for _, user := range users[order[next]] {
			if open[user]--; open[user] == 0 {
				order = append(order, user)
			}
		}
	}
	return order
}

func reaches(from, to *Step, edges map[*Step][]*Step) bool {
	seen := map[*Step]bool{from: true}
	for queue := []*Step{from}; len(queue) > 0 && !seen[to]; queue = queue[1:] {
		for _, next := range edges[queue[0]] {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return seen[to]
}
