package lease

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"sync/atomic"

	"github.com/flow/flow/flow/internal/atomicfile"
)

const formatVersion = 1

type file struct {
	Version int   `json:"version"`
	Leases  Table `json:"leases"`
}

// A Memory keeps the table that was last read or written, and decodes a file only if its bytes differ. That matters
// to a run, since each step that it finishes stays in the table. A nil Memory keeps nothing.
type Memory struct{ last atomic.Pointer[decoded] }

type decoded struct {
	data  []byte
	table Table
}

func (m *Memory) keep(data []byte, table Table) {
	if m != nil {
		m.last.Store(&decoded{data, maps.Clone(table)})
	}
}

func (m *Memory) load(path string) (Table, error) {
	data, err := atomicfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the claims: %w", err)
	}
	if m != nil {
		if last := m.last.Load(); last != nil && bytes.Equal(last.data, data) {
			return maps.Clone(last.table), nil
		}
	}
	// The version is read alone, since a newer format may have another shape.
	var head struct{ Version int }
	if json.Unmarshal(data, &head) == nil && head.Version > formatVersion {
		return nil, fmt.Errorf("%s has format %d, and this flow reads format %d; upgrade flow, or delete the file to drop all claims",
			path, head.Version, formatVersion)
	}
	var f file
	if json.Unmarshal(data, &f) == nil && f.Version == formatVersion && f.Leases != nil {
		m.keep(data, f.Leases)
		return f.Leases, nil
	}
	return Table{}, nil
}

// save does not sync: a power cut ends the holders too, and a damaged file reads as empty.
func (m *Memory) save(path string, table Table) error {
	data, err := json.Marshal(file{formatVersion, table})
	if err != nil {
		return err
	}
	data = append(data, '\n')
	m.keep(data, table)
	return atomicfile.Write(path, data)
}
