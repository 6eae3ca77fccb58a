package revision

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// mergeText writes each line end as "|".
func mergeText(s string) []byte { return []byte(strings.ReplaceAll(s, "|", "\n")) }

func TestMergeCombines(t *testing.T) {
	for name, c := range map[string][4]string{
		"neighbouring keys":         {"check: a|status: todo|", "check: b|status: todo|", "check: a|status: done|proof: p|", "check: b|status: done|proof: p|"},
		"neighbouring equal boxes":  {"[ ]|[ ]|[ ]|[ ]|", "[x]|[ ]|[x]|[ ]|", "[ ]|[x]|[ ]|[ ]|", "[x]|[x]|[x]|[ ]|"},
		"one box ticked by both":    {"[ ] a|[ ] b|", "[x] a|[ ] b|", "[x] a|[x] b|", "[x] a|[x] b|"},
		"insertion beside a change": {"a|b|", "a|n|b|", "A|b|", "A|n|b|"},
		"neighbouring deletions":    {"a|b|", "a|", "b|", ""},
		"same insertion":            {"a|b|c|", "A|b|n|c|", "a|b|n|c|", "A|b|n|c|"},
		"same paragraph":            {"t|a||b|z|", "T|a||new||b|z|", "t|a||new||b|Z|", "T|a||new||b|Z|"},
		"same repeated line gone":   {"t|u|a|a|y|z|", "T|u|a|y|z|", "t|u|a|y|Z|", "T|u|a|y|Z|"},
		"append to an open line":    {"a|b", "a|b|c", "a|B", "a|B|c"},
		"the same with CRLF":        {"a\r|b", "a\r|b\r|c", "a\r|B", "a\r|B\r|c"},
		"final newline added":       {"a|b", "a|b|", "a|B", "a|B|"},
		"open line and an append":   {"a|b|", "a|B", "a|b|c|", "a|B|c|"},
		"open line deleted":         {"a|b", "a|", "A|b", "A|"},
	} {
		base, ours, theirs, want := mergeText(c[0]), mergeText(c[1]), mergeText(c[2]), mergeText(c[3])
		for range 2 {
			if got, conflicts := Merge(base, ours, theirs); got == nil || !bytes.Equal(got, want) {
				t.Errorf("%s: got %q and conflicts %v, want %q", name, got, conflicts, want)
			}
			ours, theirs = theirs, ours
		}
	}
}

func TestMergeNeverGuesses(t *testing.T) {
	for name, c := range map[string]struct {
		base, ours, theirs string
		want               []Conflict
	}{
		"one value":                     {"n: 100|", "n: 200|", "n: 150|", []Conflict{{1}}},
		"lines are ours":                {"a|b|c|d|", "n|n|a|B|c|D|", "a|X|c|Y|", []Conflict{{4}, {6}}},
		"a block is one conflict":       {"a|b|c|", "a|B|C|", "a|X|Y|", []Conflict{{2}}},
		"changed and deleted":           {"a|b|", "a|", "a|B|", []Conflict{{1}}},
		"two insertions":                {"a|b|", "a|x|b|", "a|y|b|", []Conflict{{2}}},
		"two new files":                 {"", "x|", "y|", []Conflict{{1}}},
		"insertion after a change":      {"a|b|", "A|x|b|", "a|x|b|", []Conflict{{1}}},
		"insertion in a deleted block":  {"a|b|c|d|", "a|b|n|c|d|", "a|d|", []Conflict{{3}}},
		"insertion in a changed block":  {"a|b|", "a|n|b|", "A|B|", []Conflict{{2}}},
		"which repeated line went":      {"x|a|a|a|y|", "x|a|a|y|", "x|b|a|a|y|", []Conflict{{4}}},
		"one repeated line gone or two": {"p|a|a|a|a|q|", "P|a|a|a|q|", "p|a|a|a|Q|", []Conflict{{1}}},
		"different invalid bytes":       {"\xfd|", "\xfe|", "\xff|", []Conflict{{1}}},
	} {
		got, conflicts := Merge(mergeText(c.base), mergeText(c.ours), mergeText(c.theirs))
		if got != nil || !slices.Equal(conflicts, c.want) {
			t.Errorf("%s: got %q and conflicts %v, want %v", name, got, conflicts, c.want)
		}
	}
}

