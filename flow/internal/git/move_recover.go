package git

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Recover finishes or undoes a move that was cut off. written says whether the caller's write was made.
func (r *Repo) Recover(ctx context.Context, written func(witness string) (bool, error)) error {
	info, err := os.Stat(r.intentPath())
	if err != nil {
		return nil //nolint:nilerr // no move was under way
	}
	lock, err := r.lockMoves(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	var m Move
	if data, _ := os.ReadFile(r.intentPath()); json.Unmarshal(data, &m) != nil {
		return os.Remove(r.intentPath())
	}
	ctx = context.WithoutCancel(ctx)
	for _, name := range []string{"index", "HEAD"} {
		removeDeadLock(filepath.Join(r.GitDir, name), info.ModTime())
	}
	for _, name := range []string{m.Branch, m.Spent, "packed-refs"} {
		removeDeadLock(filepath.Join(r.CommonDir, filepath.FromSlash(name)), info.ModTime())
	}
	made := false
	tip, branch, err := r.Tip(ctx)
	if err == nil && m.Witness != "" {
		made, err = written(m.Witness)
	}
	switch moved := tip == m.To && m.To != m.From; {
	case err != nil:
		return err
	case branch != m.Branch || tip != m.From && !moved:
		// The user has gone on from there, and what is in the checkout is theirs.
		return os.Remove(r.intentPath())
	case moved || made:
		deltas, err := r.restore(ctx, m.From, m.Code)
		if err != nil {
			return err
		}
		return r.conclude(ctx, m, deltas, moved)
	}
	return r.undo(ctx, m)
}

// ReleaseRef removes the lock that a killed git left on a ref which only flow writes.
func (r *Repo) ReleaseRef(ref string) {
	_ = os.Remove(filepath.Join(r.CommonDir, filepath.FromSlash(ref)) + ".lock")
}

// removeDeadLock removes a file's lock if it was taken during the move, and its git has had time to end.
func removeDeadLock(name string, began time.Time) {
	const patience, longest = time.Second, time.Minute
	for {
		info, err := os.Stat(name + ".lock")
		if err != nil || info.ModTime().Before(began) || info.ModTime().After(began.Add(longest)) {
			return
		}
		if time.Since(info.ModTime()).Abs() > patience {
			_ = os.Remove(name + ".lock")
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (r *Repo) undo(ctx context.Context, m Move) error {
	if _, err := r.restore(ctx, m.Code, m.From); err != nil {
		return err
	}
	return os.Remove(r.intentPath())
}

// restore takes the files and the index from anywhere between two trees to the second. A file with bytes
// that neither tree accounts for was edited since, and is left as it is.
func (r *Repo) restore(ctx context.Context, from, to string) ([]Delta, error) {
	deltas, err := r.Between(ctx, from, to)
	if err != nil {
		return nil, err
	}
	blobs := map[string]Blob{}
	var rewrite strings.Builder
	for _, d := range deltas {
		blobs[d.Path] = d.New
		switch name := filepath.Join(r.Top, filepath.FromSlash(d.Path)); {
		case !r.halfMoved(ctx, d):
		case d.New.Exists():
			rewrite.WriteString(d.Path + "\x00")
		default:
			// Folders go with their last file, as in git.
			for os.Remove(name) == nil && filepath.Dir(name) != r.Top {
				name = filepath.Dir(name)
			}
		}
	}
	if err := r.stage(ctx, blobs); err != nil || rewrite.Len() == 0 {
		return deltas, err
	}
	_, err = r.write(ctx, rewrite.String(), "checkout-index", "--force", "--index", "-z", "--stdin")
	return deltas, err
}

// halfMoved reports whether a path holds nothing, its old version, or only the start of either version.
func (r *Repo) halfMoved(ctx context.Context, d Delta) bool {
	name := filepath.Join(r.Top, filepath.FromSlash(d.Path))
	id, mode := r.hashFile(name)
	if id == "" {
		return !exists(name)
	}
	if isRegular(mode) && id != d.Old.OID && id != d.New.OID {
		out, _ := r.output(ctx, "hash-object", "--", d.Path)
		id = strings.TrimSpace(out)
	}
	if id == d.New.OID || id == d.Old.OID {
		return id == d.Old.OID
	}
	data, err := os.ReadFile(name)
	// git writes in blocks, so a file that a person has merely shortened is unlikely to pass for one that was cut off.
	if err != nil || len(data)%4096 != 0 {
		return false
	}
	for _, blob := range []Blob{d.Old, d.New} {
		if whole, err := r.Blobs(ctx, []string{blob.OID}); blob.Regular() && err == nil && bytes.HasPrefix(whole[0], data) {
			return true
		}
	}
	return false
}
