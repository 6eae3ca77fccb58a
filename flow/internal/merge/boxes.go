package merge

import (
	"slices"
	"strings"

	"github.com/flow/flow/markdown"
)

// A checklist is a body with every box open, and the marks that its boxes had, by their text.
type checklist struct {
	text  string
	marks map[string][]string
}

func checklistOf(body string) checklist {
	marks := map[string][]string{}
	return checklist{remark(body, func(box markdown.Box, mark string) string {
		marks[box.Text] = append(marks[box.Text], mark)
		return " "
	}), marks}
}

// remark gives each box the mark that fn returns.
func remark(body string, fn func(box markdown.Box, mark string) string) string {
	// After a line of text, nothing is taken for front matter.
	const lead = "body\n\n"
	doc := parse(lead + body)
	var b strings.Builder
	from := len(lead)
	for _, box := range doc.Boxes() {
		b.WriteString(doc.Text[from:box.Mark.Start] + fn(box, doc.Text[box.Mark.Start:box.Mark.End]))
		from = box.Mark.End
	}
	return b.String() + doc.Text[from:]
}

// body merges the text without its ticks, and then each box's tick, so that a tick follows a box that was moved.
func (m *merger) body(v trio[string], resolve resolver) string {
	if merged, ok := pick(v); ok {
		return merged
	}
	lists := each(v, checklistOf)
	trial := &merger{}
	text := trial.lines(each(lists, func(l checklist) string { return l.text }), resolve)
	if trial.conflicts != nil {
		return m.lines(v, resolve)
	}
	marks, ok := mergeMarks(lists)
	text = remark(text, func(box markdown.Box, mark string) string {
		if left := marks[box.Text]; len(left) > 0 {
			mark, marks[box.Text] = left[0], left[1:]
		} else {
			ok = false
		}
		return mark
	})
	if !ok {
		return m.lines(v, resolve)
	}
	return text
}

// mergeMarks fails where one side marked a box that the other reworded, removed or repeated.
func mergeMarks(lists trio[checklist]) (map[string][]string, bool) {
	merged := map[string][]string{}
	for _, list := range lists.all() {
		for text := range list.marks {
			switch v := each(lists, func(l checklist) []string { return l.marks[text] }); {
			case slices.Equal(v.base, v.ours):
				merged[text] = v.theirs
			case slices.Equal(v.base, v.theirs), slices.Equal(v.ours, v.theirs):
				merged[text] = v.ours
			case len(v.ours) != len(v.theirs) || v.base != nil && len(v.base) != len(v.ours):
				return nil, false
			default:
				if v.base == nil {
					v.base = slices.Repeat([]string{" "}, len(v.ours))
				}
				merged[text] = nil
				for i := range v.ours {
					mark, ok := pick(trio[string]{v.base[i], v.ours[i], v.theirs[i]})
					if !ok && strings.EqualFold(v.theirs[i], "x") && !strings.EqualFold(v.base[i], "x") {
						mark = v.theirs[i]
					}
					merged[text] = append(merged[text], mark)
				}
			}
		}
	}
	return merged, true
}

// bothAddBoxes keeps the boxes that each side added at one place, ours first.
func bothAddBoxes(part trio[string], _ bool) (string, bool) {
	ours, theirs := boxItems(part.ours), boxItems(part.theirs)
	if part.base != "" || ours == nil || theirs == nil {
		return "", false
	}
	return part.ours + join(slices.DeleteFunc(theirs, func(item string) bool { return slices.Contains(ours, item) })), true
}

// boxItems cuts text into list items that are boxes, or returns nil if it holds anything else.
func boxItems(text string) (items []string) {
	for line := range strings.Lines(text) {
		indented := line[0] == ' ' || line[0] == '\t'
		switch {
		case items != nil && (indented || line == "\n"):
			items[len(items)-1] += line
		case line == "\n" || len(parse(strings.TrimLeft(line, " \t")).Boxes()) == 1:
			items = append(items, line)
		default:
			return nil
		}
	}
	return items
}
