package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"

	"github.com/flow/flow/flow/internal/atomicfile"
)

// A hookFile is whatever has a hook's name: a file, a symbolic link or nothing.
type hookFile struct {
	path   string
	exists bool
	runs   bool
	mode   fs.FileMode
	link   string // the target, if it is a link
	text   string // the content, through any link
}

func readHook(path string) (hookFile, error) {
	f := hookFile{path: path}
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err != nil {
		return f, err
	}
	f.exists, f.runs, f.mode = true, executable(path), info.Mode()
	var data []byte
	switch {
	case f.mode.IsRegular():
		data, err = os.ReadFile(path)
	case f.mode&fs.ModeSymlink != 0:
		// A link is kept even if it leads nowhere on this branch.
		data, _ = os.ReadFile(path)
		f.link, err = os.Readlink(path)
	default:
		err = fmt.Errorf("%s is not a file; move it away and try again", path)
	}
	f.text = string(data)
	return f, err
}

// copyTo copies the hook to the place of other, and shelves what is there. That
// is a hook kept earlier, if some tool has since written over flow's script.
func (f hookFile) copyTo(other hookFile) error {
	if other.exists {
		if other.text == f.text && other.link == f.link && other.mode == f.mode {
			return nil
		}
		if err := other.shelve(); err != nil {
			return err
		}
	}
	if f.link != "" {
		return os.Symlink(f.link, other.path)
	}
	return atomicfile.WriteSynced(other.path, []byte(f.text), f.mode)
}

// shelve moves the hook to a numbered name, where nothing runs it.
func (f hookFile) shelve() error {
	for n := 1; ; n++ {
		if name := fmt.Sprintf("%s.%d", f.path, n); !exists(name) {
			return os.Rename(f.path, name)
		}
	}
}

func executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (runtime.GOOS == "windows" || info.Mode()&0o111 != 0)
}
