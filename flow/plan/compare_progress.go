package plan

import (
	"bytes"
	"slices"
)

// progress compares status, proof, output and round.
func (c *comparison) progress(was, s *Step) {
	newProof := s.Proof != nil && (was.Proof == nil || *was.Proof != *s.Proof)
	vouched := slices.Contains(c.origin.Finished, s.ID) || (c.origin.TrustProofs || was.Unreadable) && newProof
	// A proof that was honest when it was written may since have become outdated.
	earned := vouched && s.Status == MarkedDone && (c.new.Proven(s) || c.origin.TrustProofs && c.sameOwnProof(was, s))
	reopened := was.Status == MarkedDone && (s.Status == Todo || s.Status == MarkedBlocked)
	looped := s.Loop != nil && s.Round == was.Round+1 && (c.origin.TrustProofs || vouched)
	switch {
	case earned || looped:
		class := PlanClass
		if s.Checked() {
			class = ProgressClass
		}
		c.note(class, s, s.StatusAt, "is finished").Finishes = true
		if earned {
			c.results.Finished[was.ID] = s.Output
		}
	case s.Status == MarkedDone && s.Gate == "" && (was.Status != MarkedDone || was.Gate != ""):
		c.note(ProtectedClass, s, s.StatusAt, "is marked done without `flow done`")
	case s.Status == MarkedDone && was.sealed() && !s.sealed():
		c.note(ProtectedClass, s, s.StatusAt, "stays done but loses its proof")
	case s.Status == was.Status:
	case s.Status == MarkedDropped && was.guarded():
		c.note(ProtectedClass, s, s.StatusAt, "is dropped, with %s", was.guards())
	case s.Status == MarkedDropped:
		c.note(PlanClass, s, s.StatusAt, "is dropped")
	case was.Status == MarkedDropped:
		c.note(PlanClass, s, s.StatusAt, "is taken up again")
	case s.Status == MarkedBlocked:
		c.note(ProgressClass, s, s.StatusAt, "is blocked")
	default:
		c.note(ProgressClass, s, s.StatusAt, "is reopened")
	}
	if reopened {
		c.results.reopened[was.ID] = true
	}
	if tests := was.Proof.tests(); s.Proof.tests() < tests && slices.ContainsFunc(s.Checks, Check.Counts) {
		c.note(ProtectedClass, s, s.StatusAt, "forgets that %s passed", plural(tests, "test"))
	}
	if !earned && !looped && !bytes.Equal(was.Output, s.Output) && (s.Output != nil || !reopened) {
		class := PlanClass
		if s.Status == MarkedDone && s.Checked() {
			class = ProtectedClass
		}
		c.note(class, s, s.StatusAt, "has its output changed")
	}
	if !looped && was.Round != s.Round {
		c.note(PlanClass, s, Pos{}, "has its round changed from %d to %d", was.Round, s.Round)
	}
}

// sameOwnProof reports whether the step's proof is for its own text, as it is or as it was,
// and not copied from another step.
func (c *comparison) sameOwnProof(was, s *Step) bool {
	if !s.sealed() || len(s.Proof.Asked) < 17 {
		return false
	}
	own := s.Proof.Asked[:17]
	return own == c.new.Asked(s)[:17] || own == c.old.Asked(was)[:17]
}

func (p *Proof) tests() int {
	if p == nil {
		return 0
	}
	return p.Tests
}
