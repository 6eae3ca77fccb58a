package revision

import (
	"errors"
	"io/fs"
	"path"
)

// swapAll puts the staged files in place, durably, and keeps the files that they displace.
func (tx *Tx) swapAll(in *intent) error {
	for _, dir := range in.folders {
		if err := tx.mkdir(dir); err != nil {
			return err
		}
	}
	displaced := make([]string, len(in.swaps))
	for i, s := range in.swaps {
		var err error
		displaced[i], err = tx.swapIn(s, in.workNames(i))
		if isNotExist(err) || errors.Is(err, fs.ErrExist) {
			return &StaleError{Paths: []string{s.path}}
		}
		if err != nil {
			return err
		}
	}
	if err := tx.syncFolders(append(in.planPaths(), intentFile)); err != nil {
		return err
	}
	// A file can be compared with the base without a race only after it has been moved out of
	// the plan, where no editor saves to it. Comparing after the syncs catches slow saves too.
	var stale []string
	for i, s := range in.swaps {
		if s.old == nil {
			continue
		}
		found, err := tx.readState(displaced[i])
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

// swapIn puts one staged file in place, and returns where the file that it replaced is now.
func (tx *Tx) swapIn(s fileSwap, at workNames) (displaced string, err error) {
	if s.old != nil && s.new != nil {
		if err := tx.disk.Exchange(at.staged, s.path); !errors.Is(err, errors.ErrUnsupported) {
			return at.staged, err
		}
	}
	if s.old != nil {
		err = tx.disk.Rename(s.path, at.aside)
	}
	if s.new != nil && err == nil {
		err = tx.moveIfAbsent(at.staged, s.path)
	}
	return at.aside, err
}

// moveIfAbsent moves a file into the plan, or fails with fs.ErrExist if one is there.
func (tx *Tx) moveIfAbsent(from, to string) error {
	if err := tx.disk.RenameNew(from, to); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	err := tx.disk.Link(from, to)
	if errors.Is(err, errors.ErrUnsupported) {
		// This file system has no atomic way to do it. Failing here would leave the plan without the file.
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

// completeLinks finishes a moveIfAbsent that was cut off after it made the link and before it removed the old name.
func (tx *Tx) completeLinks(target string, at workNames) error {
	placed, err := tx.disk.Lstat(target)
	if err != nil {
		return ignoreNotExist(err)
	}
	for _, name := range []string{at.staged, at.aside, at.undone} {
		info, err := tx.disk.Lstat(name)
		if err == nil && tx.disk.SameFile(info, placed) {
			err = tx.dropLink(name, target)
		}
		if ignoreNotExist(err) != nil {
			return err
		}
	}
	return nil
}
