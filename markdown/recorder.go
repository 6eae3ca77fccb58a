package markdown

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// recorder wraps a goldmark block parser and records each block as it is found. goldmark's own
// tree is thrown away during the parse: it has no end positions, its starts are wrong under
// tab indents, and its size has no bound.
type recorder struct {
	parser.BlockParser
	kind blockKind
}

// recording is the state of one parse.
type recording struct {
	parser.Context
	*outline
	bytes   []byte
	changed bool // bytes differs from the document's text
	work    int
	visits  int
	path    []openBlock  // from the root to the newest block
	shallow [8]openBlock // holds path for most files, which saves an allocation
}

type openBlock struct {
	node             ast.Node
	index, lastChild int32
	depth            int
}

func (r *recorder) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	rec := pc.(*recording)
	if rec.overLimit != nil {
		return nil, parser.NoChildren // goldmark stops when nothing takes a line
	}
	_, line := reader.Position()
	node, state := r.BlockParser.Open(parent, reader, pc)
	if node == nil {
		return nil, state
	}
	rec.addWork(line, blockCost)
	start, end := rec.trim(line)
	b := block{kind: r.kind, next: -1, start: start, end: end, textStart: start, textEnd: end}
	switch n := node.(type) {
	case *ast.Heading:
		b.level = uint8(n.Level)
		if r.kind == underlineBlock {
			above := &rec.blocks[len(rec.blocks)-1]
			above.kind, above.level, above.end = headingBlock, b.level, end
			return node, state
		}
		b.textStart = end
		if n.Lines().Len() > 0 {
			b.textStart, b.textEnd = rec.trim(n.Lines().At(0))
		}
	case *ast.List:
		b.numbered = n.IsOrdered()
	}
	rec.add(b, parent, node)
	rec.missingCloser = ""
	if rec.blocks[len(rec.blocks)-1].parent < 0 {
		switch n := node.(type) {
		case *ast.FencedCodeBlock:
			rec.missingCloser = fenceCloser(string(rec.bytes[start:end]))
		case *verbatimNode:
			rec.missingCloser = n.closer
		}
	}
	return node, state
}

func (r *recorder) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	rec := pc.(*recording)
	if rec.overLimit != nil {
		return parser.Close
	}
	_, line := reader.Position()
	rec.visits++
	rec.addWork(line, 0)
	state := r.BlockParser.Continue(node, reader, pc)
	if r.kind != paragraphBlock && r.kind != otherBlock && r.kind != htmlBlock {
		return state
	}
	node.Lines().SetSliced(0, 0)
	if n, ok := node.(*verbatimNode); ok && n.closer == "" {
		rec.missingCloser = ""
	}
	if state&parser.Continue == 0 {
		if node.Kind() != ast.KindFencedCodeBlock {
			return state
		}
		rec.missingCloser = "" // the line is the closing fence, and part of the block
	}
	b := &rec.blocks[len(rec.blocks)-1] // a block without children is the newest
	start, end := rec.trim(line)
	if r.kind == paragraphBlock {
		rec.addWork(line, blockCost) // each line may be a table row
		for i := b.end; i < start; i++ {
			if rec.bytes[i] == '>' {
				rec.bytes[i], rec.changed = ' ', true
			}
		}
	}
	if start < end {
		b.end, b.textEnd = end, end
	}
	return state
}

// Close skips the wrapped parser's clean-up, which only rendering needs. It frees
// all but the newest child of each node, since the parser never looks further back.
func (r *recorder) Close(node ast.Node, _ text.Reader, _ parser.Context) {
	node.Lines().SetSliced(0, 0)
	if before := node.PreviousSibling(); before != nil {
		node.Parent().RemoveChild(node.Parent(), before)
	}
}

func (rec *recording) add(b block, parent, node ast.Node) {
	for len(rec.path) > 1 && rec.path[len(rec.path)-1].node != parent {
		rec.path = rec.path[:len(rec.path)-1]
	}
	top, index := &rec.path[len(rec.path)-1], int32(len(rec.blocks))
	b.parent = top.index
	if top.lastChild >= 0 {
		before := &rec.blocks[top.lastChild]
		before.next, b.index = index, before.index+1
	}
	top.lastChild = index
	depth := top.depth
	if b.kind == itemBlock || b.kind == quoteBlock {
		depth++
	}
	if depth > maxDepth {
		rec.overLimit = &Problem{TooLarge, Span{int(b.start), int(b.start) + 1}, "lists and quotes are nested more than 64 deep", "flatten them, or put the text in a code block"}
	}
	rec.blocks = append(rec.blocks, b)
	rec.path = append(rec.path, openBlock{node, index, -1, depth})
}

// addWork counts the cost of looking at a line, and stops the parse when the total passes a limit.
func (rec *recording) addWork(line text.Segment, extra int) {
	rec.work += 1 + extra + line.Len()/bytesPerUnit
	if rec.work > maxWork || rec.visits > maxVisits {
		rec.overLimit = &Problem{TooLarge, Span{line.Start, line.Start}, "the file has more than about 1,000,000 lines and blocks, counting nested ones once for each level", "split it into smaller files"}
	}
}

func (rec *recording) trim(s text.Segment) (start, end int32) {
	t := Span{s.Start, s.Stop}.trim(util.BytesToReadOnlyString(rec.bytes))
	return int32(t.Start), int32(t.End)
}
