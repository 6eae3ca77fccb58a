package plan

import (
	"cmp"
	"path"
	"slices"
)

func (c *comparison) steps() {
	c.pairRenames()
	var added []string
	for _, s := range c.new.Steps {
		was := c.oldVersion(s)
		if was == nil {
			added = append(added, s.ID)
			c.addForStep(PlanClass, s, s.At, "is added, titled %q", shorten(s.Title))
			if s.Gate != "" {
				c.addForStep(PlanClass, s, s.GateAt, "is a gate of the kind %s", s.Gate)
			}
			// Compared with this, the step shows the edges, demands and progress that it starts with.
			was = &Step{ID: s.ID, Path: s.Path, Kind: Task, Gate: s.Gate, Each: s.Each, Status: Todo, Body: s.Body, Meaning: s.Meaning, Keys: s.Keys, Boxes: s.Boxes}
		} else if was == s || c.old.File(was.Path).Digest == c.new.File(s.Path).Digest && was.Path == s.Path && slices.EqualFunc(was.Needs, s.Needs, Need.same) {
			continue
		}
		c.graphChanged = true
		c.step(was, s)
	}
	for _, was := range c.old.Steps {
		if c.new.Step(was.ID) != nil || c.renamed[was.ID] != "" {
			continue
		}
		c.graphChanged = true
		if !was.held() {
			c.addForStep(PlanClass, was, Pos{}, "is removed")
			continue
		}
		e := c.addForStep(ProtectedClass, was, Pos{}, "is removed, with %s", was.heldTo())
		e.Touches, e.possibleNewIDs = mapSlice(c.old.Users(was), func(user *Step) string { return user.ID }), added
	}
}

// pairRenames takes a removed and an added step as one, if it was moved or has the same text and commands.
func (c *comparison) pairRenames() {
	for file, former := range c.origin.Moved {
		s, was := c.new.Step(stepID(file)), c.old.Step(stepID(former))
		if s != nil && was != nil && !was.Unreadable && c.old.Step(s.ID) == nil && c.new.Step(was.ID) == nil && c.renamed[was.ID] == "" {
			c.oldVersions[s.ID], c.renamed[was.ID] = was, s.ID
		}
	}
	gone := map[Sum][]*Step{}
	for _, was := range c.old.Steps {
		if _, kept := c.new.index[was.ID]; !kept && !was.Unreadable && c.renamed[was.ID] == "" {
			gone[was.Meaning] = append(gone[was.Meaning], was)
		}
	}
	if len(gone) == 0 {
		return
	}
	for _, s := range c.new.Steps {
		if c.oldVersion(s) != nil {
			continue
		}
		if i := slices.IndexFunc(gone[s.Meaning], func(was *Step) bool { return was.Run == s.Run && slices.Equal(was.Checks, s.Checks) }); i >= 0 {
			was := gone[s.Meaning][i]
			c.oldVersions[s.ID], c.renamed[was.ID] = was, s.ID
			gone[s.Meaning] = slices.Delete(gone[s.Meaning], i, i+1)
		}
	}
}

// oldVersion returns the old version of a new step, or nil.
func (c *comparison) oldVersion(s *Step) *Step {
	if i, ok := c.old.index[s.ID]; ok {
		return c.old.Steps[i]
	}
	return c.oldVersions[s.ID]
}

// needChanges returns the edges that a step has gained and lost, allowing for renames. was may be nil.
func (c *comparison) needChanges(was, s *Step) (gained, lost map[Need]bool) {
	gained, lost = map[Need]bool{}, map[Need]bool{}
	for _, need := range s.Needs {
		gained[need.edge()] = true
	}
	if was == nil {
		return gained, lost
	}
	for _, need := range was.Needs {
		lost[c.afterRenames(need)] = true
	}
	for edge := range lost {
		if gained[edge] {
			delete(gained, edge)
			delete(lost, edge)
		}
	}
	return gained, lost
}

// afterRenames returns an old edge as the new plan would write it.
func (c *comparison) afterRenames(need Need) Need {
	need.Step = cmp.Or(c.renamed[need.Step], need.Step)
	return need.edge()
}

// addForStep records an effect whose text starts with the step's id.
func (c *comparison) addForStep(class Class, s *Step, at Pos, format string, args ...any) *Effect {
	e := c.add(class, s.Path, at, format, args...)
	e.Step, e.Text = s.ID, s.ID+" "+e.Text
	return e
}

func (c *comparison) step(was, s *Step) {
	start := len(c.effects)
	if was.Path != s.Path {
		c.addForStep(PlanClass, s, s.At, "is renamed from %s", path.Dir(was.Path)).Was = was.ID
	}
	change := stepChange{comparison: c, was: was, now: s, held: was.heldTo()}
	for _, key := range rankedStepKeys {
		from := len(c.effects)
		key.change(change)
		for i := from; i < len(c.effects); i++ {
			if e := &c.effects[i]; e.Width == 0 {
				e.subject.key = key.Name
			}
		}
	}
	if was.Keys != s.Keys && len(c.effects) == start {
		c.addForStep(PlanClass, s, Pos{}, "has its front matter changed")
	}
	if was.Meaning != s.Meaning {
		c.addForStep(PlanClass, s, s.At, "has its text changed")
	} else if was.Body != s.Body {
		c.addForStep(PlanClass, s, s.At, "has its text reformatted")
	}
	c.boxes(was, s)
	c.personsPart(was, s)
	c.progress(was, s)
}

// mapSlice returns what convert gives for each of the items.
func mapSlice[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func (c *comparison) boxes(was, s *Step) {
	unmatched := map[Sum][]Box{}
	for _, box := range s.Boxes {
		key := sumMeaning(box.Text)
		unmatched[key] = append(unmatched[key], box)
	}
	for _, box := range was.Boxes {
		key := sumMeaning(box.Text)
		same := unmatched[key]
		if len(same) == 0 {
			c.addForStep(ProtectedClass, s, s.At, "loses the acceptance box %q", shorten(box.Text))
			continue
		}
		unmatched[key] = same[1:]
		if now := same[0]; now.Ticked && !box.Ticked {
			c.addForStep(ProgressClass, s, now.Pos, "has %q ticked", shorten(box.Text))
		} else if box.Ticked && !now.Ticked {
			c.addForStep(ProgressClass, s, now.Pos, "has %q unticked", shorten(box.Text))
		}
	}
}
