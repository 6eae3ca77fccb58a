package plan

import (
	"cmp"
	"slices"
)

// Causes returns those reasons of [States.Why] in which its chains end: the steps that need attention, the blocked ones first.
func (st *States) Causes(why []Reason) []Reason {
	causes := slices.DeleteFunc(slices.Clone(why), func(r Reason) bool {
		_, further := st.explain(st.plan.index[r.Step])
		return r.Depth == 0 || len(further) > 0
	})
	urgency := func(r Reason) int { return slices.Index([]State{Outdated, Blocked}, r.State) }
	slices.SortStableFunc(causes, func(a, b Reason) int { return cmp.Compare(urgency(b), urgency(a)) })
	return causes
}
