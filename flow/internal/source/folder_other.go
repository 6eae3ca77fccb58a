//go:build !unix

package source

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Without a change time nothing is cached, since a modification time can be put back.
const hasChangeTime = false

type folder struct{ dir string }

func openFolder(dir string) (folder, error) { return folder{dir}, nil }

func (folder) close() {}

func (f folder) lstat(file string) (stat, error) {
	info, err := os.Lstat(filepath.Join(f.dir, file))
	if err != nil {
		return stat{}, err
	}
	s := stat{size: info.Size()}
	switch {
	case info.IsDir():
		s.irregular = aFolder
	case info.Mode()&fs.ModeSymlink != 0:
		s.irregular = aSymlink
	case !info.Mode().IsRegular():
		s.irregular = aDevice
	}
	return s, nil
}

func (f folder) read(file string, size int64) ([]byte, error) {
	r, err := os.Open(filepath.Join(f.dir, file))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return readAll(r, size)
}
