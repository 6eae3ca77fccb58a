package plan

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
)

// A step with `role: person` is never an agent's, and neither is a box that starts with (person).
// An agent finishes the rest of a step that has such a box. The file then has its proof, and the step is blocked until the tick.

var personMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?i)^[*_`\\\\]*[(（][*_` ]*person[*_` \\\\]*[)）]")
})

func (b Box) marked() bool {
	return b.Text != "" && strings.IndexByte("(*_`\\\xef", b.Text[0]) >= 0 && personMark().MatchString(b.Text)
}

func (s *Step) namesPerson() bool { return strings.EqualFold(s.Role, "person") && s.Gate == "" }

// ForPerson reports whether only a person may do the step.
func (p *Plan) ForPerson(s *Step) bool { return s.namesPerson() && p.Policy().Role("person") == nil }

// BoxForPerson reports whether only a person may tick a box of the step.
func (p *Plan) BoxForPerson(s *Step, box Box) bool { return box.marked() || p.ForPerson(s) }

// AwaitsTick reports whether a box that starts with (person) is open.
func (s *Step) AwaitsTick() bool {
	return slices.ContainsFunc(s.Boxes, func(b Box) bool { return !b.Ticked && b.marked() })
}

// AskForTick says what a person is to tick, given the files that its worker left for them, and how to refuse.
func (s *Step) AskForTick(files []string) phrase.Text {
	var asks []string
	for i, box := range s.Boxes {
		if !box.Ticked && box.marked() {
			asks = append(asks, phrase.Of("%q (`{person: flow tick %s %d}`)", box.Text, s.ID, i+1).String())
		}
	}
	ask := phrase.Of("the rest of it is done, and a person has yet to tick %s", words.List(asks))
	if files != nil {
		ask = phrase.Of("%s; see %s", ask, words.List(files))
	}
	return phrase.Of("%s; or send it back with `{person: flow note --kind decision --step %s WHY}` and `{person: flow set %s status=todo}`", ask, s.ID, s.ID)
}

// filesLeft returns those of the step's last finish.
func (p *Plan) filesLeft(s *Step) []string {
	if m := p.lastResult(s); m != nil {
		return m.HandOver().Files
	}
	return nil
}

// role holds a step to a person. Any other change of it is an ordinary one.
func (c stepChange) role() {
	if c.old.ForPerson(c.was) && !c.now.namesPerson() {
		c.addForStep(ProtectedClass, c.now, Pos{}, "is no longer left to a person")
	}
}

// personsPart finds what only a person may do, in a change that is not known to be a person's.
func (c *comparison) personsPart(was, s *Step) {
	if c.oldVersion(s) == nil {
		was = &Step{}
	}
	forPerson := func(b Box) bool { return b.marked() || c.old.ForPerson(was) || c.new.ForPerson(s) }
	marks, ticks := map[Sum]int{}, map[Sum]int{}
	for _, box := range was.Boxes {
		if box.marked() {
			marks[sumMeaning(box.Text)]++
		}
		if box.Ticked && forPerson(box) {
			ticks[sumMeaning(box.Text)]++
		}
	}
	for _, box := range s.Boxes {
		if len(marks) == 0 && !forPerson(box) {
			continue
		}
		key := sumMeaning(box.Text)
		if marks[key] > 0 && !box.marked() {
			c.addForStep(ProtectedClass, s, box.Pos, "no longer leaves %q to a person", shorten(box.Text))
		} else if box.Ticked && forPerson(box) && !c.origin.TrustPerson {
			if ticks[key]--; ticks[key] < 0 {
				// The tick may be all that the steps behind it wait for.
				c.addForStep(ProtectedClass, s, box.Pos, "has %q ticked, which only a person may do", shorten(box.Text)).Touches =
					mapSlice(c.new.Following(s), func(later *Step) string { return later.ID })
			}
		}
	}
	renewed := was.Status == MarkedDone && c.old.Proven(was)
	if c.new.ForPerson(s) && !c.origin.TrustPerson && !renewed && slices.Contains(c.origin.Finished, s.ID) {
		c.addForStep(ProtectedClass, s, s.StatusAt, "is finished by an agent, but only a person may do it")
	}
}
