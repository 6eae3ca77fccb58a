// Package source gives plan.Load its files: from a folder, through a cache;
// from a list of stored versions; or from either with a draft laid over it.
package source

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/plan"
)

// Disk is one look at a plan's folder. Asked again, it gives the same answers.
type Disk struct {
	dir      string
	cache    *cache
	listings map[string][]plan.Name
}

// A record is what is known of one path.
type record struct {
	stat    stat
	blob    [20]byte // git's id for the bytes
	encoded string   // the file, as the cache holds it
	file    *plan.File
	seen    bool // during this look
	settled bool // its stat can be trusted to change with its bytes
}

// NewDisk looks at dir. cacheDir is where a cache may be, and makeCacheDir creates
// that folder, once there is enough to be worth keeping; if it is nil, no cache is written.
func NewDisk(dir, cacheDir string, makeCacheDir func() error) *Disk {
	return &Disk{dir: dir, cache: openCache(cacheDir, makeCacheDir), listings: map[string][]plan.Name{}}
}

func (d *Disk) abs(file string) string { return filepath.Join(d.dir, filepath.FromSlash(file)) }

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// List implements plan.Source.
func (d *Disk) List(folder string) ([]plan.Name, error) {
	names, known := d.listings[folder]
	if !known {
		var err error
		if names, err = list(d.abs(folder)); err != nil {
			return nil, err
		}
		d.listings[folder] = names
	}
	return names, nil
}

func list(dir string) ([]plan.Name, error) {
	f, err := os.Open(dir)
	var entries []fs.DirEntry
	if err == nil {
		defer f.Close()
		entries, err = f.ReadDir(-1)
	}
	if err != nil && !missing(err) {
		return nil, err
	}
	names := make([]plan.Name, len(entries))
	for i, e := range entries {
		names[i] = plan.Name{Name: e.Name(), Folder: e.IsDir(), Symlink: e.Type()&fs.ModeSymlink != 0}
	}
	return names, nil
}

// Files implements plan.Source. It reads and parses, on every core, only what the cache lacks.
func (d *Disk) Files(paths []string) ([]*plan.File, error) {
	root, err := openFolder(d.dir)
	if missing(err) {
		return make([]*plan.File, len(paths)), nil
	} else if err != nil {
		return nil, err
	}
	defer root.close()

	records, found := d.cache.records(), make([]*record, len(paths))
	names := make([]string, len(paths))
	var misses, missedBytes atomic.Int64
	err = parallel(len(paths), func(i int) (err error) {
		if r := records[paths[i]]; r != nil && r.seen {
			found[i] = r
			return nil
		}
		var st stat
		if names[i], st, err = d.find(root, paths[i]); err != nil || names[i] == "" {
			return err
		}
		if r := records[names[i]]; r != nil && (r.seen || r.stat == st && r.decode(names[i])) {
			found[i] = r
		} else {
			found[i] = &record{stat: st}
			misses.Add(1)
			missedBytes.Add(st.size)
		}
		return nil
	})
	if err == nil && misses.Load() > 0 {
		now := d.cache.expect(misses.Load(), missedBytes.Load())
		err = parallel(len(paths), func(i int) error {
			if r := found[i]; r != nil && !r.seen && r.file == nil {
				return r.read(root, names[i], now)
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	files := make([]*plan.File, len(paths))
	for i, r := range found {
		if r == nil {
			r = &record{}
		}
		if files[i] = r.file; !r.seen {
			r.seen = true
			if r.encoded == "" || names[i] != paths[i] {
				records[paths[i]] = r
			}
			if names[i] != "" && names[i] != paths[i] {
				records[names[i]] = r
			}
		}
	}
	return files, nil
}

// find returns the path as it is spelled on disk, or "" if nothing is there.
func (d *Disk) find(root folder, file string) (string, stat, error) {
	st, err := root.lstat(file)
	// Where names ignore case, lstat succeeds without telling how the name is spelled.
	if parent, name := path.Split(file); parent != "" && (missing(err) || runtime.GOOS != "linux") {
		names, listErr := list(d.abs(parent))
		if listErr != nil {
			return "", st, listErr
		}
		spelled := ""
		for _, n := range names {
			if strings.EqualFold(n.Name, name) && (spelled == "" || n.Name < spelled) {
				spelled = n.Name
			}
		}
		if spelled != "" {
			file = parent + spelled
			st, err = root.lstat(file)
		}
	}
	if missing(err) {
		return "", st, nil
	}
	return file, st, err
}

func (r *record) read(root folder, file string, now int64) error {
	if r.stat.irregular != "" {
		r.file = plan.Irregular(file, r.stat.irregular)
		return nil
	}
	data, err := root.read(file, r.stat.size)
	if missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	r.file, r.blob = plan.Parse(file, data), git.BlobID(data)
	// A file last changed in the tick in which we read it could change again and keep its times.
	if r.settled = r.stat.changed != 0 && r.stat.changed < now; r.settled {
		r.encoded = encode(r.file)
	}
	return nil
}

// Read returns a file's bytes as they are now, cut just past the size limit.
func (d *Disk) Read(file string) ([]byte, error) {
	root, err := openFolder(d.dir)
	if err != nil {
		return nil, err
	}
	defer root.close()
	return root.read(file, 0)
}

// Known returns the parsed file at this path if git's id for its bytes is blob, or else nil.
func (d *Disk) Known(file string, blob [20]byte) *plan.File {
	if r := d.cache.records()[file]; r != nil && r.blob == blob && (r.file != nil || r.decode(file)) {
		return r.file
	}
	return nil
}

// Close saves the cache, if this look learned enough to be worth the write.
func (d *Disk) Close() { d.cache.save() }

func readAll(r io.Reader, size int64) ([]byte, error) {
	data := make([]byte, 0, min(size, plan.MaxFileSize)+1)
	for len(data) <= plan.MaxFileSize {
		if len(data) == cap(data) {
			data = append(data, make([]byte, 4096)...)[:len(data)]
		}
		n, err := r.Read(data[len(data):min(cap(data), plan.MaxFileSize+1)])
		data = data[:len(data)+n]
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// parallel calls fn for 0 to n-1 on every core, and returns an error if any call did.
func parallel(n int, fn func(i int) error) error {
	const batch = 32
	var next atomic.Int64
	var wg sync.WaitGroup
	errs := make([]error, min(runtime.GOMAXPROCS(0), n/batch+1))
	for w := range errs {
		wg.Go(func() {
			for errs[w] == nil {
				from := int(next.Add(batch)) - batch
				if from >= n {
					return
				}
				for i := from; i < min(from+batch, n) && errs[w] == nil; i++ {
					errs[w] = fn(i)
				}
			}
		})
	}
	wg.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
