package engine

import (
	"bytes"
	"strings"

	"github.com/flow/flow/flow/internal/merge"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
	"github.com/flow/flow/revision"
)

// applyChange makes a change to another version of its file, nil standing for no file.
// It returns the result, or the line of theirs at which the two conflict.
func applyChange(path string, c *Change, theirs []byte) (merged []byte, conflict int) {
	switch {
	case sameFile(c.Old, theirs) || sameFile(c.New, theirs):
		return c.New, 0
	case c.appends(path):
		return appendTo(theirs, c.appended()), 0
	case c.Old == nil || c.New == nil || theirs == nil:
		return nil, 1
	}
	if merged, conflict = mergeLines(c.Old, c.New, theirs); conflict == 0 {
		return merged, 0
	}
	if result := merge.Edits(path, c.Old, theirs, c.New); result.Conflicts == nil {
		return result.Data, 0
	}
	return nil, conflict
}

func mergeLines(base, ours, theirs []byte) (merged []byte, conflict int) {
	merged, conflicts := revision.Merge(readable(base), readable(theirs), readable(ours))
	if len(conflicts) > 0 {
		return nil, max(conflicts[0].Line, 1)
	}
	return encodedLike(theirs, merged), 0
}

// appends reports whether the change only adds whole lines to the end of PROGRESS.md. Such changes never conflict.
func (c *Change) appends(path string) bool {
	if plan.RoleOf(path) != plan.ProgressFile || c.New == nil || !bytes.HasPrefix(c.New, c.Old) {
		return false
	}
	old, added := readable(c.Old), readable(c.New)[len(readable(c.Old)):]
	return len(old) == 0 || len(added) == 0 || old[len(old)-1] == '\n' || added[0] == '\n' || added[0] == '\r'
}

func (c *Change) appended() string {
	text := words.LineFeeds(markdown.Decode(c.New)[len(markdown.Decode(c.Old)):])
	if c.Old == nil {
		text = strings.TrimPrefix(text, plan.ProgressHeading)
	}
	// What closed a code fence that was open in the old text does not belong to the entries.
	if before, _, found := strings.Cut(text, "### E-"); found && strings.Trim(before, "`~->\n ") == "" {
		text = text[len(before):]
	}
	return strings.TrimLeft(text, "\n")
}

func appendTo(progress []byte, block string) []byte {
	if progress == nil {
		progress = []byte(plan.ProgressHeading)
	}
	return markdown.Parse(progress).Append(block)
}
