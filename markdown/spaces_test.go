package markdown

import (
	"strings"
	"testing"
)

func TestAWideSpaceReadsAsASpace(t *testing.T) {
	for _, space := range wideSpaces {
		text := strings.ReplaceAll("# Title\n\n- [ ] one two\n- [x] three\n\n1. [a](a/STEP.md)\n2. R1: text\n", " ", string(space))
		d := Parse([]byte(text))
		title, _ := d.Title()
		boxes, links := d.Boxes(), d.Links()
		items := d.Items(func(line string) bool { return strings.HasPrefix(line, "R1") })
		if title != "Title" || len(boxes) != 2 || boxes[0].Text != "one two" || boxes[0].Ticked || !boxes[1].Ticked || len(links) != 1 || links[0].List == 0 || len(items) != 1 {
			t.Fatalf("%U: %q, %+v, %+v, %+v", space, title, boxes, links, items)
		}
		if got, want := string(d.Tick(boxes[0], true)), strings.Replace(text, "["+string(space)+"]", "[x]", 1); got != want {
			t.Errorf("%U: ticking gave %q", space, got)
		}
	}
}
