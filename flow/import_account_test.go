package flow_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flow/flow/flow/internal/importer"
	"github.com/flow/flow/flow/plan"
)

// A ledger writes a Markdown plan, and remembers a word of its own for each box, numbered heading and table row in it.
type ledger struct {
	text  strings.Builder
	words map[string][]string // by the noun that the report uses
	n     int
}

func (l *ledger) word(noun string) string {
	l.n++
	word := "zq" + string(rune('a'+l.n/26)) + string(rune('a'+l.n%26))
	l.words[noun] = append(l.words[noun], word)
	return word
}

func (l *ledger) section(t *rapid.T) {
	one := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "one") }
	some := func(write func(i int)) {
		for i := range rapid.IntRange(1, 4).Draw(t, "count") {
			write(i + 1)
		}
	}
	say := func(format string, values ...any) { fmt.Fprintf(&l.text, format+"\n", values...) }
	numbered := func(format string, i int) string { return strings.ReplaceAll(format, "N", fmt.Sprint(i)) }
	switch one("heading", "heading", "plain heading", "boxes", "boxes", "table", "list") {
	case "heading":
		// The shared word lets a heading, a box and a row be forms of one task.
		say("%s %s same %s%s", one("##", "###", "####"), numbered(one("Phase N:", "Task N:", "N.", "1.N", "MN", "Step N:"), rapid.IntRange(1, 3).Draw(t, "n")), l.word("numbered heading"), one("", "", " ✅"))
	case "plain heading":
		say("%s %s", one("##", "###"), one("Tasks", "Done", "Notes", "Checklist", "Legend", "Dependencies", "Past bugs", "High priority"))
	case "boxes":
		id, lead := one("", "", "TN ", "Phase N: ", "N. ", "1.N ", "MN ", "**Step N:** "), one("", "", "", "> ")
		some(func(i int) {
			say("%s%s%s %ssame %s", lead, one("- ", "- ", "  - ", "1. "), one("[ ]", "[x]", "[ ]*", "[~]"), numbered(id, i), l.word("box"))
		})
	case "table":
		header, id := one("ID | Task | Status", "Phase | What | Status", "Milestone | Status | Notes", "File | Role | Size", "# | Step | Depends on"), one("N", "TN", "MN", "Phase N")
		say("| %s |\n|---|---|---|", header)
		some(func(i int) { say("| %s | same %s | %s |", numbered(id, i), l.word("table row"), one("done", "", "-")) })
	case "list":
		marker := one("-", "N.")
		some(func(i int) { say("%s an item", numbered(marker, i)) })
	}
	say("%s", one("", "", "\nSome prose.\n"))
}

func TestImportAccountsForEveryBoxNumberedHeadingAndRow(t *testing.T) {
	counted := regexp.MustCompile(`\d+ (box|numbered heading|table row)`)
	imported, left := 0, 0
	importProperty(t, func(t *rapid.T) {
		l := &ledger{words: map[string][]string{}}
		l.text.WriteString("# Plan\n\n")
		for range rapid.IntRange(2, 12).Draw(t, "sections") {
			l.section(t)
		}
		for _, tasks := range append(importer.Shapes(), "") {
			g, err := importer.Read(importer.Source{Name: "plan.md", Data: []byte(l.text.String()), Tasks: tasks})
			if _, refused := errors.AsType[*importer.Error](err); refused {
				continue
			}
			empty, _ := plan.Load(importFiles{})
			files, err := g.Files(importer.Options{Into: empty, StepsFolder: "steps"})
			if err != nil {
				t.Fatal(err)
			}
			if p := importValid(t, files); len(p.Diagnostics) > 0 {
				t.Fatalf("with tasks %q: %v\n%s", tasks, p.Diagnostics, &l.text)
			}
			var steps strings.Builder
			for name, data := range files {
				if name != "WORKFLOW.md" {
					steps.Write(data)
				}
			}
			reported := map[string]int{}
			for _, note := range g.Notes {
				if m := counted.FindStringSubmatch(note.Message); m != nil && note.Count > 0 {
					reported[m[1]] += note.Count
				}
			}
			for noun, words := range l.words {
				var missing []string
				for _, word := range words {
					if strings.Contains(steps.String(), word) {
						continue
					}
					if missing = append(missing, word); !strings.Contains(string(files["WORKFLOW.md"]), word) {
						t.Fatalf("with tasks %q, the %s %s is lost:\n%s", tasks, noun, word, &l.text)
					}
				}
				if left += len(missing); len(missing) != reported[noun] {
					t.Fatalf("with tasks %q, no step has the %s %v, and the report counts %d:\n%s", tasks, noun, missing, reported[noun], &l.text)
				}
			}
			imported++
		}
	})
	if imported < 50 || left < 50 {
		t.Errorf("only %d imports, which left out %d things: the cases test too little", imported, left)
	}
}
