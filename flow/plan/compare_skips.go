package plan

import "slices"

// newlySkipped finds the steps that the change skips, or allows to be skipped later.
// The finishes that flow recorded are applied to the old graph first, because a gate
// that takes its other branch on a real result does not loosen the plan.
func (c *comparison) newlySkipped() {
	before, after := c.old.States(c.results), c.new.States(Given{})
	newlySkippable := c.newlyConditional()
	for i, s := range c.new.Steps {
		was := c.oldVersion(s)
		if was == nil || s.Gate != "" {
			continue
		}
		class := PlanClass
		if was.held() {
			class = ProtectedClass
		}
		switch state, prior := after.state[i], before.Of(was); {
		case state == Skipped && prior != Skipped && prior != Dropped:
			c.addForStep(class, s, s.At, "is now skipped")
		case newlySkippable[i] && state != Skipped && state != Dropped && was.held():
			c.addForStep(class, s, s.At, "can now be skipped by a gate in a way that it could not before")
		case was.Run != "" && !c.old.ReadsFailure(was) && c.new.ReadsFailure(s):
			c.addForStep(ProtectedClass, s, s.CheckAt, "can now be done though its command fails, because a gate reads the result")
		}
	}
	c.letOffFailures(before, after)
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
			continue // a merge with one unconditional need is never skipped
		}
		was := c.oldVersion(s)
		gained, lost := c.needChanges(was, s)
		conditional[i] = true
		changed[i] = was == nil || was.Gate != s.Gate || was.Status == MarkedDropped && s.Status != MarkedDropped ||
			s.Gate != "" && len(was.Needs) != len(s.Needs) ||
			was.Kind == Merge && (s.Kind != Merge || len(lost) > 0) // a merge that has fewer ways in is skipped sooner
		for k, j := range p.needs[i] {
			if j >= 0 && (s.Gate != "" || conditional[j]) {
				changed[i] = changed[i] || changed[j] || gained[s.Needs[k].edge()] || s.Gate != "" && c.newlyDropped(p.Steps[j])
			}
		}
	}
	return changed
}

func (c *comparison) newlyDropped(s *Step) bool {
	was := c.oldVersion(s)
	return s.Status == MarkedDropped && (was == nil || was.Status != MarkedDropped)
}

// newlyOutdated tells the reviewer which finished steps will have to be done again.
func (c *comparison) newlyOutdated() {
	for i, s := range c.new.Steps {
		if c.new.notDoneReasons[i] == "" || !s.hasProof() {
			continue
		}
		if was := c.oldVersion(s); was != nil && was.Status == MarkedDone && c.old.notDoneReasons[c.old.index[was.ID]] == "" {
			c.addForStep(PlanClass, s, s.StatusAt, "is outdated, and is offered again")
		}
	}
}
