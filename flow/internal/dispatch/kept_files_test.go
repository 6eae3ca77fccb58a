//go:build unix

package dispatch

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func leave(t *testing.T, sizes map[string]int64) string {
	dir := t.TempDir()
	for name, size := range sizes {
		name = filepath.Join(dir, name)
		for _, err := range []error{os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, nil, 0o600), os.Truncate(name, size)} {
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	return dir
}

func TestOnlyPlainFilesWithinTheLimitsAreKept(t *testing.T) {
	from, store := leave(t, map[string]int64{"a b.png": 3, "a/b.png": 4, "film.mp4": 8 << 30, "z\x1b[2J.txt": 1}), t.TempDir()
	for _, err := range []error{syscall.Mkfifo(filepath.Join(from, "pipe"), 0o600), os.Symlink(leave(t, map[string]int64{"private": 1}), filepath.Join(from, "link"))} {
		if err != nil {
			t.Fatal(err)
		}
	}
	kept, leftOut := keptFiles.keep(from, store, "ui/zoom")
	var got []string
	for _, name := range kept {
		info, err := os.Stat(filepath.Join(store, name))
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(path.Base(name), " ", info.Size()))
	}
	if want := []string{"a-b.png 4", "a-b-2.png 3", "z-2J.txt 1"}; !slices.Equal(got, want) {
		t.Errorf("kept %q, want %q", got, want)
	}
	if !strings.HasSuffix(leftOut, "film.mp4 (past the limit of 100 MiB); link, pipe (not a plain file)") {
		t.Errorf("left out: %s", leftOut)
	}
	if kept, leftOut := keptFiles.keep(filepath.Join(from, "link"), store, "a"); kept != nil || leftOut == "" {
		t.Errorf("a link in place of the folder gave %q and %q", kept, leftOut)
	}
}

func TestTheOldestKeptFilesMakeRoom(t *testing.T) {
	from := leave(t, map[string]int64{"1": 10, "2": 10, "3": 10, "4": 10})
	for _, limit := range []keepLimit{{files: 2, turns: 2, turnBytes: 99, totalBytes: 999}, {files: 2, turns: 9, turnBytes: 99, totalBytes: 45}} {
		store := t.TempDir()
		for _, key := range []string{"old", "mid", "new"} {
			if kept, leftOut := limit.keep(from, store, key); len(kept) != 2 || !strings.Contains(leftOut, "3 and all after it") {
				t.Errorf("kept %q; %s", kept, leftOut)
			}
			time.Sleep(2 * time.Millisecond) // the folders are named by the millisecond
		}
		if turns, _ := os.ReadDir(store); len(turns) != 2 || !strings.HasSuffix(turns[0].Name(), "-mid") {
			t.Errorf("%+v left %v", limit, turns)
		}
	}
}
