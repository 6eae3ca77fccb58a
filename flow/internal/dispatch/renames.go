package dispatch

import (
	"slices"
	"time"

	"github.com/flow/flow/flow/plan"
)

// renames maps the ids that steps once had to those that they have now.
func renames(p *plan.Plan) map[string]string {
	renamed := map[string]string{}
	for _, m := range p.Memos {
		if m.Was != "" && p.Step(m.Was) == nil {
			renamed[m.Was] = m.About
		}
	}
	return renamed
}

func formerIDs(p *plan.Plan, id string) (ids []string) {
	for was, now := range renames(p) {
		if now == id {
			ids = append(ids, was)
		}
	}
	return ids
}

// A renameLog is the entries that record renames, oldest first.
type renameLog []*plan.Memo

func renamesIn(p *plan.Plan) renameLog {
	return slices.DeleteFunc(slices.Clone(p.Memos), func(m *plan.Memo) bool { return m.Was == "" })
}

// presentID returns the id that a step has now, if it had this one at that time.
func (renames renameLog) presentID(id string, at time.Time) string {
	for _, m := range renames {
		if m.Was != id {
			continue
		}
		if renamed, err := time.Parse(time.RFC3339, m.Time); err != nil || !renamed.Before(at.Truncate(time.Second)) {
			return m.About
		}
	}
	return id
}
