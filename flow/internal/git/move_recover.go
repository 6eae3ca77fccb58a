package git

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Recovery is the caller's part in finishing a move that was cut off.
type Recovery struct {
	// Written reports whether the write with this witness was made.
	Written func(witness string) (bool, error)
	// Write brings what the branch has changed in the plan's files into those files.
	Write func(Move, []Delta) error
}

// Recover finishes a move that was cut off if its commit is on the branch, and otherwise undoes it.
// It gives ErrLocked if it has to do either and someone else holds the index.
func (m *Mover) Recover(ctx context.Context, r Recovery) error {
	ctx = context.WithoutCancel(ctx)
	defer m.unlock()
	var move Move
	if data, err := os.ReadFile(m.intentPath()); err != nil {
		return nil //nolint:nilerr // no move was under way
	} else if json.Unmarshal(data, &move) != nil {
		return os.Remove(m.intentPath())
	}
	written, err := false, error(nil)
	if move.Witness != "" {
		if written, err = r.Written(move.Witness); err != nil {
			return err
		}
	}
	// While flow's lock has stood, git has let the user do nothing with the files that the move wrote.
	guarded := m.owns(m.lockPath("index"))
	m.removeDeadRefLocks(move)
	index, err := m.lockIndex()
	if err != nil {
		return err
	}
	if move.Version == 0 && written {
		if move, err = m.moveLate(ctx, move); err != nil {
			return err
		}
	}
	tip, _, err := m.Tip(ctx)
	if err != nil {
		return err
	}
	if !guarded {
		move.Staged = nil
	}
	// Otherwise the user has gone on from there, and what is in the checkout is theirs.
	if guarded || tip == move.From || tip == move.To {
		if _, err := m.follow(ctx, index, move, true); err != nil {
			return err
		}
	}
	moved := m.Contains(ctx, tip, move.To)
	if moved && !written {
		if err := m.writeLate(ctx, move, tip, r); err != nil {
			return err
		}
	}
	return m.finish(ctx, move, moved)
}

// writeLate has the caller write the plan's files of a move, as the branch has them now.
func (m *Mover) writeLate(ctx context.Context, move Move, tip string, r Recovery) error {
	_, rest, err := m.parts(ctx, move)
	if err != nil {
		return err
	}
	now, err := m.Between(ctx, move.From, tip)
	if err != nil {
		return err
	}
	return r.Write(move, slices.DeleteFunc(now, func(d Delta) bool {
		return !slices.ContainsFunc(rest, func(own Delta) bool { return own.Path == d.Path })
	}))
}

// moveLate puts on the branch a step that release 0.1.0 had finished in the plan. If the user has
// committed since, what those commits lack of the step goes on top of them.
func (m *Mover) moveLate(ctx context.Context, move Move) (Move, error) {
	tip, branch, err := m.Tip(ctx)
	if err != nil || branch != move.Branch || m.Contains(ctx, tip, move.To) || !m.Contains(ctx, tip, move.From) {
		return move, err
	}
	if tip != move.From {
		theirs, err := m.Between(ctx, move.From, tip)
		code, rest, partsErr := m.parts(ctx, move)
		message, messageErr := m.output(ctx, "log", "-1", "--format=%B", move.To, "--")
		if err := cmp.Or(err, partsErr, messageErr); err != nil {
			return move, err
		}
		lacking := func(deltas []Delta) map[string]Blob {
			blobs := map[string]Blob{}
			for _, d := range deltas {
				blobs[d.Path] = d.New
			}
			for _, d := range theirs {
				delete(blobs, d.Path)
			}
			return blobs
		}
		var tree string
		if move.From = tip; len(lacking(code))+len(lacking(rest)) == 0 {
			move.Code, move.To = tip, tip
			return move, nil
		}
		if move.Code, err = m.Amend(ctx, tip, lacking(code)); err == nil {
			tree, err = m.Amend(ctx, move.Code, lacking(rest))
		}
		if err == nil {
			move.To, err = m.Commit(ctx, tree, tip, message)
		}
		if err == nil {
			err = m.declare(move)
		}
		if err != nil {
			return move, err
		}
	}
	return move, m.moveBranch(ctx, move)
}

// restore takes the code and the next index from anywhere between a move's ends to one of them. A file or an
// entry that neither end accounts for was changed since by the user, and is left as it is.
func (m *Mover) restore(ctx context.Context, index *Repo, move Move, forward bool) error {
	code, rest, err := m.parts(ctx, move)
	if err == nil {
		err = m.copyIndex()
	}
	if err != nil {
		return err
	}
	all := slices.Concat(code, rest)
	staged, err := index.indexed(ctx, all)
	if err != nil {
		return err
	}
	blobs := map[string]Blob{}
	var rewrite strings.Builder
	for i, d := range all {
		if !forward {
			d.Old, d.New = d.New, d.Old
		}
		entry := staged[d.Path]
		if entry.is(d.Old) {
			blobs[d.Path] = d.New
		}
		switch name := m.path(d.Path); {
		case i >= len(code) || entry.sparse || !entry.is(d.Old) && !entry.is(d.New) || !m.halfMoved(ctx, d):
		case d.New.Exists():
			rewrite.WriteString(d.Path + "\x00")
		default:
			// Folders go with their last file, as in git.
			for os.Remove(name) == nil && filepath.Dir(name) != m.Top {
				name = filepath.Dir(name)
			}
		}
	}
	if forward {
		maps.Copy(blobs, move.Staged)
	}
	if err := index.stage(ctx, blobs); err != nil || rewrite.Len() == 0 {
		return err
	}
	defer m.syncFiles(code)
	_, err = index.write(ctx, rewrite.String(), "checkout-index", "--force", "--index", "-z", "--stdin")
	return err
}

// halfMoved reports whether a path holds nothing, its old version, or only the start of either version.
func (r *Repo) halfMoved(ctx context.Context, d Delta) bool {
	name := r.path(d.Path)
	id := r.blobOnDisk(ctx, d)
	if id == "" {
		return !exists(name)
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
