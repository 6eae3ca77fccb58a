package brief

import (
	"fmt"
	"strings"
	"testing"
)

func TestAFindingThatComesBackIsToldOnceAndLast(t *testing.T) {
	text := Rounds([]Finding{{"it failed", "FAIL in 0.31s at 0xc0001"}, {"rejected", "Rename it."}, {"it failed", "FAIL in 12 ms at 0xc0fff"}}, 1000)
	if strings.Count(text, "FAIL") != 1 || !strings.HasSuffix(text, "Attempt 1, 3: it failed\n> FAIL in 12 ms at 0xc0fff\n") || !strings.Contains(text, "Attempt 2: rejected") {
		t.Error(text)
	}
}

func TestFindingsAreCondensedFromTheOldest(t *testing.T) {
	var findings []Finding
	for i := range 40 {
		findings = append(findings, Finding{fmt.Sprint("summary number ", i), fmt.Sprintf("start %d\n%send %d", i, strings.Repeat("汉字 and words\n", 200), i)})
	}
	whole := Tokens(Rounds(findings, 1e9))
	for _, room := range []int{whole, whole - 1, whole / 2, 2000, 400} {
		text := Rounds(findings, room)
		if Tokens(text) > room || strings.Contains(text, "start 0\n") != (room == whole) || !strings.Contains(text, "start 39") || !strings.Contains(text, "end 39") {
			t.Errorf("in %d tokens it is %d:\n%.600s", room, Tokens(text), text)
		}
	}
}
