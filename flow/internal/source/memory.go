package source

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flow/flow/flow/plan"
)

// minWorkToTrust takes the place of minWorkToCache in memory, where keeping a file costs only a look at the clock.
const minWorkToTrust = 8 << 10

// A Memory serves a process that loads one folder's plan again and again. It keeps the files as the cache does, without
// decoding or writing that, and the plan itself while no file changes. It is safe for concurrent use. A nil Memory keeps nothing.
type Memory struct {
	last    atomic.Pointer[lastLoad]
	minWork int64
	margin  time.Duration
}

// NewMemory returns an empty Memory.
func NewMemory() *Memory { return &Memory{minWork: minWorkToTrust, margin: longestWrite} }

// A lastLoad is a plan, with all that it was made from. It is never changed.
type lastLoad struct {
	plan     *plan.Plan
	records  map[string]record
	listings map[string][]plan.Name
	reads    []read
}

// A read is one call of Files.
type read struct {
	paths []string
	files []*plan.File
}

// Load returns the plan in dir, and the Disk that it was read from. The arguments are those of [NewDisk].
func (m *Memory) Load(dir, cacheDir string, makeCacheDir func() error) (*plan.Plan, *Disk, error) {
	if m == nil {
		disk := NewDisk(dir, cacheDir, makeCacheDir)
		p, err := plan.Load(disk)
		return p, disk, err
	}
	var disk *Disk
	last := m.last.Load()
	if last == nil {
		disk = NewDisk(dir, cacheDir, makeCacheDir)
	} else {
		disk = &Disk{dir: dir, listings: map[string][]plan.Name{}, cache: &cache{dir: cacheDir, makeDir: makeCacheDir,
			minWork: m.minWork, margin: m.margin, inMemory: true, records: sync.OnceValue(last.copyRecords)}}
	}
	var now lastLoad
	if last != nil && last.isSameOn(disk) {
		if now = *last; disk.cache.trustBefore == 0 {
			return now.plan, disk, nil
		}
	} else {
		var err error
		now.listings = map[string][]plan.Name{}
		if now.plan, err = plan.Load(recorder{disk, &now}); err != nil {
			return nil, disk, err
		}
	}
	now.records = make(map[string]record, len(now.plan.Files))
	for path, r := range disk.cache.records() {
		if r.seen && r.file != nil && r.file.Path == path {
			now.records[path] = record{stat: r.stat, trusted: r.trusted, blob: r.blob, file: r.file, inTable: true}
		}
	}
	m.last.Store(&now)
	return now.plan, disk, nil
}

func (l *lastLoad) copyRecords() map[string]*record {
	all, records := make([]record, 0, len(l.records)), make(map[string]*record, len(l.records))
	for path, r := range l.records {
		all = append(all, r)
		records[path] = &all[len(all)-1]
	}
	return records
}

// isSameOn reports whether a disk gives the answers that the plan was made from.
func (l *lastLoad) isSameOn(disk *Disk) bool {
	for folder, names := range l.listings {
		if now, err := disk.List(folder); err != nil || !slices.Equal(now, names) {
			return false
		}
	}
	for _, r := range l.reads {
		if now, err := disk.Files(r.paths); err != nil || !slices.Equal(now, r.files) {
			return false
		}
	}
	return true
}

// A recorder notes what plan.Load is told, in copies, since that sorts and filters the answers.
type recorder struct {
	disk *Disk
	into *lastLoad
}

func (r recorder) List(folder string) ([]plan.Name, error) {
	names, err := r.disk.List(folder)
	r.into.listings[folder] = slices.Clone(names)
	return names, err
}

func (r recorder) Files(paths []string) ([]*plan.File, error) {
	files, err := r.disk.Files(paths)
	r.into.reads = append(r.into.reads, read{slices.Clone(paths), slices.Clone(files)})
	return files, err
}

func (r recorder) Read(file string) ([]byte, error) { return r.disk.Read(file) }
