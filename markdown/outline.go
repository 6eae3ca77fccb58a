package markdown

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

type blockKind uint8

const (
	otherBlock blockKind = iota // code or a rule
	htmlBlock                   // a comment, or an element whose content is not Markdown
	paragraphBlock
	headingBlock
	underlineBlock // never kept: it turns the paragraph above into a heading
	quoteBlock
	listBlock
	itemBlock
)

// block is one block of the body. Links between blocks are indexes, or -1.
type block struct {
	kind     blockKind
	level    uint8 // of a heading
	numbered bool  // of a list
	parent   int32
	next     int32 // the next sibling
	index    int32 // among its siblings
	// The block runs from its marker to the end of its last line. A paragraph or
	// heading has its text from textStart to textEnd.
	start, end, textStart, textEnd int32
}

func (b *block) span() Span { return Span{int(b.start), int(b.end)} }
func (b *block) text() Span { return Span{int(b.textStart), int(b.textEnd)} }

// beganAsParagraph is also true of text that a line of "-" or "=" under it has made a heading.
func (b *block) beganAsParagraph() bool {
	return b.kind == paragraphBlock || b.kind == headingBlock && b.start == b.textStart
}

// outline is the block structure of a body, in document order.
type outline struct {
	blocks []block
	// source has the offsets of Document.Text, but only LF ends its lines, and
	// spaces stand for the quote marks between the lines of a paragraph.
	source        string
	missingCloser string // the line that would close a top-level fence or comment left open
	overLimit     *Problem
}

// blockParser has no inline parsers, which is where goldmark spends its time.
var blockParser = sync.OnceValue(func() parser.Parser {
	var parsers []util.PrioritizedValue
	for priority, r := range []recorder{
		{parser.NewSetextHeadingParser(), underlineBlock},
		{parser.NewThematicBreakParser(), otherBlock},
		{parser.NewListParser(), listBlock},
		{parser.NewListItemParser(), itemBlock},
		{parser.NewCodeBlockParser(), otherBlock},
		{parser.NewATXHeadingParser(), headingBlock},
		{parser.NewFencedCodeBlockParser(), otherBlock},
		{parser.NewBlockquoteParser(), quoteBlock},
		{verbatimParser{}, htmlBlock},
		{parser.NewParagraphParser(), paragraphBlock},
	} {
		parsers = append(parsers, util.Prioritized(&r, priority))
	}
	return parser.NewParser(parser.WithBlockParsers(parsers...))
})

// blocks parses the body, once. A body beyond the limits has no blocks.
func (d *Document) blocks() *outline {
	if d.outline != nil {
		return d.outline
	}
	d.outline = &outline{}
	if d.unreadable {
		return d.outline
	}
	source := []byte(d.Text)
	rec := &recording{Context: parser.NewContext(), outline: d.outline, bytes: source, changed: unifyLineEnds(source)}
	rec.changed = unifySpaces(source) || rec.changed
	rec.blocks = make([]block, 0, 8+min(len(source)/48, 1<<16))
	rec.path = append(rec.shallow[:0], openBlock{index: -1, lastChild: -1})
	reader := text.NewReader(source)
	reader.SetPosition(-1, text.NewSegment(d.Body, d.Body))
	reader.AdvanceLine()
	blockParser().Parse(reader, parser.WithContext(rec))

	if rec.overLimit != nil {
		rec.blocks = nil
	}
	for i := len(rec.blocks) - 1; i >= 0; i-- {
		if b := &rec.blocks[i]; b.parent >= 0 {
			rec.blocks[b.parent].end = max(rec.blocks[b.parent].end, b.end)
		}
	}
	rec.source = d.Text
	if rec.changed {
		rec.source = string(source)
	}
	return d.outline
}

// unifyLineEnds rewrites CRLF and CR in place, since goldmark knows only LF.
func unifyLineEnds(source []byte) (changed bool) {
	for {
		i := bytes.IndexByte(source, '\r')
		if i < 0 {
			return changed
		}
		source[i], changed = '\n', true
		if i+1 < len(source) && source[i+1] == '\n' {
			source[i] = ' '
		}
		source = source[i+1:]
	}
}

// firstParagraph returns the paragraph that block i, a list item, opens with.
func (o *outline) firstParagraph(i int) *block {
	if o.blocks[i].kind != itemBlock || i+1 == len(o.blocks) {
		return nil
	}
	if b := &o.blocks[i+1]; int(b.parent) == i && b.beganAsParagraph() {
		return b
	}
	return nil
}

// verbatimParser reads the HTML blocks whose content is not Markdown. Other tags
// are left as text: a box inside <details> or <task> is still a box to its reader.
type verbatimParser struct{}

func (verbatimParser) Trigger() []byte                             { return []byte{'<'} }
func (verbatimParser) CanInterruptParagraph() bool                 { return true }
func (verbatimParser) CanAcceptIndentedLine() bool                 { return false }
func (verbatimParser) Close(ast.Node, text.Reader, parser.Context) {}

type verbatimNode struct {
	ast.HTMLBlock
	closer string // "" once it has been seen
}

func (verbatimParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	closer := htmlCloser(util.BytesToReadOnlyString(util.TrimLeftSpace(line)))
	if closer == "" {
		return nil, parser.NoChildren
	}
	node := &verbatimNode{closer: closer}
	node.read(reader)
	return node, parser.NoChildren
}

func (verbatimParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	n := node.(*verbatimNode)
	if n.closer == "" {
		return parser.Close
	}
	n.read(reader)
	return parser.Continue | parser.NoChildren
}

func (n *verbatimNode) read(reader text.Reader) {
	if line, _ := reader.PeekLine(); closesHTML(util.BytesToReadOnlyString(line), n.closer) {
		n.closer = ""
	}
	reader.AdvanceToEOL()
}
