package plan

import "slices"

// newlySkipped finds the steps that the change skips, or allows to be skipped later.
// The finishes that flow recorded are applied to the old graph first, because a gate
// that takes its other branch on a real result does not loosen the plan.
func (c *comparison) newlySkipped() {
	before, after := c.old.States(c.results), c.new.States(Given{})
	conditions := c.newlyConditional()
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
		case conditions[i].changed && state != Skipped && state != Dropped && was.held():
			c.addForStep(class, s, s.At, "can now be skipped by a gate in a way that it could not before")
		case was.Run != "" && !c.old.ReadsFailure(was) && c.new.ReadsFailure(s):
			c.addForStep(ProtectedClass, s, s.CheckAt, "can now be done though its command fails, because a gate reads the result")
		}
	}
	c.bypassedFailures(before, after)
	c.parts(before, after)
}

// newlyConditional marks the steps that a new or changed condition can skip. Without this, a step
// could be put behind a waiting gate in one draft, and the gate be made false in the next.
func (c *comparison) newlyConditional() []condition {
	p := c.new
	found := make([]condition, len(p.Steps))
	// byItself leaves out the conditions that a part shares with its parent.
	byItself := make([]condition, len(p.Steps))
	var all []int
	for _, i := range p.order {
		s := p.Steps[i]
		if s.dropped() && s.Gate == "" {
			continue
		}
		all = all[:0]
		for k := range s.Needs {
			all = append(all, k)
		}
		found[i] = c.conditionOf(i, all, found)
		if parent := s.PartOf(); parent != nil {
			byItself[i] = c.conditionOf(i, slices.DeleteFunc(all, func(k int) bool { return slices.ContainsFunc(parent.Needs, s.Needs[k].same) }), found)
		}
		if s.FinishesWithParts() {
			through := c.conditionOfParts(s, byItself)
			found[i], byItself[i] = found[i].or(through), byItself[i].or(through)
		}
		for a := p.parentOf(i); a >= 0; a = p.parent[a] {
			above := c.conditionOf(a, p.passedOn[a], found)
			above.changed = above.changed || above.conditional && !c.wasUnder(s, p.Steps[a])
			found[i] = found[i].or(above)
		}
	}
	return found
}

// A condition says whether a gate can skip a step, and whether it can do so in a way that it could not before.
type condition struct{ conditional, changed bool }

func (a condition) or(b condition) condition {
	return condition{a.conditional || b.conditional, a.changed || b.changed}
}

// conditionOf returns the condition that step i is under by some of its needs, which are given by position.
func (c *comparison) conditionOf(i int, needs []int, found []condition) condition {
	p, s := c.new, c.new.Steps[i]
	behindGate := func(k int) bool { return p.needs[i][k] >= 0 && found[p.needs[i][k]].conditional }
	switch {
	case s.Gate != "":
	case !slices.ContainsFunc(needs, behindGate):
		return condition{}
	case s.Kind == Merge && slices.ContainsFunc(needs, func(k int) bool { return !behindGate(k) }):
		return condition{} // a merge with one unconditional need is never skipped
	}
	was := c.oldVersion(s)
	gained, lost := c.needChanges(was, s)
	changed := was == nil || was.Gate != s.Gate || was.dropped() && !s.dropped() ||
		s.Gate != "" && len(was.Needs) != len(s.Needs) ||
		was.Kind == Merge && (s.Kind != Merge || len(lost) > 0) // a merge that has fewer ways in is skipped sooner
	for _, k := range needs {
		if j := p.needs[i][k]; j >= 0 && (s.Gate != "" || found[j].conditional) {
			changed = changed || found[j].changed || gained[s.Needs[k].edge()] || s.Gate != "" && c.newlyDropped(p.Steps[j])
		}
	}
	return condition{true, changed}
}

// conditionOfParts is for a step that finishes with its parts, and so is skipped if all of them are.
func (c *comparison) conditionOfParts(s *Step, byItself []condition) (all condition) {
	for _, part := range s.Parts() {
		own := byItself[c.new.index[part.ID]]
		if part.dropped() {
			continue
		} else if !own.conditional {
			return condition{}
		}
		all = all.or(own).or(condition{changed: !c.wasUnder(part, s)})
	}
	return all
}

func (c *comparison) newlyDropped(s *Step) bool {
	was := c.oldVersion(s)
	return s.dropped() && (was == nil || !was.dropped())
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
