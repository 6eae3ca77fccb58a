package markdown

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// maxTOMLKeys is there because go-toml's search for a repeated key is quadratic.
const maxTOMLKeys = 5000

// tomlReader builds Values from go-toml's syntax tree, which has positions and
// order. Whether the document is valid is left to its decoder.
type tomlReader struct {
	text     string
	block    *frontBlock
	root     *Value
	index    map[tomlKey]*Value
	problems []Problem
	tooDeep  bool
}

type tomlKey struct {
	table *Value
	name  string
}

func readTOML(text string, block *frontBlock) (*Value, []Problem) {
	src := []byte(block.content.of(text))
	block.rootEnd, block.parts = block.content.End, map[string][]Span{}
	r := tomlReader{text: text, block: block, root: &Value{Kind: Map}, index: map[tomlKey]*Value{}}
	r.read(src)
	if !r.tooDeep && len(r.index) > maxTOMLKeys {
		at := block.content.Start
		return nil, []Problem{{TooLarge, Span{at, at}, "the TOML front matter has more than 5,000 keys", "move large values to a file of their own"}}
	}
	if len(r.problems) > 0 {
		return nil, r.problems
	}
	if err := toml.Unmarshal(src, new(map[string]any)); err != nil {
		at := block.content.Start
		if e, ok := errors.AsType[*toml.DecodeError](err); ok {
			row, column := e.Position()
			for range row - 1 {
				at = nextLine(text, at)
			}
			at = min(at+column-1, lineEnd(text, at))
		}
		if strings.Contains(err.Error(), "nest") {
			return nil, []Problem{tooDeep(at)}
		}
		return nil, []Problem{{BadFrontMatter, Span{at, min(at+1, lineEnd(text, at))}, "this is not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: "),
			`write key = "value", with text in quotes; for key: value, put the block between --- lines`}}
	}
	for i := range r.root.Fields {
		f := &r.root.Fields[i]
		f.Lines = block.parts[f.Key][0]
		for _, part := range block.parts[f.Key][1:] {
			if skipComments(text, f.Lines.End) >= part.Start {
				f.Lines.End = part.End
			}
		}
	}
	return r.root, nil
}

func (r *tomlReader) read(src []byte) {
	var p unstable.Parser
	p.Reset(src)
	table, depth, topKey := r.root, 1, ""
	lastRootLine := r.block.content.Start
	for !r.tooDeep && p.NextExpression() {
		n := p.Expression()
		keys := n.Key()
		keys.Next()
		start := r.span(keys.Node()).Start
		if n.Kind != unstable.KeyValue || table == r.root {
			topKey = string(keys.Node().Data)
		}
		var end int
		if n.Kind == unstable.KeyValue {
			end = r.keyValue(table, depth, n)
		} else {
			if table == r.root {
				r.block.rootEnd = lastRootLine
			}
			table, depth, end = r.header(n)
		}
		lastRootLine = nextLine(r.text, end)
		r.block.parts[topKey] = append(r.block.parts[topKey], Span{lineStart(r.text, start), lastRootLine})
	}
}

func (r *tomlReader) span(n *unstable.Node) Span {
	start := r.block.content.Start + int(n.Raw.Offset)
	return Span{start, start + int(n.Raw.Length)}
}

// walk follows a dotted key to the table that holds its last part.
func (r *tomlReader) walk(table *Value, depth int, n *unstable.Node) (*Value, int, *unstable.Node) {
	keys := n.Key()
	for keys.Next() && !keys.IsLast() {
		table, depth = r.child(table, keys.Node(), Map), depth+1
		if len(table.Items) > 0 {
			table, depth = table.Items[len(table.Items)-1], depth+1
		}
	}
	r.checkDepth(depth, r.span(keys.Node()).Start)
	return table, depth, keys.Node()
}

func (r *tomlReader) checkDepth(depth, at int) {
	if depth > maxDepth && !r.tooDeep {
		r.tooDeep, r.problems = true, append(r.problems, tooDeep(at))
	}
}

// child returns the value of a key, adding an empty one of some kind if need be.
func (r *tomlReader) child(table *Value, key *unstable.Node, kind Kind) *Value {
	k := tomlKey{table, string(key.Data)}
	if r.index[k] == nil {
		r.index[k] = &Value{Kind: kind, Span: r.span(key)}
		table.Fields = append(table.Fields, Field{Key: k.name, KeySpan: r.span(key), Value: r.index[k]})
	}
	return r.index[k]
}

// header reads a "[table]" or "[[table]]" line, and returns the table that the keys below it go into.
func (r *tomlReader) header(n *unstable.Node) (table *Value, depth, end int) {
	table, depth, key := r.walk(r.root, 1, n)
	if n.Kind == unstable.ArrayTable {
		list := r.child(table, key, List)
		table, depth = &Value{Kind: Map, Span: r.span(key)}, depth+2
		list.Items = append(list.Items, table)
	} else {
		table, depth = r.child(table, key, Map), depth+1
	}
	r.checkDepth(depth, r.span(key).Start)
	return table, depth, r.span(key).End
}

func (r *tomlReader) keyValue(table *Value, depth int, n *unstable.Node) (end int) {
	table, depth, key := r.walk(table, depth, n)
	if r.index[tomlKey{table, string(key.Data)}] != nil {
		r.problems = append(r.problems, repeatedKey(string(key.Data), r.span(key)))
	}
	v := r.child(table, key, Null)
	equals := skip(r.text, r.span(key).End, isBlank)
	r.fill(v, n.Value(), skip(r.text, equals+1, isBlank), depth)
	return v.Span.End
}

func (r *tomlReader) fill(v *Value, n *unstable.Node, start, depth int) {
	switch n.Kind {
	case unstable.Array, unstable.InlineTable:
		r.checkDepth(depth+1, start)
		*v = Value{Kind: Map}
		if n.Kind == unstable.Array {
			v.Kind = List
		}
		end := start + 1
		for children := n.Children(); !r.tooDeep && children.Next(); {
			if v.Kind == Map {
				end = r.keyValue(v, depth+1, children.Node())
				continue
			}
			if end = skipComments(r.text, end); byteAt(r.text, end) == ',' {
				end = skipComments(r.text, end+1)
			}
			item := new(Value)
			r.fill(item, children.Node(), end, depth+1)
			v.Items, end = append(v.Items, item), item.Span.End
		}
		v.Span = Span{start, closingBracket(r.text, min(end, len(r.text)))}
	case unstable.Bool:
		*v = Value{Kind: Bool, Text: string(n.Data), Span: r.span(n)}
	case unstable.Integer, unstable.Float:
		*v = Value{Kind: Number, Text: string(n.Data), Span: r.span(n)}
	default:
		*v = Value{Kind: String, Text: string(n.Data), Span: r.span(n)}
	}
}
