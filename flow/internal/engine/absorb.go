package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/merge"
	"github.com/flow/flow/flow/plan"
)

// A CannotAbsorb is why changes from git do not fit the plan as it is.
type CannotAbsorb struct {
	File, Why string
	// Conflict is set if both sides changed the same thing. Otherwise something is in the file's place.
	Conflict bool
}

func (c *CannotAbsorb) Error() string { return c.File + ": " + c.Why }

// Absorb merges into the plan what git has, or has had, of its files. changes is asked for them under the lock,
// and land is handed the draft, which needs no review. If there is nothing to merge, the draft's id is "".
func (e *Engine) Absorb(ctx context.Context, message string, changes func(*View) (map[string]*Change, error), land func(*Prepared) error) error {
	return e.update(ctx, func(tx *planTx) error {
		incoming, err := changes(tx.asView())
		if err != nil {
			return err
		}
		d := tx.newDraft(message)
		d.fromGit = true
		for _, file := range slices.Sorted(maps.Keys(incoming)) {
			if err := tx.mergeInto(d, file, incoming[file]); err != nil {
				return err
			}
		}
		if len(d.Files) == 0 {
			if _, err := tx.baseline(); err != nil { // before land can move HEAD
				return err
			}
			return land(&Prepared{View: tx.asView(), Files: d.Files, write: func() error { return nil }})
		}
		return tx.submitWith(d, land)
	})
}

func (tx *planTx) mergeInto(d *draft, file string, c *Change) error {
	is, err := tx.current().read(file)
	if err != nil {
		return err
	}
	merged := &Change{Old: is, Sealed: true}
	if c.Old != nil && sameText(c.Old, is) {
		// Line ends that git converted are no change of this clone's.
		if merged.New = c.checkedOutLike(is).New; sameText(merged.New, is) {
			return nil
		}
	} else {
		result := merge.Branches(file, c.Old, is, c.New)
		if result.Conflicts != nil {
			return &CannotAbsorb{File: file, Why: strings.Join(result.Conflicts, "; "), Conflict: true}
		} else if merged.New = result.Data; sameFile(merged.New, is) {
			return nil
		}
	}
	if problem := tx.placeProblem(file, merged, tx.current()); problem != "" {
		return &CannotAbsorb{File: file, Why: problem}
	}
	d.Files[file] = merged
	return nil
}

// checkedOutLike gives a change between two of git's blobs the line ends that git gave the file on disk.
func (c *Change) checkedOutLike(onDisk []byte) *Change {
	crlf := func(data []byte) bool { return strings.Contains(string(data), "\r\n") }
	if c.Old == nil || c.New == nil || onDisk == nil || isUTF16(c.Old) || crlf(c.Old) != crlf(c.New) || crlf(c.Old) == crlf(onDisk) {
		return c
	}
	from, to := "\n", "\r\n"
	if crlf(c.Old) {
		from, to = to, from
	}
	convert := func(data []byte) []byte { return []byte(strings.ReplaceAll(string(data), from, to)) }
	return &Change{Old: convert(c.Old), New: convert(c.New)}
}

// Undoing returns the changes that take back the revision in which a run added an entry, or nil if none did.
func (v *View) Undoing(entry string) (map[string]*Change, error) {
	tx := v.tx
	for e := range tx.newestFirst {
		if e.Parent == "" {
			break
		}
		before, err := tx.at(e.Parent)
		if err != nil {
			return nil, err
		} else if before.plan.Memo(entry) != nil {
			continue
		}
		after, err := tx.at(e.Revision)
		if err != nil || e.Author != RunName {
			return nil, err
		}
		changes, err := changesBetween(after, before)
		// The file stays for whatever was added since.
		if file := PathOf(tx.plan, plan.ProgressFile); changes[file] != nil && changes[file].New == nil {
			if is, _ := tx.current().read(file); !sameFile(is, changes[file].Old) {
				changes[file].New = []byte(plan.ProgressHeading)
			}
		}
		return changes, err
	}
	return nil, nil
}
