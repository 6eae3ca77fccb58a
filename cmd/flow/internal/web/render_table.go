package web

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// tables turns the end of a paragraph into a table, from the line above the first one like "|---|:-:|".
type tables struct{}

func (tables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	source, lines := reader.Source(), paragraph.Lines().Sliced(0, paragraph.Lines().Len())
	for head := range len(lines) - 1 {
		columns := columnsOf(lines[head+1].Value(source))
		if columns == nil {
			continue
		}
		if len(cellsOf(lines[head], source)) > len(columns) {
			return
		}
		table, parent := gfm.NewTable(), paragraph.Parent()
		table.AppendChild(table, gfm.NewTableHeader(rowOf(lines[head], columns, source)))
		for _, line := range lines[head+2:] {
			table.AppendChild(table, rowOf(line, columns, source))
		}
		parent.InsertAfter(parent, paragraph, table)
		if paragraph.Lines().SetSliced(0, head); head == 0 {
			parent.RemoveChild(parent, paragraph)
		} else {
			paragraph.Lines().Set(head-1, lines[head-1].TrimRightSpace(source))
		}
		return
	}
}

// columnsOf returns nil for a line that is not the rule under a table's head.
func columnsOf(line []byte) (columns []gfm.Alignment) {
	if indent, _ := util.IndentWidth(line, 0); indent > 3 || strings.Trim(string(line), "-") == "" {
		return nil
	}
	rule := strings.TrimSuffix(strings.TrimPrefix(strings.Trim(string(line), " \t\r\n"), "|"), "|")
	for cell := range strings.SplitSeq(rule, "|") {
		dashes, left := strings.CutPrefix(strings.Trim(cell, " \t\r"), ":")
		dashes, right := strings.CutSuffix(dashes, ":")
		switch {
		case dashes == "" || strings.Trim(dashes, "-") != "":
			return nil
		case left && right:
			columns = append(columns, gfm.AlignCenter)
		case left:
			columns = append(columns, gfm.AlignLeft)
		case right:
			columns = append(columns, gfm.AlignRight)
		default:
			columns = append(columns, gfm.AlignNone)
		}
	}
	return columns
}

// rowOf drops the cells beyond the last column, and adds empty ones up to it.
func rowOf(line text.Segment, columns []gfm.Alignment, source []byte) *gfm.TableRow {
	row, cells := gfm.NewTableRow(columns), cellsOf(line, source)
	for i, alignment := range columns {
		cell := gfm.NewTableCell()
		if i < len(cells) {
			cell.Alignment = alignment
			cell.Lines().Append(cells[i])
		}
		row.AppendChild(row, cell)
	}
	return row
}

// cellsOf splits a line at each pipe that has no backslash before it. A pipe at either end is optional.
func cellsOf(line text.Segment, source []byte) (cells []text.Segment) {
	line = trimmed(line, source)
	if line.Start < line.Stop && source[line.Start] == '|' {
		line.Start++
	}
	if line.Start < line.Stop && source[line.Stop-1] == '|' {
		line.Stop--
	}
	for start, end := line.Start, line.Start; start < line.Stop; end++ {
		if end == line.Stop || source[end] == '|' && source[end-1] != '\\' {
			cells, start = append(cells, trimmed(text.NewSegment(start, end), source)), end+1
		}
	}
	return cells
}

func trimmed(s text.Segment, source []byte) text.Segment {
	s = s.TrimLeftSpace(source)
	return s.TrimRightSpace(source)
}
