package importer

import (
	"cmp"
	"strings"

	"github.com/flow/flow/markdown"
)

var (
	bareBox    = pattern(`(?m)^([ \t]*)(\[[ xX]\] )`)
	bareNumber = pattern(`(?m)^(\d+)[、．）][ ]*`)
	tightBox   = pattern(`(?m)^([ \t]*(?:[-*+]|\d+[.)]))(?:\[([ xX~-])\]|[ ]?\[\])[ \t]*([^\s(\[:*]|[ \t][(\[*])`)
)

// spaceBoxes mends boxes that lack a space, which Markdown would fold into the item above. It gives the first one's line.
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

// noteLinks warns of links to other files, which were written for the source's place.
func (p *page) noteLinks() {
	var first Place
	relative := 0
	for _, link := range p.doc.Links() {
		if link.Dest != "" && !strings.Contains(link.Dest, ":") && !strings.ContainsAny(link.Dest[:1], "#/") {
			line, _ := p.doc.Position(link.Span.Start)
			first, relative = cmp.Or(first, Place{p.name, line}), relative+1
		}
	}
	if relative > 0 {
		p.note(notCarried, first, "relative links are kept as written, and may not lead anywhere from the plan (%d)", relative)
	}
}

// keepProse keeps all that is not a task, in its place between the tasks.
func (p *page) keepProse(shape string) {
	prose := func(from, to int) string {
		if h := p.heading; h != nil && from <= h.start && h.rest <= to {
			return p.doc.Text[from:h.start] + p.doc.Text[h.rest:to]
		}
		return p.doc.Text[from:max(from, to)]
	}
	from := p.doc.Body
	for _, k := range p.tasks {
		to := k.block.start
		if t := p.tables[k.block]; t != nil {
			to = t.header.start
		}
		k.step.before, from = prose(from, to), k.block.end
	}
	p.after = prose(from, len(p.doc.Text))
	left, next := 0, 0
	var first Place
	for _, box := range p.doc.Boxes() {
		for next < len(p.tasks) && p.tasks[next].block.end <= box.Span.Start {
			next++
		}
		if next == len(p.tasks) || box.Span.Start < p.tasks[next].block.start {
			line, _ := p.doc.Position(box.Span.Start)
			first, left = cmp.Or(first, Place{p.name, line}), left+1
		}
	}
	if left > 0 && shape == boxes {
		p.note(notCarried, first, "boxes that are empty, or in a legend, a check list or a quotation, are not tasks; WORKFLOW.md keeps them as prose (%d)", left)
	}
}
