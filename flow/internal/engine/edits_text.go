package engine

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// rewrite changes a file's text from was to now, by a three-way merge with what it holds.
func (ed *edit) rewrite(file, was, now string) error {
	if problem := pathProblem(file); problem != "" {
		return fault.New(fault.Usage, fault.BadPath, pathHint, "%s: %s", file, problem)
	}
	data, err := ed.read(file)
	if err != nil {
		return err
	}
	c, held := &Change{Old: []byte(plainText(was)), New: []byte(plainText(now))}, []byte(plainText(markdown.Decode(data)))
	merged, line := applyChange(file, c, held)
	if data == nil && was != "" {
		line = 1
	}
	if line > 0 {
		at := failure("conflict", file, plan.Pos{Line: line, Column: 1}, "this is the line as the plan has it now", "the edit and the plan both changed this")
		return fault.With(fault.New(fault.Conflict, fault.MergeConflict, "write it anew from what the plan has now", "%s has changed in the same place since this edit was begun", file), quoteSource([]plan.Diagnostic{at}, ed.read))
	}
	if data == nil && ed.plan.File(file) == nil {
		return ed.put(file, append([]byte{}, merged...))
	}
	return ed.splice(file, func(doc *markdown.Document) ([]byte, error) {
		return append([]byte{}, doc.Splice(markdown.Span{End: len(doc.Text)}, withLineEndsOf(doc.Text, string(merged)))...), nil
	})
}

// plainText is a text as it comes back from a text box: valid UTF-8, with line feeds.
func plainText(text string) string { return words.LineFeeds(string([]rune(text))) }

// withLineEndsOf undoes plainText: a line that is in old keeps its bytes, and a new line gets old's usual line end.
func withLineEndsOf(old, text string) string {
	ending := "\n"
	if 2*strings.Count(old, "\r\n") > strings.Count(old, "\n") {
		ending = "\r\n"
	}
	was, lines := slices.Collect(strings.Lines(old)), slices.Collect(strings.Lines(text))
	first, wasEnd, end := 0, len(was), len(lines)
	for ; first < min(wasEnd, end) && plainText(was[first]) == lines[first]; first++ {
		lines[first] = was[first]
	}
	for ; first < min(wasEnd, end) && plainText(was[wasEnd-1]) == lines[end-1]; wasEnd, end = wasEnd-1, end-1 {
		lines[end-1] = was[wasEnd-1]
	}
	spellings := map[string][]string{}
	for _, line := range was[first:wasEnd] {
		spellings[plainText(line)] = append(spellings[plainText(line)], line)
	}
	for i := first; i < end; i++ {
		if known := spellings[lines[i]]; len(known) > 0 {
			spellings[lines[i]], lines[i] = known[1:], known[0]
		} else {
			lines[i] = strings.Replace(lines[i], "\n", ending, 1)
		}
	}
	return strings.Join(lines, "")
}
