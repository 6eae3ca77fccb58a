package revision

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/flow/flow/revision/internal/disk"
)

// Change creates, replaces or deletes one file. Missing folders are created,
// and folders that a delete leaves empty are removed.
type Change struct {
	Path   string
	Old    *Digest // what the file must hold; nil if it must not exist
	New    []byte
	Delete bool

	// ModeFrom names a file whose mode a new file takes, in place of 0666 less
	// the umask. A replaced file keeps its own mode.
	ModeFrom string
}

// planSwaps checks the changes against each other, the result and the disk.
func (tx *Tx) planSwaps(in *intent, changes []Change, result Manifest) error {
	changes = slices.SortedFunc(slices.Values(changes), func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	seen := map[string]bool{}
	var stale []string
	for _, c := range changes {
		if err := CheckPath(c.Path); err != nil {
			return err
		}
		if seen[c.Path] || slices.ContainsFunc(foldersAbove(c.Path), func(dir string) bool { return seen[dir] }) {
			return fmt.Errorf("%s clashes with another change of the same commit: change each path once", c.Path)
		}
		seen[c.Path] = true
		s := fileSwap{path: c.Path, old: c.Old, data: c.New}
		if !c.Delete {
			s.new = new(Sum(c.New))
		}
		if i, ok := result.find(c.Path); ok && (c.Delete || result[i].Digest != *s.new) {
			return fmt.Errorf("the resulting manifest disagrees with the change to %s", c.Path)
		}
		missing, err := tx.missingFolders(c.Path)
		if err != nil {
			return err
		}
		found, err := tx.readState(c.Path)
		switch {
		case err != nil:
			return err
		case found.exists && !found.regular:
			return fmt.Errorf("%s is a symlink, a folder or a device, and flow writes only regular files: replace it with one", c.Path)
		case !found.is(c.Old):
			stale = append(stale, c.Path)
		case !found.is(s.new):
			if s.mode, err = tx.modeFor(c); err != nil {
				return err
			}
			in.swaps, in.folders = append(in.swaps, s), append(in.folders, missing...)
		}
	}
	if stale != nil {
		return &StaleError{Paths: stale}
	}
	slices.Sort(in.folders)
	in.folders = slices.Compact(in.folders)
	return nil
}

func (tx *Tx) modeFor(c Change) (*fs.FileMode, error) {
	from := c.ModeFrom
	if c.Old != nil {
		from = c.Path
	}
	if from == "" || c.Delete {
		return nil, nil
	}
	if err := CheckPath(from); err != nil {
		return nil, err
	}
	info, err := tx.disk.Lstat(from)
	if err != nil || !info.Mode().IsRegular() {
		return nil, ignoreNotExist(err)
	}
	return new(info.Mode().Perm()), nil
}

// fileState is what a path held when it was read.
type fileState struct {
	exists, regular bool
	digest          Digest
}

// is reports whether the path held a file with digest d. A nil d asks whether it held nothing.
func (s fileState) is(d *Digest) bool {
	if d == nil {
		return !s.exists
	}
	return s.regular && s.digest == *d
}

func (s *folder) readState(name string) (fileState, error) {
	data, err := disk.ReadFile(s.disk, name)
	switch {
	case errors.Is(err, disk.ErrIrregular):
		return fileState{exists: true}, nil
	case err != nil:
		return fileState{}, ignoreNotExist(err)
	}
	return fileState{true, true, Sum(data)}, nil
}
