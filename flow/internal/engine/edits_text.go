package engine

import (
	"iter"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// joinedWrites yields the edits with their indexes. A write that goes on from the text of an earlier one becomes part of that,
// so that a conflict is shown once, with the newest text.
func joinedWrites(edits []Edit) iter.Seq2[int, Edit] {
	edits = slices.Clone(edits)
	last, joined := map[string]int{}, map[int]bool{}
	for i, e := range edits {
		switch earlier, known := last[e.Path]; {
		case e.Op == "choose":
			delete(last, e.Path)
		case e.Op != "write":
			clear(last) // it may change any file
		case known && edits[earlier].Text == e.Was:
			edits[earlier].Text, joined[i] = e.Text, true
		default:
			last[e.Path] = i
		}
	}
	return func(yield func(int, Edit) bool) {
		for i, e := range edits {
			if !joined[i] && !yield(i, e) {
				return
			}
		}
	}
}

// rewrite changes a file's text from was to now, by a three-way merge with what it holds.
func (ed *edit) rewrite(file, was, now string, chosen choices) ([]Clash, error) {
	if problem := pathProblem(file); problem != "" {
		return nil, fault.New(fault.Usage, fault.BadPath, pathHint, "%s: %s", file, problem)
	}
	data, err := ed.read(file)
	if err != nil {
		return nil, err
	}
	c, held := &Change{Old: []byte(plainText(was)), New: []byte(plainText(now))}, []byte(plainText(markdown.Decode(data)))
	if data == nil && was != "" {
		held = nil
	}
	merged, clashes := chosen.merge(file, c, held)
	var conflict error
	if clashes != nil {
		_, line := applyChange(file, c, held)
		at := failure("conflict", file, plan.Pos{Line: line, Column: 1}, "this is the line as the plan has it now", "the edit and the plan both changed this")
		conflict = fault.With(changedMeanwhile(file), quoteSource([]plan.Diagnostic{at}, ed.read))
	}
	switch {
	case held == nil && merged == nil: // it stays removed
	case data == nil && ed.plan.File(file) == nil:
		err = ed.put(file, append([]byte{}, merged...))
	default:
		err = ed.splice(file, func(doc *markdown.Document) ([]byte, error) {
			return append([]byte{}, doc.Splice(markdown.Span{End: len(doc.Text)}, withLineEndsOf(doc.Text, string(merged)))...), nil
		})
	}
	if err != nil {
		return nil, err
	}
	return clashes, conflict
}

func changedMeanwhile(file string) *fault.Error {
	return fault.New(fault.Conflict, fault.MergeConflict, "make the edit again on the text as it is now", "%s has changed in the same place since this edit was begun", file)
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
