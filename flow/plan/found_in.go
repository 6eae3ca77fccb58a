package plan

// Filed reports whether s came up during the work on another step, and is no part of the planned work:
// it serves no requirement, and no step waits for it.
func (p *Plan) Filed(s *Step) bool {
	return (p.Step(s.FoundIn.ID) != nil || p.foundInArchived[s.ID]) && len(s.Serves) == 0 && len(p.waiters[p.index[s.ID]]) == 0
}

// foundIn tells the reviewer of a new step where it came from.
func (c stepChange) foundIn() {
	if from := c.now.FoundIn; from.ID != "" && c.oldVersion(c.now) == nil {
		c.addForStep(PlanClass, c.now, from.At, "was found in %s", shorten(from.ID))
	}
}
