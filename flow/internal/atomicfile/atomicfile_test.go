package atomicfile

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

func TestAReaderNeverFindsPartOfAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var writers sync.WaitGroup
	for _, letter := range []string{"a", "b", "c"} {
		writers.Go(func() {
			const size = 64 << 10
			for range 50 {
				if err := Write(path, bytes.Repeat([]byte(letter), size)); err != nil {
					t.Error(err)
				}
				if data, err := Read(path); err != nil || len(data) != size || bytes.Count(data, data[:1]) != size {
					t.Errorf("read a mixed or short file of %d bytes: %v", len(data), err)
				}
			}
		})
	}
	writers.Wait()
}

func TestAFailedWriteLeavesNoTemporaryFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.MkdirAll(filepath.Join(dir, "folder", "inner"), 0o777); err != nil {
		t.Fatal(err)
	}
	err := Write(filepath.Join(dir, "folder"), []byte("x"))
	if left, _ := os.ReadDir(dir); err == nil || len(left) != 1 {
		t.Errorf("got %v, and left %v", err, left)
	}
}

func TestALinkIsReplacedByAFileOfTheGivenMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("symbolic links need a privilege")
	}
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink("target", link); err != nil {
		t.Fatal(err)
	}
	if err := WriteSynced(link, []byte("x"), 0o777); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Lstat(link); err != nil || info.Mode() != 0o777 {
		t.Errorf("got %v, %v", info, err)
	}
}
