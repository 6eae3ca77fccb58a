package plan

import (
	"cmp"
	"fmt"
	"slices"
)

// prose compares the text around the entries of PROGRESS.md or an archive.
func (c *comparison) prose(before, after *File) {
	// flow gives a new file a heading, which is no change to anyone's prose.
	sums := [2]Sum{sumText(""), sumText("")}
	var path string
	for i, f := range []*File{before, after} {
		if f != nil {
			if path = f.Path; f.Prose != sumText(ProgressHeading) {
				sums[i] = f.Prose
			}
		}
	}
	if sums[0] != sums[1] {
		c.add(PlanClass, path, Pos{}, "the prose of %s is changed", path)
	}
}

// ProgressHeading starts a PROGRESS.md or an archive that flow creates.
const ProgressHeading = "# Progress\n"

func (c *comparison) entries() {
	for _, was := range c.old.Memos {
		switch now := c.new.memos[was.ID]; {
		case c.old.inherits(was):
		case now == nil:
			e := c.add(ProtectedClass, was.File, Pos{}, "%s %s is removed: %s", was.Kind, was.ID, shorten(was.Text))
			e.Step, e.Entry, e.subject.line = was.About, was.ID, was.Line
		case now.Entry != was.Entry && !sameEntry(was.Entry, now.Entry):
			c.add(ProtectedClass, now.File, now.pos(), "%s %s is changed from: %s", was.Kind, was.ID, shorten(was.Text)).Step = was.About
		case was.About != now.About && c.old.Step(was.About) != nil && c.new.Step(was.About) != nil:
			c.add(ProtectedClass, now.File, now.pos(), "%s %s no longer concerns %s", was.Kind, was.ID, was.About).Step = was.About
		case was.Current() != now.Current() && !c.overruledByNewEntry(now):
			c.add(ProtectedClass, now.File, now.pos(), "entries are reordered, which changes whether %s stands", was.ID).Step = was.About
		}
	}
	for i, m := range c.new.Memos {
		if c.old.memos[m.ID] != nil || c.new.inherits(m) {
			continue
		}
		class, text := ProgressClass, fmt.Sprintf("%s %s is added", m.Kind, m.ID)
		target := c.new.memos[m.Ref]
		switch {
		case m.Kind == Verdict && !m.idFits():
			class, text = ProtectedClass, fmt.Sprintf("%s is a verdict on %s that was typed by hand", m.ID, m.Accepts+m.Rejects)
		// A person's results reach the files without a draft when commits are squashed or picked.
		case !m.Agent && !c.origin.TrustPerson && (!c.origin.TrustProofs || m.Kind != Result || m.Ref != ""):
			class, text = ProtectedClass, fmt.Sprintf("%s %s is added in the name of a person, %s", m.Kind, m.ID, m.Author)
		case !m.Agent && target != nil && c.origin.TrustProofs && target.idFits() && !m.idFits():
			class, text = ProtectedClass, fmt.Sprintf("%s %s was typed by hand in the name of a person, %s", m.Kind, m.ID, m.Author)
		case m.reportsFinish() && c.madeUpFinish(m, c.new.Memos[:i]):
			// It would take the place of the real finish in reports, and hide that the step's command has failed.
			class, text = ProtectedClass, fmt.Sprintf("%s says that %s is finished, but `flow done` did not write it", m.ID, m.Step)
		case m.Agent && m.Kind == Answer:
			class, text = ProtectedClass, fmt.Sprintf("%s is an answer by an agent", m.ID)
		case m.Agent && m.Kind == Verdict && !c.origin.TrustVerdicts && !c.origin.TrustProofs:
			class, text = ProtectedClass, fmt.Sprintf("%s is a verdict on %s, and no run has recorded it", m.ID, m.Accepts+m.Rejects)
		case m.Agent && target != nil && target.Kind == Verdict:
			class, text = ProtectedClass, fmt.Sprintf("%s %s %s, which is a verdict", m.ID, m.Kind.verb(), target.ID)
		case m.Agent && target != nil && c.overrulesPerson(m, target):
			class, text = ProtectedClass, fmt.Sprintf("%s %s %s, against a person's word", m.ID, m.Kind.verb(), target.ID)
		}
		e := c.add(class, m.File, m.pos(), "%s: %s", text, shorten(m.Text))
		if e.Step, e.Entry = m.About, m.ID; target != nil && target.About != "" {
			e.Touches = []string{target.About} // an answer frees the step of its question, whichever step it names
		}
	}
}

// madeUpFinish reports whether a new entry tells of a finish that flow did not make.
func (c *comparison) madeUpFinish(m *Memo, earlier []*Memo) bool {
	if !c.origin.TrustProofs {
		return m.Agent && !slices.Contains(c.origin.Finished, m.Step)
	} else if m.idFits() {
		return false
	}
	// Release 0.1 may have written it, along with a new round or a new proof that has no seal.
	if was, s := cmp.Or(c.old.Step(m.About), &Step{}), c.new.Step(m.About); s != nil &&
		(was.Round != s.Round || s.hasProof() && s.Proof.Seal == "" && (!was.hasProof() || was.Proof.At != s.Proof.At)) {
		return false
	}
	// Over a whole branch, it may also have reopened the step since.
	return !c.origin.TrustPerson || len(earlier) > 0 && earlier[len(earlier)-1].idFits()
}

func (c *comparison) overruledByNewEntry(target *Memo) bool {
	return slices.ContainsFunc(c.new.Memos, func(m *Memo) bool {
		return (m.Ref == target.ID || m == target.SupersededBy) && c.old.memos[m.ID] == nil
	})
}

// overrulesPerson reports whether an agent's entry m, which refers to target, undoes what a person wrote or decided.
func (c *comparison) overrulesPerson(m, target *Memo) bool {
	restores := m.Kind == Restoration
	if !restores && (!target.Agent || target.AnsweredBy != nil) {
		return true
	}
	// A person retracted or superseded the entry and this restores it, or the other way round.
	return slices.ContainsFunc(c.new.Memos, func(other *Memo) bool {
		return other.Ref == target.ID && !other.Agent && other.Kind != Answer && (other.Kind == Restoration) != restores
	})
}
