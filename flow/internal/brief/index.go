package brief

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/plan"
)

// An Index holds all that takes a pass over the whole plan. With it a brief costs only what it prints,
// so the briefs of all steps take time in proportion to the plan.
type Index struct {
	Input
	questions, decisions, lessons, facts, notes, results topic
	// done has the places of the finished steps, the last to finish first.
	done      []int
	claimants map[string][]string
	// description is what WORKFLOW.md says besides listing the steps.
	description string
	prose       []item
	firstError  *plan.Diagnostic
}

// NewIndex prepares for writing a plan's briefs.
func NewIndex(in Input) *Index {
	x := &Index{Input: in, claimants: in.Plan.Claimants(), description: in.describe(), prose: in.passages()}
	for i, m := range in.Plan.Memos {
		switch {
		case m.RetractedBy != nil:
			x.lessons.add(i, m)
		case !m.Current():
		case m.Open():
			x.questions.add(i, m)
		case binding(m):
			x.decisions.add(i, m)
		case m.Kind == plan.Fact:
			x.facts.add(i, m)
		case m.Kind == plan.Note && m.Agent && strings.HasPrefix(m.Source, planning.Source):
			// It tells of drafts that may never have been taken, and would mislead a worker.
		case m.Kind == plan.Note:
			x.notes.add(i, m)
		case m.Kind == plan.Result:
			// A result of one word, such as "Finished.", says no more than the step's state.
			if x.results.add(i, m); strings.Contains(m.Text, " ") && !failed(m) {
				x.notes.add(i, m)
			}
		}
	}
	for i, step := range slices.Backward(in.Plan.Steps) {
		if in.isFinished(step) {
			x.done = append(x.done, i)
		}
	}
	finishedAt := func(i int) string {
		if proof := in.Plan.Steps[i].Proof; proof != nil {
			return proof.At
		}
		return ""
	}
	slices.SortStableFunc(x.done, func(a, b int) int { return cmp.Compare(finishedAt(b), finishedAt(a)) })
	if i := slices.IndexFunc(in.Plan.Diagnostics, func(d plan.Diagnostic) bool { return d.Blocks(plan.Working) }); i >= 0 {
		x.firstError = &in.Plan.Diagnostics[i]
	}
	return x
}

func (in Input) isFinished(step *plan.Step) bool {
	return step.Gate == "" && in.States.Of(step) == plan.Done
}

// A topic is the entries of one sort, as places in Plan.Memos, the oldest first.
type topic struct {
	all []int
	// byStep has those for the whole plan under "".
	byStep map[string][]int
}

func (t *topic) add(i int, m *plan.Memo) {
	if t.byStep == nil {
		t.byStep = map[string][]int{}
	}
	t.all, t.byStep[m.About] = append(t.all, i), append(t.byStep[m.About], i)
}

// A selection is some entries, the newest first. It finds each only when that is asked for.
type selection struct {
	count  int
	places iter.Seq[int]
}

// about selects the entries about any of these steps.
func (t *topic) about(steps ...string) (s selection) {
	var groups [][]int
	for _, id := range steps {
		if group := t.byStep[id]; group != nil {
			groups, s.count = append(groups, group), s.count+len(group)
		}
	}
	s.places = func(yield func(int) bool) {
		left := slices.Clone(groups)
		for range s.count {
			newest, from := -1, 0
			for g, group := range left {
				if len(group) > 0 && group[len(group)-1] > newest {
					newest, from = group[len(group)-1], g
				}
			}
			if left[from] = left[from][:len(left[from])-1]; !yield(newest) {
				return
			}
		}
	}
	return s
}

// except selects the entries about none of these steps.
func (t *topic) except(memos []*plan.Memo, steps ...string) selection {
	skipped := map[string]bool{}
	for _, id := range steps {
		skipped[id] = true
	}
	return selection{len(t.all) - t.about(steps...).count, func(yield func(int) bool) {
		for _, i := range slices.Backward(t.all) {
			if !skipped[memos[i].About] && !yield(i) {
				return
			}
		}
	}}
}
