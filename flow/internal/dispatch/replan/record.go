// Package replan decides what a run does about each cause for planning. It is pure.
//
// Each turn of the planner leaves a note in PROGRESS.md, whose source names its causes and what came of it. So do the
// questions in which a run gives up. The count of turns therefore survives a crash, and travels with git.
package replan

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/plan"
)

// A Turn is what one start of the planner came to.
type Turn struct {
	ID, Text string
	Causes   []planning.Cause
	// At most one of these names a draft: it went to review, was sent back to be finished, or was refused as a whole.
	Draft, Returned, Refused string
	// Asked are the planner's questions.
	Asked []string
	// Added are the steps that its draft adds for a stuck one. If they get stuck too, that is the same cause.
	Added []string
	// Decided is set if it recorded a decision, Committed if it had a draft committed itself, and Failed if the role did.
	Decided, Committed, Failed bool
	// Fresh is set if a person had a say since the turn before, so that the count starts again.
	Fresh bool
	// CutOff is set with Failed if the run ended first. Such a turn is not counted.
	CutOff bool
}

// Source is what a turn's entry has as its source.
func (t *Turn) Source() string {
	var fields []string
	for _, f := range t.texts() {
		if *f.value != "" {
			fields = append(fields, f.name+" "+*f.value)
		}
	}
	for _, f := range t.lists() {
		for _, value := range *f.value {
			fields = append(fields, f.name+" "+value)
		}
	}
	for _, f := range t.marks() {
		if *f.value {
			fields = append(fields, f.name)
		}
	}
	return planning.Format(t.Causes, fields...)
}

type field[T any] struct {
	name  string
	value *T
}

func find[T any](fields []field[T], name string) *T {
	if i := slices.IndexFunc(fields, func(f field[T]) bool { return f.name == name }); i >= 0 {
		return fields[i].value
	}
	return nil
}

func (t *Turn) texts() []field[string] {
	return []field[string]{{"draft", &t.Draft}, {"returned", &t.Returned}, {"refused", &t.Refused}}
}

func (t *Turn) lists() []field[[]string] {
	return []field[[]string]{{"asked", &t.Asked}, {"added", &t.Added}}
}

func (t *Turn) marks() []field[bool] {
	return []field[bool]{{"decided", &t.Decided}, {"committed", &t.Committed}, {"failed", &t.Failed}, {"fresh", &t.Fresh}, {"cut-off", &t.CutOff}}
}

// parse returns nil for any other entry.
func parse(m *plan.Memo) *Turn {
	causes, others := planning.Parse(m.Source)
	if causes == nil {
		return nil
	}
	t := &Turn{ID: m.ID, Text: m.Text, Causes: causes}
	for _, text := range others {
		name, value, _ := strings.Cut(text, " ")
		if field := find(t.texts(), name); field != nil {
			*field = value
		} else if field := find(t.lists(), name); field != nil {
			*field = append(*field, value)
		} else if field := find(t.marks(), name); field != nil {
			*field = true
		}
	}
	return t
}

// concerns reports whether the turn was for a cause.
func (t *Turn) concerns(c planning.Cause) bool { return slices.ContainsFunc(t.Causes, c.Is) }

// covers is concerns, but it takes any two sets of unserved requirements for one, and an empty plan for such a set.
func (t *Turn) covers(c planning.Cause) bool {
	return t.concerns(c) || c.Kind == planning.Unserved && slices.ContainsFunc(t.Causes, func(was planning.Cause) bool { return was.Kind == planning.Unserved || was.Kind == planning.Goal })
}
