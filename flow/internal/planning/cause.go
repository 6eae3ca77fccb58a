// Package planning names the causes for which a run turns to its planner or to a person, as its entries record them.
package planning

import (
	"slices"
	"strings"
)

// Author signs a run's entries.
const Author = "flow-run"

// Source starts the source of a run's entries about its planner and its judge.
const Source = "planning"

// The kinds of cause.
const (
	Goal      = "goal"       // the plan is empty
	Said      = "said"       // words of the user's are unclaimed
	Unserved  = "unserved"   // requirements have no step
	Rejected  = "rejected"   // a requirement was rejected
	Stuck     = "stuck"      // a step is out of rounds
	FollowUps = "follow-ups" // workers have left some
	NoVerdict = "no-verdict" // the judge gave none on a requirement; only ever a question's
)

// A Cause is why the planner is needed.
type Cause struct {
	// Of is the id that it concerns; for Unserved, all the ids, with spaces between.
	Kind, Of string
	// Entry tells one occasion from the next: it is the verdict, or the last result with follow-ups.
	Entry string
}

// Is reports whether two causes count as one.
func (c Cause) Is(other Cause) bool { return c.Kind == other.Kind && c.Of == other.Of }

// Describe says what a cause is, as a clause.
func (c Cause) Describe() string {
	switch c.Kind {
	case Goal:
		return "the plan is empty"
	case Said:
		return "nothing in the plan covers your words " + c.Of
	case Unserved:
		return "no step serves " + strings.ReplaceAll(c.Of, " ", ", ")
	case Rejected:
		return c.Of + " was rejected"
	case Stuck:
		return c.Of + " is out of rounds"
	case NoVerdict:
		return "the judge has given no verdict on " + c.Of
	}
	return "workers have left follow-ups"
}

// No id has a slash after a space.
const separator, occasion = " / ", " /"

// Format returns an entry's source, which has the causes and then any other fields.
func Format(causes []Cause, others ...string) string {
	fields := []string{Source}
	for _, c := range causes {
		field := strings.TrimSpace(c.Kind + " " + c.Of)
		if c.Entry != "" {
			field += occasion + c.Entry
		}
		fields = append(fields, field)
	}
	return strings.Join(append(fields, others...), separator)
}

// Parse undoes Format. It finds nothing in any other source.
func Parse(source string) (causes []Cause, others []string) {
	fields, found := strings.CutPrefix(source, Source+separator)
	if !found {
		return nil, nil
	}
	for field := range strings.SplitSeq(fields, separator) {
		text, entry, _ := strings.Cut(field, occasion)
		if kind, of, _ := strings.Cut(text, " "); slices.Contains([]string{Goal, Said, Unserved, Rejected, Stuck, FollowUps, NoVerdict}, kind) {
			causes = append(causes, Cause{kind, of, entry})
		} else {
			others = append(others, field)
		}
	}
	return causes, others
}
