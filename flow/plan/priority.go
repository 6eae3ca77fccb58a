package plan

import (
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

func (r *reader) priority(v *markdown.Value) Priority {
	priority, ok := ParsePriority(v.Text)
	if !ok && v.Kind != markdown.Null {
		r.unusable("priority", v, "write critical, high, medium, low, P0, P1, P2, P3 or P4")
	}
	return priority
}
