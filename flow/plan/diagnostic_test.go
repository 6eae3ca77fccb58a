package plan_test

import (
	"slices"
	"testing"

	"github.com/flow/flow/flow/plan"
)

func TestWhichErrorsBlockWhat(t *testing.T) {
	for code, c := range map[string]struct {
		files   files
		blocked []plan.Use
	}{
		"unknown-step":         {files{"a": "needs: nothing"}, []plan.Use{plan.Working, plan.Verifying, plan.Drawing}},
		"cycle":                {files{"a": "needs: a"}, []plan.Use{plan.Working, plan.Verifying}},
		"unproven-done":        {files{"a": "check: x\nstatus: done"}, []plan.Use{plan.Working}},
		"unclaimed-words":      {files{"VOICE.md": "- V1: Do it.\n"}, nil},
		"unserved-requirement": {},
	} {
		found := load(t, c.files).Diagnostics
		i := slices.IndexFunc(found, func(d plan.Diagnostic) bool { return d.Code == code })
		if i < 0 {
			t.Fatalf("%s is not among %v", code, found)
		}
		for _, use := range []plan.Use{plan.Working, plan.Verifying, plan.Drawing} {
			if got := found[i].Blocks(use); got != slices.Contains(c.blocked, use) {
				t.Errorf("%s blocks use %d: %t", code, use, got)
			}
		}
	}
}
