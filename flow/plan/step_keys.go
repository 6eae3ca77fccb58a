package plan

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/flow/flow/markdown"
)

// A stepKey is all that flow knows about one key of a STEP.md. Key, read and change are required.
type stepKey struct {
	Key
	// read stores the value in the step, and reports what is wrong with it.
	read func(r *reader, s *Step, v *markdown.Value)
	// mentions returns the steps that the value names.
	mentions func(s *Step) []Ref

	// holds reports whether the key holds this step to something. Dropping, skipping or removing such a step loosens the plan.
	holds func(s *Step) bool
	// change records what it means that the key's value changed.
	change func(c stepChange)
	// rank orders the keys in messages, from 1. Keys without one come last.
	rank int
	// proves adds the value to what a proof vouches for. A new key must add nothing for a step
	// that does not use it, or every stored proof becomes outdated.
	proves func(a *asked, s *Step)

	// aliases are names that people write by mistake, in lower case and without "_", "-" or spaces.
	aliases []string
	// guessTypos also takes a name that is one letter off for this key. Short names are too easy to hit: "date" is not "gate".
	guessTypos bool
	// essential makes a misspelling an error, since ignoring it would lose an edge or a command.
	essential bool
	// telltale is set if a line that starts with this key is a sign of misplaced front matter.
	telltale bool
}

