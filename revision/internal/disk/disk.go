// Package disk is the little that the store asks of a file system, so that
// tests can put a simulated one in its place.
package disk

import (
	"context"
	"errors"
	"io"
	"io/fs"
)

// FS is a folder tree. Names are slash-separated and relative to its root.
// No method follows a symlink in the last element of a name, and no change to
// a folder is durable before SyncDir.
type FS interface {
	Lstat(name string) (fs.FileInfo, error)
	// ReadDir lists a folder, sorted by name.
	ReadDir(name string) ([]fs.DirEntry, error)
	// Open opens a regular file; anything else is ErrIrregular.
	Open(name string) (Reader, error)
	// SameFile reports whether two results of Lstat are links to one file.
	SameFile(a, b fs.FileInfo) bool

	// Replace writes a temporary file beside name, syncs it and renames it to
	// name. With a nil mode the file gets 0666 less the umask.
	Replace(name string, data []byte, mode *fs.FileMode) error
	// Append creates the file if need be, cuts it to offset, adds data and syncs it.
	Append(name string, offset int64, data []byte) error
	// Touch creates an empty file unless there is one.
	Touch(name string) error
	Mkdir(name string) error
	// Remove removes a file, and RemoveDir an empty folder but never a file.
	Remove(name string) error
	RemoveDir(name string) error
	SyncDir(name string) error

	Rename(from, to string) error
	// RenameNew and Link fail with fs.ErrExist rather than overwrite. They and
	// Exchange give errors.ErrUnsupported where the file system lacks them.
	RenameNew(from, to string) error
	Link(from, to string) error
	Exchange(a, b string) error

	// Lock waits for a lock on the file until ctx ends. Only an exclusive lock
	// creates the file. If it is missing, or was deleted during the wait, the
	// error is fs.ErrNotExist.
	Lock(ctx context.Context, name string, exclusive bool) (unlock func(), err error)
}

// Reader is an open file. Size is its length when it was opened.
type Reader interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// ErrIrregular reports a symlink, folder or device where a file should be.
var ErrIrregular = errors.New("not a regular file")

// ReadFile returns the bytes of a regular file.
func ReadFile(d FS, name string) ([]byte, error) {
	r, err := d.Open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := make([]byte, r.Size())
	n, err := r.ReadAt(data, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return data[:n], nil
}
