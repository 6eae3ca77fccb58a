package git

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A Move takes the user's branch and files from one commit to another.
//
// git writes the files that differ between From and Code. The caller writes the rest, which are the plan's,
// and that write is the commit point: a move that is cut off is finished if it was made, and undone if not.
type Move struct {
	Branch string `json:"branch"`
	From   string `json:"from"`
	Code   string `json:"code"`
	To     string `json:"to"`
	// Witness is what the caller needs to tell later whether it has written. With none, a move that is cut off is undone.
	Witness string `json:"witness,omitempty"`
	// Spent is a ref to delete once the branch has moved.
	Spent  string `json:"spent,omitempty"`
	Reason string `json:"reason"`
}

// ErrElsewhere means that the user's checkout is no longer at the commit that a move starts from.
var ErrElsewhere = errors.New("the branch has moved")

// An InTheWay error lists the uncommitted work that a move would overwrite.
type InTheWay []string

func (paths InTheWay) Error() string {
	return "uncommitted work is in the way: " + strings.Join(paths, ", ")
}

// MustBeClear returns an InTheWay error if any of the paths that would change has uncommitted work.
func (r *Repo) MustBeClear(ctx context.Context, from string, deltas []Delta) error {
	if len(deltas) == 0 {
		return nil
	}
	var paths []string
	var blocked InTheWay
	leaving := map[string]bool{}
	for _, d := range deltas {
		paths, leaving[d.Path] = append(paths, d.Path), !d.New.Exists()
	}
	for _, d := range deltas {
		// git would overwrite a file that it ignores.
		if !d.Old.Exists() && r.occupied(d.Path, leaving) {
			blocked = append(blocked, d.Path)
		}
	}
	for _, staged := range []bool{false, true} {
		changes, err := r.Changed(ctx, from, staged, paths)
		if err != nil {
			return err
		}
		for _, c := range changes {
			blocked = append(blocked, c.Path)
		}
	}
	hidden, err := r.hiddenEdits(ctx, paths)
	blocked = append(blocked, hidden...)
	if slices.Sort(blocked); blocked != nil {
		return slices.Compact(blocked)
	}
	return err
}

// hiddenEdits returns the paths that are edited, and that git was told to skip or to assume unchanged.
func (r *Repo) hiddenEdits(ctx context.Context, paths []string) (edited []string, err error) {
	out, err := r.output(ctx, withPaths([]string{"ls-files", "-v", "--stage", "-z"}, narrow(paths)...)...)
	for entry := range strings.SplitSeq(out, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(about) // tag, mode, id, stage
		if len(fields) != 4 || fields[0] == "H" || !isRegular(fields[1]) || !slices.Contains(paths, path) || !exists(filepath.Join(r.Top, filepath.FromSlash(path))) {
			continue
		}
		if id, _ := r.output(ctx, "hash-object", "--", path); strings.TrimSpace(id) != fields[2] {
			edited = append(edited, path)
		}
	}
	return edited, err
}

// occupied reports whether a new file at path would displace one that is not leaving: there, below it, or on the way to it.
func (r *Repo) occupied(path string, leaving map[string]bool) (found bool) {
	for at := filepath.Dir(filepath.FromSlash(path)); at != "."; at = filepath.Dir(at) {
		if info, err := os.Lstat(filepath.Join(r.Top, at)); err == nil && !info.IsDir() {
			return !leaving[filepath.ToSlash(at)]
		}
	}
	_ = filepath.WalkDir(filepath.Join(r.Top, filepath.FromSlash(path)), func(name string, e os.DirEntry, _ error) error {
		if rel, _ := filepath.Rel(r.Top, name); e != nil && !e.IsDir() && !leaving[filepath.ToSlash(rel)] {
			found = true
			return filepath.SkipAll
		}
		return nil
	})
	return found
}

func (r *Repo) intentPath() string {
	id := BlobID([]byte(r.Prefix))
	return filepath.Join(r.GitDir, "flow", "move-"+hex.EncodeToString(id[:6])+".json")
}

// lockMoves is for the runs of other plans in the same checkout.
func (r *Repo) lockMoves(ctx context.Context) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(r.GitDir, "flow", "move.lock"), flock.SetPermissions(0o666))
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o777); err != nil {
		return nil, err
	}
	_, err := lock.TryLockContext(ctx, 5*time.Millisecond)
	return lock, err
}

// Move makes a move, calling write between git's files and the branch. It overwrites no uncommitted work.
func (r *Repo) Move(ctx context.Context, m Move, write func() error) error {
	lock, err := r.lockMoves(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	ctx = context.WithoutCancel(ctx)
	if tip, branch, err := r.Tip(ctx); err != nil || tip != m.From || branch != m.Branch {
		return cmp.Or(err, ErrElsewhere)
	}
	deltas, err := r.Between(ctx, m.From, m.Code)
	if err == nil {
		err = r.MustBeClear(ctx, m.From, deltas)
	}
	if err == nil {
		err = r.awaitIndex()
	}
	if err == nil {
		err = r.declare(m)
	}
	if err != nil {
		return err
	}
	if len(deltas) > 0 {
		// read-tree takes a file that was only touched for one that was edited.
		_, _ = r.write(ctx, "", "update-index", "-q", "--refresh")
		_, err = r.write(ctx, "", "read-tree", "-m", "-u", m.From, m.Code)
	}
	if err == nil {
		err = write()
	}
	if err != nil {
		return cmp.Or(r.undo(ctx, m), err)
	}
	return r.conclude(ctx, m, deltas, false)
}

// ErrLocked means that another git holds the index.
var ErrLocked = errors.New("another git command holds the index")

// Locked reports whether a git holds the index.
func (r *Repo) Locked() bool { return exists(filepath.Join(r.GitDir, "index.lock")) }

// awaitIndex outwaits an editor that refreshes the index.
func (r *Repo) awaitIndex() error {
	for start := time.Now(); r.Locked(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 2*time.Second {
			return ErrLocked
		}
	}
	return nil
}

// declare makes the move durable before any of it is made. One that is torn was never begun.
func (r *Repo) declare(m Move) error {
	data, _ := json.Marshal(m) // plain strings
	if err := os.WriteFile(r.intentPath(), data, 0o666); err != nil {
		return err
	}
	syncFile(r.intentPath())
	syncFile(filepath.Dir(r.intentPath()))
	return nil
}

// syncFile does what it can: not every system syncs a folder, or a file that is open only for reading.
func syncFile(name string) {
	if f, err := os.Open(name); err == nil {
		_ = f.Sync()
		f.Close()
	}
}

func (r *Repo) conclude(ctx context.Context, m Move, deltas []Delta, moved bool) error {
	for _, d := range deltas {
		if d.New.Regular() {
			syncFile(filepath.Join(r.Top, filepath.FromSlash(d.Path)))
		}
	}
	rest, err := r.Between(ctx, m.Code, m.To)
	blobs := map[string]Blob{}
	for _, d := range rest {
		blobs[d.Path] = d.New
	}
	if err == nil {
		_ = r.awaitIndex() // git says so itself if it is still held
		err = r.stage(ctx, blobs)
	}
	if err == nil && !moved && m.To != m.From {
		_, err = r.write(ctx, "", "update-ref", "-m", m.Reason, m.Branch, m.To, m.From)
	}
	if err == nil && m.Spent != "" {
		err = r.SetRef(ctx, m.Spent, "")
	}
	if err != nil {
		return err
	}
	return os.Remove(r.intentPath())
}
