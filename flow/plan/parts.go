package plan

import (
	"cmp"
	"slices"

	"github.com/flow/flow/flow/phrase"
)

// These bounds keep the graph small, since every part has an edge to each need of each step above it.
const (
	maxNesting        = 32
	maxInheritedNeeds = 4_000_000
)

// A family is a step's place among parents and parts. Load works it out; a step that was only parsed has none.
type family struct {
	parent *Step
	parts  []*Step
	// group is set if the step asks for nothing besides its parts.
	group bool
	// dropped is set if a step above this one is marked as dropped.
	dropped bool
	// archive is the file that the step was unpacked from, or "".
	archive string
}

// PartOf returns the step that s is a part of, or nil. A parent key that flow cannot use gives nil.
func (s *Step) PartOf() *Step { return s.family.parent }

// Parts returns the steps whose parent is s, in the plan's order.
func (s *Step) Parts() []*Step { return s.family.parts }

// FinishesWithParts reports whether s has parts and asks for nothing else, so that nobody works on it.
func (s *Step) FinishesWithParts() bool { return s.family.group }

// Ancestors returns the step's parent, that step's parent, and so on.
func (s *Step) Ancestors() (above []*Step) {
	for a := s.PartOf(); a != nil; a = a.PartOf() {
		above = append(above, a)
	}
	return above
}

// withParts returns s, its parts, their parts, and so on.
func (s *Step) withParts() []*Step {
	steps := []*Step{s}
	for next := 0; next < len(steps); next++ {
		steps = append(steps, steps[next].Parts()...)
	}
	return steps
}

// dropped reports whether the step is marked as dropped, or is unfinished under one that is.
func (s *Step) dropped() bool {
	return s.Status == MarkedDropped || s.family.dropped && s.Status != MarkedDone
}

// WithNeeds returns these steps and all that they wait for, however indirectly: their needs, their parts, and
// what their parents need. The result is in the plan's order, and includes gates and finished steps.
func (p *Plan) WithNeeds(steps []*Step) []*Step {
	found := reachable(p.waits, mapSlice(steps, func(s *Step) int { return p.index[s.ID] })...)
	slices.Sort(found)
	return p.pick(found)
}

// WaitsFor returns the steps that s waits for directly: its needs, its parts, and what its parents need.
func (p *Plan) WaitsFor(s *Step) []*Step {
	return p.pick(slices.DeleteFunc(slices.Clone(p.waits[p.index[s.ID]]), func(j int) bool { return j < 0 }))
}

// findParents fills p.parent, unless no step has the key. A parent that flow cannot use is only a warning,
// since a plan may have had the key for its own ends.
func (p *Plan) findParents() {
	if !slices.ContainsFunc(p.Steps, func(s *Step) bool { return s.Parent.ID != "" }) {
		return
	}
	p.parent = slices.Repeat([]int{-1}, len(p.Steps))
	for i, s := range p.Steps {
		switch j, known := p.index[s.Parent.ID]; {
		case s.Parent.ID == "":
		case !known && p.ArchiveOf(s.Parent.ID) != nil:
			p.problems.add(Warning, "bad-parent", s.Path, s.Parent.At, "write found_in in place of parent, and list its requirements under serves",
				"%q cannot be the parent of %s: it is archived, so this step inherits only its requirements and its grade", shorten(s.Parent.ID), s.ID)
		case !known:
			p.ignoreParent(i, "unknown-parent", "name the step that this one is a part of, or remove the key", "it is not a step")
			p.problems.suggest(p.guessStep(s.Parent.ID))
		case s.Gate != "" || p.Steps[j].Gate != "":
			p.ignoreParent(i, "bad-parent", "put a step behind a gate with needs", "a gate has no parent and no parts")
		default:
			p.parent[i] = j
		}
	}
	var circular, deep []int
	for i := range p.Steps {
		j := p.parent[i]
		for depth := 0; j >= 0 && j != i && depth < maxNesting; depth++ {
			j = p.parent[j]
		}
		if j == i {
			circular = append(circular, i)
		} else if j >= 0 {
			deep = append(deep, i)
		}
	}
	for _, i := range circular {
		p.ignoreParent(i, "bad-parent", "remove one of the parent keys", "this step would be a part of itself")
	}
	for _, i := range deep {
		p.ignoreParent(i, "bad-parent", "make it a part of a step further up", phrase.Of("parts nest at most %d deep", maxNesting))
	}
	// In a numbered list, the first part may come right after its parent.
	for i, s := range p.Steps {
		if len(s.Needs) == 1 && s.Needs[0].Implied && p.isPartOf(i, p.index[s.Needs[0].Step]) {
			first := *s
			first.Needs, p.Steps[i] = nil, &first
		}
	}
}

