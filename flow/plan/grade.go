package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/flow/flow/flow/internal/reason"
	"github.com/flow/flow/markdown"
)

// A Grade says how well a finish was shown.
type Grade string

// The grades, from the weakest.
const (
	GradeClaimed  Grade = "claimed"  // somebody's word
	GradeReviewed Grade = "reviewed" // there is no check, and an independent reviewer approved
	GradeChecked  Grade = "checked"  // the check passed; it would have passed anyway, or that was not tried
	GradeProven   Grade = "proven"   // the check failed without the work, and passed with it
)

var grades = []Grade{GradeClaimed, GradeReviewed, GradeChecked, GradeProven}

// Below reports whether g is weaker than least. The empty grade is no demand, and nothing is below it.
func (g Grade) Below(least Grade) bool {
	return max(slices.Index(grades, g), 0) < slices.Index(grades, least)
}

func (r *reader) grade(v *markdown.Value) Grade {
	if v == nil || v.Kind == markdown.Null {
		return ""
	}
	if grade := Grade(strings.ToLower(v.Text)); slices.Contains(grades, grade) {
		return grade
	}
	r.unusable("evidence", v, "write proven, checked, reviewed or claimed")
	return ""
}

func (r *reader) testGlobs(v *markdown.Value) (globs []string) {
	for _, item := range v.AsList() {
		if item.Kind == markdown.String && doublestar.ValidatePattern(item.Text) && !path.IsAbs(item.Text) && item.Text != "" {
			globs = append(globs, path.Clean(item.Text))
		} else {
			r.unusable("tests", item, `write globs of the test files, such as ["tests/**"]`)
		}
	}
	return globs
}

// Grade returns how well a step that is done was shown. A proof that names no grade gets the weakest that fits it.
// A step that finishes with its parts has the grade of the weakest.
func (s *Step) Grade() Grade {
	switch {
	case s.FinishesWithParts():
		return cmp.Or(s.weakestPart(), &Step{}).Grade()
	case !s.hasProof():
		return GradeClaimed
	case slices.Contains(grades, s.Proof.Evidence):
		return s.Proof.Evidence
	case s.Checked():
		return GradeChecked
	}
	return GradeClaimed
}

// FallsShort reports whether a step that is done does not meet a least grade. Changing the very tests that failed does not meet proven.
func (s *Step) FallsShort(least Grade) bool {
	return s.Grade().Below(least) || least == GradeProven && s.hasProof() && s.Proof.Because == reason.Rewritten
}

// ExplainGrade says why a step that is done has its grade, and what would raise that, if anything would.
func (s *Step) ExplainGrade() (why, raise string) {
	if s.FinishesWithParts() {
		return "it finished with its parts, and has the grade of the weakest, " + cmp.Or(s.weakestPart(), s).ID, ""
	}
	switch {
	case s.Grade() == GradeProven && s.Proof.Because == "":
		why = "its check failed without the work, and passed with it"
	case s.Proof.edited():
		why, raise = reason.Explain(reason.Edited)
	case !s.Checked():
		why, raise = reason.Explain(reason.NoCheck)
	case s.Run != "":
		why, raise = reason.Explain(reason.Command)
	case s.hasProof() && s.Proof.Because == reason.NoChange && len(s.Parts()) > 0:
		why = "its parts did the work, and its own check passed after them"
	case s.hasProof():
		why, raise = reason.Explain(s.Proof.Because)
	}
	if s.hasProof() && s.Proof.TestsChanged {
		why += "; tests-changed: the old versions of the tests fail on the new code"
	}
	return why, raise
}

// LeastGrade returns the grade that an agent's finish of a step needs, or "" for none.
// The policy's is for work: not for a command, nor for a step that only takes or passes on values.
// A parent's own check need not be proven if a part has to be: once the parts are done, there may be no work to leave out.
func (p *Plan) LeastGrade(s *Step) Grade {
	least := p.askedGrade(s)
	if least == GradeProven && len(s.Checks) > 0 && slices.ContainsFunc(s.withParts()[1:], func(part *Step) bool { return p.gradeAsPart(part) == GradeProven }) {
		return GradeChecked
	}
	return least
}

// gradeAsPart is the least grade that a part's own work adds to the steps above it.
func (p *Plan) gradeAsPart(part *Step) Grade {
	if part.dropped() || part.FinishesWithParts() {
		return ""
	}
	return p.askedGrade(part)
}

// hasGradedPart reports whether some part of s is held to a least grade.
func (p *Plan) hasGradedPart(s *Step) bool {
	return slices.ContainsFunc(s.withParts()[1:], func(part *Step) bool { return p.gradeAsPart(part) != "" })
}

