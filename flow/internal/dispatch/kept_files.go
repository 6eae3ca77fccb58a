package dispatch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/words"
)

// evidenceVariable names the folder in which a role leaves files for a person, such as screenshots.
const evidenceVariable = "FLOW_EVIDENCE"

// A keepLimit bounds the files that are kept of one turn, and the turns that are kept in all.
type keepLimit struct {
	files, turns          int
	turnBytes, totalBytes int64
}

var keptFiles = keepLimit{files: 50, turns: 1000, turnBytes: 100 << 20, totalBytes: 1 << 30}

// keepFiles moves what a role left in the folder from to the run's records, and makes room by removing the oldest there.
// The paths are relative to the plan's folder. leftOut is a sentence on what was not kept, or "".
func (r *run) keepFiles(from, key string) (paths []string, leftOut string) {
	defer os.RemoveAll(from)
	names, leftOut := keptFiles.keep(from, r.agent.RunPath("evidence"), key)
	for _, name := range names {
		paths = append(paths, ".flow/run/evidence/"+name)
	}
	return paths, leftOut
}

// keep copies into a new folder under store, and returns paths relative to store.
func (l keepLimit) keep(from, store, key string) (kept []string, leftOut string) {
	// A role that replaced the folder with a link must not have what that leads to kept.
	if info, err := os.Lstat(from); err != nil {
		return nil, ""
	} else if !info.IsDir() {
		return nil, "nothing of $" + evidenceVariable + " was kept, since it is no longer a folder"
	}
	turn := time.Now().UTC().Format("20060102T150405.000") + "-" + words.RandomID(4) + "-" + plainName(key)
	left := map[string][]string{}
	room, seen, taken := l.turnBytes, 0, map[string]bool{}
	_ = fs.WalkDir(os.DirFS(from), ".", func(name string, d fs.DirEntry, err error) error {
		why, safe := "", unusedName(name, taken)
		switch seen++; {
		case seen > 20*l.files || len(kept) == l.files && err == nil && !d.IsDir():
			left[fmt.Sprintf("only %d files are kept", l.files)] = []string{safe + " and all after it"}
			return fs.SkipAll
		case err != nil:
			why = "unreadable"
		case d.IsDir():
		case !d.Type().IsRegular():
			why = "not a plain file"
		default:
			switch size, err := copyAtMost(filepath.Join(from, name), filepath.Join(store, turn, safe), room); {
			case errors.Is(err, errNoRoom):
				why = fmt.Sprintf("past the limit of %d MiB", l.turnBytes>>20)
			case err != nil:
				why = "could not be copied"
			default:
				room, kept, taken[strings.ToLower(safe)] = room-size, append(kept, turn+"/"+safe), true
			}
		}
		if why != "" {
			left[why] = append(left[why], safe)
		}
		return nil
	})
	if kept != nil {
		l.prune(store)
	}
	var parts []string
	for why, names := range left {
		parts = append(parts, words.List(names)+" ("+why+")")
	}
	if slices.Sort(parts); parts != nil {
		leftOut = "of the files in $" + evidenceVariable + ", these were not kept: " + strings.Join(parts, "; ")
	}
	return kept, leftOut
}

// unusedName flattens a path into a name that is safe to print, to paste into a shell, and to write on any system.
func unusedName(name string, taken map[string]bool) string {
	ext := path.Ext(name)
	if len(ext) > 10 || ext != "."+words.Slug(strings.TrimPrefix(ext, ".")) || ext == "." {
		ext = ""
	}
	stem := plainName(strings.TrimSuffix(name, ext))
	name = stem + ext
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, ext)
	}
	return name
}

func plainName(text string) string {
	name := words.Slug(text)
	return cmp.Or(strings.Trim(strings.ToValidUTF8(name[max(len(name)-80, 0):], ""), "-"), "file")
}

var errNoRoom = errors.New("no room")

// copyAtMost copies, since the two may be on different disks, and since a hard link would go on changing with its original.
func copyAtMost(from, to string, most int64) (size int64, err error) {
	if info, err := os.Lstat(from); err != nil {
		return 0, err
	} else if info.Size() > most {
		return 0, errNoRoom
	}
	in, err := os.Open(from)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return 0, err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err = io.Copy(out, io.LimitReader(in, most))
	if err = cmp.Or(err, out.Close()); err != nil {
		_ = os.Remove(to)
	}
	return size, err
}

// prune removes the oldest turns, whose names sort first.
func (l keepLimit) prune(store string) {
	turns, _ := os.ReadDir(store)
	slices.Reverse(turns)
	var total int64
	for i, turn := range turns {
		files, _ := os.ReadDir(filepath.Join(store, turn.Name()))
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				total += info.Size()
			}
		}
		if i >= l.turns || total > l.totalBytes {
			_ = os.RemoveAll(filepath.Join(store, turn.Name()))
		}
	}
}