func (p *Plan) ignoreParent(i int, code string, hint, why phrase.Text) {
	s := p.Steps[i]
	p.parent[i] = -1
	p.problems.add(Warning, code, s.Path, s.Parent.At, hint, "%q cannot be the parent of %s, so the key has no effect: %s", shorten(s.Parent.ID), s.ID, why)
}

// parentOf returns the index of step i's parent, or -1.
func (p *Plan) parentOf(i int) int {
	if p.parent == nil {
		return -1
	}
	return p.parent[i]
}

func (p *Plan) isPartOf(i, ancestor int) bool {
	for i >= 0 {
		if i = p.parent[i]; i == ancestor {
			return true
		}
	}
	return false
}

// connectParts adds the edges that parents bring, and leaves out each parent that would close a cycle.
func (p *Plan) connectParts() {
	p.passedOn = make([][]int, len(p.Steps))
	for i, needs := range p.needs {
		for k, j := range needs {
			if j < 0 || !p.isPartOf(j, i) {
				p.passedOn[i] = append(p.passedOn[i], k)
			}
		}
	}
	inherited := 0
	for i := range p.Steps {
		for a := p.parent[i]; a >= 0; a = p.parent[a] {
			inherited += len(p.passedOn[a])
		}
	}
	if inherited > maxInheritedNeeds {
		p.problems.add(Error, "too-large", stepsFolder, Pos{}, "put a large parent's needs on one new step, and let the parent need only that step",
			"parts inherit %d needs from their parents, and the limit is %d", inherited, maxInheritedNeeds)
		p.parent = nil
		return
	}
	if p.addPartEdges(); len(p.order) < len(p.Steps) {
		component := components(p.waits, p.waiters)
		for i, s := range p.Steps {
			inCycle := func(j int) bool { return j >= 0 && component[i] != 0 && component[j] == component[i] }
			if inCycle(p.parent[i]) {
				p.ignoreParent(i, "bad-parent", "a parent comes after its parts: remove the need that leads from this step to its parent",
					phrase.Of("%s waits for %s already", s.ID, s.Parent.ID))
			} else if k := slices.IndexFunc(p.waits[i][len(s.Needs):], func(j int) bool { return inCycle(j) && p.Steps[j].Parent.ID != s.ID }); k >= 0 {
				p.ignoreParent(i, "bad-parent", "a part waits for what its parent needs: remove one of the needs",
					phrase.Of("%s comes after %s, which waits for %s", s.Parent.ID, p.Steps[p.waits[i][len(s.Needs)+k]].ID, s.ID))
			}
		}
		p.addPartEdges()
	}
	p.formFamilies()
}

func (p *Plan) addPartEdges() {
	p.waits = mapSlice(p.needs, slices.Clip)
	for i, parent := range p.parent {
		for a := parent; a >= 0; a = p.parent[a] {
			for _, k := range p.passedOn[a] {
				p.waits[i] = append(p.waits[i], p.needs[a][k])
			}
		}
		if parent >= 0 {
			p.waits[parent] = append(p.waits[parent], i)
		}
	}
	p.waiters = reverse(p.waits)
	p.order = sortByEdges(p.waits, p.waiters)
}

