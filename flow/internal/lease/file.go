package lease

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/flow/flow/flow/internal/atomicfile"
)

const formatVersion = 1

type file struct {
	Version int   `json:"version"`
	Leases  Table `json:"leases"`
}

func load(path string) (Table, error) {
	data, err := atomicfile.Read(path)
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

// save does not sync: a power cut ends the holders too, and a damaged file reads as empty.
func save(path string, table Table) error {
	data, err := json.MarshalIndent(file{formatVersion, table}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'))
}