// stepKeys lists a step's keys, in the order in which editors offer them. It is never modified.
var stepKeys = []stepKey{
	{
		Key: Key{Name: "needs", Help: "The steps that come first. An edge into or out of a gate may be {step, field, is}.",
			Type: textType, RefersTo: aStep, List: true, Keys: edgeKeys, Required: []string{"step"}},
		read:     func(r *reader, s *Step, v *markdown.Value) { s.NeedsGiven, s.Needs = true, r.needs(v) },
		mentions: func(s *Step) []Ref { return writtenRefs(s.Needs...) },
		change:   stepChange.needs, rank: 1,
		aliases:    []string{"depends", "dependson", "dependencies", "dependency", "deps", "requires", "after", "blockedby", "依赖"},
		guessTypos: true, essential: true, telltale: true,
	},
	{
		Key:    Key{Name: "serves", Help: "The requirements in GOAL.md that this step delivers.", Type: textType, RefersTo: aRequirement, List: true},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Serves = append(s.Serves, r.refs("serves", v)...) },
		holds:  func(s *Step) bool { return len(s.Serves) > 0 },
		change: stepChange.serves, rank: 5,
		proves:  func(a *asked, s *Step) { a.requirements = s.Serves },
		aliases: []string{"requirements", "requirement"}, guessTypos: true, telltale: true,
	},
	{
		Key:    Key{Name: "check", Help: "Commands that must all pass before the step is done.", Type: textType, List: true, Keys: checkKeys, Required: []string{"run"}},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Checks, s.CheckAt = r.checks(v), r.pos(v.Span) },
		holds:  func(s *Step) bool { return len(s.Checks) > 0 },
		change: stepChange.checks, rank: 3,
		proves: func(a *asked, s *Step) {
			for _, check := range s.Checks {
				a.conditions = append(a.conditions, check.Run, check.Expect, strconv.Itoa(check.Tests), check.Count)
			}
		},
		aliases: []string{"verify", "检查"}, guessTypos: true, essential: true, telltale: true,
	},
	{
		Key:    Key{Name: "timeout", Help: "The limit for each command, such as 90s or 10m. The default is an hour.", Type: durationType},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Timeout = r.duration("timeout", v) },
		change: ordinaryChange, guessTypos: true,
	},
	{
		Key:    Key{Name: "watch", Help: "Globs of files. If one changes after the step is done, flow warns until the step's checks have passed again.", Type: textType, List: true},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Watch = r.globs("watch", v) },
		holds:  func(s *Step) bool { return len(s.Watch) > 0 },
		change: stepChange.watch, rank: 6,
		aliases: []string{"watches"}, guessTypos: true,
	},
	{
		Key: Key{Name: "status", Help: "The step's status. A step that has a check becomes done only through `flow done`.",
			Type: textType, Values: []string{"todo", "blocked", "done", "dropped"}, Progress: true},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Status, s.StatusAt = r.status(v), r.pos(v.Span) },
		change: progressChange, aliases: []string{"state", "状态"}, guessTypos: true,
	},
	{
		Key:    Key{Name: "output", Help: "The step's result, any JSON value.", Type: valueType, Progress: true},
		read:   func(_ *reader, s *Step, v *markdown.Value) { s.Output = v.JSON() },
		change: progressChange, guessTypos: true,
	},
	{
		Key: Key{Name: "kind", Help: "The kind of step. A merge joins branches: it waits for all its needs, and is skipped only if none of their branches was taken.",
			Type: textType, Values: []string{"task", "input", "output", "merge"}},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Kind = r.kind(v) },
		change: stepChange.kind, // comparison.newlySkipped finds the steps that this lets off
	},
	{
		Key: Key{Name: "gate", Help: "Makes this a gate, whose value is computed from its needs.",
			Type: textType, Values: []string{"if", "not", "and", "or", "nand", "nor", "xor", "xnor"}},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Gate, s.GateAt = r.gate(v), r.pos(v.Span) },
		change: stepChange.gate, rank: 2,
		aliases: []string{"gates", "gatetype"}, essential: true, telltale: true,
	},
	{
		Key: Key{Name: "run", Help: "A command that does the step, with no agent. Its output is {ok, exit, data}.", Type: textType},
		read: func(r *reader, s *Step, v *markdown.Value) {
			s.Run, s.CheckAt = r.text("run", v), cmp.Or(s.CheckAt, r.pos(v.Span))
		},
		holds:  func(s *Step) bool { return s.Run != "" },
		change: stepChange.run, rank: 4,
		proves:    func(a *asked, s *Step) { a.command = s.Run },
		essential: true, telltale: true,
	},
	{
		Key:  Key{Name: "loop", Help: "Finishing this step reopens an earlier one, and what follows that.", Keys: loopKeys, Required: []string{"to", "max"}},
		read: func(r *reader, s *Step, v *markdown.Value) { s.Loop = r.loop(v) },
		mentions: func(s *Step) []Ref {
			if s.Loop == nil {
				return nil
			}
			return []Ref{{ID: s.Loop.To, At: s.Loop.At}}
		},
		change:    stepChange.loop, // comparison.rounds judges a loop that is under way
		essential: true,
	},
	{
		Key: Key{Name: "each", Help: "An array in another step's output. `flow run` starts a worker for each element.",
			Type: textType, RefersTo: aStep, Keys: edgeKeys, Required: []string{"step"}},
		read: func(r *reader, s *Step, v *markdown.Value) {
			if source, ok := r.need("each", v); ok {
				s.Each = &source
			}
		},
		mentions: func(s *Step) []Ref {
			if s.Each == nil {
				return nil
			}
			return writtenRefs(*s.Each)
		},
		// It has no proves, because steps with each already have proofs that leave it out.
		change: stepChange.each,
	},
	{
		Key:    Key{Name: "role", Help: "The role in IMPLEMENTATION.md that does this step in `flow run`, or person for a step that no agent may do.", Type: textType, RefersTo: aRole},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Role = r.text("role", v) },
		holds:  (*Step).namesPerson,
		change: stepChange.role,
	},
	{
		Key: Key{Name: "evidence", Help: "The lowest grade with which an agent may finish this step. It overrides the policy's.",
			Type: textType, Values: []string{"proven", "checked", "reviewed", "claimed"}},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Evidence = r.grade(v) },
		holds:  func(s *Step) bool { return s.Evidence != "" },
		change: stepChange.evidence,
	},
	{
		Key:      Key{Name: "parent", Help: "The step that this one is a part of. The parent waits for its parts.", Type: textType, RefersTo: aStep},
		read:     func(r *reader, s *Step, v *markdown.Value) { s.Parent = r.stepRef("parent", v) },
		mentions: func(s *Step) []Ref { return givenRef(s.Parent) },
		holds:    func(s *Step) bool { return s.PartOf() != nil },
		change:   stepChange.parent,
	},
	{
		Key:    Key{Name: "priority", Help: "How urgent the step is. The steps that it waits for count as at least as urgent. The default is medium.", Type: textType, Values: priorities},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Priority = r.priority(v) },
		change: ordinaryChange,
	},
	{
		Key:    Key{Name: "labels", Help: "Words of your own, by which --label picks steps.", Type: textType, List: true},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Labels = r.labels(v) },
		change: ordinaryChange,
	},
	{
		Key:      Key{Name: "found_in", Help: "The step that was being worked on when this one was found. Neither waits for the other.", Type: textType, RefersTo: aStep},
		read:     func(r *reader, s *Step, v *markdown.Value) { s.FoundIn = r.stepRef("found_in", v) },
		mentions: func(s *Step) []Ref { return givenRef(s.FoundIn) },
		change:   stepChange.foundIn,
	},
	{
		Key:    Key{Name: "round", Help: "How many rounds the loop has made. flow counts them.", Type: countType, Progress: true, ReadOnly: true},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Round = r.number("round", v) },
		change: progressChange,
	},
	{
		Key:    Key{Name: "proof", Help: "The record that the step's checks passed. Only flow writes this.", Keys: proofKeys, Progress: true, ReadOnly: true},
		read:   func(r *reader, s *Step, v *markdown.Value) { s.Proof = r.proof(v) },
		change: progressChange,
	},
}

