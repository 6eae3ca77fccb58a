//go:build unix

package source

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const hasChangeTime = true

// A folder looks paths up from an open descriptor, which spares the kernel the walk from the root.
type folder struct {
	fd  int
	dir string
}

// retry repeats a system call that a signal interrupted.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func openFolder(dir string) (folder, error) {
	f := folder{dir: dir}
	err := retry(func() (err error) {
		f.fd, err = unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		return err
	})
	return f, f.wrap("open", "", err)
}

func (f folder) close() { _ = unix.Close(f.fd) }

func (f folder) wrap(op, file string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: filepath.Join(f.dir, file), Err: err}
}

func (f folder) lstat(file string) (stat, error) {
	var st unix.Stat_t
	if err := retry(func() error { return unix.Fstatat(f.fd, file, &st, unix.AT_SYMLINK_NOFOLLOW) }); err != nil {
		return stat{}, f.wrap("lstat", file, err)
	}
	s := stat{size: st.Size, inode: int64(st.Ino), modified: st.Mtim.Nano(), changed: st.Ctim.Nano()}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		s.irregular = aFolder
	case unix.S_IFLNK:
		s.irregular = aSymlink
	default:
		s.irregular = aDevice
	}
	return s, nil
}

func (f folder) read(file string, size int64) ([]byte, error) {
	var fd int
	err := retry(func() (err error) {
		fd, err = unix.Openat(f.fd, file, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return nil, f.wrap("open", file, err)
	}
	defer func() { _ = unix.Close(fd) }()
	data, err := readAll(descriptor(fd), size)
	return data, f.wrap("read", file, err)
}

// A descriptor reads without the system calls that os.File spends on polling.
type descriptor int

func (fd descriptor) Read(p []byte) (n int, err error) {
	err = retry(func() (err error) {
		n, err = unix.Read(int(fd), p)
		return err
	})
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}
