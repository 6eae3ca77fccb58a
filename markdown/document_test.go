package markdown

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func parse(text string) *Document { return Parse([]byte(text)) }

var encodings = []string{"UTF-8", "UTF-8 BOM", "two BOMs", "UTF-16LE", "UTF-16BE"}

func encodeAs(name, text string) []byte {
	switch name {
	case "UTF-8":
		return []byte(text)
	case "UTF-8 BOM":
		return []byte("\uFEFF" + text)
	case "two BOMs":
		return []byte("\uFEFF\uFEFF" + text)
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		if name == "UTF-16LE" {
			data = append(data, byte(unit), byte(unit>>8))
		} else {
			data = append(data, byte(unit>>8), byte(unit))
		}
	}
	return data
}

// withLineEnds replaces each "\n" with the next of ends, in turn.
func withLineEnds(text string, ends ...string) string {
	var out strings.Builder
	for i, line := range strings.SplitAfter(text, "\n") {
		if rest, ok := strings.CutSuffix(line, "\n"); ok {
			end := ends[i%len(ends)]
			if rest == "" && end == "\n" && strings.HasSuffix(out.String(), "\r") {
				end = "\r\n" // or the two would be one line end
			}
			line = rest + end
		}
		out.WriteString(line)
	}
	return out.String()
}

// located lists the problems of one kind as "line:column".
func located(d *Document, kind ProblemKind) string {
	var places []string
	for _, p := range d.Problems {
		line, column := d.Position(p.Span.Start)
		place := fmt.Sprintf("%d:%d", line, column)
		if p.Kind != kind || p.Message == "" || p.Hint == "" {
			place += fmt.Sprintf("%+v", p)
		}
		places = append(places, place)
	}
	return strings.Join(places, " ")
}

func TestEveryEncodingAndLineEndReadsAlike(t *testing.T) {
	const rest = "# 搜索 🙂\n\n-\n- [x] one\n  more\n\n```\n- [ ] code\n```\n1. [a](b)"
	for _, front := range []string{"---\nneeds: [a, é]\n---\n", "---\nneeds:\n- a # c\n- é\n...\n", "+++\nneeds = ['a',\n 'é']\n+++\n"} {
		for _, name := range encodings {
			for _, ends := range [][]string{{"\n"}, {"\r\n"}, {"\r"}, {"\r\n", "\n", "\r"}} {
				text := withLineEnds(front+rest, ends...)
				data := encodeAs(name, text)
				d := Parse(data)
				title, span := d.Title()
				line, column := d.Position(span.End)
				got := fmt.Sprintln(d.Problems, string(d.Front.JSON()), title, d.Line(line), column, len(d.Boxes()), d.Boxes()[0].Text, d.Links()[0].Dest)
				if want := "[] {\"needs\":[\"a\",\"é\"]} 搜索 🙂 # 搜索 🙂 7 1 one more b\n"; got != want || d.Text != text || Decode(data) != text {
					t.Errorf("%s %q: got %s", name, text, got)
				}
			}
		}
	}
}

func TestBadBytesAreReportedAndSurviveEdits(t *testing.T) {
	for _, c := range []struct {
		name, data string
		kind       ProblemKind
		at         string
	}{
		{"NUL", "a\nb\x00", BadEncoding, "2:2"},
		{"UTF-16 without BOM", "#\x00 \x00a\x00", BadEncoding, "1:2"},
		{"truncated UTF-16", "\xff\xfea\x00b", BadEncoding, "1:2"},
		{"half a surrogate pair", "\xff\xfea\x00\x3d\xd8b\x00", BadEncoding, "1:2"},
		{"Latin-1 body", "---\na: 1\n---\n# caf\xe9\n\xe9", NotUTF8, "4:6"},
		{"Latin-1 front matter", "---\na: caf\xe9\n---\n", BadFrontMatter, "2:7"},
	} {
		d := parse(c.data)
		if got := located(d, c.kind); got != c.at {
			t.Errorf("%s: got %s, want %s", c.name, got, c.at)
		}
		if got := d.Splice(Span{1, 1}, ""); string(got) != c.data {
			t.Errorf("%s: an empty edit gave %q", c.name, got)
		}
		if _, err := d.Set("b", nil); (err == nil) != (c.kind == NotUTF8) {
			t.Errorf("%s: Set: %v", c.name, err)
		}
	}
}

func TestPositionCountsRunesAndAnyLineEnd(t *testing.T) {
	d := parse("a\r\né\rb\n" + strings.Repeat("é🙂", 2000) + "\n")
	for offset, want := range map[int][2]int{-5: {1, 1}, 1: {1, 2}, 3: {2, 1}, 5: {2, 2}, 6: {3, 1}, 8 + 6*1500: {4, 3001}, 1 << 30: {5, 1}} {
		if line, column := d.Position(offset); [2]int{line, column} != want {
			t.Errorf("Position(%d) = %d:%d, want %v", offset, line, column, want)
		}
	}
	if got := []string{d.Line(0), d.Line(1), d.Line(2), d.Line(5), d.Line(6)}; !slices.Equal(got, []string{"", "a", "é", "", ""}) {
		t.Errorf("lines: %q", got)
	}
}

