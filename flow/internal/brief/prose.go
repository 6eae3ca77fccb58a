package brief

import (
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/plan"
)

func (w *writer) newestProse() *list {
	f := w.Plan.Document(plan.ProgressFile)
	if f == nil {
		return &list{}
	}
	path := w.path(f.Path)
	return &list{name: "prose", title: "The newest prose of " + path, what: "older passages", where: path, unbroken: true, items: w.prose}
}

// passages is what PROGRESS.md holds besides entries, from its newest end.
func (in Input) passages() []item {
	f := in.Plan.Document(plan.ProgressFile)
	if f == nil {
		return nil
	}
	path, text, from := in.path(f.Path), in.Texts[f.Path], 0
	var all []string
	for _, e := range f.Entries {
		all, from = addPassages(all, text[from:e.Span.Start]), e.Span.End
	}
	all = addPassages(all, text[from:])
	if len(all) > 0 && strings.HasPrefix(all[0], "# ") && !strings.Contains(strings.TrimSpace(all[0]), "\n") {
		all = all[1:] // the title
	}
	items := make([]item, len(all))
	for i, passage := range all {
		items[i] = item{i, func(q *quoter) string {
			if len(passage) > shortBlock && q.repeats("\x00"+strings.TrimSpace(passage), path) != "" {
				return ""
			}
			return q.report(passage, path, path)
		}}
	}
	if !newestFirst(all) {
		slices.Reverse(items)
	}
	return items
}

// addPassages appends the paragraphs, top-level list items and table rows of text.
// A log is often one long list, which has to be cut between its items.
func addPassages(all []string, text string) []string {
	for _, block := range blocks(withoutComments(text)) {
		start, at, fenced := 0, 0, false
		for line := range strings.Lines(block) {
			if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
				fenced = !fenced
			}
			if at > start && !fenced && (strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") || line[0] == '|' || line[0] == '#') {
				all, start = append(all, block[start:at]), at
			}
			at += len(line)
		}
		all = append(all, block[start:])
	}
	return all
}

// newestFirst reports whether the passages that open with a date mostly go back in time, as in a change log.
func newestFirst(passages []string) bool {
	last, back := "", 0
	for _, passage := range passages {
		passage = strings.TrimLeft(passage, "#-*|[ ")
		date := passage[:min(len(passage), len(time.DateOnly))]
		if strings.Count(date, "-") != 2 || strings.Trim(date, "0123456789-") != "" {
			continue
		}
		if last != "" {
			back += strings.Compare(last, date)
		}
		last = date
	}
	return back > 0
}
