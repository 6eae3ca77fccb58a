// Package atomicfile writes a file under a temporary name and then renames it, so that a reader
// finds the old file or the new one, and never a part. renameio does the same, but not on Windows.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Write replaces path with a file of mode 0666, less the umask. A symbolic link there is
// replaced, not followed. It does not sync, so a power cut may leave the file empty.
func Write(path string, data []byte) error {
	return replace(path, 0o666, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}

// WriteSynced is Write for a file that a power cut must not empty. The file gets exactly this mode.
func WriteSynced(path string, data []byte, mode fs.FileMode) error {
	return replace(path, 0o600, func(f *os.File) error {
		_, err := f.Write(data)
		return errors.Join(err, f.Chmod(mode), f.Sync())
	})
}

func replace(path string, perm fs.FileMode, fill func(*os.File) error) error {
	temp := filepath.Join(filepath.Dir(path), ".flow-"+rand.Text()[:12])
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if err = errors.Join(fill(f), f.Close()); err == nil {
		err = whileBusy(func() error { return os.Rename(temp, path) })
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}

// Read is os.ReadFile for a file that Write may be replacing.
func Read(path string) (data []byte, err error) {
	err = whileBusy(func() error {
		data, err = os.ReadFile(path)
		return err
	})
	return data, err
}

// whileBusy retries on Windows, where a reader and a rename make each other fail.
func whileBusy(op func() error) error {
	err := op()
	for tries := 0; runtime.GOOS == "windows" && tries < 100 && err != nil && !errors.Is(err, fs.ErrNotExist); tries++ {
		time.Sleep(5 * time.Millisecond)
		err = op()
	}
	return err
}
