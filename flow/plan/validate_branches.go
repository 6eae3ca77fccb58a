package plan

import (
	"slices"

	"github.com/flow/flow/flow/phrase"
)

// maxBranches bounds the branches that are remembered for a step, which keeps a long chain of gates quick.
// The nearest are kept.
const maxBranches = 32

// A branch is one outcome of a gate. A step that is on it is skipped on the other outcome.
type branch struct {
	gate  int
	value bool
}

// validateBranches warns of steps that are skipped whatever the gates decide.
func (p *Plan) validateBranches() {
	if !slices.ContainsFunc(p.Steps, func(s *Step) bool { return s.Gate != "" }) {
		return
	}
	on := make([][]branch, len(p.Steps))
	for _, i := range p.order {
		s := p.Steps[i]
		if s.Status == MarkedDropped || s.Unreadable {
			continue
		}
		for k := range s.Needs {
			switch along := p.branchesAlong(i, k, on); {
			case k == 0:
				on[i] = along
			case s.Gate != "" || s.Kind == Merge:
				// Any one need lets it through, so it is only on the branches that they all share.
				on[i] = slices.DeleteFunc(slices.Clone(on[i]), func(b branch) bool { return !slices.Contains(along, b) })
			default:
				on[i] = addBranches(on[i], along...)
			}
		}
		if both := slices.IndexFunc(on[i], func(b branch) bool { return slices.Contains(on[i], branch{b.gate, !b.value}) }); both >= 0 {
			p.warnNeverRuns(s, p.Steps[on[i][both].gate])
			on[i] = nil // the steps after it need no warning of their own
		}
	}
}

// branchesAlong returns the branches that step i is on because of its need k.
func (p *Plan) branchesAlong(i, k int, on [][]branch) []branch {
	j, is := p.needs[i][k], p.Steps[i].Needs[k].Is
	if j < 0 {
		return nil
	}
	if p.Steps[i].Gate != "" || !p.decides(j) || is.Holds(true) == is.Holds(false) {
		return on[j]
	}
	return addBranches(on[j], p.origin(branch{j, is.Holds(true)}))
}

func (p *Plan) decides(i int) bool {
	return i >= 0 && p.Steps[i].Gate != "" && p.Steps[i].Status != MarkedDropped
}

// origin looks through an `if` or a `not` that only passes on the value of another gate.
func (p *Plan) origin(b branch) branch {
	s := p.Steps[b.gate]
	if len(s.Needs) != 1 || !s.Gate.Accepts(1) || !p.decides(p.needs[b.gate][0]) {
		return b
	}
	gives := func(operand bool) bool { return s.Gate.Eval([]bool{s.Needs[0].Is.Holds(operand)}) }
	if gives(true) == gives(false) {
		return b
	}
	return branch{p.needs[b.gate][0], gives(true) == b.value}
}

// addBranches never writes into list, which other steps share.
func addBranches(list []branch, more ...branch) []branch {
	for _, b := range more {
		if !slices.Contains(list, b) {
			list = append(slices.Clip(list), b)
		}
	}
	return list[max(len(list)-maxBranches, 0):]
}

func (p *Plan) warnNeverRuns(s, gate *Step) {
	// A finished step stays finished when a gate changes its value, so both branches can have been taken.
	allDone, direct := true, 0
	for _, need := range s.Needs {
		if from := p.Step(need.Step); from == gate {
			allDone, direct = false, direct+1
		} else if from != nil && from.Status != MarkedDone {
			allDone = false
		}
	}
	last := s.Needs[len(s.Needs)-1]
	switch {
	case allDone || s.Status == MarkedDone:
	case direct > 1:
		p.problems.add(Warning, "never-runs", p.fileOf(s, last), last.At, "keep one of the two needs",
			"%s can never run: it needs the gate %s to be both true and false", s.ID, gate.ID)
	default:
		p.problems.add(Warning, "never-runs", p.fileOf(s, last), last.At, phrase.Of("to run it after whichever branch is taken: {flow set %s kind=merge}", s.ID),
			"%s can never run: it waits for both branches of the gate %s, and one of them is always skipped", s.ID, gate.ID)
	}
}
