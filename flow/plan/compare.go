package plan

import (
	"encoding/json"
	"fmt"
	"slices"
)

// A Class says how much review a change needs.
type Class string

// The classes, from the least strict.
const (
	ProgressClass  Class = "progress"  // no review
	PlanClass      Class = "plan"      // one approval from someone other than the author
	ProtectedClass Class = "protected" // a person's approval
)

func (c Class) rank() int {
	return slices.Index([]Class{ProgressClass, PlanClass, ProtectedClass}, c)
}

// An Effect is one thing that a change does to the plan.
type Effect struct {
	Class Class  `json:"class"`
	Step  string `json:"step,omitempty"`
	Text  string `json:"text"`
	File  string `json:"file"`
	Pos
	// Loosens is set when the plan asks for less, or for something else, than it did.
	Loosens bool `json:"loosens"`
	// SetsGoal is set, besides Loosens, if the effect only adds to the goal, or comes with its first requirements.
	SetsGoal bool `json:"sets_goal,omitempty"`
	// Finishes is set when `flow done` finished the step.
	Finishes bool `json:"finishes,omitempty"`
	// Entry is the id of an entry that is added or removed.
	Entry string `json:"entry,omitempty"`
	// Was is the former id of a step that is renamed or moved.
	Was string `json:"was,omitempty"`
	// Touches are the steps that a loosening bears on, besides Step. Everywhere is for all of them.
	Touches    []string `json:"-"`
	Everywhere bool     `json:"-"`
	// possibleNewIDs are the new steps, any of which may be a removed one under another id.
	possibleNewIDs []string
	subject        subject
}

// BearsOn reports whether the effect loosens what a step is held to.
func (e Effect) BearsOn(step string) bool {
	return e.Loosens && (e.Everywhere || e.Step == step || slices.Contains(e.Touches, step) || slices.Contains(e.possibleNewIDs, step))
}

// ClassOf returns the strictest class among the effects.
func ClassOf(effects []Effect) Class {
	class := ProgressClass
	for _, e := range effects {
		if e.Class.rank() > class.rank() {
			class = e.Class
		}
	}
	return class
}

// An Origin is what is known of where a change came from.
type Origin struct {
	// Finished are the steps that `flow done` or `flow verify` finished in this change.
	Finished []string
	// Reopened are the steps that a loop, a failed check or an undo reopened in this change.
	Reopened []string
	// Moved gives the former path of each step's file that was renamed. Other renames are known only by their unchanged text.
	Moved map[string]string
	// TrustProofs takes any new proof that fits its step as coming from `flow done`, and a judge's verdict whose id fits as from a run.
	TrustProofs bool
	// TrustPerson takes entries that are signed by a person as that person's.
	TrustPerson bool
	// TrustVerdicts takes an agent's verdicts as those of a judge that a run started.
	TrustVerdicts bool
}

// Compare returns what changes in the graph from before to after, strictest first.
func Compare(before, after *Plan, origin Origin) []Effect {
	if changed := changedArchives(before, after); changed != nil {
		return compareUnpacked(before, after, changed, origin)
	}
	return compare(before, after, origin)
}

func compare(before, after *Plan, origin Origin) []Effect {
	c := &comparison{old: before, new: after, origin: origin, oldVersions: map[string]*Step{}, renamed: map[string]string{},
		results: Given{Finished: map[string]json.RawMessage{}, reopened: map[string]bool{}}}
	c.documents()
	c.ancestors()
	c.entries()
	c.steps()
	if c.graphChanged {
		c.newlySkipped()
		c.servedBelowGrade()
	}
	c.newlyOutdated()
	c.revivedProofs()
	slices.SortStableFunc(c.effects, func(a, b Effect) int { return b.Class.rank() - a.Class.rank() })
	return c.effects
}

// A comparison gathers the effects of one change.
type comparison struct {
	old, new *Plan
	origin   Origin
	effects  []Effect

	oldVersions map[string]*Step  // by new id, the old version of each renamed step
	renamed     map[string]string // old id to new
	// results are the finishes by flow and the reopenings that the change records, by old id.
	results      Given
	graphChanged bool
}

