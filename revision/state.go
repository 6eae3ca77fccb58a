package revision

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/revision/internal/disk"
)

// State is a set of small named records to write, such as "drafts/d1a2b3". A
// nil value removes the record. A name is a path as CheckPath wants it, with no
// part that starts with a dot.
type State map[string][]byte

type stateWrite struct {
	name   string
	remove bool
	data   []byte // not stored in the intent
}

func checkRecordName(name string) error {
	if pathProblem(name) != "" || strings.Contains("/"+name, "/.") {
		return fmt.Errorf("%q cannot name a record: use a relative path with no part that starts with a dot", name)
	}
	return nil
}

// recordFile returns the file for a record's name. It refuses a symlink on the
// way, which only a .flow from elsewhere could hold.
func (tx *Tx) recordFile(name string) (string, error) {
	if err := checkRecordName(name); err != nil {
		return "", err
	}
	file := stateDir + "/" + name
	_, err := tx.missingFolders(file)
	return file, err
}

// Get returns a record, or fs.ErrNotExist.
func (tx *Tx) Get(name string) ([]byte, error) {
	if checkRecordName(name) != nil {
		return nil, fmt.Errorf("record %q: %w", name, fs.ErrNotExist)
	}
	file, err := tx.recordFile(name)
	if err != nil {
		return nil, err
	}
	return disk.ReadFile(tx.disk, file)
}

// List returns the base names of the records directly in a folder, sorted.
func (tx *Tx) List(folder string) ([]string, error) {
	file, err := tx.recordFile(path.Join(folder, "any")) // checks the folder as it would for a record in it
	if err != nil {
		return nil, err
	}
	entries, err := tx.disk.ReadDir(path.Dir(file))
	var names []string
	for _, e := range entries {
		if e.Type().IsRegular() && e.Name()[0] != '.' {
			names = append(names, e.Name())
		}
	}
	return names, ignoreNotExist(err)
}

// Put writes records durably, each one atomically. It needs Update.
func (tx *Tx) Put(st State) error {
	if tx.writeErr != nil || len(st) == 0 {
		return tx.writeErr
	}
	in := &intent{id: newCommitID(tx.now())}
	err := tx.planRecords(in, st)
	if err == nil {
		err = tx.stageRecords(in)
	}
	if err == nil {
		err = tx.applyRecords(in)
	}
	if err != nil {
		tx.unstage(in)
	}
	return err
}

// planRecords refuses now what could not be applied after the commit point.
func (tx *Tx) planRecords(in *intent, st State) error {
	for _, name := range slices.Sorted(maps.Keys(st)) {
		file, err := tx.recordFile(name)
		if err != nil {
			return err
		}
		info, err := tx.disk.Lstat(file)
		if ignoreNotExist(err) != nil {
			return err
		}
		nested := slices.ContainsFunc(foldersAbove(name), func(dir string) bool { _, ok := st[dir]; return ok })
		if nested || err == nil && info.IsDir() {
			return fmt.Errorf("record %q: one name cannot be both a record and a folder of records", name)
		}
		in.records = append(in.records, stateWrite{name, st[name] == nil, st[name]})
	}
	return nil
}

func (tx *Tx) stageRecords(in *intent) error {
	if err := tx.mkdirDurably(workDir); err != nil {
		return err
	}
	for i, r := range in.records {
		if r.remove {
			continue
		}
		if err := tx.mkdirDurably(path.Dir(stateDir + "/" + r.name)); err != nil {
			return err
		}
		if err := tx.disk.Replace(in.stagedRecord(i), r.data, nil); err != nil {
			return err
		}
	}
	return nil
}

// applyRecords can be repeated: a staged file that is gone was moved already.
func (tx *Tx) applyRecords(in *intent) error {
	var touched []string
	for i, r := range in.records {
		file, err := tx.recordFile(r.name)
		if err != nil {
			return err
		}
		if touched = append(touched, file); r.remove {
			err = tx.disk.Remove(file)
		} else {
			// Syncing the work folder also keeps the last intent from coming
			// back after a power cut and removing this record again.
			touched = append(touched, in.stagedRecord(i))
			err = tx.disk.Rename(in.stagedRecord(i), file)
		}
		if ignoreNotExist(err) != nil {
			return err
		}
	}
	return tx.syncFolders(touched)
}
