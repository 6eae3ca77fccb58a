package plan

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/gates"
)

// A Step is one STEP.md: a piece of work, or a gate.
type Step struct {
	ID    string
	Path  string
	Title string
	At    Pos // of the title

	Kind   Kind
	Gate   gates.Gate // "" unless the step is a gate
	GateAt Pos
	Needs  []Need
	// NeedsGiven is false when the step takes its need from a numbered list in WORKFLOW.md.
	NeedsGiven bool
	// ArchivedNeeds are those that name an archived step. Load takes them out of Needs.
	ArchivedNeeds []Need
	Serves        []Ref
	Checks        []Check
	Run           string
	CheckAt       Pos // of check, or else of run
	Timeout       time.Duration
	Watch         []string
	Boxes         []Box
	Loop          *Loop
	Each          *Need
	Role          string
	// Evidence is the least grade for an agent's finish, in place of the policy's; "" if neither the step nor a parent gives one.
	Evidence Grade
	// Parent is the step that this one is a part of, as the file has it. Its ID is "" if there is none.
	Parent   Ref
	Priority Priority
	// Labels include those of the step's parents.
	Labels []string
	// FoundIn is the step during whose work this one came up. It is no edge.
	FoundIn Ref

	Status   Status
	StatusAt Pos
	Output   json.RawMessage // nil when there is none
	Round    int
	Proof    *Proof

	// Body digests the text below the front matter, without its ticks.
	Body Sum
	// Keys digests the front matter, without the keys that record progress.
	Keys Sum
	// Unreadable is set when the file is too broken to say what the step needs or checks.
	Unreadable bool

	// Meaning is Body without the formatting.
	Meaning Sum

	family family `cache:"-"`
}

// Kind is the part that a step plays in the graph.
type Kind string

// The kinds of step.
const (
	Task   Kind = "task"
	Input  Kind = "input"
	Output Kind = "output"
	Merge  Kind = "merge"
)

// Status is what a step's file says of it. What is true of it is its State.
type Status string

// The statuses.
const (
	Todo          Status = "todo"
	MarkedBlocked Status = "blocked"
	MarkedDone    Status = "done"
	MarkedDropped Status = "dropped"
)

// A Ref is an id where a file mentions it.
type Ref struct {
	ID string
	At Pos
	// Inherited is set for a requirement that a step serves because its parent does. At is then that of the parent key.
	Inherited bool
}

// A Need is an edge from the step that is needed.
type Need struct {
	Step  string
	Field string          // dotted path into the step's output
	Is    gates.Predicate // "" when not given, which is truthy
	At    Pos
	// Implied is set when the edge, and so At, comes from a numbered list in WORKFLOW.md.
	Implied bool
}

// A Check is a command that must exit 0.
type Check struct {
	Run    string `json:"run"`
	Expect string `json:"expect,omitempty"` // a pattern that some line of the output must match
	Tests  int    `json:"tests,omitempty"`  // the least number of tests that must pass
	Count  string `json:"count,omitempty"`  // a pattern that counts them
}

// Counts reports whether the check's number of tests is held against the proof.
func (c Check) Counts() bool { return c.Tests > 0 || c.Count != "" }

// String gives the command, and what its output must show. No two checks give the same text.
func (c Check) String() string {
	text := strconv.Quote(c.Run)
	if c.Expect != "" {
		text += " showing " + strconv.Quote(c.Expect)
	}
	if c.Tests > 0 {
		text += " with at least " + words.Plural(c.Tests, "test")
	}
	if c.Count != "" {
		text += " counting " + strconv.Quote(c.Count)
	}
	return text
}

// A Box is one acceptance criterion.
type Box struct {
	Text   string `json:"text"`
	Ticked bool   `json:"ticked"`
	Pos
}

// A Loop reopens an earlier step, at most Max times.
type Loop struct {
	To  string `json:"to"`
	Max int    `json:"max"`
	At  Pos    `json:"-"`
}

// held reports whether the step is held to anything, so that losing it loosens the plan.
func (s *Step) held() bool { return s.heldTo() != "" }

// heldTo names what the step is held to, such as "its check, serves", or returns "".
func (s *Step) heldTo() string {
	var names []string
	for i := range rankedStepKeys {
		if key := &rankedStepKeys[i]; key.holds != nil && key.holds(s) {
			names = append(names, key.Name)
		}
	}
	if len(s.Boxes) > 0 {
		names = append(names, "acceptance boxes")
	}
	if names == nil {
		return ""
	}
	return "its " + strings.Join(names, ", ")
}

// Mentions returns every place where the step's front matter names a step.
func (s *Step) Mentions() (refs []Ref) {
	for i := range stepKeys {
		if mentions := stepKeys[i].mentions; mentions != nil {
			refs = append(refs, mentions(s)...)
		}
	}
	return refs
}

// givenRef returns the reference if its key was given.
func givenRef(ref Ref) []Ref {
	if ref.ID == "" {
		return nil
	}
	return []Ref{ref}
}

// writtenRefs returns the steps that the edges name, without those that WORKFLOW.md implies.
func writtenRefs(edges ...Need) (refs []Ref) {
	for _, edge := range edges {
		if !edge.Implied {
			refs = append(refs, Ref{ID: edge.Step, At: edge.At})
		}
	}
	return refs
}

// Checked reports whether a command decides that the step is done.
func (s *Step) Checked() bool { return len(s.Checks) > 0 || s.Run != "" }

// Exhausted reports whether the step's loop has used all its rounds.
func (s *Step) Exhausted() bool { return s.Loop != nil && s.Round >= s.Loop.Max }

// HasLabel reports whether the step has a label, in any letter case.
func (s *Step) HasLabel(label string) bool {
	return slices.ContainsFunc(s.Labels, func(has string) bool { return strings.EqualFold(normalID(has), normalID(label)) })
}

func (s *Step) serves(id string) bool {
	return slices.ContainsFunc(s.Serves, func(r Ref) bool { return r.ID == id })
}

// edge is the need without where and how it is written.
func (n Need) edge() Need { return Need{Step: n.Step, Field: n.Field, Is: n.predicate()} }

func (n Need) same(other Need) bool { return n.edge() == other.edge() }

func (n Need) predicate() gates.Predicate {
	if n.Is == "" {
		return gates.Truthy
	}
	return n.Is
}

// String gives the edge in short: "test", "test.ok" or "test.ok is falsy".
func (n Need) String() string {
	text := n.Step
	if n.Field != "" {
		text += "." + n.Field
	}
	if n.predicate() != gates.Truthy {
		text += " is " + string(n.Is)
	}
	return text
}
