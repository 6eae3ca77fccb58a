package web

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// github adds GitHub's tables, boxes and strikethrough. goldmark's own package of extensions compiles large regular
// expressions when it is imported, which would make every start of flow a fifth slower. A fuzz test holds this equal to it.
type github struct{}

func (g github) Extend(md goldmark.Markdown) {
	md.Parser().AddOptions(
		parser.WithParagraphTransformers(util.Prioritized(tables{}, 200)),
		parser.WithInlineParsers(util.Prioritized(boxes{}, 0), util.Prioritized(tildes{}, 500)),
	)
	md.Renderer().AddOptions(renderer.WithNodeRenderers(util.Prioritized(g, 500)))
}

func (github) RegisterFuncs(reg renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{gfm.KindTable, gfm.KindTableHeader, gfm.KindTableRow, gfm.KindTableCell, gfm.KindStrikethrough, gfm.KindTaskCheckBox} {
		reg.Register(kind, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
			tag, end := githubTags(n)
			if !entering {
				tag = end
			}
			_, err := w.WriteString(tag)
			return ast.WalkContinue, err
		})
	}
	reg.Register(ast.KindCodeSpan, codeSpan)
}

func githubTags(n ast.Node) (open, end string) {
	switch n := n.(type) {
	case *gfm.Table:
		if n.ChildCount() > 1 {
			end = "</tbody>\n"
		}
		return "<table>\n", end + "</table>\n"
	case *gfm.TableHeader:
		if n.NextSibling() != nil {
			end = "<tbody>\n"
		}
		return "<thead>\n<tr>\n", "</tr>\n</thead>\n" + end
	case *gfm.TableRow:
		return "<tr>\n", "</tr>\n"
	case *gfm.TableCell:
		name, align := "td", ""
		if n.Parent().Kind() == gfm.KindTableHeader {
			name = "th"
		}
		if n.Alignment != gfm.AlignNone {
			align = ` align="` + n.Alignment.String() + `"`
		}
		return "<" + name + align + ">", "</" + name + ">\n"
	case *gfm.TaskCheckBox:
		if n.IsChecked {
			open = `checked="" `
		}
		return "<input " + open + `disabled="" type="checkbox"> `, ""
	}
	return "<del>", "</del>"
}

// codeSpan differs from goldmark's in a table, where \| stands for a pipe even in code.
func codeSpan(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var code []byte
	for part := n.FirstChild(); part != nil; part = part.NextSibling() {
		code = append(code, part.(*ast.Text).Segment.Value(source)...)
	}
	for around := n; around != nil; around = around.Parent() {
		if around.Kind() == gfm.KindTableCell {
			code = bytes.ReplaceAll(code, []byte(`\|`), []byte("|"))
		}
	}
	_, err := w.WriteString("<code>" + strings.ReplaceAll(escape(code), "\n", " ") + "</code>")
	return ast.WalkSkipChildren, err
}

// boxes reads "[ ]" and "[x]" at the start of a list item.
type boxes struct{}

func (boxes) Trigger() []byte { return []byte("[") }

func (boxes) Parse(block ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, _ := reader.PeekLine()
	startsItem := block.Parent().Kind() == ast.KindListItem && block.PreviousSibling() == nil && !block.HasChildren()
	if !startsItem || len(line) < 3 || line[2] != ']' || !strings.ContainsRune("xX"+blank, rune(line[1])) {
		return nil
	}
	reader.Advance(len(line) - len(bytes.TrimLeft(line[3:], blank)))
	return gfm.NewTaskCheckBox(line[1] == 'x' || line[1] == 'X')
}

const blank = " \t\n\f\r"

// tildes reads ~text~ and ~~text~~, by the rules for emphasis.
type tildes struct{}

func (tildes) Trigger() []byte                           { return []byte("~") }
func (tildes) IsDelimiter(c byte) bool                   { return c == '~' }
func (tildes) CanOpenCloser(_, b *parser.Delimiter) bool { return b.Char == '~' }
func (tildes) OnMatch(int) ast.Node                      { return gfm.NewStrikethrough() }

func (t tildes) Parse(_ ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	line, at := reader.PeekLine()
	before := reader.PrecendingCharacter()
	if before == '~' || bytes.HasPrefix(line, []byte("~~~")) {
		return nil
	}
	run := parser.ScanDelimiter(line, before, 1, t)
	run.Segment = text.NewSegment(at.Start, at.Start+run.Length)
	pc.PushDelimiter(run)
	reader.Advance(run.Length)
	return run
}
