package simdisk

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/flow/flow/revision/internal/disk"
)

// on runs a call on a name that must exist.
func (d *Disk) on(kind, name string, writes bool, fn func(link, int) error) error {
	return d.call(kind, name, writes, func() error {
		at, n, err := d.existing(name)
		if err != nil {
			return err
		}
		return fn(at, n)
	})
}

// Lstat implements disk.FS.
func (d *Disk) Lstat(name string) (found fs.FileInfo, err error) {
	err = d.on("lstat", name, false, func(at link, n int) error {
		found = info{at.name, n, d.nodes[n]}
		return nil
	})
	return found, err
}

// SameFile implements disk.FS.
func (*Disk) SameFile(a, b fs.FileInfo) bool { return a.Sys() == b.Sys() }

// ReadDir implements disk.FS.
func (d *Disk) ReadDir(name string) (entries []fs.DirEntry, err error) {
	err = d.on("readdir", name, false, func(_ link, n int) error {
		for _, i := range d.list(n) {
			entries = append(entries, fs.FileInfoToDirEntry(i))
		}
		return nil
	})
	return entries, err
}

type reader struct {
	disk *Disk
	name string
	node int
	size int64
}

func (r reader) Size() int64  { return r.size }
func (r reader) Close() error { return nil }

func (r reader) ReadAt(buf []byte, offset int64) (int, error) {
	if err := r.disk.call("read", r.name, false, func() error { return nil }); err != nil {
		return 0, err
	}
	return bytes.NewReader(r.disk.nodes[r.node].data).ReadAt(buf, offset)
}

// Open implements disk.FS.
func (d *Disk) Open(name string) (r disk.Reader, err error) {
	err = d.on("open", name, false, func(_ link, n int) error {
		if d.nodes[n].mode.IsDir() {
			return disk.ErrIrregular
		}
		r = reader{d, name, n, int64(len(d.nodes[n].data))}
		return nil
	})
	return r, err
}

// Replace implements disk.FS, in the steps that renameio takes.
func (d *Disk) Replace(name string, data []byte, mode *fs.FileMode) error {
	temp := fmt.Sprintf("%s/.%s%d", path.Dir(name), path.Base(name), len(d.nodes))
	err := d.fill(name, temp, *cmp.Or(mode, new(fs.FileMode(0o644))), 0, data)
	if err == nil {
		err = d.Rename(temp, name)
	}
	if err != nil {
		_ = d.Remove(temp)
	}
	return err
}

// Append implements disk.FS.
func (d *Disk) Append(name string, offset int64, data []byte) error {
	return d.fill(name, name, 0o644, offset, data)
}

// fill writes a file in two halves, so that a failure or a kill can leave half of it. Before sees it as label.
func (d *Disk) fill(label, name string, mode fs.FileMode, offset int64, data []byte) error {
	var n int
	err := d.call("create", label, true, func() (err error) {
		n, err = d.create(name, mode)
		return err
	})
	for _, part := range [][]byte{data[:len(data)/2], data} {
		if err == nil {
			err = d.call("write", label, true, func() error {
				d.write(n, slices.Concat(d.nodes[n].data[:offset], part))
				return nil
			})
		}
	}
	if err != nil {
		return err
	}
	return d.call("sync", label, true, func() error {
		d.nodes[n].synced = d.nodes[n].data
		return nil
	})
}

// Touch implements disk.FS.
func (d *Disk) Touch(name string) error {
	return d.call("create", name, true, func() error {
		_, err := d.create(name, 0o644)
		return err
	})
}

// Mkdir implements disk.FS.
func (d *Disk) Mkdir(name string) error {
	return d.call("mkdir", name, true, func() error {
		if _, _, err := d.existing(name); err == nil {
			return fs.ErrExist
		}
		_, err := d.create(name, fs.ModeDir)
		return err
	})
}

// Remove implements disk.FS.
func (d *Disk) Remove(name string) error {
	return d.on("unlink", name, true, d.remove)
}

// RemoveDir implements disk.FS.
func (d *Disk) RemoveDir(name string) error {
	return d.on("rmdir", name, true, func(at link, n int) error {
		if !d.nodes[n].mode.IsDir() {
			return fs.ErrInvalid
		}
		return d.remove(at, n)
	})
}

func (d *Disk) remove(at link, n int) error {
	if len(d.list(n)) > 0 {
		return fs.ErrExist
	}
	d.apply(n, binding{at, none})
	return nil
}

// SyncDir implements disk.FS.
func (d *Disk) SyncDir(name string) error {
	return d.on("sync", name, true, func(_ link, n int) error {
		d.syncDir(n)
		return nil
	})
}

// Rename implements disk.FS.
func (d *Disk) Rename(from, to string) error { return d.move("rename", from, to) }

// RenameNew implements disk.FS.
func (d *Disk) RenameNew(from, to string) error { return d.move("noreplace", from, to) }

// Link implements disk.FS.
func (d *Disk) Link(from, to string) error { return d.move("link", from, to) }

// Exchange implements disk.FS.
func (d *Disk) Exchange(a, b string) error { return d.move("exchange", a, b) }

func (d *Disk) move(kind, from, to string) error {
	return d.call(kind, to, true, func() error {
		src, n, err1 := d.existing(from)
		dst, other, err2 := d.locate(to)
		switch {
		case err1 != nil || err2 != nil:
			return cmp.Or(err1, err2)
		case kind == "exchange" && other == none:
			return fs.ErrNotExist
		case kind == "exchange":
			d.apply(none, binding{src, other}, binding{dst, n})
		case kind != "rename" && other != none:
			return fs.ErrExist
		case kind == "link":
			d.apply(none, binding{dst, n})
		default:
			d.apply(none, binding{src, none}, binding{dst, n})
		}
		return nil
	})
}

// Lock implements disk.FS. With one goroutine there is nobody to wait for.
func (d *Disk) Lock(_ context.Context, name string, exclusive bool) (func(), error) {
	if exclusive {
		return func() {}, d.Touch(name)
	}
	_, err := d.Lstat(name)
	return func() {}, err
}
