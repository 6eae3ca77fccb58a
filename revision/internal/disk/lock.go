package disk

import (
	"context"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// Lock implements FS.
func (d OS) Lock(ctx context.Context, name string, exclusive bool) (func(), error) {
	flag := os.O_RDONLY
	if exclusive {
		flag = os.O_RDWR | os.O_CREATE // NFS grants an exclusive lock only to a writer
	}
	l := flock.New(d.path(name), flock.SetFlag(flag|noFollow), flock.SetPermissions(0o666))
	try, wait := l.TryRLock, l.RLock
	if exclusive {
		try, wait = l.TryLock, l.Lock
	}
	unlock := func() { _ = l.Unlock() }

	got, err := try()
	if err == nil && !got {
		err = await(ctx, wait, unlock)
	}
	if err != nil {
		return nil, err
	}
	// A lock on a file that was deleted during the wait excludes nobody.
	held, err := l.Stat()
	if err == nil {
		var named fs.FileInfo
		if named, err = os.Lstat(l.Path()); err == nil && !os.SameFile(held, named) {
			err = &fs.PathError{Op: "lock", Path: l.Path(), Err: fs.ErrNotExist}
		}
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// await lets the kernel wake the waiter. That call cannot be cancelled, so a
// wait that ctx has ended gives the lock back as soon as it gets it.
func await(ctx context.Context, wait func() error, unlock func()) error {
	result := make(chan error)
	go func() {
		select {
		case result <- wait():
		case <-ctx.Done():
			unlock()
		}
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
