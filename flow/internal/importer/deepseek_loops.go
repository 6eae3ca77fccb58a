package importer

import (
	"maps"
	"slices"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/gates"
	"github.com/flow/flow/markdown"
)

// defaultRounds bounds a back edge that has no bound of its own.
const defaultRounds = 3

// loops turns feedback edges, and any other edge that goes back, into loops.
func (c *deepSeekReader) loops(feedback []*markdown.Value) {
	for _, back := range c.backEdges() {
		s := c.loop(back.need.from, back.to, back.need, defaultRounds)
		c.note(loopMade, back.need.at, "the edge from %s back to %s has no bound, so it becomes a loop of at most %d rounds; change max in %s to allow more",
			back.need.Step, back.to.ID, defaultRounds, s.ID)
		c.noteEndless(s)
	}
	t, needs := c.tree, newEdges()
	for _, s := range c.Steps {
		for _, need := range s.Needs {
			needs.add(s, need.from)
		}
	}
	for _, edge := range feedback {
		source, target := t.required(edge, "edge", "source"), t.required(edge, "edge", "target")
		from, to, at := c.steps[source], c.steps[target], t.at(edge)
		rounds := t.rounds(edge.Get("feedback"), "maxIterations")
		if from == nil || to == nil || !needs.lead(from, to) {
			c.note(unknownDependency, at, "the feedback edge from %s to %s does not go back to an earlier node, so it is left out", words.Summary(source), words.Summary(target))
			continue
		}
		need := Need{Step: source, at: at, from: from}
		if from.gate != "" {
			need.Is = gates.Falsy
		}
		s := c.loop(from, to, need, rounds)
		if exit := t.text(edge.Get("feedback"), "exitCondition"); !c.exported(from) || exit != exitCondition(source) {
			s.body = blocks(s.body, "The loop ends when: "+inline(exit))
			c.note(loopMade, at, "the feedback edge from %s to %s becomes a loop of at most %s; its exit condition is kept as text, which flow does not evaluate", source, target, words.Plural(rounds, "round"))
			c.noteEndless(s)
		}
	}
}

// loop makes finishing from go back, and returns the step that holds the loop. That is a new one
// if from cannot: a gate is never finished by anyone, and a step has one loop, to an earlier step.
func (c *deepSeekReader) loop(from, to *Step, need Need, rounds int) *Step {
	if from.gate != "" || from.loop != nil || from == to {
		id := from.ID + "-retry"
		for c.steps[id] != nil {
			id += "-again"
		}
		if need.Field = ""; from.gate == "" {
			need.Is = ""
		}
		s := &Step{ID: id, at: need.at, Status: plan.Todo, title: "Go back to " + to.title, Needs: []Need{need}}
		s.body = blocks("# "+s.title, "Finishing this step starts another round.")
		c.steps[id], c.Steps = s, slices.Insert(c.Steps, slices.Index(c.Steps, from)+1, s)
		c.note(guessed, need.at, "%s is a new step that holds the loop; it needs %s", id, plan.Need{Step: need.Step, Is: need.Is})
		from = s
	}
	from.loop = &plan.Loop{To: to.ID, Max: rounds}
	return from
}

func (c *deepSeekReader) noteEndless(s *Step) {
	seen := map[*Step]bool{}
	for queue := []*Step{s}; len(queue) > 0; queue = queue[1:] {
		if queue[0].gate != "" {
			return
		}
		for _, need := range queue[0].Needs {
			if need.from != nil && !seen[need.from] && queue[0].ID != s.loop.To {
				seen[need.from], queue = true, append(queue, need.from)
			}
		}
	}
	c.note(loopMade, s.at, "no gate can skip %s, so its loop uses every round and then asks a person; put a gate before it", s.ID)
}

type backEdge struct {
	need Need
	to   *Step
}

// backEdges removes and returns the edges that close a cycle, as a walk from the inputs meets them.
func (c *deepSeekReader) backEdges() (found []backEdge) {
	users := map[*Step][]*Step{}
	var roots []*Step
	for _, s := range c.Steps {
		for _, need := range s.Needs {
			users[need.from] = append(users[need.from], s)
		}
		if len(s.Needs) == 0 || s.kind == plan.Input {
			roots = append(roots, s)
		}
	}
	seen, onPath := map[*Step]bool{}, map[*Step]bool{}
	var walk func(*Step)
	walk = func(s *Step) {
		if seen[s] {
			return
		}
		seen[s], onPath[s] = true, true
		for _, user := range users[s] {
			if !onPath[user] {
				walk(user)
				continue
			}
			i := slices.IndexFunc(user.Needs, func(n Need) bool { return n.from == s })
			found, user.Needs = append(found, backEdge{user.Needs[i], user}), slices.Delete(user.Needs, i, i+1)
		}
		onPath[s] = false
	}
	for _, s := range slices.Concat(roots, c.Steps) {
		walk(s)
	}
	return found
}

// joins makes a merge of each step that branches meet in. DeepSeek Flow starts such a step when any
// branch reaches it, while flow would skip it when any does not. It also gives map nodes their list.
func (c *deepSeekReader) joins() {
	type branch struct {
		gate  *Step
		value bool
	}
	behind := map[*Step]map[branch]bool{}
	for _, s := range c.sorted() {
		branches, direct, exclusive := map[branch]bool{}, 0, false
		for _, need := range s.Needs {
			maps.Copy(branches, behind[need.from])
			if need.from != nil && need.from.gate != "" && s.gate == "" {
				branches[branch{need.from, need.Is != gates.Falsy}] = true
				direct++
			}
		}
		for b := range branches {
			exclusive = exclusive || branches[branch{b.gate, !b.value}]
		}
		if (direct > 1 || exclusive) && s.gate == "" && s.kind != plan.Merge && !c.exported(s) {
			s.kind = plan.Merge
			c.note(guessed, s.at, "%s is fed by several branches, so it is a merge, which runs when any of them is taken", s.ID)
		}
		if s.kind != plan.Merge {
			behind[s] = branches
		}
		if s.each != nil && s.each.Step == "" {
			c.mapOver(s)
		}
	}
}

func (c *deepSeekReader) mapOver(s *Step) {
	i := slices.IndexFunc(s.Needs, func(n Need) bool { return n.from != nil && n.from.gate == "" })
	if i < 0 {
		s.each = nil
		c.note(notCarried, s.at, "%s is a map node that no step feeds, so it is a plain task", s.ID)
		return
	}
	s.each.Step = s.Needs[i].Step
	c.note(guessed, s.at, "%s is a map node, and is taken to work on each element of the output of %s", s.ID, s.each.Step)
}
