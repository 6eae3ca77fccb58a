package revision

import (
	"errors"
	"io/fs"
	"path"
)

// swapAll puts the staged files in place, durably, and keeps those displaced.
func (tx *Tx) swapAll(in *intent) error {
	for _, dir := range in.folders {
		if err := tx.mkdir(dir); err != nil {
			return err
		}
	}
	displaced := make([]string, len(in.swaps))
	for i, s := range in.swaps {
		var err error
		displaced[i], err = tx.swapIn(s, in.slots(i))
		if absent(err) || errors.Is(err, fs.ErrExist) {
			return &StaleError{Paths: []string{s.path}}
		}
		if err != nil {
			return err
		}
	}
	if err := tx.syncFolders(in.touched()); err != nil {
		return err
	}
	// Only a file that is out of the editor's reach can be compared with the
	// base without a race. Doing so after the syncs catches slow saves too.
	var stale []string
	for i, s := range in.swaps {
		if s.old == nil {
			continue
		}
		found, err := tx.look(displaced[i])
		if err != nil {
			return err
		}
		if !found.is(s.old) {
			stale = append(stale, s.path)
		}
	}
	if stale != nil {
		return &StaleError{Paths: stale}
	}
	return nil
}

func (tx *Tx) swapIn(s fileSwap, at slots) (displaced string, err error) {
	if s.old != nil && s.new != nil {
		if err := tx.disk.Exchange(at.staged, s.path); !errors.Is(err, errors.ErrUnsupported) {
			return at.staged, err
		}
	}
	if s.old != nil {
		err = tx.disk.Rename(s.path, at.aside)
	}
	if s.new != nil && err == nil {
		err = tx.place(at.staged, s.path)
	}
	return at.aside, err
}

// place moves a file into the plan, or fails with fs.ErrExist if one is there.
func (tx *Tx) place(from, to string) error {
	if err := tx.disk.RenameNew(from, to); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	err := tx.disk.Link(from, to)
	if errors.Is(err, errors.ErrUnsupported) {
		// Nothing atomic is left, and giving up would leave a hole in the plan.
		found, err := tx.exists(to)
		if err != nil {
			return err
		}
		if found {
			return fs.ErrExist
		}
		return tx.disk.Rename(from, to)
	}
	if err != nil {
		return err
	}
	return tx.dropLink(from, to)
}

// dropLink removes the first name of a file once its second is durable.
func (tx *Tx) dropLink(from, to string) error {
	if err := tx.disk.SyncDir(path.Dir(to)); err != nil {
		return err
	}
	return tx.disk.Remove(from)
}

// completeLinks finishes a place that was cut off between its two halves.
func (tx *Tx) completeLinks(target string, at slots) error {
	placed, err := tx.disk.Lstat(target)
	if err != nil {
		return unlessAbsent(err)
	}
	for _, name := range []string{at.staged, at.aside, at.undone} {
		info, err := tx.disk.Lstat(name)
		if err == nil && tx.disk.SameFile(info, placed) {
			err = tx.dropLink(name, target)
		}
		if unlessAbsent(err) != nil {
			return err
		}
	}
	return nil
}
