package importer

import (
	"regexp"
	"strings"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

type blockKind int

const (
	headingBlock blockKind = iota
	bulletBlock
	numberedBlock
	rowBlock
)

// A block is a heading with its section, a list item with its children, or a table row.
type block struct {
	kind blockKind
	// head is the first line without its marker and box, and rest is where the second starts.
	head             string
	line             int
	start, rest, end int
	level            int // of a heading
	indent           int // of an item's content
	number           string
	box              bool
	mark             string
	parent           *block
	label            label
	own              []string // the lines below its first that no step inside it has
}

var (
	listMarker = pattern(`^[ \t]*(?:[-*+]|(\d+)[.)])[ \t\p{Zs}]*`)
	legendHead = pattern(`(?i)^(?:(?:status|task|progress|symbol|checkbox) )?(?:legend|key|symbols|markers|notation)$|^format(?:$|[:：])|^(?:状态)?图例$|^(?:任务)?(?:状态|标记|符号)说明$`)
)

// outline lists a document's blocks in order. Quotations hold none, as they cite what is not the plan.
func outline(doc *markdown.Document) (all []*block) {
	marks := map[int]string{}
	for _, box := range doc.Boxes() {
		line, _ := doc.Position(box.Span.Start)
		marks[line] = doc.Text[box.Mark.Start:box.Mark.End]
	}
	var open []*block
	for _, item := range doc.Items(func(string) bool { return true }) {
		b := &block{head: doc.Text[item.Head.Start:item.Head.End], start: strings.LastIndexByte(doc.Text[:item.Head.Start], '\n') + 1}
		b.line, _ = doc.Position(item.Head.Start)
		b.rest, b.end = nextLine(doc.Text, item.Head.End), nextLine(doc.Text, max(item.Head.End, item.Span.End-1))
		lead := doc.Text[b.start:item.Head.Start]
		b.mark, b.box = marks[b.line]
		switch m := listMarker().FindStringSubmatch(lead); {
		case strings.HasPrefix(strings.TrimSpace(lead), ">") || len(all) > 0 && all[len(all)-1].line == b.line:
			continue
		case m != nil:
			if b.kind, b.indent, b.number = bulletBlock, columns(m[0]), m[1]; b.number != "" {
				b.kind = numberedBlock
			}
		case strings.Contains(lead, "#"):
			b.level = strings.Count(lead, "#")
		case b.end == b.rest:
			b.kind = rowBlock
		default: // a heading that is underlined
			if b.level = 2; strings.HasPrefix(strings.TrimSpace(doc.Line(b.line+1)), "=") {
				b.level = 1
			}
			b.rest = nextLine(doc.Text, b.rest)
		}
		for len(open) > 0 && open[len(open)-1].end <= b.start {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			b.parent = open[len(open)-1]
		}
		if b.kind != rowBlock && (!b.isHeading() || priorityIn(b.head, priorityHead) == "") {
			b.label = readLabel(b.head)
		}
		all, open = append(all, b), append(open, b)
	}
	return all
}

func nextLine(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// inside returns the nearest block around b that matches, or nil.
func (b *block) inside(match func(*block) bool) *block {
	for p := b.parent; p != nil; p = p.parent {
		if match(p) {
			return p
		}
	}
	return nil
}

// headed matches the headings that a pattern does.
func headed(as func() *regexp.Regexp) func(*block) bool {
	return func(b *block) bool { return b.isHeading() && as().MatchString(b.head) }
}

func (b *block) section() *block { return b.inside((*block).isHeading) }

func (b *block) isHeading() bool { return b.kind == headingBlock }

func (b *block) isPhase() bool { return b.isHeading() && b.label.namesGroup() }

func (b *block) isTaskHeading() bool { return b.isHeading() && b.label.namesTask() }

func (b *block) isItem() bool { return b.kind == bulletBlock || b.kind == numberedBlock }

// legends returns the blocks that explain the marks, and so are not tasks.
func legends(doc *markdown.Document, all []*block) map[*block]bool {
	found := map[*block]bool{}
	namesStatus := func(i int) bool {
		if i < 0 || i >= len(all) || !all[i].box {
			return false
		}
		word, _, _ := strings.Cut(strings.NewReplacer(" - ", ":", "：", ":", " / ", ":").Replace(strings.TrimLeft(all[i].head, "-–—: ")), ":")
		status, known, _ := statusWord(word)
		return known && word != "" && all[i].label.id == "" && (status == plan.MarkedDone) == strings.EqualFold(all[i].mark, "x")
	}
	differs := func(i, j int) bool { return namesStatus(j) && all[i].mark != all[j].mark }
	// A legend's list ends at a gap, or where a mark comes a second time.
	var listed map[string]bool
	for i, b := range all {
		above := doc.Line(b.line - 1)
		if strings.TrimSpace(above) == "" {
			above = doc.Line(b.line - 2)
		}
		if legendHead().MatchString(bare(strings.TrimLeft(above, "#-* "))) {
			listed = map[string]bool{}
		} else if i == 0 || !b.isItem() || all[i-1].rest != b.start || b.box && listed[b.mark] {
			listed = nil
		}
		switch {
		case b.isHeading():
			found[b] = legendHead().MatchString(bare(b.head))
		case listed != nil && b.label.id == "":
			found[b], listed[b.mark] = true, true
		default:
			found[b] = b.box && strings.HasPrefix(b.head, "=") || namesStatus(i) && (differs(i, i-1) || differs(i, i+1))
		}
	}
	return found
}
