package role

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/flow/flow/flow/plan"
)

func TestLastWordsAreReadInTheFormsThatAgentsWrite(t *testing.T) {
	whole := plan.HandOver{Summary: "Added search.", Doubts: []string{"Slow on\nlarge posts", "No test for CJK"}, FollowUps: []string{"Rank results"}}
	none := plan.HandOver{Summary: "Added search.", Doubts: []string{}, FollowUps: []string{}}
	for text, want := range map[string]plan.HandOver{
		"":                {},
		"Added search.\n": {Summary: "Added search."},
		"Summary of changes is in NOTES.\nI doubt: it": {Summary: "Summary of changes is in NOTES.\nI doubt: it"},
		"Look:\n```\nDoubts: code\n```":                {Summary: "Look:\n```\nDoubts: code\n```"},
		`{"ok": true}`:                                 {Summary: `{"ok": true}`},
		"building\nSummary: 3 tests\nSummary: Added search.\nDoubts:\n- Slow on\n  large posts\n- No test for CJK\nFollow-ups: Rank results":                    whole,
		"\ufeff## Summary\r\n\r\nAdded search.\r\n\r\n## Doubts\r\n1. Slow on\r\nlarge posts\r\n2) No test for CJK\r\n\r\n### Follow ups\r\nRank results":       whole,
		"Added search.\n\n**Doubt:** Slow on\nlarge posts\n**Doubt**: No test for CJK\n- **Follow-up:** Rank results":                                           whole,
		"```text\nSummary: Added search.\nDoubts:\nSlow on\nlarge posts\n\nNo test for CJK\nFOLLOWUPS:\n* Rank results\n```":                                    whole,
		"Done.\n```json\n{\"summary\": \"Added search.\",\n\"doubts\": [\"Slow on\\nlarge posts\", \"No test for CJK\"], \"followUps\": \"Rank results\"}\n```": whole,
		"Summary: Added search.\nDoubts: None.\nFollow-ups:\n- *(none needed)*":                                                                                 none,
		"Added search.\n{\"doubts\": [], \"follow_ups\": null}":                                                                                                 none,
		"Summary: `a.go` is new\nDoubts: None of the tests ran":                                                                                                 {Summary: "`a.go` is new", Doubts: []string{"None of the tests ran"}},
	} {
		if got := ReadHandOver(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q\n got %#v\nwant %#v", text, got, want)
		}
	}
}

func TestAFloodOfLastWordsIsBounded(t *testing.T) {
	text := strings.Repeat("compiling é\n", 5000) + "All done.\nFollow-ups:\n"
	for i := range 1000 {
		text += fmt.Sprintf("- item %d\n", i)
	}
	h := ReadHandOver(text)
	if len(h.Summary) > maxSummary+10 || !strings.HasSuffix(h.Summary, "All done.") || len(h.FollowUps) != maxItems+1 || !strings.Contains(h.FollowUps[maxItems], "970 more") {
		t.Errorf("a summary of %d bytes, and %q", len(h.Summary), h.FollowUps)
	}
}
