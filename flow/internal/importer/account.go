package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
)

var boxLine = pattern(`^[\s>]*(?:(?:[-*+]|\d+[.)])\s*)+\[[^\]\d\p{L}]?[xXvV]?\s*\](?:[^(]|$)|^\s*\[[ xX]\] `)

// account counts the boxes, numbered headings, table rows and list items on the lines that no step has.
// It finds boxes by their look, so it also counts those that Markdown hides in code, quotations or HTML.
func (p *page) account(inStep func(line int) bool) {
	type tally struct {
		first    Place
		count    int
		sections []string
	}
	nouns := []string{"box", "numbered heading", "table row", "list item"}
	left, at := map[string]*tally{}, map[int]*block{}
	for _, b := range p.blocks {
		at[b.line] = b
	}
	section := ""
	for i, text := range p.lines {
		b, noun := at[i+1], ""
		switch {
		case boxLine().MatchString(text) || b != nil && b.box:
			noun = nouns[0]
		case b == nil:
		case b.isHeading():
			if section = words.Summary(b.head); b != p.heading && (b.label.id != "" || b.head != "" && b.head[0] >= '0' && b.head[0] <= '9') {
				noun = nouns[1]
			}
		case b.kind == rowBlock:
			if !isDelimiter(p.doc.Line(b.line + 1)) {
				noun = nouns[2]
			}
		case b.inside((*block).isItem) == nil:
			noun = nouns[3]
		}
		if noun == "" || inStep(i+1) {
			continue
		}
		t := cmp.Or(left[noun], &tally{first: Place{p.name, i + 1}})
		if left[noun], t.count = t, t.count+1; section != "" && !slices.Contains(t.sections[max(0, len(t.sections)-8):], `"`+section+`"`) {
			t.sections = append(t.sections, `"`+section+`"`)
		}
	}
	for _, noun := range nouns {
		if t := left[noun]; t != nil {
			where := ""
			if len(t.sections) > 0 {
				where = ": see " + words.List(t.sections)
			}
			p.noteCount(t.first, t.count, "in no step, and kept only as prose: %s%s", strings.Replace(words.Plural(t.count, noun), "boxs", "boxes", 1), where)
		}
	}
}

// divide gives each line to the innermost block that became a step, and each other line to the prose before the next step.
func (p *page) divide(taken map[*block]*task) (owners []*block) {
	owners = make([]*block, len(p.lines)+2)
	rowsLeft := map[*table]bool{}
	for _, b := range p.blocks {
		if taken[b] != nil {
			for line := b.line; line < p.lineAt(b.end); line++ {
				owners[line] = b
			}
		} else if t := p.tables[b]; t != nil {
			rowsLeft[t] = true
		}
	}
	skipped := map[int]bool{}
	for _, t := range p.tables {
		skipped[t.header.line], skipped[t.header.line+1] = !rowsLeft[t], !rowsLeft[t]
	}
	for line := 1; p.heading != nil && line < p.lineAt(p.heading.rest); line++ {
		skipped[line] = line >= p.heading.line
	}
	var prose strings.Builder
	for line := p.lineAt(p.doc.Body); line <= len(p.lines); line++ {
		switch b := owners[line]; {
		case skipped[line]:
		case b == nil:
			prose.WriteString(p.lines[line-1])
		case line >= p.lineAt(b.rest):
			b.own = append(b.own, p.lines[line-1])
		case taken[b].block == b && line == b.line:
			taken[b].before = prose.String()
			prose.Reset()
		}
	}
	p.after = prose.String()
	return owners
}

// lineAt returns the number of the line that starts at an offset, or of the one after the last.
func (p *page) lineAt(offset int) int {
	if offset >= len(p.doc.Text) {
		return len(p.lines) + 1
	}
	line, _ := p.doc.Position(offset)
	return line
}
