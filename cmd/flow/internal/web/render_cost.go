package web

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// affordable reports whether goldmark is sure to be quick. It takes quadratic time in how deeply
// blocks nest, and in how many marks, brackets and table cells one block holds.
func affordable(source []byte) bool {
	const largest, deepest, budget = 1 << 20, 120, 100_000_000
	if len(source) > largest {
		return false
	}
	for line := range bytes.Lines(source) {
		if rest := bytes.TrimLeft(line, " \t>-+*.)0123456789"); len(line)-len(rest) > deepest && bytes.Count(line[:len(line)-len(rest)], []byte("-")) < len(line)-len(rest) {
			return false
		}
	}
	cost := 0
	blocks := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(source))
	_ = ast.Walk(blocks, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && n.Type() == ast.TypeBlock && !n.IsRaw() {
			block, marks := n.Lines().Value(source), 0
			for _, c := range block {
				if strings.IndexByte("[]*_~`<", c) >= 0 {
					marks++
				}
			}
			// Every row of a table is padded to the width of its widest.
			widest := 0
			for line := range bytes.Lines(block) {
				widest = max(widest, bytes.Count(line, []byte("|")))
			}
			cost += marks*len(block) + 1000*widest*n.Lines().Len()
		}
		return ast.WalkContinue, nil
	})
	return cost <= budget
}

// A boundedBuffer fails when it gets long. Links that share a definition make HTML hundreds of times as long as its source.
type boundedBuffer []byte

func (b *boundedBuffer) Write(data []byte) (int, error) {
	const longest = 4 << 20
	if len(*b)+len(data) > longest {
		return 0, bytes.ErrTooLarge
	}
	*b = append(*b, data...)
	return len(data), nil
}
