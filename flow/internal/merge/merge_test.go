package merge

import (
	"strings"
	"testing"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

const stepPath = "steps/a/STEP.md"

// savedAs returns the ways in which people save a file.
func savedAs() map[string]func(string) []byte {
	as := func(mark, end string) func(string) []byte {
		return func(text string) []byte {
			return parse(mark).Splice(markdown.Span{}, strings.ReplaceAll(text, "\n", end))
		}
	}
	return map[string]func(string) []byte{"LF": as("", "\n"), "BOM CRLF": as("\uFEFF", "\r\n"), "UTF-16LE": as("\xff\xfe", "\r\n"), "UTF-16BE": as("\xfe\xff", "\n")}
}

func entry(id string) string {
	return "\n" + plan.Entry{ID: "E-0" + strings.Repeat("0", 9-len(id)) + id, Kind: plan.Note, Time: "2026-01-01T00:00:00Z", Author: "sam", Text: "The same\nthree\nlines."}.Markdown()
}

func TestBranches(t *testing.T) {
	const early, late = "proof: {asked: x, at: 2026-01-01}|", "proof: {asked: x, at: 2026-02-02}|"
	a, b, c := entry("a"), entry("b"), entry("c")
	// | is a line end, and <, = and > on a line of their own are the markers.
	for _, tc := range []struct{ name, path, base, ours, theirs, want string }{
		{"new keys", stepPath, "---|a: 1|---|", "---|a: 1|b: 2|---|", "---|a: 1|# why|c: 3|---|", "---|a: 1|b: 2|# why|c: 3|---|"},
		{"one key added in two places", stepPath, "---|a: 1|---|", "---|b: 2|a: 1|---|", "---|a: 1|b: 2|---|", "---|b: 2|a: 1|---|"},
		{"one key, two values", stepPath, "---|a: 1|---|", "---|b: 2|a: 1|---|", "---|a: 1|b: 3|---|", "---|<|b: 2|=|b: 3|>|a: 1|---|"},
		{"a key removed", stepPath, "---|a: 1|b: 1|---|", "---|a: 1|---|", "---|a: 1|b: 1|c: 1|---|", "---|a: 1|c: 1|---|"},
		{"front matter added twice", stepPath, "# A|", "---|a: 1|---|# A|", "---|b: 1|---|# A|", "---|a: 1|b: 1|---|# A|"},
		{"TOML", stepPath, "+++|a = 1|+++|", "+++|a = 1|[t]|x = 1|+++|", "+++|a = 1|b = 2|+++|", "+++|a = 1|b = 2|[t]|x = 1|+++|"},
		{"two formats", stepPath, "# A|", "---|a: 1|---|# A|", "+++|b = 1|+++|# A|", "<|---|a: 1|---|=|+++|b = 1|+++|>|# A|"},
		{"policy", "implement.md", "---|lease: 1h|---|", "---|lease: 1h|protect: [a]|---|", "---|lease: 2h|x: 1|---|", "---|lease: 2h|protect: [a]|x: 1|---|"},

		{"ticks", stepPath, "- [ ] a|- [ ] b", "- [x] a|- [ ] b", "- [~] a|- [X] b", "- [x] a|- [X] b"},
		{"a tick follows its box", stepPath, "- [ ] a|- [ ] b|- [ ] c|", "- [x] a|- [ ] b|- [ ] c|", "- [ ] b|- [ ] c|- [ ] a|", "- [ ] b|- [ ] c|- [x] a|"},
		{"new boxes", stepPath, "- [ ] a|", "- [x] a|- [ ] b|", "- [ ] a|- [x] c|", "- [x] a|- [ ] b|- [x] c|"},
		{"ticked and reworded", stepPath, "- [ ] a|", "- [x] a|", "- [ ] more|", "<|- [x] a|=|- [ ] more|>|"},
		{"both archive", "GOAL.md", "# G||- R1: a|- R2: b|- R3: c|", "# G||- R2: b|- R3: c|", "# G||- R3: c|", "# G||- R3: c|"},
		{"both archive, and one adds", "GOAL.md", "# G|- R1: a|- R2: b|", "# G|- R2: b|- R3: c|", "# G|", "# G|- R3: c|"},
		{"archived and reworded", "GOAL.md", "# G|- R1: a|- R2: b|", "# G|- R2: B|", "# G|", "# G|<|- R2: B|=|>|"},
		{"archived and shortened", "GOAL.md", "# G|- R1: a|  b|", "# G|- R1: a|", "# G|", "# G|<|- R1: a|=|>|"},
		{"both unlink", "WORKFLOW.md", "# W|- a|- b|- c|", "# W|- b|- c|", "# W|- c|", "# W|- c|"},
		{"prose", "GOAL.md", "a|b|c|d|", "A|b|c|1|", "a|B|c|2|", "A|B|c|<|1|=|2|>|"},

		{"finished and blocked", stepPath, "---|status: todo|---|", "---|status: blocked|---|", "---|status: done|" + early + "---|", "---|status: done|" + early + "---|"},
		{"finished and begun", stepPath, "# A|", "---|status: done|" + early + "---|# A|", "---|status: in_progress|---|# A|", "---|status: done|" + early + "---|# A|"},
		{"blocked and begun", stepPath, "# A|", "---|status: wip|---|# A|", "---|status: blocked|---|# A|", "---|status: blocked|---|# A|"},
		{"finished twice", stepPath, "# A|", "---|status: done|" + early + "---|# A|", "---|status: done|" + late + "---|# A|", "---|status: done|" + late + "---|# A|"},
		{"the proof that fits", stepPath, "# A|", "---|status: done|" + early + "---|# B|", "---|status: done|" + late + "---|# A|", "---|status: done|" + early + "---|# B|"},
		{"two outputs", stepPath, "---|a: 1|---|", "---|status: done|a: 1|output: 1|---|", "---|a: 1|status: done|output: 2|---|", "---|<|status: done|output: 1|=|status: done|output: 2|>|a: 1|---|"},
		{"finished and dropped", stepPath, "---|a: 1|---|", "---|a: 1|status: done|---|", "---|a: 1|status: dropped|---|", "---|a: 1|<|status: done|=|status: dropped|>|---|"},
		{"reopened on purpose", stepPath, "---|status: done|" + early + "---|# A|", "---|status: done|" + early + "a: 1|---|# A|", "---|status: todo|---|# A|", "---|status: todo|a: 1|---|# A|"},
		{"reopened and proved again", stepPath, "---|status: done|" + early + "---|", "---|status: done|" + late + "---|", "---|status: todo|---|", "---|<|status: done|" + late + "=|status: todo|>|---|"},
		{"finished and unticked", stepPath, "- [x] a|", "---|status: done|---|- [x] a|", "- [ ] a|", "---|status: done|---|<|- [x] a|=|- [ ] a|>|"},
		{"rounds", stepPath, "---|round: 1|---|", "---|round: 2|status: blocked|---|", "---|round: 3|---|", "---|round: 3|status: blocked|---|"},
		{"added twice", stepPath, "", "---|check: a|---|# A|- [ ] a|", "---|check: a|status: done|---|# A|- [x] a|", "---|check: a|status: done|---|# A|- [x] a|"},

		{"entries", "PROGRESS.md", "# P|" + a, "# P|" + a + b, "# Q|" + a + c + b, "# Q|" + a + b + c},
		{"entries that each merged from the other", "PROGRESS.md", "# P|" + a + b, "# P|" + a + b + c, "# P|" + b + a + entry("d"), "# P|" + a + b + c + entry("d")},
		{"one id for two requirements", "GOAL.md", "# G||- R1: a|", "# G||- R2: b|- R1: a|", "# G||- R1: a|- R2: c|", "# G||<|- R2: b|- R1: a|=|- R1: a|- R2: c|>|"},
		{"compacted", "progress.md", "# P|" + a + b, "# P||", "# P|" + a + b + c, "# P|" + c},
		{"two first archives", "PROGRESS.archive-2.md", "", "# P|" + a + b, "# P|" + a + c, "# P|" + a + b + c},
		{"notes in prose", "PROGRESS.md", "# P|", "# P||one|" + a, "# P||two|", "# P||one|" + a + "|two|"},
		{"edited and removed", "PROGRESS.md", "# P|" + a, "# P|", "# P|" + strings.Replace(a, "three", "3", 1), "# P||<|=" + strings.Replace(a, "three", "3", 1) + ">|"},
		{"words", "VOICE.md", "# V|", "# V||- V1: a|", "# V||- V2: b|", "# V||- V1: a||- V2: b|"},
		{"one id for two sayings", "VOICE.md", "", "# V||### V1 · now||> a|", "# V||### V1 · now||> b|", "# V|<||### V1 · now||> a|=||### V1 · now||> b|>|"},
	} {
		for saved, save := range savedAs() {
			file := func(text string) []byte {
				if text == "" {
					return nil
				}
				lines := split(strings.ReplaceAll(text, "|", "\n"))
				for i, line := range lines {
					if marker := map[string]string{"<\n": "<<<<<<< ours\n", "=\n": "=======\n", ">\n": ">>>>>>> theirs\n"}[line]; marker != "" {
						lines[i] = marker
					}
				}
				return save(join(lines))
			}
			got := Branches(tc.path, file(tc.base), file(tc.ours), file(tc.theirs))
			if want := file(tc.want); string(got.Data) != string(want) || (got.Conflicts != nil) != strings.Contains(tc.want, "<|") {
				t.Errorf("%s, %s: conflicts %q\ngot  %q\nwant %q", tc.name, saved, got.Conflicts, markdown.Decode(got.Data), markdown.Decode(want))
				break
			}
		}
	}
}

func TestOneSideSavesTheFileAnotherWay(t *testing.T) {
	for saved, save := range savedAs() {
		got := Branches(stepPath, []byte("a\nb\n"), []byte("A\nb\n"), save("a\nB\n"))
		if string(got.Data) != string(save("A\nB\n")) || got.Conflicts != nil {
			t.Errorf("%s: got %q, %q", saved, got.Data, got.Conflicts)
		}
	}
	if got := Branches(stepPath, []byte("a\r\nb\nc\r\n"), []byte("A\r\nb\nc\r\n"), []byte("a\r\nb\nC\r\n")); string(got.Data) != "A\r\nb\nC\r\n" {
		t.Errorf("mixed line ends: got %q", got.Data)
	}
}

func TestWhatCannotBeMarkedIsLeftWhole(t *testing.T) {
	for _, tc := range [][3][]byte{{nil, []byte("b\n"), []byte("b\n")}, {[]byte("b\n"), nil, []byte("b\n")}, {[]byte("b\n"), []byte("\x00"), []byte("b\n")}} {
		if got := Branches(stepPath, []byte("a\n"), tc[0], tc[1]); got.Conflicts == nil || string(got.Data) != string(tc[2]) {
			t.Errorf("%q: got %q, %q", tc, got.Data, got.Conflicts)
		}
	}
}

func TestEditsNeverChooseBetweenStatuses(t *testing.T) {
	if got := Edits(stepPath, []byte("# A\n"), []byte("---\nstatus: done\n---\n# A\n"), []byte("---\nstatus: blocked\n---\n# A\n")); got.Conflicts == nil {
		t.Errorf("got %q", got.Data)
	}
}

func TestOneIDAddedTwiceNamesTheNextFreeOne(t *testing.T) {
	for _, tc := range []struct{ path, base, ours, theirs, next string }{
		{"GOAL.md", "- R1: a|", "- R1: a|- R2: b|", "- R1: a|- R2: c|- R3: d|", "R4"},
		{"STANDARDS.md", "- S1: a|", "- S1: a|- S2: b|", "- S1: a|- S2: c|", "S3"},
		{"VOICE.md", "# V|", "# V||- V1: a|", "# V||- V1: b|", "V2"},
		{"GOAL.md", "- R1: a|", "- R1: b|", "- R1: c|", ""},
	} {
		file := func(text string) []byte { return []byte(strings.ReplaceAll(text, "|", "\n")) }
		why := strings.Join(Branches(tc.path, file(tc.base), file(tc.ours), file(tc.theirs)).Conflicts, "; ")
		_, advice, _ := strings.Cut(why, "renumber one side's from ")
		if next, _, _ := strings.Cut(advice, " "); why == "" || next != tc.next {
			t.Errorf("%s and %s: %q, want the next id to be %q", tc.ours, tc.theirs, why, tc.next)
		}
	}
}
