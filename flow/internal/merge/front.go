package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/markdown"
)

// A block is front matter cut up by key.
type block struct {
	open, close string // the fences
	keys        []string
	lines       map[string]string // of each key and its value
	above       map[string]string // the comments before each key
	below       string
}

func blockOf(d *markdown.Document) block {
	b := block{lines: map[string]string{}, above: map[string]string{}}
	all := split(d.Text[:d.Body])
	if len(all) < 2 {
		return b
	}
	b.open, b.close = all[0], all[len(all)-1]
	from, end := len(b.open), d.Body-len(b.close)
	for _, f := range fields(d) {
		if f.Lines.Start >= from && f.Lines.End > f.Lines.Start && f.Lines.End <= end {
			b.keys = append(b.keys, f.Key)
			b.above[f.Key], b.lines[f.Key] = d.Text[from:f.Lines.Start], d.Text[f.Lines.Start:f.Lines.End]
			from = f.Lines.End
		}
	}
	b.below = d.Text[from:end]
	return b
}

func fields(d *markdown.Document) []markdown.Field {
	if d.Front == nil {
		return nil
	}
	return d.Front.Fields
}

// valueOf returns "" for a key that is not there.
func valueOf(d *markdown.Document, key string) string {
	if v := d.Front.Get(key); v != nil {
		return string(v.JSON())
	}
	return ""
}

func values(docs trio[*markdown.Document], key string) trio[string] {
	return each(docs, func(d *markdown.Document) string { return valueOf(d, key) })
}

// A ruling decides keys that do not merge one by one.
type ruling struct {
	// from gives the version that each such key is taken from.
	from map[string]*markdown.Document
	// disputed keys conflict together, for the reason in why, so that choosing a side takes all of them.
	disputed []string
	why      string
}

// front merges the front matter, with its fences. rule may be nil.
func (m *merger) front(docs trio[*markdown.Document], rule *ruling) string {
	whole := each(docs, func(d *markdown.Document) string { return d.Text[:d.Body] })
	rule = cmp.Or(rule, &ruling{})
	if merged, ok := pick(whole); ok && rule.disputed == nil {
		return merged
	}
	blocks, before := each(docs, blockOf), len(m.conflicts)
	fence, _ := pick(each(blocks, func(b block) [2]string { return [2]string{b.open, b.close} }))
	if fence[0] == "" {
		fence = [2]string{cmp.Or(blocks.ours.open, blocks.theirs.open), cmp.Or(blocks.ours.close, blocks.theirs.close)}
	}
	var plain, tables strings.Builder
	disputed := false
	for _, key := range keyOrder(blocks.ours.keys, blocks.theirs.keys) {
		lines := each(blocks, func(b block) string { return b.lines[key] })
		text := m.lines(each(blocks, func(b block) string { return b.above[key] }), nil)
		merged, ok := byLine(lines)
		switch value := values(docs, key); {
		case slices.Contains(rule.disputed, key):
			if merged = ""; !disputed {
				merged, disputed = m.conflict(rule.why, blocks.ours.only(rule.disputed), blocks.theirs.only(rule.disputed)), true
			}
		case value.ours == value.theirs && !ok:
			merged = lines.ours
		case value.ours != value.theirs && rule.from[key] == docs.ours:
			merged = lines.ours
		case value.ours != value.theirs && rule.from[key] == docs.theirs:
			merged = lines.theirs
		case !ok:
			merged = m.conflict("both sides changed the key "+key, lines.ours, lines.theirs)
		}
		// In TOML, a key after a table would be part of it.
		if strings.HasPrefix(merged, "[") {
			tables.WriteString(text + merged)
		} else {
			plain.WriteString(text + merged)
		}
	}
	merged := fence[0] + plain.String() + tables.String() + m.lines(each(blocks, func(b block) string { return b.below }), nil) + fence[1]
	if len(m.conflicts) == before && (rule.disputed != nil || !readsAsMeant(parse(merged), docs, rule)) {
		return m.around(cmp.Or(rule.why, "both sides changed the front matter"), whole.ours, whole.theirs)
	}
	return merged
}

func (b block) only(keys []string) (lines string) {
	for _, key := range b.keys {
		if slices.Contains(keys, key) {
			lines += b.lines[key]
		}
	}
	return lines
}

// keyOrder puts each key that only theirs has before the shared key that follows it there.
func keyOrder(ours, theirs []string) (order []string) {
	shared, before := map[string]bool{}, map[string][]string{}
	for _, key := range ours {
		shared[key] = true
	}
	var waiting []string
	for _, key := range theirs {
		if shared[key] {
			before[key], waiting = waiting, nil
		} else {
			waiting = append(waiting, key)
		}
	}
	for _, key := range ours {
		order = append(append(order, before[key]...), key)
	}
	return append(order, waiting...)
}

// readsAsMeant guards against what lines do not show: aliases, a change of format, keys that share a line.
func readsAsMeant(merged *markdown.Document, docs trio[*markdown.Document], rule *ruling) bool {
	if broken(merged) || merged.Body != len(merged.Text) {
		return false
	}
	for _, f := range slices.Concat(fields(merged), fields(docs.ours), fields(docs.theirs)) {
		want, known := pick(values(docs, f.Key))
		if from := rule.from[f.Key]; from != nil {
			want, known = valueOf(from, f.Key), true
		}
		if got := valueOf(merged, f.Key); known && got != want || !known && got == "" {
			return false
		}
	}
	return true
}