func TestEachConflictIsOneProblem(t *testing.T) {
	const conflict = "<<<<<<< HEAD\nstatus: a\n||||||| base\n=======\nstatus: b\n>>>>>>> topic\n"
	for text, want := range map[string]string{
		conflict + "x\n" + conflict:                 "1:1 8:1",
		"---\n" + conflict + "---\n":                "2:1",
		"---\nid: 1\n" + conflict + "---\n":         "3:1",
		"```\n" + conflict + "```\n":                "2:1",
		"a\n<<<<<<< HEAD\nb\n":                      "2:1",
		"a\n=======\nb\n>>>>>>> topic":              "4:1",
		"Title\n=======\n":                          "",
		"    <<<<<<< HEAD\n    =======\n<<<<<<<<\n": "",
	} {
		d := parse(text)
		if got := located(d, ConflictMarkers); got != want || d.Front != nil {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestLimitsAreNamed(t *testing.T) {
	nest := func(open, end string, n int) string { return strings.Repeat(open, n) + "1" + strings.Repeat(end, n) }
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 20 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for name, c := range map[string]struct{ text, want string }{
		"file":           {strings.Repeat("a", maxFileSize+1), "16 MiB"},
		"front matter":   {"---\na: " + strings.Repeat("a", maxFrontSize) + "\n---\n", "256 KiB"},
		"YAML":           {"---\na: " + nest("[", "]", 64) + "\n---\n", "64 deep"},
		"YAML at limit":  {"---\na: " + nest("[", "]", 63) + "\n---\n", ""},
		"YAML, far over": {"---\na: " + nest("[", "]", 50_000) + "\n---\n", "64 deep"},
		"through alias":  {"---\na: &a " + nest("[", "]", 63) + "\nb: [*a]\n---\n", "64 deep"},
		"alias bomb":     {"---\n" + bomb + "---\n", "4 MiB"},
		"TOML":           {"+++\na = " + nest("[", "]", 64) + "\n+++\n", "64 deep"},
		"TOML at limit":  {"+++\na = " + nest("[", "]", 63) + "\n+++\n", ""},
		"TOML, far over": {"+++\na = " + nest("[", "]", 50_000) + "\n+++\n", "64 deep"},
		"TOML key":       {"+++\n" + strings.Repeat("a.", 64) + "a = 1\n+++\n", "64 deep"},
		"TOML keys":      {"+++\n" + strings.Repeat("[[a]]\nb = 1\n", maxTOMLKeys) + "+++\n", "5,000"},
		"lists":          {nest("- ", "", 20_000), "64 deep"},
		"lists at limit": {nest("- ", "", 64), ""},
		"quotes":         {nest(">", "", 65), "64 deep"},
		"depth in code":  {"```\n" + nest("> ", "", 500) + "\n```\n" + strings.Repeat("-", 500), ""},
		"deep and long":  {nest("- ", "", 64) + strings.Repeat("\n", 100_000), "1,000,000"},
		"brackets":       {strings.Repeat("[a]()", maxBrackets+1), "1,000,000"},
	} {
		p := parse(c.text).Problems
		if c.want == "" && len(p) > 0 || c.want != "" && (len(p) != 1 || p[0].Kind != TooLarge || !strings.Contains(p[0].Message, c.want)) {
			t.Errorf("%s: got %v, want %q", name, p, c.want)
		}
	}
}

// Each of these would take minutes if it took quadratic time.
func TestUnclosedInlineMarkupStillShowsTheNextLink(t *testing.T) {
	for _, unit := range []string{"[a](", "*a_ ", "[", "![", "[a](<", "[a](b (", "[a][", "x<!--", "x<a b='", "a\n"} {
		d := parse("[r]: s\n\n" + strings.Repeat(unit, 200_000) + " [end](here)")
		if links := d.Links(); len(d.Problems) > 0 || len(links) != 1 || links[0].Dest != "here" {
			t.Errorf("%q: %d links, %v", unit, len(links), d.Problems)
		}
	}
}

func TestRealFilesReadCleanly(t *testing.T) {
	for _, dir := range []string{"../docs", "../examples", os.Getenv("FLOW_TEST_SAMPLES")} {
		if dir != "" {
			readCleanly(t, os.DirFS(dir))
		}
	}
}

func readCleanly(t *testing.T, samples fs.FS) {
	err := fs.WalkDir(samples, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".md") {
			return err
		}
		data, err := fs.ReadFile(samples, path)
		d := Parse(data)
		if len(d.Problems) > 0 || (d.Front != nil) != strings.HasPrefix(d.Text, "---") {
			t.Errorf("%s: %v", path, d.Problems)
		}
		checkDocument(t, d)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnEditOfDamagedUTF16KeepsEveryOtherByte(t *testing.T) {
	for name, damage := range map[string]string{"a first half": "\x3d\xd8", "a second half": "\x42\xde", "two second halves": "\x42\xde\x42\xde"} {
		d := parse("\xff\xfe\xff\xfea\x00" + damage + "b\x00c\x00d")
		b := strings.Index(d.Text, "b")
		if got, want := string(d.Splice(Span{b, b + 1}, "é")), "\xff\xfe\xff\xfea\x00"+damage+"\xe9\x00c\x00d"; got != want || located(d, BadEncoding) != "1:2" {
			t.Errorf("%s: got %q at %s, want %q", name, got, located(d, BadEncoding), want)
		}
	}
}
