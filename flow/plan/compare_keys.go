package plan

import (
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
)

// A stepChange is one step before and after a change. Its methods say what a change to each key means.
type stepChange struct {
	*comparison
	was, now *Step
	// held says what the step was held to, such as "its check, serves", or is "".
	held string
}

// ordinaryChange is for a key whose change needs a review and loosens nothing.
// comparison.step reports that from the digest of the front matter.
func ordinaryChange(stepChange) {}

// progressChange is for the keys that comparison.progress judges together.
func progressChange(stepChange) {}

func (c stepChange) needs() {
	gained, lost := c.needChanges(c.was, c.now)
	for _, need := range c.now.Needs {
		if gained[need.edge()] {
			c.addForStep(PlanClass, c.now, need.At, "now needs %s", need).File = c.new.fileOf(c.now, need)
		}
	}
	for _, need := range c.was.Needs {
		if lost[c.afterRenames(need)] {
			c.addForStep(PlanClass, c.now, Pos{}, "no longer needs %s", need)
		}
	}
}

func (c stepChange) gate() {
	switch {
	case c.was.Gate == "" && c.now.Gate != "" && c.held != "":
		c.addForStep(ProtectedClass, c.now, c.now.GateAt, "becomes a gate, which is never held to %s", c.held)
	case c.was.Gate != c.now.Gate:
		c.addForStep(PlanClass, c.now, c.now.GateAt, "has its gate changed from %q to %q", c.was.Gate, c.now.Gate)
	}
}

func (c stepChange) kind() {
	switch {
	case c.was.Kind == c.now.Kind:
	case c.now.Kind == Merge:
		c.addForStep(PlanClass, c.now, Pos{}, "is now a merge, which runs if any of its needs comes through")
	default:
		c.addForStep(PlanClass, c.now, Pos{}, "is now of the kind %s", c.now.Kind)
	}
}

func (c stepChange) loop() {
	was, now := c.was.Loop, c.now.Loop
	sameTarget := was != nil && now != nil && c.afterRenames(Need{Step: was.To}).Step == now.To
	if was != nil && !sameTarget {
		c.addForStep(PlanClass, c.now, Pos{}, "no longer loops back to %s", was.To)
	}
	if now != nil && (!sameTarget || was.Max != now.Max) {
		c.addForStep(PlanClass, c.now, now.At, "now loops back to %s, for at most %s", now.To, phrase.Count(now.Max, "round"))
	}
}

func (c stepChange) checks() {
	c.demands(mapSlice(c.was.Checks, Check.String), mapSlice(c.now.Checks, Check.String), c.now.CheckAt, "loses its check %s", "gets the check %s")
}

func (c stepChange) run() {
	c.demands([]string{c.was.Run}, []string{c.now.Run}, c.now.CheckAt, "no longer runs %q", "now runs %q")
}

func (c stepChange) serves() {
	id := func(ref Ref) string { return ref.ID }
	c.demands(mapSlice(c.was.Serves, id), mapSlice(c.now.Serves, id), Pos{}, "no longer serves %s", "now serves %s")
}

func (c stepChange) watch() {
	if lost := missingFrom(c.now.Watch, c.was.Watch); lost != nil {
		c.addForStep(ProtectedClass, c.now, Pos{}, "no longer watches %s", strings.Join(lost, ", "))
	}
	if gained := missingFrom(c.was.Watch, c.now.Watch); gained != nil {
		c.addForStep(PlanClass, c.now, Pos{}, "now watches %s", words.List(gained))
	}
}

// each decides how often a step's command or worker starts: with an empty array, never.
// So for a step that is held to anything, any change to it loosens the plan.
func (c stepChange) each() {
	var before, after Need
	var at Pos
	if source := c.was.Each; source != nil {
		before = Need{Step: c.afterRenames(*source).Step, Field: source.Field}
	}
	if source := c.now.Each; source != nil {
		after, at = Need{Step: source.Step, Field: source.Field}, source.At
	}
	class := PlanClass
	if c.held != "" {
		class = ProtectedClass
	}
	switch {
	case before == after:
	case c.now.Each == nil:
		c.addForStep(class, c.now, at, "no longer runs for each element of %s", before)
	default:
		c.addForStep(class, c.now, at, "now runs for each element of %s, and not at all if there is none", after)
	}
}

// demands compares values that each hold a step to something. Gaining one needs a review, and losing one loosens the plan.
func (c stepChange) demands(before, after []string, at Pos, lostFormat, gainedFormat string) {
	for _, value := range missingFrom(after, before) {
		c.addForStep(ProtectedClass, c.now, at, lostFormat, value)
	}
	for _, value := range missingFrom(before, after) {
		c.addForStep(PlanClass, c.now, at, gainedFormat, value)
	}
}

// missingFrom returns the values, other than "", that are not in have.
func missingFrom(have, values []string) (missing []string) {
	present := map[string]bool{"": true}
	for _, value := range have {
		present[value] = true
	}
	for _, value := range values {
		if !present[value] {
			missing = append(missing, value)
		}
	}
	return missing
}
