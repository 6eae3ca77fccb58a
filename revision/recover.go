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
		return unlessAbsent(err)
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

func (tx *Tx) removeEmpty(dirs []string) {
	for _, dir := range slices.Backward(dirs) {
		if _, err := tx.missingFolders(dir + "/"); err == nil {
			_ = tx.disk.RemoveDir(dir)
		}
	}
}

// undo takes back the swaps. It judges by what it finds, so it can be cut off
// and repeated at any point, and it deletes no file that was ever in the plan.
// It returns the files that it had to leave, because they were saved over the commit's version.
func (tx *Tx) undo(in *intent) (overlaid []string, _ error) {
	touched := []string{intentFile, rescuedDir + "/"}
	for i, s := range slices.Backward(in.swaps) {
		touched = append(touched, s.path)
		_, err := tx.missingFolders(s.path)
		if err == nil {
			err = tx.swapBack(s, in.slots(i))
		}
		if errors.Is(err, errOverlaid) {
			overlaid = append(overlaid, s.path)
		} else if err != nil && !errors.Is(err, errNotFolder) {
			return nil, err
		}
		if err := tx.rescueLeftovers(s, in.slots(i)); err != nil {
			return nil, err
		}
	}
	if err := tx.syncFolders(touched); err != nil {
		return nil, err
	}
	tx.removeEmpty(in.folders)
	return overlaid, tx.disk.Remove(intentFile)
}

// lookAll looks at several files.
func (tx *Tx) lookAll(names ...string) ([]sighting, error) {
	found := make([]sighting, len(names))
	for i, name := range names {
		var err error
		if found[i], err = tx.look(name); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// swapBack restores one file, unless someone has put other bytes in its place.
func (tx *Tx) swapBack(s fileSwap, at slots) error {
	if err := tx.completeLinks(s.path, at); err != nil {
		return err
	}
	found, err := tx.lookAll(s.path, at.staged, at.aside, at.undone)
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
	landed := s.new != nil && !staged.is(s.new) && !undone.exists && (displaced != "" || s.old == nil)
	switch {
	case landed && target.is(s.new):
		return tx.takeOut(s, at, displaced)
	case landed && target.exists:
		return tx.takeOutExtended(s, at, displaced)
	case displaced == "" || target.exists || landed: // landed and gone: someone has deleted it since
		return nil
	}
	return tx.putBack(displaced, s.path)
}

var errOverlaid = errors.New("saved over the commit's version")

// takeOutExtended takes out a commit's file that someone has appended to, since that surely still
// holds the commit; it is then rescued. Any other save stays, and so does every save after a crash,
// when the commit's bytes are no longer at hand.
func (tx *Tx) takeOutExtended(s fileSwap, at slots, displaced string) error {
	if len(s.data) == 0 {
		return errOverlaid
	}
	if displaced != "" {
		if before, err := disk.ReadFile(tx.disk, displaced); err != nil || bytes.HasPrefix(before, s.data) {
			return cmp.Or(err, errOverlaid) // the commit only cut the file short, so its start tells nothing
		}
	}
	const tries = 8 // each fails only if another append slips in
	for try := range tries {
		data, err := disk.ReadFile(tx.disk, s.path)
		if err != nil || !bytes.HasPrefix(data, s.data) {
			if err == nil && try == 0 {
				return errOverlaid
			}
			return unlessAbsent(err)
		}
		extended := s
		extended.new = new(Sum(data))
		if err := tx.takeOut(extended, at, displaced); err != nil {
			return err
		}
	}
	return errOverlaid
}

// takeOut removes the commit's file from the plan and puts back the displaced
// one, if any. A save that slips in just before is itself put back.
func (tx *Tx) takeOut(s fileSwap, at slots, displaced string) error {
	if displaced == at.staged {
		err := tx.disk.Exchange(at.staged, s.path)
		if err == nil {
			var out sighting
			if out, err = tx.look(at.staged); err == nil && !out.is(s.new) {
				err = tx.disk.Exchange(at.staged, s.path)
			}
		}
		if !errors.Is(err, errors.ErrUnsupported) {
			return unlessAbsent(err)
		}
	}
	if err := tx.disk.Rename(s.path, at.undone); err != nil {
		return unlessAbsent(err)
	}
	out, err := tx.look(at.undone)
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

// putBack leaves the file where it is if its place is taken or its folder is gone.
func (tx *Tx) putBack(from, to string) error {
	if err := tx.place(from, to); !errors.Is(err, fs.ErrExist) {
		return unlessAbsent(err)
	}
	return nil
}

// rescueLeftovers sets aside each version that could not go back into the plan.
func (tx *Tx) rescueLeftovers(s fileSwap, at slots) error {
	names := []string{at.staged, at.aside, at.undone, s.path}
	found, err := tx.lookAll(names...)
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
