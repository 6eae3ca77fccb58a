package plan

import (
	"bytes"
	"slices"
)

// progress compares status, proof, output and round.
func (c *comparison) progress(was, s *Step) {
	earned, looped := c.earned(was, s), c.looped(was, s)
	if earned || looped {
		class := PlanClass
		if s.Checked() {
			class = ProgressClass
		}
		c.note(class, s, s.StatusAt, "is finished").Finishes = true
	}
	if earned {
		c.results.Finished[was.ID] = s.Output
	} else {
		c.status(was, s)
		c.output(was, s)
	}
	if !looped {
		c.rounds(was, s)
	}
	if tests := was.Proof.tests(); s.Proof.tests() < tests && slices.ContainsFunc(s.Checks, Check.Counts) {
		c.note(ProtectedClass, s, s.StatusAt, "forgets that %s passed", plural(tests, "test"))
	}
}

// earned reports whether flow finished the step in this change, with the output that it has now.
func (c *comparison) earned(was, s *Step) bool {
	switch {
	case s.Status != MarkedDone || !s.sealed() || s.Proof.Output != s.OutputDigest():
		return false
	case slices.Contains(c.origin.Finished, s.ID):
		return c.new.Proven(s)
	case was.Proof != nil && *was.Proof == *s.Proof || !c.origin.TrustProofs && !was.Unreadable:
		return false
	}
	// A proof that was honest may since have become outdated, but it is never another step's.
	own := s.Proof.Asked[:min(len(s.Proof.Asked), ownPart)]
	return own == c.new.Asked(s)[:ownPart] || own == c.old.Asked(was)[:ownPart]
}

// ownPart is how much of Asked depends on the step's file alone.
const ownPart = len("01234567-01234567")

func (c *comparison) looped(was, s *Step) bool {
	return was.Loop != nil && s.Loop != nil && s.Loop.Max <= was.Loop.Max && s.Round == was.Round+1 &&
		(c.origin.TrustProofs || slices.Contains(c.origin.Finished, s.ID))
}

func reopened(was, s *Step) bool {
	return was.Status == MarkedDone && (s.Status == Todo || s.Status == MarkedBlocked)
}

func (c *comparison) status(was, s *Step) {
	c.results.reopened[was.ID] = reopened(was, s)
	switch {
	case s.Status == MarkedDone && s.Gate == "" && (was.Status != MarkedDone || was.Gate != ""):
		c.note(ProtectedClass, s, s.StatusAt, "is marked done without `flow done`")
	case s.Status == MarkedDone && was.sealed() && !s.sealed():
		c.note(ProtectedClass, s, s.StatusAt, "stays done but loses its proof")
	case s.Status == was.Status:
	case s.Status == MarkedDropped && was.held():
		c.note(ProtectedClass, s, s.StatusAt, "is dropped, with %s", was.heldTo())
	case s.Status == MarkedDropped:
		c.note(PlanClass, s, s.StatusAt, "is dropped")
	case was.Status == MarkedDropped:
		c.note(PlanClass, s, s.StatusAt, "is taken up again")
	case s.Status == MarkedBlocked:
		c.note(ProgressClass, s, s.StatusAt, "is blocked")
	default:
		c.note(ProgressClass, s, s.StatusAt, "is reopened")
	}
}

func (c *comparison) output(was, s *Step) {
	switch {
	case bytes.Equal(was.Output, s.Output) || s.Output == nil && reopened(was, s):
	case s.Status == MarkedDone && s.Checked():
		// Steps behind the gates that read it are let through on a result that no check gave.
		c.note(ProtectedClass, s, s.StatusAt, "has its output changed").Everywhere = true
	default:
		c.note(PlanClass, s, s.StatusAt, "has its output changed")
	}
}

func (c *comparison) rounds(was, s *Step) {
	switch {
	case was.Exhausted() && s.Loop == nil,
		was.Round > 0 && was.Loop != nil && s.Loop != nil && (s.Round < was.Round || s.Loop.Max > was.Loop.Max):
		c.note(ProtectedClass, s, Pos{}, "is let off the bound of a loop that is under way")
	case was.Round != s.Round:
		c.note(PlanClass, s, Pos{}, "has its round changed from %d to %d", was.Round, s.Round)
	}
}

func (p *Proof) tests() int {
	if p == nil {
		return 0
	}
	return p.Tests
}
