package plan

import (
	"cmp"
	"slices"
)

// parts finds what a change does through parents. It looks at every step, since a step's place
// among its parents can change while its own file does not.
func (c *comparison) parts(before, after *States) {
	if c.old.parent == nil && c.new.parent == nil {
		return
	}
	for _, s := range c.new.Steps {
		was := c.oldVersion(s)
		if was == nil {
			continue
		}
		if was.PartOf() != nil && !c.sameParent(was, s) {
			c.leaves(was, s, before)
		}
		if s.dropped() && !was.dropped() && s.Status != MarkedDropped {
			c.addForStep(ProtectedClass, s, s.Parent.At, "is dropped along with %s", s.PartOf().ID)
		}
		if after.Of(s) == Done && was.Status == MarkedDone {
			for _, ref := range s.Serves {
				if ref.Inherited && !was.serves(ref.ID) {
					c.addForStep(ProtectedClass, s, ref.At, "now counts towards %s, which it was not finished for", ref.ID)
				}
			}
		}
		if s.FinishesWithParts() && !before.Of(was).Settled() {
			c.group(was, s, after)
		}
	}
	c.spreadLoosening()
}

// sameParent reports whether a step is a part of the same step as before, allowing for renames. was may be nil.
func (c *comparison) sameParent(was, s *Step) bool {
	var before, after string
	if was != nil && was.PartOf() != nil {
		before = cmp.Or(c.renamed[was.PartOf().ID], was.PartOf().ID)
	}
	if s.PartOf() != nil {
		after = s.PartOf().ID
	}
	return before == after
}

// wasUnder reports whether s was below this ancestor before the change too.
func (c *comparison) wasUnder(s, ancestor *Step) bool {
	was := c.oldVersion(s)
	return was != nil && slices.Contains(was.Ancestors(), c.oldVersion(ancestor))
}

// parent says where a step goes. What it leaves is for comparison.parts.
func (c stepChange) parent() {
	if parent := c.now.PartOf(); parent != nil && !c.sameParent(c.was, c.now) {
		c.addForStep(PlanClass, c.now, c.now.Parent.At, "is now a part of %s", parent.ID)
	}
}

// leaves judges a step that has lost its parent. Going further down under the same parent loosens nothing: that parent still waits.
func (c *comparison) leaves(was, s *Step, before *States) {
	left := was.PartOf()
	switch {
	case slices.ContainsFunc(s.Ancestors(), func(a *Step) bool { return c.oldVersion(a) == left }):
	case before.Of(was).Settled():
		c.addForStep(PlanClass, s, s.Parent.At, "is no longer a part of %s", left.ID)
	default:
		c.addForStep(ProtectedClass, s, s.Parent.At, "is no longer a part of %s, which then does not wait for it", left.ID)
	}
}

// group finds the ways to have an unfinished step finish with parts that do not stand for its work.
func (c *comparison) group(was, s *Step, after *States) {
	newlyDone := func(part *Step) bool {
		old := c.oldVersion(part)
		return after.Of(part) == Done && !part.FinishesWithParts() && (old == nil || old.Status != MarkedDone || c.old.outdated(old))
	}
	if after.Of(s) == Done && !was.FinishesWithParts() && !slices.ContainsFunc(s.withParts(), newlyDone) {
		c.addForStep(ProtectedClass, s, s.At, "is now done, by parts that were finished before it had them")
	}
	least, best := c.new.askedGrade(s), GradeClaimed
	if slices.ContainsFunc(s.withParts(), (*Step).Checked) {
		best = GradeChecked
	}
	if best.Below(least) && !c.new.hasGradedPart(s) && (!was.FinishesWithParts() || c.old.hasGradedPart(was)) {
		c.addForStep(ProtectedClass, s, s.At, "can be finished as %s by its parts, where it had to be %s", best, least)
	}
}

// spreadLoosening makes what loosens a step bear on its parts, and on the steps above it.
func (c *comparison) spreadLoosening() {
	for i := range c.effects {
		e := &c.effects[i]
		if !e.Loosens || e.Step == "" {
			continue
		}
		for _, s := range []*Step{c.old.Step(e.Step), c.new.Step(e.Step)} {
			if s != nil {
				e.Touches = append(e.Touches, mapSlice(append(s.withParts()[1:], s.Ancestors()...), func(s *Step) string { return s.ID })...)
			}
		}
	}
}
