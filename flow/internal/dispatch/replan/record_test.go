package replan

import (
	"reflect"
	"testing"

	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/plan"
)

func TestATurnIsReadBackFromItsEntry(t *testing.T) {
	want := &Turn{ID: "E-1000000000", Text: "Planned.", Draft: "d1", Asked: []string{"E-2", "E-3"}, Decided: true, Fresh: true, Causes: []planning.Cause{
		{Kind: planning.Goal}, {Kind: planning.Stuck, Of: "写 docs · draft_ *x*"}, {Kind: planning.Unserved, Of: "R1 R2.1"}, {Kind: planning.Rejected, Of: "../../R3", Entry: "E-4"}, {Kind: planning.FollowUps, Entry: "E-5"},
	}}
	entry := plan.Entry{ID: want.ID, Kind: plan.Note, Time: "2026-01-01T00:00:00Z", Author: "flow-run", Agent: true, Source: want.Source(), Text: want.Text}
	entries := plan.Parse("PROGRESS.md", []byte(entry.Markdown())).Entries
	if got := parse(&plan.Memo{Entry: &entries[0]}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v from\n%s", got, entry.Markdown())
	}
}
