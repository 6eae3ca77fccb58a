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
		if was.held() {
			class = ProtectedClass
		}
		switch state, prior := after.state[i], before.Of(was); {
		case state == Skipped && prior != Skipped && prior != Dropped:
			c.note(class, s, s.At, "is now skipped")
		case exposed[i] && state != Skipped && state != Dropped && was.held():
			c.note(class, s, s.At, "can now be skipped by a gate in a way that it could not before")
		case c.excusesFailure(was, s):
			c.note(ProtectedClass, s, s.CheckAt, "can now be done though its command fails, because a gate reads the result")
		}
	}
}

// excusesFailure reports whether a failing run now counts as a result for a step on which something rests.
func (c *comparison) excusesFailure(was, s *Step) bool {
	if was.Run == "" || c.old.ReadsFailure(was) || !c.new.ReadsFailure(s) {
		return false
	}
	return len(s.Serves) > 0 || slices.ContainsFunc(c.new.Users(s), func(user *Step) bool { return user.Gate == "" })
}

// newlyConditional marks the steps that a new or changed condition can skip. Without this, a step
// could be put behind a waiting gate in one draft, and the gate be made false in the next.
func (c *comparison) newlyConditional() []bool {
	p := c.new
	conditional, changed := make([]bool, len(p.Steps)), make([]bool, len(p.Steps))
	for _, i := range p.order {
		s := p.Steps[i]
		behindGate := func(j int) bool { return j >= 0 && conditional[j] }
		switch {
		case s.Gate != "":
		case s.Status == MarkedDropped || !slices.ContainsFunc(p.needs[i], behindGate):
			continue
		case s.Kind == Merge && slices.ContainsFunc(p.needs[i], func(j int) bool { return !behindGate(j) }):
			continue // one way always comes through
		}
		was := c.was(s)
		gained, lost := c.needChanges(was, s)
		conditional[i] = true
		changed[i] = was == nil || was.Gate != s.Gate || was.Status == MarkedDropped && s.Status != MarkedDropped ||
			s.Gate != "" && len(was.Needs) != len(s.Needs) ||
			was.Kind == Merge && (s.Kind != Merge || len(lost) > 0) // it is skipped sooner
		for k, j := range p.needs[i] {
			if j >= 0 && (s.Gate != "" || conditional[j]) {
				changed[i] = changed[i] || changed[j] || gained[s.Needs[k].edge()] || s.Gate != "" && c.newlyDropped(p.Steps[j])
			}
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
