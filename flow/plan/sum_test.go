package plan

import (
	"strings"
	"testing"
)

func TestAnAccentOrSpaceSumsAlikeHoweverEncodedAndWhereverItStands(t *testing.T) {
	for at := range 20 {
		before, after := strings.Repeat("a", at+1), strings.Repeat("b", 20-at)
		for one, other := range map[string]string{"é": "e\u0301", " ": "\u00a0"} {
			if sumText(before+one+after) != sumText(before+other+after) {
				t.Errorf("%+q and %+q differ at offset %d", one, other, len(before))
			}
		}
	}
}
