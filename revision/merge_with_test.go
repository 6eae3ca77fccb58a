package revision_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/revision"
)

func TestMergeWithKeepsEveryLineThatIsNotChosenAway(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	edited := func(lines []string, side string) []string {
		lines = slices.Clone(lines)
		for i := range random.IntN(4) {
			at := random.IntN(len(lines) + 1)
			added := []string{fmt.Sprintf("%s %d\n", side, i), "\n"}[:random.IntN(3)]
			lines = slices.Replace(lines, at, min(at+random.IntN(3), len(lines)), added...)
		}
		return lines
	}
	join := func(lines []string) []byte { return []byte(strings.Join(lines, "")) }
	for range 5000 {
		var base []string
		for range random.IntN(10) {
			base = append(base, []string{"\n", "a\n", "b\n", "c\n"}[random.IntN(4)])
		}
		ours, theirs := edited(base, "ours"), edited(base, "theirs")
		asked := 0
		got := revision.MergeWith(join(base), join(ours), join(theirs), func(_, ours, theirs []byte) []byte {
			asked++
			return slices.Concat(ours, theirs)
		})
		for _, line := range slices.Concat(ours, theirs) {
			if len(line) > 2 && bytes.Count(got, []byte(line)) != 1 {
				t.Fatalf("%q, %q and %q gave %q, which should have %q once", base, ours, theirs, got, line)
			}
		}
		if clean, conflicts := revision.Merge(join(base), join(ours), join(theirs)); conflicts == nil && asked == 0 && !bytes.Equal(got, clean) {
			t.Fatalf("%q, %q and %q gave %q, and Merge gives %q", base, ours, theirs, got, clean)
		}
	}
}
