package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// An InTheWay error lists the uncommitted work that a move would overwrite.
type InTheWay []string

func (paths InTheWay) Error() string {
	return "uncommitted work is in the way: " + strings.Join(paths, ", ")
}

// occupied reports whether a new file at path would displace one that is not leaving: there, below it, or on the way to it.
func (r *Repo) occupied(path string, leaving map[string]bool) (found bool) {
	for at := filepath.Dir(filepath.FromSlash(path)); at != "."; at = filepath.Dir(at) {
		if info, err := os.Lstat(filepath.Join(r.Top, at)); err == nil && !info.IsDir() {
			return !leaving[filepath.ToSlash(at)]
		}
	}
	_ = filepath.WalkDir(r.path(path), func(name string, e os.DirEntry, _ error) error {
		if rel, _ := filepath.Rel(r.Top, name); e != nil && !e.IsDir() && !leaving[filepath.ToSlash(rel)] {
			found = true
			return filepath.SkipAll
		}
		return nil
	})
	return found
}

// An indexEntry is what the index has at a path. The zero value is for a path that it lacks.
type indexEntry struct {
	Blob
	// sparse is set for a file that git was told to leave out of the work tree.
	sparse, unmerged bool
}

func (e indexEntry) is(b Blob) bool { return e.Blob == b || !e.Exists() && !b.Exists() }

// indexed returns the index's entries for the paths that change.
func (r *Repo) indexed(ctx context.Context, deltas []Delta) (map[string]indexEntry, error) {
	if len(deltas) == 0 {
		return nil, nil
	}
	paths := make([]string, len(deltas))
	for i, d := range deltas {
		paths[i] = d.Path
	}
	return r.indexEntries(ctx, narrow(paths)...)
}

// indexEntries returns what the index has at or below these paths, or all of it.
func (r *Repo) indexEntries(ctx context.Context, paths ...string) (map[string]indexEntry, error) {
	entries := map[string]indexEntry{}
	out, err := r.output(ctx, withPaths([]string{"ls-files", "-t", "--stage", "-z"}, paths...)...)
	for record := range strings.SplitSeq(out, "\x00") {
		about, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 4 { // tag, mode, id, stage
			entries[path] = indexEntry{Blob{fields[1], fields[2]}, fields[0] == "S", fields[3] != "0"}
		}
	}
	return entries, err
}

// ErrUnresolved means that the index has conflicts, as `git stash pop` can leave with no merge under way. git then writes no file.
var ErrUnresolved = errors.New("the checkout has conflicts that are not resolved")

// MustBeResolved returns ErrUnresolved, or nil.
func (r *Repo) MustBeResolved(ctx context.Context) error {
	if unmerged, _ := r.output(ctx, "ls-files", "--unmerged"); unmerged != "" { // a git that fails has a cause of its own
		return ErrUnresolved
	}
	return nil
}

// MustBeClear returns an InTheWay error if any of the paths that would change has uncommitted work.
func (r *Repo) MustBeClear(ctx context.Context, deltas []Delta) error {
	staged, err := r.indexed(ctx, deltas)
	if err != nil {
		return err
	}
	if blocked := r.inTheWay(ctx, deltas, staged); blocked != nil {
		return blocked
	}
	return nil
}

// inTheWay reads the files itself, since git would overwrite one that it ignores or was told to assume unchanged.
func (r *Repo) inTheWay(ctx context.Context, deltas []Delta, staged map[string]indexEntry) (blocked InTheWay) {
	leaving := map[string]bool{}
	for _, d := range deltas {
		leaving[d.Path] = !d.New.Exists()
	}
	for _, d := range deltas {
		var free bool
		switch entry := staged[d.Path]; {
		case entry.unmerged || !entry.is(d.Old):
		case !d.Old.Exists():
			free = !r.occupied(d.Path, leaving)
		case d.Old.submodule():
			// git leaves its files alone, unless a file takes its place: then it deletes them all.
			free = !d.New.Exists() || d.New.submodule() || !r.occupied(d.Path, nil)
		case !exists(r.path(d.Path)):
			free = entry.sparse
		default:
			free = r.blobOnDisk(ctx, d) == d.Old.OID && (!d.Old.Regular() || r.modeOnDisk(ctx, d.Path, d.Old.Mode) == d.Old.Mode)
		}
		if !free {
			blocked = append(blocked, d.Path)
		}
	}
	return blocked
}

// blobOnDisk returns the id that git would give the file at a changed path, or "" if no file is there.
func (r *Repo) blobOnDisk(ctx context.Context, d Delta) string {
	id, mode := r.hashFile(r.path(d.Path))
	if isRegular(mode) && id != d.Old.OID && id != d.New.OID {
		out, _ := r.output(ctx, "hash-object", "--", d.Path) // with filters and line ends
		id = strings.TrimSpace(out)
	}
	return id
}

// modeOnDisk returns the mode that git would give a plain file, whose mode so far is was.
func (r *Repo) modeOnDisk(ctx context.Context, path, was string) string {
	mode := "100644"
	if info, err := os.Lstat(r.path(path)); err == nil && info.Mode()&0o100 != 0 {
		mode = "100755"
	}
	if mode != was {
		if trusted, _ := r.output(ctx, "config", "--type=bool", "core.fileMode"); trusted == "false\n" {
			return was
		}
	}
	return mode
}
