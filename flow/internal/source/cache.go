package source

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"
	"unsafe"
)

const (
	cacheName = "files"
	// Work is counted in bytes to parse. Below minWorkToCache a plan gets no cache, and writing
	// a byte of the cache costs about 1/writeRatio of parsing one.
	workPerFile    = 1 << 10
	minWorkToCache = 128 << 10
	writeRatio     = 64
	// A write stamps the file before it copies its bytes, so it may still be going on this much later.
	longestWrite = 50 * time.Millisecond

	aFolder  = "a folder"
	aSymlink = "a symbolic link"
	aDevice  = "a device, pipe or socket"
)

// A stat changes whenever a file's bytes do: no program can put the change time back.
type stat struct {
	size, inode, modified, changed int64
	irregular                      string
}

// A cache remembers parsed files between runs. It is never needed: any trouble with it means parsing again.
type cache struct {
	dir     string
	makeDir func() error
	records func() map[string]*record
	kept    []*record // for the next cache, in the order in which they are asked for, which keeps memory reads close together
	size    int64     // of the cache that was read
	next    *os.File  // the cache being written
	minWork int64
	margin  time.Duration
	// Only a file that last changed before trustBefore may be kept. With 0, none may.
	trustBefore int64
	// inMemory is set when the records are a Memory's, and next only serves to read the clock.
	inMemory bool
}

func openCache(dir string, makeDir func() error) *cache {
	c := &cache{dir: dir, makeDir: makeDir, minWork: minWorkToCache, margin: longestWrite}
	c.records = sync.OnceValue(c.load)
	go c.records()
	return c
}

// header names the program file that wrote a cache, so that another build of flow never reads it.
func header() string {
	program, err := os.Executable()
	if err != nil {
		return ""
	}
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("flow cache %d %d\n", info.Size(), info.ModTime().UnixNano())
}

func (c *cache) load() map[string]*record {
	var data []byte
	file := filepath.Join(c.dir, cacheName)
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() && c.dir != "" {
		data, _ = os.ReadFile(file)
	}
	end := len(data) - crc32.Size
	if end <= 0 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return map[string]*record{}
	}
	// Nothing writes to data again, so every decoded string can point into it.
	d := &decoder{rest: unsafe.String(&data[0], end)}
	if written := d.string(); written == "" || written != header() {
		return map[string]*record{}
	}
	all := make([]record, d.count())
	records := make(map[string]*record, len(all))
	for i := range all {
		r := &all[i]
		records[d.string()] = r
		r.stat = stat{size: d.int64(), inode: d.int64(), modified: d.int64(), changed: d.int64()}
		d.bytes(r.blob[:])
		r.encoded, r.inTable, r.trusted = d.string(), true, true
	}
	if d.failed {
		return map[string]*record{}
	}
	c.size = int64(len(data))
	return records
}

// prepareToSave starts a new cache file and sets trustBefore, if this much parsing is worth keeping.
func (c *cache) prepareToSave(work int64) {
	if c.next != nil || work < max(c.minWork, c.size/writeRatio) || !hasChangeTime || c.makeDir == nil || c.makeDir() != nil {
		return
	}
	var err error
	if c.next, err = os.CreateTemp(c.dir, cacheName+"-*"); err != nil {
		return
	}
	// A file last changed in the tick in which we read it could change again and keep its times.
	if now := c.fileSystemTime(); now > 0 {
		c.trustBefore = now - c.margin.Nanoseconds()
	}
}

// fileSystemTime returns the time by the file system's own clock. It returns 0 if the change
// time can be put back there, as on FAT and on many file systems in user space.
func (c *cache) fileSystemTime() int64 {
	dir, err := openFolder(c.dir)
	if err != nil {
		return 0
	}
	defer dir.close()
	name := filepath.Base(c.next.Name())
	made, err := dir.lstat(name)
	if err != nil || os.Chtimes(c.next.Name(), time.Time{}, time.Unix(0, made.modified).Add(-time.Minute)) != nil {
		return 0
	}
	if now, err := dir.lstat(name); err != nil || now.changed < made.changed {
		return 0
	}
	return made.changed
}

// save does not sync, because a cache that a crash left incomplete fails its checksum.
func (c *cache) save() {
	if c.next == nil {
		return
	}
	defer os.Remove(c.next.Name())
	if c.inMemory {
		c.next.Close()
		return
	}
	err := c.write(c.next)
	if c.next.Close() == nil && err == nil {
		_ = os.Rename(c.next.Name(), filepath.Join(c.dir, cacheName))
	}
	c.next = nil
	abandoned, _ := os.ReadDir(c.dir)
	for _, entry := range abandoned {
		if info, err := entry.Info(); err == nil && entry.Name() != cacheName && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
}

func (c *cache) write(file io.Writer) error {
	sum := crc32.NewIEEE()
	w := bufio.NewWriterSize(io.MultiWriter(file, sum), 256<<10)
	e := &encoder{}
	e.string(header())
	e.int(len(c.kept))
	for _, r := range c.kept {
		e.string(r.file.Path)
		for _, n := range []int64{r.stat.size, r.stat.inode, r.stat.modified, r.stat.changed} {
			e.int64(n)
		}
		e.bytes(r.blob[:])
		e.string(r.encoded)
		_, _ = w.Write(e.buf) // Flush reports the error
		e.buf = e.buf[:0]
	}
	_, _ = w.Write(e.buf)
	if err := w.Flush(); err != nil {
		return err
	}
	_, err := file.Write(binary.LittleEndian.AppendUint32(nil, sum.Sum32()))
	return err
}
