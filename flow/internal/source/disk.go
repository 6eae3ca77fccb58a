// Package source gives plan.Load its files: from a folder, through a cache;
// from a list of stored versions; or from either with a draft laid over it.
//
// A seeded property test compares plans read with and without the cache. To try new cases, add -rapid.seed=0 -rapid.checks=1000.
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
	"sync/atomic"
	"syscall"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/plan"
)

// A Disk reads a plan's folder. It reads each file once, so asking again gives the same answer.
type Disk struct {
	dir      string
	cache    *cache
	listings map[string][]plan.Name
}

// A record is what is known of one path.
type record struct {
	stat     stat
	blob     [20]byte // git's id for the bytes
	trusted  bool     // the stat will change if the bytes do
	encoded  string   // the file as the cache holds it, if it is trusted
	file     *plan.File
	seen     bool    // this Disk has looked at the file
	inTable  bool    // it is in cache.records
	previous *record // what the cache had, which is often what git still has
}

// NewDisk reads dir. cacheDir is where a cache may be, and makeCacheDir creates
// that folder, once there is enough to be worth keeping; if it is nil, no cache is written.
func NewDisk(dir, cacheDir string, makeCacheDir func() error) *Disk {
	return &Disk{dir: dir, cache: openCache(cacheDir, makeCacheDir), listings: map[string][]plan.Name{}}
}

func (d *Disk) abs(file string) string { return filepath.Join(d.dir, filepath.FromSlash(file)) }

func isMissing(err error) bool {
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
	if err != nil && !isMissing(err) {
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
	if isMissing(err) {
		return make([]*plan.File, len(paths)), nil
	} else if err != nil {
		return nil, err
	}
	defer root.close()

	found, names := make([]*record, len(paths)), make([]string, len(paths))
	var work atomic.Int64
	err = parallel(len(paths), func(i int) (err error) {
		if found[i], names[i], err = d.lookUp(root, paths[i]); err == nil && !found[i].seen && found[i].file == nil {
			work.Add(found[i].stat.size + workPerFile)
		}
		return err
	})
	if err == nil && work.Load() > 0 {
		d.cache.prepareToSave(work.Load())
		err = parallel(len(paths), func(i int) error {
			if r := found[i]; !r.seen && r.file == nil && names[i] != "" {
				return r.read(root, names[i], d.cache)
			}
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	files, records := make([]*plan.File, len(paths)), d.cache.records()
	for i, r := range found {
		if !r.seen && r.encoded != "" {
			d.cache.kept = append(d.cache.kept, r)
		}
		if files[i], r.seen = r.file, true; !r.inTable || names[i] != paths[i] {
			records[paths[i]], r.inTable = r, true
		}
		if names[i] != paths[i] && names[i] != "" {
			records[names[i]] = r
		}
	}
	return files, nil
}

// lookUp returns what is known of a path, or else a record to read it into, and how the path is spelled on disk.
func (d *Disk) lookUp(root folder, file string) (*record, string, error) {
	records := d.cache.records()
	r := records[file]
	if r != nil && r.seen {
		return r, file, nil
	}
	name, st, err := d.find(root, file)
	if err != nil || name == "" {
		return &record{seen: true}, "", err
	}
	if name != file {
		r = records[name]
	}
	if r != nil && (r.seen || r.trusted && r.stat == st && r.ensureDecoded(name)) {
		return r, name, nil
	}
	return &record{stat: st, previous: r}, name, nil
}

// find returns the path as it is spelled on disk, or "" if nothing is there.
func (d *Disk) find(root folder, file string) (string, stat, error) {
	st, err := root.lstat(file)
	// Where names ignore case, lstat succeeds without telling how the name is spelled.
	if parent, name := path.Split(file); parent != "" && (isMissing(err) || runtime.GOOS != "linux") {
		names, listErr := list(d.abs(parent))
		if listErr != nil {
			return "", st, listErr
		}
		if actual := actualName(names, name); actual != "" {
			file = parent + actual
			st, err = root.lstat(file)
		}
	}
	if isMissing(err) {
		return "", st, nil
	}
	return file, st, err
}

// actualName returns the first of the names that is name in some letter case, or "".
func actualName(names []plan.Name, name string) (first string) {
	for _, n := range names {
		if strings.EqualFold(n.Name, name) && (first == "" || n.Name < first) {
			first = n.Name
		}
	}
	return first
}

func (r *record) ensureDecoded(path string) bool { return r.file != nil || r.decode(path) }

// read parses a file, unless its bytes are as they were, and marks it for the cache if that can trust it.
func (r *record) read(root folder, file string, c *cache) error {
	if r.stat.irregular != "" {
		r.file = plan.Irregular(file, r.stat.irregular)
		return nil
	}
	data, err := root.read(file, r.stat.size)
	if isMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	r.blob, r.trusted = git.BlobID(data), r.stat.changed > 0 && r.stat.changed < c.trustBefore
	if was := r.previous; was != nil && was.blob == r.blob && was.file != nil && was.file.Path == file {
		r.file = was.file
	} else {
		r.file = plan.Parse(file, data)
	}
	if r.trusted && !c.inMemory {
		// The decoded file shares its strings with the encoding, and lets go of the text, if that is the longer.
		if r.encoded = encode(r.file); len(data) > len(r.encoded) {
			r.decode(file)
		}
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
	for r := d.cache.records()[file]; r != nil; r = r.previous {
		if r.blob == blob && r.ensureDecoded(file) && r.file.Path == file {
			return r.file
		}
	}
	return nil
}

// Close saves the cache, if enough was parsed to be worth the write.
func (d *Disk) Close() { d.cache.save() }

// readAll reads up to just past the size limit. size is what the file is expected to have, or 0.
func readAll(r io.Reader, size int64) ([]byte, error) {
	data := make([]byte, 0, min(size, plan.MaxFileSize)+1)
	for len(data) <= plan.MaxFileSize {
		if len(data) == cap(data) {
			data = append(data, make([]byte, 4096)...)[:len(data)]
		}
		n, err := r.Read(data[len(data):min(cap(data), plan.MaxFileSize+1)])
		data = data[:len(data)+n]
		// It had room for one byte more, so a read that ends at the expected size has reached the end.
		if err == io.EOF || err == nil && int64(len(data)) == size {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return data, nil
}
