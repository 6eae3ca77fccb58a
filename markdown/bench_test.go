package markdown

import (
	"fmt"
	"strings"
	"testing"
)

var stepBody = "# Full-text search\n\n" + strings.Repeat("Index posts as they are saved, with `tokens` from *each* title and [the body](notes.md).\nKeep the index beside the database, and rebuild it when the schema changes.\n\n", 4) +
	"## Acceptance\n\n- [ ] A query for a word in a title finds the post\n- [x] The index survives a restart\n- [ ] An empty query is refused\n"

func BenchmarkStep(b *testing.B) {
	for _, c := range []struct{ name, front string }{
		{"flat", "needs: [schema, api]\nserves: [R1]\ncheck: go test ./search/...\nwatch: [\"search/**\"]\nstatus: todo\n"},
		{"multi-line", "needs: [schema, api]\nserves: [R1]\ncheck: |\n  go test ./search/...\nstatus: todo\n"},
		{"nested", "needs:\n  - schema\n  - {step: api, is: falsy}\nserves: [R1] # search\ncheck: go test ./search/...\nstatus: todo\n"},
	} {
		data := []byte("---\n" + c.front + "---\n" + stepBody)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				d := Parse(data)
				if title, _ := d.Title(); d.Front == nil || title != "Full-text search" || len(d.Boxes()) != 3 {
					b.Fatal("misread", d.Problems)
				}
			}
		})
	}
}

func BenchmarkLinks(b *testing.B) {
	const steps = 100_000
	var text strings.Builder
	for i := range steps {
		fmt.Fprintf(&text, "%d. [Step %[1]d](steps/step-%[1]d/STEP.md)\n", i+1)
	}
	data := []byte(text.String())
	b.ReportAllocs()
	for b.Loop() {
		if n := len(Parse(data).Links()); n != steps {
			b.Fatal(n)
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	const entry = "## Decision\n<!-- by: ada -->\n\nThe index lives beside the database.\n\n- it is quicker\n\n"
	data := []byte(strings.Repeat(entry, 10<<20/len(entry)))
	b.ReportAllocs()
	for b.Loop() {
		if d := Parse(data); len(d.Problems) > 0 || len(d.Append("one more")) <= len(data) {
			b.Fatal(d.Problems)
		}
	}
}
