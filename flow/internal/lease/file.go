package lease

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"time"
)

const formatVersion = 1

type file struct {
	Version int   `json:"version"`
	Leases  Table `json:"leases"`
}

func load(path string) (Table, error) {
	var data []byte
	err := whileBusy(func() (err error) {
		data, err = os.ReadFile(path)
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the claims: %w", err)
	}
	// The version is read alone, since a newer format may have another shape.
	var head struct{ Version int }
	if json.Unmarshal(data, &head) == nil && head.Version > formatVersion {
		return nil, fmt.Errorf("%s has format %d, and this flow reads format %d; upgrade flow, or delete the file to drop all claims",
			path, head.Version, formatVersion)
	}
	var f file
	if json.Unmarshal(data, &f) == nil && f.Version == formatVersion && f.Leases != nil {
		return f.Leases, nil
	}
	return Table{}, nil
}

// save needs the lock, which is what makes one temporary name enough. It does
// not sync: a power cut ends the holders too, and a damaged file reads as empty.
func save(path string, table Table) error {
	data, err := json.MarshalIndent(file{formatVersion, table}, "", "  ")
	if err != nil {
		return err
	}
	next := path + ".new"
	// One left by a crash may belong to another user.
	_ = os.Remove(next)
	if err := os.WriteFile(next, append(data, '\n'), 0o666); err != nil {
		return err
	}
	return whileBusy(func() error { return os.Rename(next, path) })
}

// whileBusy retries on Windows, where a reader and a rename refuse each other.
func whileBusy(op func() error) error {
	err := op()
	for tries := 0; runtime.GOOS == "windows" && tries < 100 && err != nil && !errors.Is(err, fs.ErrNotExist); tries++ {
		time.Sleep(5 * time.Millisecond)
		err = op()
	}
	return err
}
