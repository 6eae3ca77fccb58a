package merge

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// token starts the one line that stands for an entry while the prose is merged. No text holds it.
const token = "\x00"

// A log is a progress file with a token for each entry and the blank lines before it.
type log struct {
	lines   []string
	entries map[string]string
}

func logOf(text string) log {
	l := log{entries: map[string]string{}}
	from := 0
	prose := func(to int) {
		if between := strings.TrimRight(text[from:to], "\n"); between != "" {
			l.lines = append(l.lines, split(between+"\n")...)
		}
	}
	for _, e := range plan.Parse(string(plan.ProgressFile), []byte(text)).Entries {
		own, line := text[e.Span.Start:e.Span.End], token+e.ID+"\n"
		first, repeated := l.entries[line]
		if repeated && first != own {
			continue // it stays as prose, and `flow check` reports it
		}
		if prose(e.Span.Start); !repeated {
			l.lines, l.entries[line] = append(l.lines, line), own
		}
		from = e.Span.End
	}
	prose(len(text))
	return l
}

// progress keeps each entry once: ours, then those that only theirs has. One that a side took out
// stays out, since that is how `flow compact` moves it to an archive.
func (m *merger) progress(texts trio[string]) string {
	logs := each(texts, logOf)
	logs.theirs.orderLike(logs.ours)
	logs.base.orderLike(logs.ours)
	entry := func(line string) trio[string] { return each(logs, func(l log) string { return l.entries[line] }) }
	without := func(l log, drop func(trio[string]) bool) string {
		return join(slices.DeleteFunc(l.lines, func(line string) bool { return isToken(line) && drop(entry(line)) }))
	}
	removed := func(e trio[string]) bool {
		text, ok := pick(e)
		return ok && text == ""
	}
	v := trio[string]{
		// An entry that one side removed and the other edited counts as added, so that it has a place.
		base:   without(logs.base, func(e trio[string]) bool { return e.ours == "" || e.theirs == "" }),
		ours:   without(logs.ours, removed),
		theirs: without(logs.theirs, func(e trio[string]) bool { return removed(e) || e.base == "" && e.ours != "" }),
	}
	var b strings.Builder
	written := map[string]bool{}
	for line := range strings.Lines(m.lines(withBase(v), bothAddEntries)) {
		if isToken(line) {
			if written[line] && m.conflicts == nil {
				continue // both sides moved it
			}
			e := entry(line)
			text, ok := pick(e)
			if !ok {
				text = m.conflict("both sides changed the entry "+strings.TrimSpace(line[1:]), e.ours, e.theirs)
			}
			if written[line], line = true, text; b.Len() > 0 {
				b.WriteString("\n")
			}
		}
		b.WriteString(line)
	}
	for _, line := range split(v.ours + v.theirs) {
		if isToken(line) && !written[line] {
			return m.around("both sides moved entries", texts.ours, texts.theirs)
		}
	}
	return b.String()
}

// orderLike puts the entries that both logs have in the model's order. Clones that merge each other's
// entries end up with them in different orders, which neither meant as a change.
func (l log) orderLike(model log) {
	shared := slices.DeleteFunc(slices.Clone(model.lines), func(line string) bool { return l.entries[line] == "" })
	for i, line := range l.lines {
		if model.entries[line] != "" {
			l.lines[i], shared = shared[0], shared[1:]
		}
	}
}

func isToken(line string) bool { return strings.HasPrefix(line, token) }

// withBase gives a file that both sides made the paragraphs that both start with as its base.
func withBase(v trio[string]) trio[string] {
	if v.base == "" {
		ours, theirs := split(v.ours), split(v.theirs)
		ends := func(lines []string, n int) bool { return n == len(lines) || lines[n] == "\n" || isToken(lines[n]) }
		n := commonHead(ours, theirs)
		for n > 0 && (!ends(ours, n) || !ends(theirs, n) || ours[n-1] == "\n" || strings.HasPrefix(ours[n-1], "### V")) {
			n--
		}
		v.base = join(ours[:n])
	}
	return v
}

// bothAppend keeps what each side added to the end of a file, ours first.
func bothAppend(part trio[string], last bool) (string, bool) {
	switch {
	case !last || part.base != "":
		return "", false
	case strings.HasPrefix(part.ours, part.theirs):
		return part.ours, true
	case strings.HasPrefix(part.theirs, part.ours):
		return part.theirs, true
	}
	return part.ours + part.theirs, true
}

// bothAddEntries lifts the new entries out of a part, merges the rest, and puts them after it.
func bothAddEntries(part trio[string], last bool) (string, bool) {
	old := map[string]bool{}
	for line := range strings.Lines(part.base) {
		old[line] = true
	}
	var added strings.Builder
	rest := each(part, func(text string) string {
		return join(slices.DeleteFunc(split(text), func(line string) bool {
			if !isToken(line) || old[line] {
				return false
			}
			added.WriteString(line)
			return true
		}))
	})
	if rest.ours != rest.theirs {
		if merged, ok := bothAppend(part, last); ok {
			return merged, true
		}
	}
	merged, ok := byLine(rest)
	return merged + added.String(), ok
}