// add records an effect, and returns it for the caller to fill in. A protected one loosens the plan unless the caller says otherwise.
func (c *comparison) add(class Class, file string, at Pos, format string, args ...any) *Effect {
	if at.Line == 0 {
		at = Pos{Line: 1, Column: 1}
	}
	c.effects = append(c.effects, Effect{Class: class, Text: fmt.Sprintf(format, args...), File: file, Pos: at, Loosens: class == ProtectedClass})
	return &c.effects[len(c.effects)-1]
}

func (c *comparison) documents() {
	paths := map[string]bool{}
	for _, f := range slices.Concat(c.old.documents, c.new.documents) {
		before, after := c.old.File(f.Path), c.new.File(f.Path)
		if paths[f.Path] || before != nil && after != nil && before.Digest == after.Digest {
			continue
		}
		paths[f.Path] = true
		switch roleByName(f.Path) {
		case WorkflowFile:
			c.add(PlanClass, f.Path, Pos{}, "%s is %s", f.Path, verbFor(before, after))
		case ProgressFile, ArchiveFile:
			c.prose(before, after)
		default:
			c.protectedDocument(f.Path, before, after)
		}
	}
}

func verbFor(before, after *File) string {
	switch {
	case before == nil:
		return "added"
	case after == nil:
		return "removed"
	}
	return "changed"
}

// hasOwnGoal leaves out the must-nots that a plan inherits.
func (p *Plan) hasOwnGoal() bool {
	goal := p.Document(GoalFile)
	return goal != nil && len(goal.Items) > 0
}

func (c *comparison) protectedDocument(path string, before, after *File) {
	role := roleByName(path)
	firstGoal := !c.old.hasOwnGoal() && c.new.hasOwnGoal()
	additionSetsGoal := role == GoalFile || role == StandardsFile && firstGoal
	if before == nil || after == nil {
		e := c.add(ProtectedClass, path, Pos{}, "%s is %s", path, verbFor(before, after))
		e.Everywhere, e.SetsGoal = role != VoiceFile, additionSetsGoal && before == nil
		return
	}
	if before.Text == after.Text {
		c.add(ProtectedClass, path, Pos{}, "%s changes only in line ends, spacing or encoding", path).Loosens = false
		return
	}
	if role == RulesFile {
		c.policy(path)
	}
	start := len(c.effects)
	addForItem := func(item *Item, at Pos, what string) *Effect {
		e := c.add(ProtectedClass, path, at, "%s is %s", item.ID, what)
		e.Everywhere, e.SetsGoal = role == StandardsFile || item.MustNot, additionSetsGoal && c.old.Item(item.ID) == nil
		for _, s := range slices.Concat(c.old.Steps, c.new.Steps) {
			if s.serves(item.ID) {
				e.Touches = append(e.Touches, s.ID)
			}
		}
		return e
	}
	for i := range before.Items {
		was := &before.Items[i]
		if now := c.new.Item(was.ID); now == nil {
			addForItem(was, Pos{}, "removed: "+was.demand()).subject.line = was.At.Line
		} else if !now.SameAs(was) {
			addForItem(was, now.At, "changed from “"+was.demand()+"” to “"+now.demand()+"”")
		}
	}
	for i := range after.Items {
		if now := &after.Items[i]; c.old.Item(now.ID) == nil {
			addForItem(now, now.At, "added: "+now.demand())
		}
	}
	if len(c.effects) == start && before.Meaning == after.Meaning {
		c.add(ProtectedClass, path, Pos{}, "%s changes only in its formatting", path).Loosens = false
	} else if len(c.effects) == start || before.Prose != after.Prose {
		e := c.add(ProtectedClass, path, Pos{}, "the text of %s is changed", path)
		e.Everywhere, e.SetsGoal = role != VoiceFile, role == GoalFile && firstGoal
		e.subject.prose = true
	}
}
