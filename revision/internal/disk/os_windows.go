package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/windows"
)

const noFollow = 0

func openNoFollow(path string, flag int) (*os.File, error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, irregular(path)
	}
	return os.OpenFile(path, flag, 0o666)
}

// Replace implements FS.
func (d OS) Replace(name string, data []byte, mode *fs.FileMode) error {
	path := d.path(name)
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && mode != nil {
		err = f.Chmod(*mode)
	}
	if err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = move(f.Name(), path, windows.MOVEFILE_REPLACE_EXISTING)
	}
	if err != nil {
		os.Remove(f.Name())
	}
	return err
}

// SyncDir implements FS. Windows has no such call; every move is written through instead.
func (OS) SyncDir(string) error { return nil }

// RemoveDir implements FS.
func (d OS) RemoveDir(name string) error {
	p, err := widePath(d.path(name))
	if err == nil {
		err = windows.RemoveDirectory(p)
	}
	if err != nil {
		return &fs.PathError{Op: "rmdir", Path: d.path(name), Err: err}
	}
	return nil
}

// Rename implements FS.
func (d OS) Rename(from, to string) error {
	return move(d.path(from), d.path(to), windows.MOVEFILE_REPLACE_EXISTING)
}

// RenameNew implements FS.
func (d OS) RenameNew(from, to string) error { return move(d.path(from), d.path(to), 0) }

// Link implements FS.
func (d OS) Link(from, to string) error { return os.Link(d.path(from), d.path(to)) }

// Exchange implements FS.
func (OS) Exchange(_, _ string) error { return errors.ErrUnsupported }

// move retries for a second, since virus scanners and indexers briefly hold new files open.
func move(from, to string, flags uint32) error {
	src, err1 := widePath(from)
	dst, err2 := widePath(to)
	if err := errors.Join(err1, err2); err != nil {
		return linkError("rename", from, to, err)
	}
	for wait := time.Millisecond; ; wait *= 2 {
		err := windows.MoveFileEx(src, dst, flags|windows.MOVEFILE_WRITE_THROUGH)
		busy := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
		if !busy || wait > time.Second {
			return linkError("rename", from, to, err)
		}
		time.Sleep(wait)
	}
}

// widePath gives the form of a path that may be longer than MAX_PATH.
func widePath(path string) (*uint16, error) {
	path, err := filepath.Abs(path)
	switch {
	case err != nil:
		return nil, err
	case strings.HasPrefix(path, `\\?\`), strings.HasPrefix(path, `\\.\`):
	case strings.HasPrefix(path, `\\`):
		path = `\\?\UNC` + path[1:]
	default:
		path = `\\?\` + path
	}
	return windows.UTF16PtrFromString(path)
}
