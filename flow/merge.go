package flow

import (
	"bytes"
	"strings"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
	"github.com/flow/flow/revision"
)

// carry makes a change to another version of its file, nil standing for no file.
// It returns the result, or the line of theirs at which the two conflict.
func carry(path string, c *change, theirs []byte) (merged []byte, conflict int) {
	switch {
	case same(c.Old, theirs) || same(c.New, theirs):
		return c.New, 0
	case c.appends(path):
		return appendTo(theirs, c.appended()), 0
	case c.Old == nil || c.New == nil || theirs == nil:
		return nil, 1
	}
	if merged, conflict = mergeLines(c.Old, c.New, theirs); conflict == 0 {
		return merged, 0
	}
	if plan.RoleOf(path) == plan.ProgressFile {
		merged = mergeEntries(path, c, theirs)
	} else {
		merged = mergeKeys(c, theirs)
	}
	if merged == nil {
		return nil, conflict
	}
	return merged, 0
}

func mergeLines(base, ours, theirs []byte) (merged []byte, conflict int) {
	merged, conflicts := revision.Merge(readable(base), readable(theirs), readable(ours))
	if len(conflicts) > 0 {
		return nil, max(conflicts[0].Line, 1)
	}
	return encodedLike(theirs, merged), 0
}

// encodedLike undoes readable.
func encodedLike(original, text []byte) []byte {
	if !isUTF16(original) {
		return append([]byte{}, text...)
	}
	doc := markdown.Parse(original)
	return doc.Splice(markdown.Span{End: len(doc.Text)}, string(text))
}

// appends reports whether the change only adds whole lines to the end of PROGRESS.md. Such changes never conflict.
func (c *change) appends(path string) bool {
	if plan.RoleOf(path) != plan.ProgressFile || c.New == nil || !bytes.HasPrefix(c.New, c.Old) {
		return false
	}
	old, added := readable(c.Old), readable(c.New)[len(readable(c.Old)):]
	return len(old) == 0 || len(added) == 0 || old[len(old)-1] == '\n' || added[0] == '\n' || added[0] == '\r'
}

func (c *change) appended() string {
	text := lineFeeds(markdown.Decode(c.New)[len(markdown.Decode(c.Old)):])
	if c.Old == nil {
		text = strings.TrimPrefix(text, plan.ProgressHeading)
	}
	// What closed a code fence that was open in the old text does not belong to the entries.
	if before, _, found := strings.Cut(text, "### E-"); found && strings.Trim(before, "`~->\n ") == "" {
		text = text[len(before):]
	}
	return strings.TrimLeft(text, "\n")
}

func lineFeeds(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

func appendTo(progress []byte, block string) []byte {
	if progress == nil {
		progress = []byte(plan.ProgressHeading)
	}
	return markdown.Parse(progress).Append(block)
}

// mergeEntries merges a change that both edits PROGRESS.md and appends entries to it, or returns nil.
func mergeEntries(path string, c *change, theirs []byte) []byte {
	had := map[string]bool{}
	for _, e := range plan.Parse(path, c.Old).Entries {
		had[e.ID] = true
	}
	doc := markdown.Parse(c.New)
	for _, e := range plan.Parse(path, c.New).Entries {
		if had[e.ID] {
			continue
		}
		end := markdown.Decode(c.Old)
		end = end[len(strings.TrimRight(end, "\r\n")):]
		edited := doc.Splice(markdown.Span{Start: len(strings.TrimRight(doc.Text[:e.Span.Start], "\r\n")), End: len(doc.Text)}, end)
		if merged, conflict := mergeLines(c.Old, edited, theirs); conflict == 0 {
			return appendTo(merged, lineFeeds(doc.Text[e.Span.Start:]))
		}
		break
	}
	return nil
}

// mergeKeys merges a change that only sets keys which theirs left alone, or returns nil. By lines,
// two new keys conflict, because both go at the end of the front matter.
func mergeKeys(c *change, theirs []byte) []byte {
	base, ours := markdown.Parse(c.Old), markdown.Parse(c.New)
	if ours.Front == nil {
		return nil
	}
	value := func(doc *markdown.Document, key string) string {
		if v := doc.Front.Get(key); v != nil {
			return string(v.JSON())
		}
		return ""
	}
	replayed, merged := c.Old, theirs
	for _, field := range ours.Front.Fields {
		was, wanted := value(base, field.Key), value(ours, field.Key)
		if was == wanted {
			continue
		}
		target := markdown.Parse(merged)
		if now := value(target, field.Key); now != was && now != wanted {
			return nil
		}
		var err, replayErr error
		merged, err = target.Set(field.Key, field.Value)
		if replayed, replayErr = markdown.Parse(replayed).Set(field.Key, field.Value); err != nil || replayErr != nil {
			return nil
		}
	}
	// Only if the keys are the whole change is nothing of it lost.
	if !bytes.Equal(replayed, c.New) {
		return nil
	}
	return merged
}
