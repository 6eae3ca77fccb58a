package engine

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
	"github.com/flow/flow/revision"
)

// git takes uncommitted changes away and merges them back, as for a stash. The file is then one that flow
// never wrote, and is recorded as edited by hand. The history still tells which of its changes are flow's.

// changedLines returns the lines that are not blank and differ, each after the + or - of a diff.
func changedLines(was, is []byte) (lines []string) {
	text := func(data []byte) []byte { return []byte(words.LineFeeds(markdown.Decode(data)) + "\n") }
	_, hunks, _ := strings.Cut(revision.Unified("file", text(was), text(is)), "\n@@")
	for line := range strings.Lines(hunks) {
		if (line[0] == '+' || line[0] == '-') && strings.TrimSpace(line[1:]) != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// ownWrites yields the changedLines of flow's recent commits to a file, newest first.
func (tx *planTx) ownWrites(file string) iter.Seq[[]string] {
	const revisions = 300 // a real hand edit is looked for in all of them
	read := func(rev string) ([]byte, error) {
		snapshot, err := tx.history.Snapshot(rev)
		if err != nil {
			return nil, err
		}
		return source.Snapshot(snapshot, tx.plan).Read(file)
	}
	return func(yield func([]string) bool) {
		log, _ := tx.history.Log(revisions) // what cannot be read vouches for nothing
		for _, entry := range log {
			if entry.Author == "" || !slices.Contains(entry.Paths, file) {
				continue
			}
			was, errWas := read(entry.Parent)
			is, errIs := read(entry.Revision)
			if errWas != nil || errIs != nil || !yield(changedLines(was, is)) {
				return
			}
		}
	}
}

// mergedBack reports whether flow made every change between a committed version of a file and the present one.
func (tx *planTx) mergedBack(file string, committed []byte) bool {
	is, err := tx.current().read(file)
	left := changedLines(committed, is)
	if err != nil || left == nil {
		return false
	}
	for written := range tx.ownWrites(file) {
		if left = slices.DeleteFunc(left, func(line string) bool { return slices.Contains(written, line) }); len(left) == 0 {
			// The same lines can mean more now than they did then, and a git commit would confirm that.
			return !tx.asView().HasUnconfirmed()
		}
	}
	return false
}

// withoutMergedBack drops the effects of entries that flow itself added, just as they are, and has not removed since.
func (tx *planTx) withoutMergedBack(effects []plan.Effect, confirmed, edited *plan.Plan) []plan.Effect {
	unknown, own := map[string]string{}, map[string]bool{}
	for _, e := range effects {
		if m := edited.Memo(e.Entry); m != nil && confirmed.Memo(m.ID) == nil {
			unknown[m.ID] = "\n" + strings.Join(changedLines(nil, []byte(m.Markdown())), "")
		}
	}
	if len(unknown) == 0 {
		return effects
	}
	for written := range tx.ownWrites(PathOf(edited, plan.ProgressFile)) {
		change := "\n" + strings.Join(written, "")
		if maps.DeleteFunc(unknown, func(id, addition string) bool {
			own[id] = strings.Contains(change, addition)
			return own[id] || strings.Contains(change, "\n-### "+id)
		}); len(unknown) == 0 {
			break
		}
	}
	return slices.DeleteFunc(effects, func(e plan.Effect) bool { return own[e.Entry] })
}
