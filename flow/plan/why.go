package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
)

// A Reason is one link in the chain that explains a step's state.
type Reason struct {
	Step  string `json:"step"`
	State State  `json:"state"`
	Text  string `json:"text"`
	Depth int    `json:"depth"` // 0 for the step asked about, 1 for what it waits for, and so on
}

// Why explains a step's state, and then the states that caused it, each step once.
func (st *States) Why(s *Step) []Reason {
	type visit struct{ step, depth int }
	var reasons []Reason
	seen := map[int]bool{}
	for stack := []visit{{st.plan.index[s.ID], 0}}; len(stack) > 0; {
		at := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[at.step] {
			continue
		}
		seen[at.step] = true
		text, causes := st.explain(at.step)
		id := st.plan.Steps[at.step].ID
		reasons = append(reasons, Reason{Step: id, State: st.state[at.step], Text: id + " " + text, Depth: at.depth})
		for k := len(causes) - 1; k >= 0; k-- {
			stack = append(stack, visit{causes[k], at.depth + 1})
		}
	}
	return reasons
}

// Reason says in one sentence why a step is in its state.
func (st *States) Reason(s *Step) string {
	text, _ := st.explain(st.plan.index[s.ID])
	return s.ID + " " + text
}

func (st *States) explain(i int) (text string, causes []int) {
	s := st.plan.Steps[i]
	switch st.state[i] {
	case Ready:
		if st.plan.ForPerson(s) {
			return "is ready for a person to do", nil
		}
		return "is ready to be worked on", nil
	case Doing:
		return "is taken: " + st.given.Claims[s.ID], nil
	case Dropped:
		if s.Status != MarkedDropped {
			return "was dropped along with " + s.PartOf().ID, []int{st.plan.parent[i]}
		}
		return "was dropped", nil
	case Outdated:
		return "is outdated: " + st.plan.notDoneReasons[i], nil
	case Blocked:
		return "is blocked: " + st.whyBlocked(i), nil
	case Done:
		if s.Gate != "" {
			return st.explainValue(i)
		}
		if text = "is done"; s.hasProof() && !s.FinishesWithParts() {
			text = fmt.Sprintf("was finished by %s at %s", s.Proof.By, s.Proof.At)
		}
		why, raise := s.ExplainGrade()
		if text += fmt.Sprintf(", and is %s: %s", s.Grade(), why); raise != "" {
			text += ". To have it proven, " + raise
		}
		return text, nil
	case Skipped:
		return st.explainSkip(i)
	}
	return st.explainWait(i)
}

func (st *States) whyBlocked(i int) string {
	s := st.plan.Steps[i]
	if st.plan.hasErrors[i] {
		return phrase.Of("%s has errors, which `{flow check}` shows", s.Path).String()
	}
	if q := st.questions[s.ID]; q != nil {
		return fmt.Sprintf("a person has yet to answer %s, %q", q.ID, shorten(q.Text))
	}
	if s.Status == MarkedDone {
		return s.AskForTick(st.plan.filesLeft(s)).String()
	}
	return phrase.Of("its status is set to blocked, and `{flow set %s status=todo}` unblocks it", s.ID).String()
}

func (st *States) explainValue(i int) (string, []int) {
	s := st.plan.Steps[i]
	var parts []string
	var causes []int
	for k, j := range st.plan.needs[i] {
		need := s.Needs[k]
		if st.state[j] != Done {
			parts, causes = append(parts, fmt.Sprintf("%s is %s, which counts as false", need.Step, st.state[j])), append(causes, j)
			continue
		}
		format := "%s is %s"
		if value, _ := st.operand(need, j); !value {
			format = "%s is not %s"
		}
		parts = append(parts, fmt.Sprintf(format, Need{Step: need.Step, Field: need.Field}, need.predicate()))
		if st.plan.Steps[j].Gate != "" {
			causes = append(causes, j)
		}
	}
	return fmt.Sprintf("(%s gate) is %t: %s", s.Gate, st.value[i], strings.Join(parts, "; ")), causes
}

func (st *States) explainSkip(i int) (string, []int) {
	s := st.plan.Steps[i]
	if st.fromParents(i) == Skipped {
		return fmt.Sprintf("is skipped: it is a part of %s, which is on a branch that was not taken", s.PartOf().ID), []int{st.plan.parent[i]}
	}
	if s.FinishesWithParts() && st.passedOn(i) != Skipped {
		return "is skipped: all its parts are skipped or dropped", mapSlice(s.Parts(), func(part *Step) int { return st.plan.index[part.ID] })
	}
	if s.Gate != "" || s.Kind == Merge {
		return "is skipped: everything that it needs is on a branch that was not taken", st.plan.needs[i]
	}
	for k, j := range st.plan.needs[i] {
		if st.edge(i, k) != edgeCut {
			continue
		}
		if st.state[j] == Skipped {
			return fmt.Sprintf("is skipped: it needs %s, which is skipped", s.Needs[k].Step), []int{j}
		}
		return fmt.Sprintf("is skipped: it runs only when %s is %t", s.Needs[k].Step, !st.value[j]), []int{j}
	}
	return "is skipped", nil
}

func (st *States) explainWait(i int) (string, []int) {
	s := st.plan.Steps[i]
	var names []string
	var causes []int
	for k, j := range st.plan.needs[i] {
		need := s.Needs[k]
		if j < 0 {
			continue
		}
		if !st.state[j].Settled() {
			names, causes = append(names, need.Step), append(causes, j)
		} else if _, known := st.operand(need, j); s.Gate != "" && !known {
			names = append(names, fmt.Sprintf("the %s that %s finished without", outputName(need), need.Step))
		}
	}
	forParents, theirs := st.explainFamilyWait(i, causes)
	names, causes = append(names, forParents...), append(causes, theirs...)
	text := "waits for " + strings.Join(names, ", ")
	if st.plan.cycle[i] != 0 || names == nil {
		text = phrase.Of("%s, in or behind a cycle that `{flow check}` shows", strings.TrimSuffix(text, " for ")).String()
	}
	return text, causes
}

// explainFamilyWait names what step i waits for besides its own needs, which are known.
func (st *States) explainFamilyWait(i int, known []int) (names []string, causes []int) {
	p := st.plan
	for a := p.parentOf(i); a >= 0; a = p.parent[a] {
		if p.Steps[a].Unreadable {
			names, causes = append(names, "the errors in "+p.Steps[a].Path+" to be fixed"), append(causes, a)
		}
		for _, k := range p.passedOn[a] {
			if j := p.needs[a][k]; st.edge(a, k) == edgePending && !slices.Contains(known, j) {
				if names = append(names, fmt.Sprintf("%s (which %s needs)", p.Steps[a].Needs[k].Step, p.Steps[a].ID)); j >= 0 {
					causes = append(causes, j)
				}
			}
		}
	}
	var parts []string
	for _, part := range p.Steps[i].Parts() {
		if j := p.index[part.ID]; !st.state[j].Settled() && !slices.Contains(known, j) {
			parts, causes = append(parts, part.ID), append(causes, j)
		}
	}
	if len(parts) == 1 {
		names = append(names, "its part "+parts[0])
	} else if parts != nil {
		names = append(names, "its parts "+words.List(parts))
	}
	return names, causes
}
