package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/markdown"
)

var (
	bareBox    = pattern(`(?m)^([ \t]*)(\[[ xX]\] )`)
	bareNumber = pattern(`(?m)^(\d+)[、．）][ ]*`)
	tightBox   = pattern(`(?m)^([ \t]*(?:[-*+]|\d+[.)]))(?:\[([ xX~-])\]|[ ]?\[\])[ \t]*([^\s(\[:*]|[ \t][(\[*])`)
)

// spaceBoxes fixes boxes that lack a space, which Markdown would fold into the item above. It gives the first one's line.
func spaceBoxes(doc *markdown.Document) (text string, line int) {
	var out strings.Builder
	from, skip := 0, hidden().FindAllStringIndex(doc.Text, -1)
	for _, m := range tightBox().FindAllStringSubmatchIndex(doc.Text, -1) {
		for len(skip) > 0 && skip[0][1] <= m[0] {
			skip = skip[1:]
		}
		if m[0] < doc.Body || len(skip) > 0 && skip[0][0] <= m[0] {
			continue
		}
		if line == 0 {
			line, _ = doc.Position(m[0])
		}
		mark := " "
		if m[4] >= 0 {
			mark = doc.Text[m[4]:m[5]]
		}
		out.WriteString(doc.Text[from:m[3]] + " [" + mark + "] " + strings.TrimLeft(doc.Text[m[6]:m[7]], " \t"))
		from = m[1]
	}
	return out.String() + doc.Text[from:], line
}

// asLists makes Markdown of a file whose only list is written in a way that Markdown does not know.
func asLists(doc *markdown.Document) string {
	if !bareBox().MatchString(doc.Text) && !bareNumber().MatchString(doc.Text) {
		return doc.Text
	}
	for _, b := range outline(doc) {
		if b.box || b.kind == numberedBlock || b.label.namesTask() {
			return doc.Text
		}
	}
	var out strings.Builder
	from := 0
	for _, at := range append(hidden().FindAllStringIndex(doc.Text, -1), []int{len(doc.Text), len(doc.Text)}) {
		out.WriteString(bareNumber().ReplaceAllString(bareBox().ReplaceAllString(doc.Text[from:at[0]], "$1- $2"), "$1. "))
		out.WriteString(doc.Text[at[0]:at[1]])
		from = at[1]
	}
	return out.String()
}

var fenceLine = pattern("^([ \t]*)(`{3,})([^`]*)$")

// nestFences lengthens the fence around a quoted document that has code blocks of its own. Markdown would end the
// quotation at the first of those, and take the rest of it for part of the plan.
func (g *Graph) nestFences(name, text string) string {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		outer := fenceLine().FindStringSubmatch(lines[i])
		if outer == nil {
			continue
		}
		// A fence that names a language can only open a block.
		first, end, depth := 0, i, 1
		for depth > 0 && end+1 < len(lines) {
			end++
			if m := fenceLine().FindStringSubmatch(lines[end]); m == nil || len(m[2]) < len(outer[2]) {
				continue
			} else if strings.TrimSpace(m[3]) != "" {
				depth++
			} else {
				depth, first = depth-1, cmp.Or(first, end)
			}
		}
		switch {
		case first == 0:
			g.note(guessed, Place{name, i + 1}, "this code block is never closed, so nothing after it is a task")
			return strings.Join(lines, "\n")
		case depth == 0 && end > first:
			lines[i], lines[end] = strings.Replace(lines[i], "`", "````", 1), outer[1]+"```"+outer[2]
			g.note(guessed, Place{name, i + 1}, "this code block holds others, and is taken to end on line %d", end+1)
			i = end
		default:
			i = first
		}
	}
	return strings.Join(lines, "\n")
}

// withoutBadFront keeps front matter that is not valid from stopping an import, which has no use for it.
// It becomes a code block, or plain Markdown if it is a section between two rules.
func (g *Graph) withoutBadFront(name, text string) string {
	doc := markdown.Parse([]byte(text))
	opener, rest, _ := strings.Cut(text, "\n")
	if len(doc.Problems) == 0 || doc.Problems[0].Kind != markdown.BadFrontMatter || strings.TrimSpace(opener) != "---" {
		return text
	}
	g.note(guessed, Place{name, 1}, "what follows this --- is not valid front matter, so it is read as text")
	front, body, closed := strings.Cut(rest, "\n---\n")
	if !closed || strings.Contains(front, "\n## ") || slices.ContainsFunc(strings.Split(front, "\n"), boxLine().MatchString) {
		return "***\n" + rest
	}
	return "````yaml\n" + front + "\n````\n" + body
}
