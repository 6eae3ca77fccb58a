package merge

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// removals resolves the places in GOAL.md and WORKFLOW.md where both branches took lines out, as archiving does.
// It is nil if one side changed a requirement that the other took out, which is a true conflict.
func (m *merger) removals(texts trio[string]) resolver {
	if role := plan.RoleOf(m.path); !m.settles || role != plan.GoalFile && role != plan.WorkflowFile {
		return nil
	}
	items := each(texts, func(text string) map[string]*plan.Item {
		byID := map[string]*plan.Item{}
		for _, item := range plan.Parse(m.path, []byte(text)).Items {
			byID[item.ID] = &item
		}
		return byID
	})
	for id, was := range items.base {
		if ours, theirs := items.ours[id], items.theirs[id]; ours == nil && theirs != nil && !was.SameAs(theirs) || theirs == nil && ours != nil && !was.SameAs(ours) {
			return nil
		}
	}
	return func(part trio[string], _ bool) (string, bool) {
		// No line of a part was kept by both sides, so all that can be left is what one of them added.
		ours, theirs := after(part.base, part.ours), after(part.base, part.theirs)
		added := ours + theirs
		if added == "" {
			return "", true
		}
		found := plan.Parse(m.path, []byte(added)).Items
		return added, (ours == "" || theirs == "") && len(found) > 0 && found[0].At.Line == 1 &&
			!slices.ContainsFunc(found, func(item plan.Item) bool { return items.base[item.ID] != nil })
	}
}

// after returns a side from its first line that is not one of base's, in their order.
func after(base, side string) string {
	rest := split(base)
	for line := range strings.Lines(side) {
		i := slices.Index(rest, line)
		if i < 0 {
			break
		}
		rest, side = rest[i+1:], side[len(line):]
	}
	return side
}
