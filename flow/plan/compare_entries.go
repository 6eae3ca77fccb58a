package plan

import (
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
	for _, m := range c.new.Memos {
		if c.old.memos[m.ID] != nil || c.new.inherits(m) {
			continue
		}
		class, text := ProgressClass, fmt.Sprintf("%s %s is added", m.Kind, m.ID)
		switch target := c.new.memos[m.Ref]; {
		// A person's results reach the files without a draft when commits are squashed or picked.
		case !m.Agent && !c.origin.TrustPerson && (!c.origin.TrustProofs || m.Kind != Result || m.Ref != ""):
			class, text = ProtectedClass, fmt.Sprintf("%s %s is added in the name of a person, %s", m.Kind, m.ID, m.Author)
		case m.Agent && m.reportsFinish() && !c.origin.TrustProofs && !slices.Contains(c.origin.Finished, m.Step):
			// It would show in reports, and hide that the step's command has failed.
			class, text = ProtectedClass, fmt.Sprintf("%s says that %s is finished, but `flow done` did not write it", m.ID, m.Step)
		case m.Agent && m.Kind == Answer:
			class, text = ProtectedClass, fmt.Sprintf("%s is an answer by an agent", m.ID)
		case m.Agent && m.Kind == Verdict && !c.origin.TrustVerdicts:
			class, text = ProtectedClass, fmt.Sprintf("%s is a verdict on %s, and no run has recorded it", m.ID, m.Accepts+m.Rejects)
		case m.Agent && target != nil && target.Kind == Verdict:
			class, text = ProtectedClass, fmt.Sprintf("%s %s %s, which is a verdict", m.ID, m.Kind.verb(), target.ID)
		case m.Agent && target != nil && c.overrulesPerson(m, target):
			class, text = ProtectedClass, fmt.Sprintf("%s %s %s, against a person's word", m.ID, m.Kind.verb(), target.ID)
		}
		e := c.add(class, m.File, m.pos(), "%s: %s", text, shorten(m.Text))
		e.Step, e.Entry = m.About, m.ID
	}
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
