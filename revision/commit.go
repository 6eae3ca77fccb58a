package revision

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Commit applies the changes to the plan's files, appends e to the history and
// applies st: all or nothing, and durably once it returns nil. It needs Update.
//
// result is the manifest afterwards. It may gain or lose paths that no change
// touches, and a changed path need not be in it. read gives the bytes of any of
// its other files that the history lacks.
//
// If a file is not as its change expects, the error is a *StaleError. After any
// error nothing has changed, except after ErrInterrupted: then the next View or
// Update finds the commit either whole or absent.
func (tx *Tx) Commit(changes []Change, result Manifest, read func(path string) ([]byte, error), e Entry, st State) error {
	if err := cmp.Or(tx.writeErr, result.checkOrder()); err != nil {
		return err
	}
	in := &intent{id: newCommitID(tx.now())}
	if err := tx.planSwaps(in, changes, result); err != nil {
		return err
	}
	if err := tx.planRecords(in, st); err != nil {
		return err
	}
	if len(in.swaps)+len(in.records) == 0 {
		in.id = "" // the head alone is atomic
	}
	e.Paths = nil
	for _, s := range in.swaps {
		e.Paths = append(e.Paths, s.path)
	}
	rev, err := tx.prepare(result, readChanged(changes, read), e, in.id)
	if err != nil {
		return err
	}
	if in.id != "" {
		if err := tx.stage(in); err != nil {
			tx.unstage(in)
			return err
		}
	}
	if err := tx.writeToCommitPoint(in, rev); err != nil {
		return tx.rollBack(in, err)
	}
	if err := tx.disk.SyncDir(storeDir); err != nil {
		return tx.stopWriting(err)
	}
	tx.useNewHead(rev)
	if in.id == "" {
		return nil
	}
	if err := tx.finish(in); err != nil {
		return tx.stopWriting(err)
	}
	tx.cleanWorkDir(slices.ContainsFunc(changes, func(c Change) bool { return int64(len(c.New)) > tx.keep.displacedBytes>>8 }))
	return nil
}

// readChanged returns a function that gives the new bytes of a changed file, and calls read for any other.
func readChanged(changes []Change, read func(string) ([]byte, error)) func(string) ([]byte, error) {
	fresh := make(map[string][]byte, len(changes))
	for _, c := range changes {
		fresh[c.Path] = c.New
	}
	return func(path string) ([]byte, error) {
		if data, ok := fresh[path]; ok {
			return data, nil
		}
		if read == nil {
			return nil, errors.New("the history lacks this file, and there is no function to read it")
		}
		return read(path)
	}
}

// stage writes everything new into the work folder, where nobody sees it.
func (tx *Tx) stage(in *intent) error {
	if err := tx.stageRecords(in); err != nil {
		return err
	}
	for i, s := range in.swaps {
		if s.new != nil {
			if err := tx.disk.Replace(in.workNames(i).staged, s.data, s.mode); err != nil {
				return err
			}
		}
	}
	return tx.disk.Replace(intentFile, in.encode(), nil)
}

// unstage frees the space of staged files that were never swapped in.
func (tx *Tx) unstage(in *intent) {
	for i := range in.swaps {
		_ = tx.disk.Remove(in.workNames(i).staged)
	}
	for i := range in.records {
		_ = tx.disk.Remove(in.stagedRecord(i))
	}
}

// writeToCommitPoint swaps the staged files in, appends to the history, and replaces the head.
// Once the head is replaced, the commit counts.
func (tx *Tx) writeToCommitPoint(in *intent, rev *pendingRevision) error {
	if in.id != "" {
		if err := tx.disk.SyncDir(workDir); err != nil {
			return err
		}
	}
	if len(in.swaps) > 0 {
		if err := tx.swapAll(in); err != nil {
			return err
		}
	}
	if err := tx.appendHistory(rev); err != nil {
		return err
	}
	rev.head.packs = tx.unexpiredPacks(rev.head.packs)
	return tx.disk.Replace(headFile, rev.head.encode(), nil)
}

// rollBack undoes a commit that failed before its commit point.
func (tx *Tx) rollBack(in *intent, cause error) error {
	if in.id == "" {
		return cause
	}
	// A network file system can report a rename as failed that it has made.
	if err := tx.loadHead(); err != nil || tx.head.intent == in.id {
		return tx.stopWriting(errors.Join(cause, err))
	}
	overlaid, err := tx.undo(in)
	if err != nil {
		// Not a *StaleError any more, which promises that nothing has changed.
		return tx.stopWriting(fmt.Errorf("%s; undoing it: %w", cause.Error(), err))
	}
	tx.cleanWorkDir(false)
	if stale, ok := errors.AsType[*StaleError](cause); ok {
		stale.Overlaid = overlaid
	} else if overlaid != nil {
		return fmt.Errorf("%w; %s", cause, (&StaleError{Overlaid: overlaid}).Error())
	}
	return cause
}

// stopWriting makes every further write of this transaction fail. The next command recovers the commit.
func (tx *Tx) stopWriting(cause error) error {
	tx.writeErr = tx.interrupted(cause)
	return tx.writeErr
}

func (s *folder) interrupted(cause error) error {
	return fmt.Errorf("%w in %s: %w: once that folder can be written to, the next command finishes or undoes it",
		ErrInterrupted, s.osPath("."), cause)
}