// The keys of the maps within a step's keys.
var (
	edgeKeys = []Key{
		{Name: "step", Help: "The step whose output is read.", Type: textType, RefersTo: aStep},
		{Name: "field", Help: "A dotted path into that output, such as data.count.", Type: textType},
		{Name: "is", Help: "How the value is read as true or false. The default is truthy.", Type: textType, Values: []string{"truthy", "falsy", "nonEmpty"}},
	}
	checkKeys = []Key{
		{Name: "run", Help: "The command.", Type: textType},
		{Name: "expect", Help: "A regular expression that some line of its output must match.", Type: textType},
		{Name: "tests", Help: "The least number of tests that must pass.", Type: countType},
		{Name: "count", Help: "A regular expression that counts the tests that passed: the sum of the numbers that it captures, or else the matching lines.", Type: textType},
	}
	loopKeys = []Key{
		{Name: "to", Help: "The step to go back to.", Type: textType, RefersTo: aStep},
		{Name: "max", Help: "The most rounds, from 1 to 1000.", Type: countType},
	}
	proofKeys = []Key{
		{Name: "asked", Help: "A digest of the step's id and text, its commands and its requirements.", Type: textType, ReadOnly: true},
		{Name: "means", Help: "A digest of the same text without its formatting.", Type: textType, ReadOnly: true},
		{Name: "watched", Help: "A digest of the watched files.", Type: textType, ReadOnly: true},
		{Name: "output", Help: "A digest of the output.", Type: textType, ReadOnly: true},
		{Name: "parts", Help: "A digest of each finish of its parts.", Type: textType, ReadOnly: true},
		{Name: "tests", Help: "How many tests passed.", Type: countType, ReadOnly: true},
		{Name: "evidence", Help: "The grade: proven, checked, reviewed or claimed.", Type: textType, ReadOnly: true},
		{Name: "because", Help: "Why its check gave no better grade.", Type: textType, ReadOnly: true},
		{Name: "tests_changed", Help: "Set if the work changed tests, and the old ones fail on it.", Type: booleanType, ReadOnly: true},
		{Name: "by", Help: "Who finished the step.", Type: textType, ReadOnly: true},
		{Name: "at", Help: "When it was finished.", Type: textType, ReadOnly: true},
		{Name: "seal", Help: "A digest that ties the grade to this finish.", Type: textType, ReadOnly: true},
	}
)

// findStepKey returns the key with this name, or nil.
func findStepKey(name string) *stepKey {
	for i := range stepKeys {
		if stepKeys[i].Name == name {
			return &stepKeys[i]
		}
	}
	return nil
}

// rankedStepKeys are the keys in the order in which messages name them.
var rankedStepKeys = slices.SortedStableFunc(slices.Values(stepKeys), func(a, b stepKey) int {
	return cmp.Compare(cmp.Or(a.rank, math.MaxInt), cmp.Or(b.rank, math.MaxInt))
})
