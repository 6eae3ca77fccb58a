package revision

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// diffProperty checks a property with a fixed seed, unless one is given.
func diffProperty(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = seed.Set("0") }()
	}
	rapid.Check(t, property)
}

// diffAwkwardText draws from few lines, so that they repeat, and from lines
// that look like a diff's own.
func diffAwkwardText() *rapid.Generator[[]byte] {
	line := rapid.SampledFrom([]string{"a\n", "a\n", "b\n", "c\n", "\n", "a\r\n", "\r\n", "a", "\r", "-- x\n", "++ x\n", "- \n", "@@\n", "\\\n", "\xff\n", "\xfe\n", "\ufeff"})
	return rapid.Map(rapid.SliceOfN(line, 0, 30), func(lines []string) []byte {
		return append([]byte{}, strings.Join(lines, "")...)
	})
}

func diffNumbered(from, to int) string {
	var text strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

func diffRoundTrip(path string, old, new []byte) error {
	diff := Unified(path, old, new)
	if diff == "" {
		if !bytes.Equal(old, new) {
			return fmt.Errorf("no diff between %q and %q", old, new)
		}
		return nil
	}
	patches, err := ParsePatch([]byte(diff))
	if err != nil {
		return err
	}
	p := patches[0]
	if len(patches) != 1 || (p.OldPath == path) != (old != nil) || (p.NewPath == path) != (new != nil) {
		return fmt.Errorf("read %d patches, the first from %q to %q", len(patches), p.OldPath, p.NewPath)
	}
	got, err := p.Apply(old)
	if err == nil && (!bytes.Equal(got, new) || (got == nil) != (new == nil)) {
		return fmt.Errorf("got %.200q, want %.200q", got, new)
	}
	return err
}

func TestUnifiedIsInGitsFormat(t *testing.T) {
	const head = "diff --git a/f b/f\n"
	const names = head + "--- a/f\n+++ b/f\n"
	for name, c := range map[string]struct {
		old, new []byte
		want     string
	}{
		"equal":         {[]byte("a\n"), []byte("a\n"), ""},
		"never there":   {nil, nil, ""},
		"created":       {nil, []byte("a\n"), head + "new file mode 100644\n--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n"},
		"created empty": {nil, []byte{}, head + "new file mode 100644\n"},
		"deleted":       {[]byte("a\n"), nil, head + "deleted file mode 100644\n--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"},
		"final newline": {[]byte("a"), []byte("a\n"), names + "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"},
		"invalid bytes": {[]byte("\xff\n"), []byte("\xfe\n"), names + "@@ -1 +1 @@\n-\xff\n+\xfe\n"},
		"six lines apart": {[]byte(diffNumbered(1, 8)), []byte(diffNumbered(2, 7)),
			names + "@@ -1,8 +1,6 @@\n-1\n 2\n 3\n 4\n 5\n 6\n 7\n-8\n"},
		"seven lines apart": {[]byte(diffNumbered(1, 9)), []byte(diffNumbered(2, 8)),
			names + "@@ -1,4 +1,3 @@\n-1\n 2\n 3\n 4\n@@ -6,4 +5,3 @@\n 6\n 7\n 8\n-9\n"},
	} {
		if got := Unified("f", c.old, c.new); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestUnifiedAppliesBack(t *testing.T) {
	paths := rapid.SampledFrom([]string{"f", "a/b", "x b/x", "完成/STEP.md", "q\"\\\t\n", "\xff", "end "})
	file := rapid.OneOf(diffAwkwardText(), diffAwkwardText(), rapid.Just([]byte(nil)))
	diffProperty(t, func(t *rapid.T) {
		if err := diffRoundTrip(paths.Draw(t, "path"), file.Draw(t, "old"), file.Draw(t, "new")); err != nil {
			t.Fatal(err)
		}
	})
}

func TestDistantChangesInALongFileStaySmall(t *testing.T) {
	old := diffNumbered(1, 70_000) // more lines than there are runes below the surrogates
	new := "70000\n" + strings.Replace(diffNumbered(2, 69_999), "\n56000\n", "\n56001\n", 1) + "1\n"
	if got := strings.Count(Unified("f", []byte(old), []byte(new)), "\n"); got > 30 {
		t.Errorf("three changed lines gave a diff of %d", got)
	}
	if err := diffRoundTrip("f", []byte(old), []byte(new)); err != nil {
		t.Error(err)
	}
}

// diffHardPairs are texts of about size bytes that are costly to align.
func diffHardPairs(size int) map[string][2][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(line func(i int) string) []byte {
		var text []byte
		for i := 0; len(text) < size; i++ {
			text = append(text, line(i)...)
		}
		return text
	}
	coin := func(int) string { return []string{"a\n", "b\n"}[random.IntN(2)] }
	short := func(int) string { return fmt.Sprintf("%x\n", random.Uint32()) }
	wide := func(i int) string { return fmt.Sprintf("%032d\n", i) }
	shuffled := func(int) string { return wide(random.IntN(size / 33)) }
	every := func(n int) func(int) string {
		return func(i int) string {
			if i%n == 0 {
				return wide(i)
			}
			return wide(-1 - random.IntN(50))
		}
	}
	return map[string][2][]byte{
		"two lines":        {text(coin), text(coin)},
		"all distinct":     {text(short), text(short)},
		"shuffled":         {text(wide), text(shuffled)},
		"long stretches":   {text(every(2000)), text(every(2000))},
		"short stretches":  {text(every(8)), text(every(8))},
		"every other line": {text(wide), text(func(i int) string { return wide(i * (1 - i%2*2)) })},
		"appended":         {text(wide), append(text(wide), "more\n"...)},
	}
}

func TestDiffsBeyondTheBoundsAreStillCorrect(t *testing.T) {
	pairs := diffHardPairs(1 << 20)
	// go-diff's own line mode panics at this many distinct lines.
	pairs["too many lines"] = [2][]byte{[]byte(diffNumbered(1, 1_200_000)), []byte("one\n")}
	for name, pair := range pairs {
		if err := diffRoundTrip("f", pair[0], pair[1]); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func BenchmarkLargestFiles(b *testing.B) {
	for name, pair := range diffHardPairs(16 << 20) {
		b.Run("Unified/"+name, func(b *testing.B) {
			for b.Loop() {
				Unified("f", pair[0], pair[1])
			}
		})
		b.Run("Merge/"+name, func(b *testing.B) {
			for b.Loop() {
				Merge(pair[0], pair[1], pair[1][1:])
			}
		})
	}
}
