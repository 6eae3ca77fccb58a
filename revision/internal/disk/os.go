package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// OS is the real file system below the folder that it names.
type OS string

func (d OS) path(name string) string { return filepath.Join(string(d), filepath.FromSlash(name)) }

// Lstat implements FS.
func (d OS) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(d.path(name)) }

// ReadDir implements FS.
func (d OS) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(d.path(name)) }

// SameFile implements FS.
func (OS) SameFile(a, b fs.FileInfo) bool { return os.SameFile(a, b) }

// Mkdir implements FS.
func (d OS) Mkdir(name string) error { return os.Mkdir(d.path(name), 0o777) }

// Remove implements FS.
func (d OS) Remove(name string) error { return os.Remove(d.path(name)) }

type reader struct {
	*os.File
	size int64
}

func (r reader) Size() int64 { return r.size }

// Open implements FS.
func (d OS) Open(name string) (Reader, error) {
	r, err := d.open(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (d OS) open(name string, flag int) (reader, error) {
	f, err := openNoFollow(d.path(name), flag)
	if err != nil {
		return reader{}, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = irregular(f.Name())
	}
	if err != nil {
		f.Close()
		return reader{}, err
	}
	return reader{f, info.Size()}, nil
}

func irregular(path string) error { return &fs.PathError{Op: "open", Path: path, Err: ErrIrregular} }

// Append implements FS.
func (d OS) Append(name string, offset int64, data []byte) error {
	f, err := d.open(name, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	if f.size != offset {
		err = f.Truncate(offset)
	}
	if err == nil {
		_, err = f.WriteAt(data, offset)
	}
	if err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// Touch implements FS.
func (d OS) Touch(name string) error {
	f, err := d.open(name, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	return f.Close()
}

func linkError(op, from, to string, err error) error {
	if err == nil {
		return nil
	}
	return &os.LinkError{Op: op, Old: from, New: to, Err: err}
}