// askedGrade is LeastGrade without regard to parts.
func (p *Plan) askedGrade(s *Step) Grade {
	passesValues := s.Role == "" && len(s.Checks)+len(s.Boxes) == 0 && (s.Kind == Input || s.Kind == Output || s.Kind == Merge)
	if s.Gate != "" || s.Run != "" || s.Loop != nil || passesValues {
		return ""
	}
	return cmp.Or(s.Evidence, p.Policy().Evidence)
}

// evidence compares the least grade in force, which other keys can change too. What the policy changes is reported with the policy.
func (c stepChange) evidence() {
	c.servesUngraded()
	before, after := c.new.askedGrade(c.was), c.new.askedGrade(c.now)
	if c.old.Step(c.was.ID) == nil { // a new step is held to its parent's grade or the policy, whatever kind it is
		if before = cmp.Or(cmp.Or(c.now.PartOf(), &Step{}).Evidence, c.new.Policy().Evidence); c.now.Evidence == "" {
			return
		}
		after = c.now.Evidence
	}
	switch {
	case after.Below(before):
		c.addForStep(ProtectedClass, c.now, Pos{}, "can be finished as %s, where it had to be %s", cmp.Or(after, GradeClaimed), before)
	case before.Below(after):
		c.addForStep(PlanClass, c.now, Pos{}, "now has to be finished as %s", after)
	}
}

// servesUngraded finds a step with no least grade, such as a command, that comes to be all that a requirement rests on.
func (c stepChange) servesUngraded() {
	least, best := c.new.Policy().Evidence, GradeClaimed
	if c.now.Checked() {
		best = GradeChecked
	}
	if c.now.Gate != "" || c.new.LeastGrade(c.now) != "" || !best.Below(least) {
		return
	}
	for _, ref := range c.now.Serves {
		if !ref.Inherited && !c.was.serves(ref.ID) && !slices.ContainsFunc(c.new.Steps, func(s *Step) bool {
			return s.serves(ref.ID) && s.Status != MarkedDropped && c.new.LeastGrade(s) != ""
		}) {
			c.addForStep(ProtectedClass, c.now, ref.At, "can meet %s with the grade %s, but the policy requires %s", ref.ID, best, least)
		}
	}
}

// servedBelowGrade finds a step that may be finished below the policy's grade, and comes to serve a further requirement.
// A person allowed that grade for what the step served then, and so for its parts.
func (c *comparison) servedBelowGrade() {
	least := c.new.Policy().Evidence
	for _, s := range c.new.Steps {
		if s.Evidence == "" || !s.Evidence.Below(least) || c.new.askedGrade(s) == "" || s.dropped() {
			continue
		}
		if c.oldVersion(s) == nil && (s.PartOf() == nil || s.PartOf().Evidence != s.Evidence) {
			continue // its own key is reported
		}
		for _, ref := range s.Serves {
			if !slices.ContainsFunc(append(s.Ancestors(), s), func(a *Step) bool {
				was := c.oldVersion(a)
				return was != nil && was.serves(ref.ID) && (a == s || !s.Evidence.Below(cmp.Or(was.Evidence, least)))
			}) {
				c.addForStep(ProtectedClass, s, ref.At, "can meet %s with the grade %s, but the policy requires %s", ref.ID, s.Evidence, least)
			}
		}
	}
}

// finishGrade says what review an agent's finish needs for its grade.
func (c *comparison) finishGrade(was, s *Step) {
	renewed := was.Status == MarkedDone && c.old.Proven(was)
	switch least := c.new.LeastGrade(s); {
	case s.Proof.edited() && !was.Proof.edited():
		c.addForStep(ProtectedClass, s, s.StatusAt, "has a proof that was edited by hand")
	case renewed && was.Proof.At == s.Proof.At && was.Proof.TestsChanged && (!s.Proof.TestsChanged || was.FallsShort(least) && !s.FallsShort(least)):
		c.addForStep(ProtectedClass, s, s.StatusAt, "no longer shows that its work changed tests")
	case c.origin.TrustProofs && !renewed && s.FallsShort(least) && s.FallsShort(c.old.LeastGrade(was)):
		// Nothing says who accepted it: the proof may be copied out of a draft that waits for a person.
		c.addForStep(ProtectedClass, s, s.StatusAt, "is finished without being shown to be %s", least)
	case renewed || c.origin.TrustPerson || !slices.Contains(c.origin.Finished, s.ID):
	case s.FallsShort(least):
		why, _ := s.ExplainGrade()
		c.addForStep(ProtectedClass, s, s.StatusAt, "is not shown to be %s: %s", least, why).Loosens = false
	case c.old.outdated(was) && s.Grade() != GradeProven:
		c.addForStep(PlanClass, s, s.StatusAt, "was outdated, and nothing shows that it now does what is asked")
	}
}

// outdated reports whether a step's work was finished for something else than it asks now. A command simply runs again.
func (p *Plan) outdated(s *Step) bool {
	return s.hasProof() && !p.Proven(s) && s.Run == ""
}
