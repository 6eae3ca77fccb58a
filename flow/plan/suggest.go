package plan

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flow/flow/flow/internal/words"
)

// suggest replaces the last diagnostic's hint with "did you mean", unless meant is "".
func (r problemList) suggest(meant string) {
	if d := &r[len(r)-1]; meant != "" {
		d.Meant, d.Wording.Hint = meant, words.DidYouMean(meant, "")
		d.Hint = d.Wording.Hint.String()
	}
}

// nearest returns the candidate that word is probably a typo for, or "".
func nearest(word string, candidates iter.Seq[string]) string {
	typed := []rune(strings.ToLower(word))
	best, limit := "", min(3, max(1, len(typed)/3))
	if len(typed) == 1 {
		limit = 0
	}
	for candidate := range candidates {
		if n := utf8.RuneCountInString(candidate); n < len(typed)-limit || n > len(typed)+limit {
			continue // saves converting it
		}
		if d := distance(typed, []rune(strings.ToLower(candidate)), limit); d <= limit {
			best, limit = candidate, d-1
			if d == 0 {
				break
			}
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps from a to b, up to limit+1.
func distance(a, b []rune, limit int) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case len(a) == 0 || len(b) == 0:
		return min(len(a)+len(b), limit+1)
	case limit <= 0 || len(a)-len(b) > limit || len(b)-len(a) > limit:
		return limit + 1
	}
	d := min(distance(a[1:], b, limit-1), distance(a, b[1:], limit-1), distance(a[1:], b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		d = min(d, distance(a[2:], b[2:], limit-1))
	}
	return d + 1
}

// meantKey returns the step key that an unknown name was probably meant to be, or nil.
func meantKey(name string) *stepKey {
	plain := strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name))
	if plain == "" || plain == "server" { // a word of its own, though one letter from "serves"
		return nil
	}
	for i := range stepKeys {
		key := &stepKeys[i]
		typo := key.guessTypos && plain[0] == key.Name[0] && distance([]rune(plain), []rune(key.Name), 1) <= 1
		if typo || plain == strings.ReplaceAll(key.Name, "_", "") || slices.Contains(key.aliases, plain) {
			return key
		}
	}
	return nil
}
