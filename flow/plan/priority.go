package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/markdown"
)

// A Priority is critical, high, medium or low, or P0 to P4. "" counts as medium.
type Priority string

// priorities are the words from the most urgent, and then the numbers. P0 to P3 equal the words, and P4 is below them all.
var priorities = []string{"critical", "high", "medium", "low", "P0", "P1", "P2", "P3", "P4"}

// ParsePriority reads a priority in any letter case.
func ParsePriority(text string) (Priority, bool) {
	for _, name := range priorities {
		if strings.EqualFold(name, strings.TrimSpace(text)) {
			return Priority(name), true
		}
	}
	return "", false
}

// Compare is negative if p is the more urgent, positive if other is, and 0 if they are the same.
func (p Priority) Compare(other Priority) int { return cmp.Compare(p.level(), other.level()) }

// level counts from 0, the most urgent.
func (p Priority) level() int {
	i := slices.Index(priorities, cmp.Or(string(p), "medium"))
	if i >= slices.Index(priorities, "P0") {
		i -= slices.Index(priorities, "P0")
	}
	return i
}

// prioritySources gives, for each step, the step whose priority it is ranked by. That is the most urgent of itself and the
// unfinished steps that wait for it. A part with no priority has its parent's, and only an urgent parent raises a part that has one.
func (st *States) prioritySources() []*Step {
	p := st.plan
	sources := slices.Clone(p.Steps)
	if !slices.ContainsFunc(p.Steps, func(s *Step) bool { return s.Priority != "" }) {
		return sources
	}
	for _, i := range slices.Backward(p.order) {
		parent := p.parentOf(i)
		if parent >= 0 && p.Steps[i].Priority == "" {
			sources[i] = sources[parent]
		}
		for _, j := range p.waiters[i] {
			theirs := sources[j].Priority
			if !st.state[j].Settled() && theirs.Compare(sources[i].Priority) < 0 && (j != parent || theirs.Compare("") < 0) {
				sources[i] = sources[j]
			}
		}
	}
	return sources
}

func (r *reader) priority(v *markdown.Value) Priority {
	priority, ok := ParsePriority(v.Text)
	if !ok && v.Kind != markdown.Null {
		r.unusable("priority", v, "write critical, high, medium, low, P0, P1, P2, P3 or P4")
	}
	return priority
}
