//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// Without O_NONBLOCK, opening a named pipe would wait for ever.
const noFollow = unix.O_NOFOLLOW | unix.O_NONBLOCK

func openNoFollow(path string, flag int) (*os.File, error) {
	f, err := os.OpenFile(path, flag|noFollow, 0o666)
	if errors.Is(err, unix.ELOOP) {
		return nil, irregular(path)
	}
	return f, err
}

// Replace implements FS.
func (d OS) Replace(name string, data []byte, mode *fs.FileMode) error {
	perm := renameio.WithPermissions(0o666)
	if mode != nil {
		perm = renameio.WithStaticPermissions(*mode)
	}
	path := d.path(name)
	f, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), perm)
	if err != nil {
		return err
	}
	defer func() { _ = f.Cleanup() }()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}

// SyncDir implements FS.
func (d OS) SyncDir(name string) error {
	f, err := os.OpenFile(d.path(name), os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	// Some network and FUSE file systems have no way to sync a folder.
	if err := unsupported(f.Sync()); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// RemoveDir implements FS.
func (d OS) RemoveDir(name string) error {
	if err := unix.Rmdir(d.path(name)); err != nil {
		return &fs.PathError{Op: "rmdir", Path: d.path(name), Err: err}
	}
	return nil
}

// Rename implements FS.
func (d OS) Rename(from, to string) error { return os.Rename(d.path(from), d.path(to)) }

// Link implements FS.
func (d OS) Link(from, to string) error {
	err := os.Link(d.path(from), d.path(to))
	if errors.Is(err, unix.EPERM) { // how Linux says that a file system has no hard links
		return errors.ErrUnsupported
	}
	return err
}

// unsupported reads EINVAL as file systems mean it when they do not know a flag.
func unsupported(err error) error {
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	return err
}
