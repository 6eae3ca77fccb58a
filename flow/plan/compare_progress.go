package plan

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/flow/flow/flow/internal/words"
)

// progress compares status, proof, output and round.
func (c *comparison) progress(was, s *Step) {
	finishedByFlow, loopedByFlow := c.finishedByFlow(was, s), c.loopedByFlow(was, s)
	if finishedByFlow || loopedByFlow {
		class := PlanClass
		if s.Checked() {
			class = ProgressClass
		}
		c.addForStep(class, s, s.StatusAt, "is finished").Finishes = true
	}
	if finishedByFlow {
		c.results.Finished[was.ID] = s.Output
		c.finishGrade(was, s)
	} else {
		c.status(was, s)
		c.output(was, s)
	}
	if !loopedByFlow {
		c.rounds(was, s)
	}
	if tests := was.Proof.tests(); s.Proof.tests() < tests && was.holdsCount() && s.holdsCount() && (!finishedByFlow || !countsFewerChecks(was, s)) {
		c.addForStep(ProtectedClass, s, s.StatusAt, "forgets that %s passed", words.Plural(tests, "test"))
	}
}

// finishedByFlow reports whether flow finished the step in this change, with the output that it has now.
func (c *comparison) finishedByFlow(was, s *Step) bool {
	switch {
	case s.Status != MarkedDone || !s.hasProof() || s.Proof.Output != s.OutputDigest():
		return false
	case slices.Contains(c.origin.Finished, s.ID):
		return c.new.Proven(s)
	case was.Proof != nil && *was.Proof == *s.Proof || !c.origin.TrustProofs && !was.Unreadable:
		return false
	}
	// A changed requirement may have outdated a real proof, so compare only the part that shows it is this step's.
	ownProof := func(fit proofFit) bool { return fit.text && fit.commands }
	return ownProof(c.new.fit(s.Proof, s)) || ownProof(c.old.fit(s.Proof, was))
}

// revivedProofs finds the steps whose files were put back, as by `git checkout`, to before an undo or a failed check reopened them.
func (c *comparison) revivedProofs() {
	if !c.origin.TrustProofs {
		return // any proof that flow did not write is reported
	}
	already := sync.OnceValue(c.old.doneBeforeReopening)
	for _, s := range c.new.doneBeforeReopening() {
		if !slices.Contains(already(), c.oldVersion(s)) {
			c.addForStep(ProtectedClass, s, s.StatusAt, "is done again on a proof from before it was reopened")
		}
	}
}

// doneBeforeReopening returns the steps that are marked done, though their last result reopened them after their proof was made.
// It leaves out archived steps, whose entries of one second may have changed places.
func (p *Plan) doneBeforeReopening() (steps []*Step) {
	reopening := map[string]*Memo{}
	for _, m := range p.Memos {
		if m.reportsFinish() {
			delete(reopening, m.About)
		} else if m.Kind == Result && strings.HasPrefix(m.Text, "Reopened: ") {
			reopening[m.About] = m
		}
	}
	for _, id := range slices.Sorted(maps.Keys(reopening)) {
		if s := p.Step(id); s != nil && s.family.archive == "" && s.Status == MarkedDone && s.hasProof() && s.Proof.At <= reopening[id].Time {
			steps = append(steps, s)
		}
	}
	return steps
}

// loopedByFlow reports whether flow finished a round of the step's loop in this change.
func (c *comparison) loopedByFlow(was, s *Step) bool {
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
		c.addForStep(ProtectedClass, s, s.StatusAt, "is marked done without `flow done`")
	case s.Status == MarkedDone && was.hasProof() && !s.hasProof():
		c.addForStep(ProtectedClass, s, s.StatusAt, "stays done but loses its proof")
	case s.Status == was.Status:
	case s.Status == MarkedDropped && was.held():
		c.addForStep(ProtectedClass, s, s.StatusAt, "is dropped, with %s", was.heldTo())
	case s.Status == MarkedDropped:
		c.addForStep(PlanClass, s, s.StatusAt, "is dropped")
	case was.Status == MarkedDropped:
		c.addForStep(PlanClass, s, s.StatusAt, "is taken up again")
	case c.old.outdated(was) && !s.hasProof() && !c.origin.TrustProofs && !slices.Contains(c.origin.Reopened, s.ID):
		// Or finishing it again would escape the review that an outdated step gets.
		c.addForStep(PlanClass, s, s.StatusAt, "is reopened, and no longer shows that it was outdated")
	case s.Status == MarkedBlocked:
		c.addForStep(ProgressClass, s, s.StatusAt, "is blocked")
	default:
		c.addForStep(ProgressClass, s, s.StatusAt, "is reopened")
	}
}

func (c *comparison) output(was, s *Step) {
	switch {
	case bytes.Equal(was.Output, s.Output) || s.Output == nil && reopened(was, s):
	case s.Status == MarkedDone && s.Checked():
		// Steps behind the gates that read it are let through on a result that no check gave.
		c.addForStep(ProtectedClass, s, s.StatusAt, "has its output changed").Everywhere = true
	default:
		c.addForStep(PlanClass, s, s.StatusAt, "has its output changed")
	}
}

func (c *comparison) rounds(was, s *Step) {
	switch {
	case was.Exhausted() && s.Loop == nil,
		was.Round > 0 && was.Loop != nil && s.Loop != nil && (s.Round < was.Round || s.Loop.Max > was.Loop.Max):
		c.addForStep(ProtectedClass, s, Pos{}, "is let off the bound of a loop that is under way").subject.key = "loop"
	case was.Round != s.Round:
		c.addForStep(PlanClass, s, Pos{}, "has its round changed from %d to %d", was.Round, s.Round)
	}
}

// holdsCount reports whether a check asks for a count. Any other count is only recorded.
func (s *Step) holdsCount() bool { return slices.ContainsFunc(s.Checks, Check.Counts) }

// countsFewerChecks reports whether the old proof may have counted checks that the new one leaves out:
// once a step has a check that asks for a count, only such checks are counted.
func countsFewerChecks(was, s *Step) bool {
	return was.hasProof() && was.Proof.Asked != s.Proof.Asked && slices.ContainsFunc(s.Checks, func(c Check) bool { return !c.Counts() })
}

func (p *Proof) tests() int {
	if p == nil {
		return 0
	}
	return p.Tests
}
