package revision

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/flow/flow/revision/internal/disk"
)

// recoverCommit finishes the commit in the intent if the head names it, and undoes it if not.
func (tx *Tx) recoverCommit() error {
	data, err := disk.ReadFile(tx.disk, intentFile)
	if err != nil {
		return ignoreNotExist(err)
	}
	in, err := decodeIntent(data)
	if err != nil {
		return fmt.Errorf("%w: %s cannot be used (%w): check the plan's files against the versions beside it, then delete it",
			ErrInterrupted, tx.osPath(intentFile), err)
	}
	if in.id != tx.head.intent {
		_, err = tx.undo(in) // what it leaves in place is reported as rescued
	} else if err = tx.disk.SyncDir(storeDir); err == nil { // its writer may have died before this sync
		err = tx.finish(in)
	}
	if err != nil {
		return tx.interrupted(err)
	}
	return nil
}

// finish does what follows the commit point. The intent's removal needs no
// sync, since finishing or undoing a commit a second time changes nothing.
func (tx *Tx) finish(in *intent) error {
	if err := tx.applyRecords(in); err != nil {
		return err
	}
	for _, s := range in.swaps {
		if s.new == nil {
			tx.removeEmpty(foldersAbove(s.path))
		}
	}
	return tx.disk.Remove(intentFile)
}

// removeEmpty removes those of dirs, given outermost first, that are empty. It follows no symlink.
func (tx *Tx) removeEmpty(dirs []string) {
	for _, dir := range slices.Backward(dirs) {
		if _, err := tx.missingFolders(dir + "/"); err == nil {
			_ = tx.disk.RemoveDir(dir)
		}
	}
}

// undo reverts the swaps. It decides from the files that it finds, so it can be cut off and
// repeated at any point. It deletes no file that was ever in the plan. It returns the paths
// that it could not revert, because someone saved over the commit's version.
func (tx *Tx) undo(in *intent) (overlaid []string, _ error) {
	touched := []string{intentFile, rescuedDir + "/"}
	for i, s := range slices.Backward(in.swaps) {
		touched = append(touched, s.path)
		_, err := tx.missingFolders(s.path)
		if err == nil {
			err = tx.swapBack(s, in.workNames(i))
		}
		if errors.Is(err, errOverlaid) {
			overlaid = append(overlaid, s.path)
		} else if err != nil && !errors.Is(err, errNotFolder) {
			return nil, err
		}
		if err := tx.rescueLeftovers(s, in.workNames(i)); err != nil {
			return nil, err
		}
	}
	if err := tx.syncFolders(touched); err != nil {
		return nil, err
	}
	tx.removeEmpty(in.folders)
	return overlaid, tx.disk.Remove(intentFile)
}

// readStates calls readState for each name.
func (tx *Tx) readStates(names ...string) ([]fileState, error) {
	found := make([]fileState, len(names))
	for i, name := range names {
		var err error
		if found[i], err = tx.readState(name); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// swapBack restores one file, unless someone has put other bytes in its place.
func (tx *Tx) swapBack(s fileSwap, at workNames) error {
	if err := tx.completeLinks(s.path, at); err != nil {
		return err
	}
	found, err := tx.readStates(s.path, at.staged, at.aside, at.undone)
	if err != nil {
		return err
	}
	target, staged, aside, undone := found[0], found[1], found[2], found[3]
	displaced := ""
	switch {
	case aside.exists:
		displaced = at.aside
	case s.old != nil && staged.exists && !staged.is(s.new):
		displaced = at.staged
	}
	// swappedIn: the commit's file went into the plan, and no earlier undo has taken it out.
	swappedIn := s.new != nil && !staged.is(s.new) && !undone.exists && (displaced != "" || s.old == nil)
	switch {
	case swappedIn && target.is(s.new):
		return tx.removeCommitted(s, at, displaced)
	case swappedIn && target.exists:
		return tx.removeAppendedTo(s, at, displaced)
	case displaced == "" || target.exists || swappedIn:
		return nil
	}
	return tx.putBack(displaced, s.path)
}

var errOverlaid = errors.New("saved over the commit's version")

// removeAppendedTo reverts a file that someone appended to after the commit put it in place. Such a
// file still holds the commit's change, so it is moved out of the plan and rescued. A file that was changed
// in any other way stays. So does every file after a crash, when the commit's bytes are no longer known.
func (tx *Tx) removeAppendedTo(s fileSwap, at workNames, displaced string) error {
	if len(s.data) == 0 {
		return errOverlaid
	}
	if displaced != "" {
		if before, err := disk.ReadFile(tx.disk, displaced); err != nil || bytes.HasPrefix(before, s.data) {
			return cmp.Or(err, errOverlaid) // the commit only shortened the file, so the old version has the same start
		}
	}
	const tries = 8 // each fails only if another append slips in
	for try := range tries {
		data, err := disk.ReadFile(tx.disk, s.path)
		if err != nil || !bytes.HasPrefix(data, s.data) {
			if err == nil && try == 0 {
				return errOverlaid
			}
			return ignoreNotExist(err)
		}
		extended := s
		extended.new = new(Sum(data))
		if err := tx.removeCommitted(extended, at, displaced); err != nil {
			return err
		}
	}
	return errOverlaid
}

// removeCommitted removes the commit's file from the plan and puts back the displaced
// one, if any. A save that slips in just before is itself put back.
func (tx *Tx) removeCommitted(s fileSwap, at workNames, displaced string) error {
	if displaced == at.staged {
		err := tx.disk.Exchange(at.staged, s.path)
		if err == nil {
			var out fileState
			if out, err = tx.readState(at.staged); err == nil && !out.is(s.new) {
				err = tx.disk.Exchange(at.staged, s.path)
			}
		}
		if !errors.Is(err, errors.ErrUnsupported) {
			return ignoreNotExist(err)
		}
	}
	if err := tx.disk.Rename(s.path, at.undone); err != nil {
		return ignoreNotExist(err)
	}
	out, err := tx.readState(at.undone)
	if err != nil {
		return err
	}
	if !out.is(s.new) {
		displaced = at.undone
	}
	if displaced == "" {
		return nil
	}
	return tx.putBack(displaced, s.path)
}

// putBack moves a file back into the plan. It does nothing if the place is taken or its folder is gone.
func (tx *Tx) putBack(from, to string) error {
	if err := tx.moveIfAbsent(from, to); !errors.Is(err, fs.ErrExist) {
		return ignoreNotExist(err)
	}
	return nil
}

// rescueLeftovers sets aside each version that could not go back into the plan.
func (tx *Tx) rescueLeftovers(s fileSwap, at workNames) error {
	names := []string{at.staged, at.aside, at.undone, s.path}
	found, err := tx.readStates(names...)
	if err != nil {
		return err
	}
	for i, f := range found[:3] {
		if !f.exists || f.is(s.new) || f.is(s.old) && found[3].is(s.old) {
			continue
		}
		reason := reasonRaced
		if f.is(s.old) {
			reason = reasonBefore
		}
		if err := tx.rescue(names[i], reason); err != nil {
			return err
		}
	}
	return nil
}