// formFamilies replaces each parent and part with a copy that knows the others, and has what it inherits.
// The steps that were parsed stay as they are, since other plans share them.
func (p *Plan) formFamilies() {
	copied := make([]bool, len(p.Steps))
	own := func(i int) *Step {
		if !copied[i] {
			p.Steps[i], copied[i] = new(*p.Steps[i]), true
		}
		return p.Steps[i]
	}
	var tops []int
	for i, j := range p.parent {
		if j < 0 {
			continue
		}
		if !copied[j] && p.parent[j] < 0 {
			tops = append(tops, j)
		}
		part, parent := own(i), own(j)
		part.family.parent, parent.family.parts = parent, append(parent.family.parts, part)
	}
	read := p.outputsRead()
	for _, top := range tops {
		for _, s := range p.Steps[top].withParts() {
			s.inherit()
			s.family.group = s.asksOnlyForParts() && !read[s.ID]
		}
	}
}

func (s *Step) inherit() {
	parent := s.PartOf()
	if parent == nil {
		return
	}
	s.family.dropped = parent.Status == MarkedDropped || parent.family.dropped
	s.Evidence = cmp.Or(s.Evidence, parent.Evidence)
	s.Serves, s.Labels = slices.Clip(s.Serves), slices.Clip(s.Labels)
	for _, label := range parent.Labels {
		if !s.HasLabel(label) {
			s.Labels = append(s.Labels, label)
		}
	}
	for _, ref := range parent.Serves {
		if !s.serves(ref.ID) {
			s.Serves = append(s.Serves, Ref{ID: ref.ID, At: s.Parent.At, Inherited: true})
		}
	}
}

// asksOnlyForParts is false once every part is dropped, since the work is then the step's own again.
func (s *Step) asksOnlyForParts() bool {
	ownWork := s.Checked() || len(s.Boxes) > 0 || s.Loop != nil || s.Each != nil || s.Kind == Input || s.Kind == Output ||
		s.namesPerson() || s.Unreadable
	return !ownWork && slices.ContainsFunc(s.Parts(), func(part *Step) bool { return part.Status != MarkedDropped })
}

// outputsRead returns the steps whose output a gate or an each reads. Somebody has to give that output.
func (p *Plan) outputsRead() map[string]bool {
	read := map[string]bool{}
	for _, s := range p.Steps {
		if s.Each != nil {
			read[s.Each.Step] = true
		}
		if s.Gate != "" && s.Status != MarkedDropped {
			for _, need := range s.Needs {
				read[need.Step] = true
			}
		}
	}
	return read
}

// weakestPart returns the finished step with the weakest grade among those that a group rests on, or nil.
// The group itself counts if it was finished before it had parts.
func (s *Step) weakestPart() (weakest *Step) {
	if s.Status == MarkedDone && s.hasProof() {
		weakest = &Step{ID: s.ID, Proof: s.Proof}
	}
	for _, part := range s.Parts() {
		if part.FinishesWithParts() {
			part = part.weakestPart()
		} else if part.Status != MarkedDone {
			continue
		}
		if part != nil && (weakest == nil || part.Grade().Below(weakest.Grade())) {
			weakest = part
		}
	}
	return weakest
}

// fromParents says whether the needs of the steps above step i let it start: Ready, Waiting or Skipped.
func (st *States) fromParents(i int) State {
	p, state := st.plan, Ready
	for a := p.parentOf(i); a >= 0 && state != Skipped; a = p.parent[a] {
		if above := st.passedOn(a); above != Ready {
			state = above
		}
	}
	return state
}

// passedOn is the state that the needs of step a give its parts.
func (st *States) passedOn(a int) State {
	if st.plan.Steps[a].Unreadable {
		return Waiting
	}
	var count edgeCount
	for _, k := range st.plan.passedOn[a] {
		count[st.edge(a, k)]++
	}
	return count.state(st.plan.Steps[a].Kind)
}

// fromParts returns Waiting while a part is not settled; then Done if any is done, and otherwise Skipped.
func (st *States) fromParts(s *Step) State {
	state := Skipped
	for _, part := range s.Parts() {
		if is := st.Of(part); !is.Settled() {
			return Waiting
		} else if is == Done {
			state = Done
		}
	}
	return state
}
