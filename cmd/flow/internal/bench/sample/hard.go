package sample

import (
	"fmt"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// A Hard is a plan at or past a limit, or one that would be slow for a careless reader.
type Hard struct {
	Name string
	// Files are added to a plan with the one step "a", and replace its files of the same name.
	Files func() Files
	// Exit and Says are what `flow check` must exit with and print.
	Exit int
	Says string
}

// Plan returns all of its files.
func (h Hard) Plan() Files {
	files := h.Files()
	for file, text := range (Files{"WORKFLOW.md": "# Plan\n", Path("a"): "# A\n"}) {
		if files[file] == "" {
			files[file] = text
		}
	}
	return files
}

func numbered(n int, format string) string {
	return Lines(n, func(i int) string { return fmt.Sprintf(format, i) })
}

// filled repeats text up to exactly size bytes.
func filled(text string, size int) string { return strings.Repeat(text, size/len(text)+1)[:size] }

func file(path string, text func() string) func() Files {
	return func() Files { return Files{path: text()} }
}

func step(text func() string) func() Files { return file(Path("a"), text) }

func front(text func() string) func() Files {
	return step(func() string { return "---\n" + text() + "\n---\n# A\n" })
}

// repeated puts a megabyte of text wherever inline Markdown is read.
func repeated(text string) func() Files {
	return func() Files {
		line := filled(text, 1<<20) + "\n"
		return Files{"WORKFLOW.md": "# " + line + "\n" + line, Path("a"): "# " + line + "\n- [ ] " + line}
	}
}

func steps(n int, text func(i int) string) func() Files {
	return func() Files {
		files := Files{}
		for i := 1; i <= n; i++ {
			files[Path(ID(i))] = text(i)
		}
		return files
	}
}

// Progress returns a PROGRESS.md of at least size bytes of entries, and how many they are.
func Progress(size int) (text string, entries int) {
	var b strings.Builder
	for ; b.Len() < size; entries++ {
		b.WriteString(plan.Entry{ID: fmt.Sprintf("E-%010d", entries), Kind: plan.Fact, Time: "2026-01-05T10:00:00Z", Author: "sam",
			Text: fmt.Sprintf("Fact %d: %s", entries, filled("the index is rebuilt at night, ", 150))}.Markdown() + "\n")
	}
	return b.String(), entries
}

// HardPlans returns plans that must each be judged within 2 s and 500 MB.
func HardPlans() []Hard {
	const prose = "Some ordinary words, in a line of the length that people usually write in a plan.\n"
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	return []Hard{
		{"a file of 16 MiB", step(func() string { return filled(prose, plan.MaxFileSize) }), 0, "ok: 1 step"},
		{"a file of 16 MiB and a byte", step(func() string { return filled(prose, plan.MaxFileSize+1) }), 1, "larger than 16 MiB"},
		{"16 MiB of empty lines", step(func() string { return filled("\n", plan.MaxFileSize) }), 0, "ok: 1 step"},
		{"front matter of 256 KiB", front(func() string { return filled("x: "+strings.Repeat("y", 256<<10), 256<<10-1) }), 0, "ok: 1 step"},
		{"front matter of 256 KiB and a byte", front(func() string { return filled("x: "+strings.Repeat("y", 256<<10), 256<<10) }), 1, "larger than 256 KiB"},
		{"20,000 keys", front(func() string { return numbered(20_000, "k%d: 1\n") }), 0, "ok: 1 step"},
		{"values nested 64 deep", front(func() string { return "x: " + nested(63) }), 0, "ok: 1 step"},
		{"values nested 100,000 deep", front(func() string { return "x: " + nested(100_000) }), 1, "64 deep"},
		{"lists nested 64 deep", step(func() string { return strings.Repeat("- ", 64) + "x\n" }), 0, "ok: 1 step"},
		{"lists nested 65 deep", step(func() string { return strings.Repeat("- ", 65) + "x\n" }), 1, "64 deep"},
		{"an alias bomb", front(func() string {
			return "k0: &k0 [x, x]\n" + Lines(40, func(i int) string { return fmt.Sprintf("k%d: &k%[1]d [*k%d, *k%[2]d, *k%[2]d]\n", i, i-1) }) + "output: *k40"
		}), 1, "[too-large]"},
		{"1 MiB of `- `", step(func() string { return filled("- ", 1<<20) + "x\n" }), 1, "64 deep"},
		{"1 MiB of `>`", step(func() string { return filled(">", 1<<20) + "x\n" }), 1, "64 deep"},
		{"1 MiB of `[a](`", repeated("[a]("), 0, "ok: 1 step"},
		{"1 MiB of `*a_ `", repeated("*a_ "), 0, "ok: 1 step"},
		{"200,000 links to one step", file("WORKFLOW.md", func() string { return strings.Repeat("- [a](steps/a/STEP.md)\n", 200_000) }), 0, "ok: 1 step"},
		{"200,000 broken links", file("WORKFLOW.md", func() string { return numbered(200_000, "- [a](steps/s%d/STEP.md)\n") }), 1, "[broken-link]"},
		{"200,000 broken links on one line", file("WORKFLOW.md", func() string { return numbered(200_000, "[é](steps/s%d/STEP.md) ") }), 1, "[broken-link]"},
		{"200,000 unserved requirements", file("GOAL.md", func() string { return numbered(200_000, "- R%d: It works.\n") }), 0, "[unserved-requirement]"},
		{"200,000 requirements with one id", file("GOAL.md", func() string { return strings.Repeat("- R1: It works.\n", 200_000) }), 1, "[duplicate-id]"},
		{"200,000 unclaimed words", file("VOICE.md", func() string { return numbered(200_000, "- V%d: Do it.\n") }), 1, "[unclaimed-words]"},
		{"300,000 boxes", step(func() string { return numbered(300_000, "- [ ] Box %d\n") }), 0, "ok: 1 step"},
		{"300,000 needs", steps(3, func(int) string { return "---\nneeds: [" + strings.Repeat("a,", 100_000) + "a]\n---\n" }), 0, "ok: 4 steps"},
		{"200,000 unknown ids", steps(1000, func(int) string { return "---\nneeds: [" + numbered(200, "part-x%05d, ") + "a]\n---\n" }), 1, "[unknown-step]"},
		{"1,000 steps that each need 200 others in a ring", steps(1000, func(i int) string {
			return "---\nneeds: [" + Lines(200, func(k int) string { return ID((i+k)%1000+1) + ", " }) + "a]\n---\n"
		}), 1, "[cycle]"},
		{"a PROGRESS.md of 10 MB", file("PROGRESS.md", func() string { text, _ := Progress(10e6); return text }), 0, "ok: 1 step"},
	}
}
