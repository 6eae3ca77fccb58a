package plan

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/flow/flow/gates"
)

// State is what is true of a step, derived from the files and the claims.
type State string

// The states.
const (
	Waiting  State = "waiting"
	Ready    State = "ready"
	Doing    State = "doing"
	Blocked  State = "blocked"
	Done     State = "done"
	Outdated State = "outdated"
	Skipped  State = "skipped"
	Dropped  State = "dropped"
)

// Settled reports whether nothing more will happen to a step in this state.
func (s State) Settled() bool { return s == Done || s == Skipped || s == Dropped }

// Offered reports whether a step in this state can be taken up.
func (s State) Offered() bool { return s == Ready || s == Outdated }

// Given is what states depend on besides the files.
type Given struct {
	// Claims says, for each step that is taken, who has it.
	Claims map[string]string
	// Finished are steps to take as done, with these outputs.
	Finished map[string]json.RawMessage

	reopened map[string]bool
}

// States holds the state of every step of a plan.
type States struct {
	plan      *Plan
	given     Given
	state     []State
	value     []bool
	questions map[string]*Memo
}

// States derives every step's state.
func (p *Plan) States(given Given) *States {
	st := &States{plan: p, given: given, state: make([]State, len(p.Steps)), value: make([]bool, len(p.Steps)), questions: map[string]*Memo{}}
	for _, m := range p.Memos {
		if m.Open() && m.About != "" && st.questions[m.About] == nil {
			st.questions[m.About] = m
		}
	}
	for _, i := range p.order {
		st.state[i] = st.derive(i)
	}
	for i, state := range st.state {
		if state == "" { // in or behind a cycle
			st.state[i] = st.derive(i)
		}
	}
	return st
}

// Of returns a step's state.
func (st *States) Of(s *Step) State { return st.state[st.plan.index[s.ID]] }

// Value returns a gate's value, or nil if s is not a gate that has one yet.
func (st *States) Value(s *Step) *bool {
	if i := st.plan.index[s.ID]; s.Gate != "" && st.state[i] == Done {
		return &st.value[i]
	}
	return nil
}

func (st *States) derive(i int) State {
	s := st.plan.Steps[i]
	_, finished := st.given.Finished[s.ID]
	state := Outdated
	switch {
	case s.dropped():
		return Dropped
	case st.plan.hasErrors[i] && s.Gate != "":
		return Blocked
	case s.Gate != "":
		return st.gate(i)
	case finished:
		return Done
	case s.FinishesWithParts():
		// Its parts have waited for its needs, and finished work stays finished whatever becomes of those.
		state = st.fromParts(s)
	case s.Status != MarkedDone || st.given.reopened[s.ID] || st.fromParts(s) == Waiting:
		state = st.fromNeeds(i)
	case st.plan.notDoneReasons[i] == "" && s.hasProof() && s.AwaitsTick():
		return Blocked
	case st.plan.notDoneReasons[i] == "":
		return Done
	case !s.hasProof():
		// Typing "done" must not let a step jump its needs.
		if byNeeds := st.fromNeeds(i); byNeeds != Ready {
			state = byNeeds
		}
	}
	switch {
	case state == Skipped:
		return Skipped
	case st.plan.hasErrors[i] || s.Status == MarkedBlocked || st.questions[s.ID] != nil:
		return Blocked
	case state.Offered() && st.given.Claims[s.ID] != "":
		return Doing
	}
	return state
}

// An edgeState says whether one need lets its step start.
type edgeState int

const (
	edgePending edgeState = iota // the needed step has not settled
	edgePassed                   // it is done or dropped
	edgeCut                      // it is skipped, or a gate that took its other branch
)

func (st *States) edge(i, k int) edgeState {
	j := st.plan.needs[i][k]
	switch {
	case j < 0 || !st.state[j].Settled():
		return edgePending
	case st.state[j] == Skipped:
		return edgeCut
	case st.state[j] == Done && st.plan.Steps[j].Gate != "" && !st.plan.Steps[i].Needs[k].Is.Holds(st.value[j]):
		return edgeCut
	}
	return edgePassed
}

// fromNeeds says whether all that step i waits for lets it start: Ready, Waiting or Skipped.
func (st *States) fromNeeds(i int) State {
	s := st.plan.Steps[i]
	var count edgeCount
	for k := range st.plan.needs[i] {
		count[st.edge(i, k)]++
	}
	switch own, above := count.state(s.Kind), st.fromParents(i); {
	case own == Skipped || above == Skipped:
		return Skipped
	case own == Waiting || above == Waiting || st.fromParts(s) == Waiting:
		return Waiting
	}
	return Ready
}

// An edgeCount is how many of a step's needs are in each edgeState.
type edgeCount [3]int

func (count edgeCount) state(kind Kind) State {
	switch {
	case count[edgeCut] > 0 && (kind != Merge || count[edgePassed]+count[edgePending] == 0):
		return Skipped
	case count[edgePending] > 0:
		return Waiting
	}
	return Ready
}

func (st *States) gate(i int) State {
	s := st.plan.Steps[i]
	operands, skipped := make([]bool, len(s.Needs)), 0
	for k, j := range st.plan.needs[i] {
		var known bool
		if operands[k], known = st.operand(s.Needs[k], j); !known {
			return Waiting
		}
		if st.state[j] == Skipped {
			skipped++
		}
	}
	if skipped == len(operands) {
		return Skipped
	}
	st.value[i] = s.Gate.Eval(operands)
	return Done
}

// operand returns what a gate reads along an edge from step j, if that is known yet.
func (st *States) operand(need Need, j int) (value, known bool) {
	switch {
	case j < 0 || !st.state[j].Settled():
		return false, false
	case st.state[j] != Done:
		return false, true
	case st.plan.Steps[j].Gate != "":
		return need.Is.Holds(st.value[j]), true
	}
	output, given := st.given.Finished[need.Step]
	if !given {
		output = st.plan.Steps[j].Output
	}
	field, found := outputField(output, need.Field)
	return found && need.Is.Holds(field), found
}

// outputField returns the value at a dotted path in a step's output.
func outputField(output json.RawMessage, field string) (value any, found bool) {
	decoder := json.NewDecoder(bytes.NewReader(output))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil, false
	}
	return gates.Field(value, field)
}

// Unread returns a gate that could not read s if it finished with this output, and
// what the gate misses. It returns nil when every gate can.
func (p *Plan) Unread(s *Step, output json.RawMessage) (gate *Step, missing Need) {
	for _, user := range p.Users(s) {
		for _, need := range user.Needs {
			if user.Gate == "" || user.Status == MarkedDropped || need.Step != s.ID {
				continue
			}
			if _, found := outputField(output, need.Field); !found {
				return user, need
			}
		}
	}
	return nil, Need{}
}

// ReadsFailure reports whether a gate reads the result of s, a run step. Its whole output
// does not count: that is truthy even after a failure.
func (p *Plan) ReadsFailure(s *Step) bool {
	return slices.ContainsFunc(p.Users(s), func(user *Step) bool {
		return user.Gate != "" && user.Status != MarkedDropped &&
			slices.ContainsFunc(user.Needs, func(n Need) bool { return n.Step == s.ID && n.Field != "" })
	})
}
