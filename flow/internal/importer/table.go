package importer

import (
	"slices"
	"strings"

	"github.com/flow/flow/markdown"
)

// A table is a header, and which of its columns hold what. A column that is missing is -1.
type table struct {
	header                         *block
	names                          []string
	id, title, status, needs, side int
	// word is what the first column calls its rows, as in "Phase".
	word string
}

// tables gives each row of a table of tasks its table.
func tables(doc *markdown.Document, all []*block, anyTable bool) map[*block]*table {
	rows := map[*block]*table{}
	var current *table
	for i, b := range all {
		below := doc.Line(b.line + 1)
		switch {
		case b.kind != rowBlock:
			current = nil
		case isDelimiter(below):
			current = newTable(b, cells(strings.TrimPrefix(strings.TrimSpace(doc.Line(b.line+2)), "|")), anyTable)
		case i == 0 || all[i-1].kind != rowBlock || b.line-all[i-1].line > 2:
			// Without a leading "|", a header is known only by the delimiter row under it.
			if current = nil; strings.Contains(doc.Line(b.line-2), "|") && strings.Trim(doc.Line(b.line-1), "|-: \t") == "" {
				start := b.start - len(doc.Line(b.line-1)) - len(doc.Line(b.line-2)) - 2
				current = newTable(&block{head: doc.Line(b.line - 2), line: b.line - 2, start: start}, cells(b.head), anyTable)
			}
			fallthrough
		default:
			if current != nil && strings.Join(cells(b.head), "") != "" {
				rows[b], b.label = current, current.row(b).label
			}
		}
	}
	return rows
}

func isDelimiter(line string) bool {
	return strings.Contains(line, "-") && strings.Contains(line, "|") && strings.Trim(line, "|-: \t") == ""
}

func newTable(header *block, firstRow []string, anyTable bool) *table {
	t := &table{header: header, names: cells(header.head)}
	column := func(names string) int {
		for name := range strings.SplitSeq(names, ",") {
			if i := slices.IndexFunc(t.names, func(cell string) bool { return bare(cell) == name }); i >= 0 {
				return i
			}
		}
		return -1
	}
	t.id = column("id,task id,#,no,nr,task #,key,ticket,wbs,slug,编号,序号,任务id,任务 id,任务编号")
	t.title = column("title,task name,task,name,step,summary,item,work item,action,任务名称,任务,标题,名称,步骤")
	t.status = column("status,state,done,done?,progress,状态,进度")
	t.needs = column("depends on,depends,dependencies,dependency,deps,blocked by,needs,requires,after,prerequisites,prerequisite,predecessors,依赖,依赖项,依赖任务,前置,前置任务,前置依赖")
	t.side = column("parallel,p,[p],并行")
	named := column("task,task name,task id,step,任务,任务名称,步骤") >= 0
	description := column("description,task description,what,work,work package,deliverable,feature,描述,任务描述,内容,说明")
	// Whatever it is called, a first column that holds only an id is the ids, unless it ranks the tasks.
	if l := readLabel(firstRow[0] + ":"); t.id < 0 && l.id != "" && l.title == "" && t.needs != 0 && column("priority,prio,优先级") != 0 && (t.needs >= 0 || column("phase,week,day,sprint,阶段") != 0) {
		t.id = 0
	}
	if t.title < 0 || t.title == t.id {
		t.title = description
	}
	if first := bare(t.names[0]); slices.Contains(strings.Split(groupWords, "|"), first) && !named && t.id <= 0 {
		t.word = first
		if l := readLabel(firstRow[0]); t.id < 0 && (l.id != "" && l.title != "" || t.title < 0) {
			t.title = 0
		} else if readLabel(firstRow[0]+":").id != "" {
			t.id = 0
		}
	}
	if t.title < 0 && bare(t.names[max(t.id, 0)]) == "slug" {
		t.title = t.id
	}
	if t.title < 0 && (anyTable || t.needs > t.id+1 && t.status > t.id+1 || named && t.id == 0) {
		t.title = min(t.id+1, len(t.names)-1)
	}
	if t.title < 0 || !anyTable && !named && t.status < 0 && t.needs < 0 {
		return nil
	}
	return t
}

// cells splits a row at each "|" that is not escaped.
func cells(row string) []string {
	row = strings.TrimSuffix(strings.ReplaceAll(strings.TrimSpace(row), `\|`, "\x00"), "|")
	return mapped(strings.Split(row, "|"), func(cell string) string { return strings.TrimSpace(strings.ReplaceAll(cell, "\x00", "|")) })
}

// row reads a task from a row. The columns that flow has no key for become its text.
func (t *table) row(b *block) *task {
	values := cells(b.head)
	cell := func(i int) string {
		if i < 0 || i >= len(values) {
			return ""
		}
		return values[i]
	}
	k := &task{block: b, label: readLabel(cell(t.title))}
	if id := strings.Trim(cell(t.id), "*`#~. "); id != "" {
		if l := readLabel(cell(t.id)); l.id != "" && (l.title == "" || l.title[0] == '(') {
			id, k.word, k.parallel = l.id, l.word, k.parallel || l.parallel
		}
		if k.id != "" && k.id != id {
			k.title = cell(t.title)
		}
		if k.id, k.whole = id, ""; t.title == t.id {
			k.title = id
		}
	}
	if k.id != "" && k.word == "" && (t.id == 0 || t.title == 0) {
		k.word = t.word
	}
	k.parallel = k.parallel || slices.Contains([]string{"yes", "y", "p", "[p]", "x", "✅", "✓", "是"}, bare(cell(t.side)))
	if cell(t.status) != "" {
		k.status = cell(t.status)
	}
	if t.needs >= 0 {
		k.needsCell = new(cell(t.needs))
	}
	var lines []string
	for i, value := range values {
		if value == "" || i == t.id || i == t.title || i == t.needs || i == t.status && saysOnlyStatus(value) {
			continue
		}
		name := "More"
		if i < len(t.names) && bare(t.names[i]) != "" {
			name = strings.Trim(t.names[i], "*")
		}
		if k.title == "" && i != t.status {
			k.title = value
		} else {
			lines = append(lines, "- **"+name+"**: "+value)
		}
	}
	k.text = strings.Join(lines, "\n")
	return k
}

func saysOnlyStatus(text string) bool {
	_, known, exact := readStatus(text)
	return known && exact && !strings.ContainsAny(text, "(（,，;；—0123456789?？~")
}
