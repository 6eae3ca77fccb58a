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
	merged := m.lines(texts, bothAppend)
	why := m.sharedIDs(texts, merged, "words")
	if why == "" {
		return merged
	}
	trial := &merger{}
	if merged = trial.lines(texts, nil); trial.conflicts == nil {
		return m.around(why, texts.ours, texts.theirs)
	}
	m.conflicts = []string{why}
	return merged
}

// sharedIDs says so if a clean merge would have two items under one id. None is renumbered, since other
// files mention the ids, and would then point at someone else's item.
func (m *merger) sharedIDs(texts trio[string], merged, what string) string {
	if m.conflicts != nil {
		return ""
	}
	count := func(text string) map[string]int {
		ids := map[string]int{}
		for _, item := range plan.Parse(m.path, []byte(text)).Items {
			ids[item.ID]++
		}
		return ids
	}
	ours, theirs := count(texts.ours), count(texts.theirs)
	var shared []string
	highest := 0
	for id, n := range count(merged) {
		number, _ := strconv.Atoi(id[1:])
		if highest = max(highest, number); n > max(ours[id], theirs[id]) {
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
