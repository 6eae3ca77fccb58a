package merge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// voice keeps the words that each side added.
func (m *merger) voice(texts trio[string]) string {
	texts = withBase(texts)
	trial := &merger{path: m.path}
	if merged := trial.lines(texts, bothAppend); trial.conflicts == nil && m.sharedIDs(texts, merged, "words") == "" {
		return merged
	}
	return m.distinct(texts, m.lines(texts, nil), "words")
}

// distinct makes it a conflict that a merged text has two items under one id. None is renumbered, since other
// files mention the ids, and would then point at someone else's item.
func (m *merger) distinct(texts trio[string], merged, what string) string {
	switch why := m.sharedIDs(texts, merged, what); {
	case why == "":
	case m.conflicts == nil:
		return m.around(why, texts.ours, texts.theirs)
	default:
		m.conflicts = append(m.conflicts, why)
	}
	return merged
}

// sharedIDs names the ids that the merge has doubled, and the way out.
func (m *merger) sharedIDs(texts trio[string], merged, what string) string {
	count := func(text string) map[string]int {
		ids := map[string]int{}
		for _, item := range plan.Parse(m.path, []byte(text)).Items {
			ids[item.ID]++
		}
		return ids
	}
	had := each(texts, count)
	var shared []string
	highest := 0
	for id, n := range count(merged) {
		number, _ := strconv.Atoi(id[1:])
		highest = max(highest, number)
		// An old item that both sides reworded stands twice between the markers.
		if reworded := m.conflicts != nil && had.base[id] > 0; n > max(had.ours[id], had.theirs[id]) && !reworded {
			shared = append(shared, id)
		}
	}
	if shared == nil {
		return ""
	}
	slices.Sort(shared)
	return fmt.Sprintf("both sides used %s for different %s: keep both, and renumber one side's from %s%d on, here and wherever that side mentions them",
		strings.Join(shared, ", "), what, shared[0][:1], highest+1)
}
