package importer

import (
	"cmp"
	"slices"
)

// breakCycles drops the edges that close a cycle: guesses first, then those that point at a later step.
func (g *Graph) breakCycles() {
	// A parent is two nodes: its start, which its parts wait for, and itself, which waits for them.
	place, starts, accepted := map[*Step]int{}, map[*Step]*Step{}, newEdges()
	start := func(s *Step) *Step { return cmp.Or(starts[s], s) }
	for i, s := range g.Steps {
		if place[s] = i; s.parent != nil && starts[s.parent] == nil {
			starts[s.parent] = &Step{}
		}
	}
	for _, s := range g.Steps {
		if s.parent != nil {
			accepted.add(start(s), start(s.parent))
			accepted.add(s.parent, s)
		}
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
	for round := range 3 {
		for _, s := range g.Steps {
			s.Needs = slices.DeleteFunc(s.Needs, func(need Need) bool {
				switch {
				case need.from == nil || rank(s, need) != round:
					return false
				case need.from.isPartOf(s): // it waits for its parts anyway
				case need.from == s:
					g.note(cycleBroken, need.at, "%s depends on itself, so that edge is left out", s.ID)
				case !accepted.lead(need.from, start(s)):
					accepted.add(start(s), need.from)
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

// edges holds a graph in both directions: needs, then users.
type edges [2]map[*Step][]*Step

func newEdges() edges { return edges{{}, {}} }

func (e edges) add(s, needed *Step) {
	e[0][s], e[1][needed] = append(e[0][s], needed), append(e[1][needed], s)
}

// lead reports whether from is to, or needs it. It searches from both ends in turn, so that
// adding to the end of a long chain does not walk the chain each time.
func (e edges) lead(from, to *Step) bool {
	seen, queues := [2]map[*Step]bool{{from: true}, {to: true}}, [2][]*Step{{from}, {to}}
	for side := 0; len(queues[side]) > 0; side = 1 - side {
		s := queues[side][0]
		if queues[side] = queues[side][1:]; seen[1-side][s] {
			return true
		}
		for _, next := range e[side][s] {
			if !seen[side][next] {
				seen[side][next], queues[side] = true, append(queues[side], next)
			}
		}
	}
	return false
}
