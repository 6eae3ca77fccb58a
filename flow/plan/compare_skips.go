package plan

import "slices"

// skips finds steps that the change lets off, now or later.
// Results that steps honestly produced are applied to the old graph first: a gate that
// takes its other branch is the plan working, not the plan loosened.
func (c *comparison) skips() {
	before, after := c.old.States(c.results), c.new.States(Given{})
	exposed := c.newlyConditional()
	for i, s := range c.new.Steps {
		was := c.was(s)
		if was == nil || s.Gate != "" {
			continue
		}
		class := PlanClass
		if was.guarded() {
			class = ProtectedClass
		}
		switch state, prior := after.state[i], before.Of(was); {
		case state == Skipped && prior != Skipped && prior != Dropped:
			c.note(class, s, s.At, "is now skipped")
		case exposed[i] && !state.Settled() && was.guarded():
			c.note(class, s, s.At, "can now be skipped by a gate in a way that it could not before")
		}
	}
}

// newlyConditional marks the steps that a new or changed condition can skip. Without this, a step
// could be put behind a waiting gate in one draft, and the gate be made false in the next.
func (c *comparison) newlyConditional() []bool {
	p := c.new
	conditional, changed := make([]bool, len(p.Steps)), make([]bool, len(p.Steps))
	for _, i := range p.order {
		s, was := p.Steps[i], c.was(p.Steps[i])
		if s.Gate != "" {
			conditional[i], changed[i] = true, was == nil || was.Gate != s.Gate || len(was.Needs) != len(s.Needs)
			for k, j := range p.needs[i] {
				changed[i] = changed[i] || !c.hadNeed(was, s.Needs[k]) || j >= 0 && (changed[j] || c.newlyDropped(p.Steps[j]))
			}
			continue
		}
		if s.Status == MarkedDropped {
			continue
		}
		certain := false
		for k, j := range p.needs[i] {
			if j < 0 || !conditional[j] {
				certain = true
				continue
			}
			conditional[i] = true
			changed[i] = changed[i] || changed[j] || !c.hadNeed(was, s.Needs[k])
		}
		switch {
		case s.Kind == Merge && certain:
			conditional[i], changed[i] = false, false
		case conditional[i] && was != nil && was.Status == MarkedDropped:
			changed[i] = true
		case conditional[i] && was != nil && was.Kind == Merge:
			// A merge that loses a way through is skipped sooner.
			changed[i] = changed[i] || s.Kind != Merge || slices.ContainsFunc(was.Needs, func(n Need) bool { return !slices.ContainsFunc(s.Needs, c.follow(n).same) })
		}
	}
	return changed
}

func (c *comparison) newlyDropped(s *Step) bool {
	was := c.was(s)
	return s.Status == MarkedDropped && (was == nil || was.Status != MarkedDropped)
}

// outdates tells the reviewer which finished steps will have to be done again.
func (c *comparison) outdates() {
	for i, s := range c.new.Steps {
		if c.new.doubts[i] == "" || !s.sealed() {
			continue
		}
		if was := c.was(s); was != nil && was.Status == MarkedDone && c.old.doubts[c.old.index[was.ID]] == "" {
			c.note(PlanClass, s, s.StatusAt, "is outdated, and is offered again")
		}
	}
}