func mergeCheckLaws(base, ours, theirs []byte) error {
	for _, same := range [][2][]byte{{base, ours}, {ours, base}, {ours, ours}} {
		if got, _ := Merge(base, same[0], same[1]); got == nil || !bytes.Equal(got, ours) {
			return fmt.Errorf("one change gave %q", got)
		}
	}
	got, conflicts := Merge(base, ours, theirs)
	if (got == nil) == (len(conflicts) == 0) {
		return fmt.Errorf("got %q with conflicts %v", got, conflicts)
	}
	if swapped, _ := Merge(base, theirs, ours); !bytes.Equal(got, swapped) || (got == nil) != (swapped == nil) {
		return fmt.Errorf("got %q, but %q with the sides swapped", got, swapped)
	}
	for _, c := range conflicts {
		if c.Line < 1 || c.Line > max(countLines(ours), 1) {
			return fmt.Errorf("ours has no line %d", c.Line)
		}
	}
	if got == nil {
		return nil
	}
	count := func(text []byte) map[string]int {
		counts := map[string]int{}
		for line := range strings.Lines(string(text)) {
			counts[strings.TrimRight(line, "\r\n")]++
		}
		return counts
	}
	inBase, inOurs, inTheirs, inMerged := count(base), count(ours), count(theirs), count(got)
	for line := range inMerged {
		if inOurs[line]+inTheirs[line] == 0 {
			return fmt.Errorf("%q has %q, which neither side has", got, line)
		}
	}
	for _, side := range []map[string]int{inOurs, inTheirs} {
		for line, n := range side {
			if inBase[line] == 0 && inMerged[line] < n {
				return fmt.Errorf("%q lost the new line %q", got, line)
			}
		}
	}
	return nil
}

// mergeEdited draws a few edits of lines, with what fresh gives as new lines.
func mergeEdited(t *rapid.T, lines []string, fresh func() string) []byte {
	lines = slices.Clone(lines)
	for range rapid.IntRange(1, 3).Draw(t, "edits") {
		at := rapid.IntRange(0, len(lines)).Draw(t, "at")
		lines = slices.Delete(lines, at, min(at+rapid.IntRange(0, 2).Draw(t, "removed"), len(lines)))
		for range rapid.IntRange(0, 2).Draw(t, "added") {
			lines = slices.Insert(lines, at, fresh())
		}
	}
	return []byte(strings.Join(lines, ""))
}

func TestMergeLawsHoldAmongRepeatedLines(t *testing.T) {
	diffProperty(t, func(t *rapid.T) {
		base := diffAwkwardText().Draw(t, "base")
		lines := slices.Collect(strings.Lines(string(base)))
		fresh := func() string { return rapid.SampledFrom([]string{"a\n", "b\n", "\n", "new\n"}).Draw(t, "line") }
		if err := mergeCheckLaws(base, mergeEdited(t, lines, fresh), mergeEdited(t, lines, fresh)); err != nil {
			t.Fatal(err)
		}
	})
}

func TestMergeGivesWhatGitMergesCleanly(t *testing.T) {
	dir := t.TempDir()
	git := patchGit(t, dir)
	base := diffNumbered(1, 30)
	lines := slices.Collect(strings.Lines(base))
	diffProperty(t, func(t *rapid.T) {
		n := 0
		fresh := func() string { n++; return fmt.Sprintln("new", n) }
		ours, theirs := mergeEdited(t, lines, fresh), mergeEdited(t, lines, fresh)
		for name, text := range map[string][]byte{"base": []byte(base), "ours": ours, "theirs": theirs} {
			if err := os.WriteFile(filepath.Join(dir, name), text, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := git("merge-file", "-p", "ours", "base", "theirs")
		if err != nil && !strings.Contains(want, "<<<<<<<") {
			t.Fatal(err)
		}
		if got, conflicts := Merge([]byte(base), ours, theirs); err == nil && string(got) != want {
			t.Fatalf("got %q and conflicts %v, git has %q", got, conflicts, want)
		}
	})
}

func FuzzMerge(f *testing.F) {
	f.Add(mergeText("a|b|c|"), mergeText("A|b|c|"), mergeText("a|b|c|d"))
	f.Add(mergeText("a|a||a|"), mergeText("a||a|"), mergeText("a|a||a||a|"))
	f.Add(mergeText("a\r|b"), mergeText("a\r|b\r|c"), mergeText("b"))
	f.Fuzz(func(t *testing.T, base, ours, theirs []byte) {
		if err := mergeCheckLaws(base, ours, theirs); err != nil {
			t.Fatal(err)
		}
		if err := diffRoundTrip("f", base, ours); err != nil {
			t.Fatal(err)
		}
	})
}
