package git

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// A Move takes the user's branch, index and files from one commit to another.
//
// The update of the branch is the commit point. From before the first file is written until all of the checkout agrees with
// the branch again, flow holds git's lock on the index, so no git command of the user's can build on a state in between.
//
// git writes the files that differ between From and Code. The rest are the plan's, which the caller writes last.
type Move struct {
	// Version is 0 in what release 0.1.0 left. There the caller's write came first, and was the commit point.
	Version int    `json:"version,omitempty"`
	Branch  string `json:"branch"`
	From    string `json:"from"`
	Code    string `json:"code"`
	To      string `json:"to"`
	// Witness is what the caller needs to tell later whether it has written.
	Witness string `json:"witness,omitempty"`
	// Uncommitted is what else the caller needs to finish its write: the part of it that no commit has.
	Uncommitted json.RawMessage `json:"uncommitted,omitempty"`
	// Spent is a ref to delete once the branch has moved.
	Spent  string `json:"spent,omitempty"`
	Reason string `json:"reason"`
	// Staged has what goes into the index for each plan file of which the user had staged a change.
	Staged map[string]Blob `json:"staged,omitempty"`
}

// ErrElsewhere means that the user's checkout is no longer at the commit that a move starts from.
var ErrElsewhere = errors.New("the branch has moved")

// A Writer is the caller's part in a move.
type Writer struct {
	// Merge merges two changes to a plan file, nil standing for no file.
	Merge func(path string, base, ours, theirs []byte) (merged []byte, ok bool)
	// Write writes the plan's files.
	Write func() error
}

// Move makes a move, and overwrites no uncommitted work. It gives ErrLocked at once if the user's git is at work.
// If it fails after the branch has moved, the caller must call [Mover.Recover], which also frees the locks.
func (m *Mover) Move(ctx context.Context, move Move, w Writer) (moved bool, err error) {
	ctx, move.Version = context.WithoutCancel(ctx), 1
	if move.To == move.From {
		if err = m.mustBeAtStart(ctx, move); err == nil {
			err = w.Write()
		}
		m.deleteSpent(ctx, move, err == nil)
		return err == nil, err
	}
	code, rest, err := m.parts(ctx, move)
	if err != nil {
		return false, err
	}
	if m.UserAtWork() {
		return false, ErrLocked
	}
	index, err := m.lockIndex()
	if err != nil {
		return false, err
	}
	if err = m.admit(ctx, &move, code, rest, w); err == nil {
		err = m.declare(move)
	}
	if err != nil {
		m.unlock()
		return false, err
	}
	failure := m.advance(ctx, index, move, code, rest)
	follows, err := m.follow(ctx, index, move, failure != nil)
	if moved = failure == nil || follows; err != nil {
		return moved, err
	}
	// The user has switched branches in that very moment. What flow has written in the plan has gone with
	// them, and would keep them from switching back to a branch that has it too. So the move is taken back.
	if moved && !follows {
		failure = ErrElsewhere
		moved = m.moveBranch(ctx, Move{Branch: move.Branch, From: move.To, To: move.From, Reason: move.Reason + " (taken back)"}) != nil
	}
	// A command that read the index before it was replaced would put the old one back. It fails while the lock is held.
	late := m.userCommands(changing)
	if follows {
		if err := w.Write(); err != nil {
			return true, err
		}
		m.outlast(late)
	}
	if err := m.finish(ctx, move, moved); err != nil || moved {
		return moved, err
	}
	// What the user did meanwhile says more than git's complaint about it.
	return false, cmp.Or(m.mustBeAtStart(ctx, move), m.MustBeClear(ctx, code), m.MustBeResolved(ctx), m.mustBeUnlocked(move.Branch), failure)
}

// parts returns what git writes, and what the caller does.
func (m *Mover) parts(ctx context.Context, move Move) (code, rest []Delta, err error) {
	if code, err = m.Between(ctx, move.From, move.Code); err == nil {
		rest, err = m.Between(ctx, move.Code, move.To)
	}
	return code, rest, err
}

func (m *Mover) mustBeAtStart(ctx context.Context, move Move) error {
	if tip, branch, err := m.Tip(ctx); err != nil || tip != move.From || branch != move.Branch || m.Busy() != "" {
		return cmp.Or(err, ErrElsewhere)
	}
	return nil
}

// admit decides, under the lock, whether the move can be made, and fills in its Staged.
func (m *Mover) admit(ctx context.Context, move *Move, code, rest []Delta, w Writer) error {
	// Some commands, such as a switch of branches, let go of the index before they have finished.
	if m.UserAtWork() {
		return ErrLocked
	}
	if err := m.mustBeAtStart(ctx, *move); err != nil {
		return err
	}
	staged, err := m.indexed(ctx, slices.Concat(code, rest))
	if err != nil {
		return err
	}
	blocked := m.inTheWay(ctx, code, staged)
	move.Staged = map[string]Blob{}
	for _, d := range rest {
		if entry := staged[d.Path]; entry.unmerged {
			blocked = append(blocked, d.Path)
		} else if !entry.is(d.Old) && !entry.is(d.New) {
			if move.Staged[d.Path], err = m.mergeStaged(ctx, d, entry.Blob, w); errors.Is(err, errStagedConflict) {
				blocked = append(blocked, d.Path)
			} else if err != nil {
				return err
			}
		}
	}
	if slices.Sort(blocked); blocked != nil {
		return blocked
	}
	return nil
}

var errStagedConflict = errors.New("what is staged conflicts")

// mergeStaged keeps the user's staged change to a plan file staged, on top of the move's.
func (m *Mover) mergeStaged(ctx context.Context, d Delta, staged Blob, w Writer) (Blob, error) {
	versions, err := m.Contents(ctx, d.Old.At(d.Path), staged.At(d.Path), d.New.At(d.Path))
	if err != nil {
		return Blob{}, err
	}
	merged, ok := w.Merge(d.Path, versions[0], versions[1], versions[2])
	if !ok {
		return Blob{}, errStagedConflict
	}
	return m.Store(ctx, d.Path, merged)
}

// advance writes the code, and the next index, and then moves the branch.
func (m *Mover) advance(ctx context.Context, index *Repo, move Move, code, rest []Delta) error {
	if len(code) > 0 {
		before, after, err := m.treesFor(ctx, move, code)
		if err != nil {
			return err
		}
		if _, err := index.write(ctx, "", "read-tree", "-u", "-m", before, after); err != nil {
			// It takes a file that was only touched for one that was edited.
			_, _ = index.write(ctx, "", "update-index", "-q", "--refresh")
			if _, again := index.write(ctx, "", "read-tree", "-u", "-m", before, after); again != nil {
				return err
			}
		}
		m.syncFiles(code)
	}
	blobs := map[string]Blob{}
	for _, d := range rest {
		blobs[d.Path] = d.New
	}
	maps.Copy(blobs, move.Staged)
	if err := index.stage(ctx, blobs); err != nil {
		return err
	}
	return m.moveBranch(ctx, move)
}

// treesFor returns what read-tree has to merge. It treats a path that neither tree has like one that both have alike,
// so the changed paths are enough, and it need not open every tree of the commits. A sparse index holds whole trees.
func (m *Mover) treesFor(ctx context.Context, move Move, code []Delta) (before, after string, err error) {
	if m.mayBeSparse() {
		return move.From, move.Code, nil
	}
	return m.sides(ctx, code)
}

func (m *Mover) moveBranch(ctx context.Context, move Move) error {
	_, err := m.write(ctx, "", "update-ref", "-m", move.Reason, move.Branch, move.To, move.From)
	return err
}

// follow makes the index and the code agree with HEAD, and reports whether HEAD is at the end of the move.
// With repair, the files may be anywhere between its two ends.
func (m *Mover) follow(ctx context.Context, index *Repo, move Move, repair bool) (follows bool, err error) {
	m.lockHead()
	tip, _, err := m.Tip(ctx)
	if err != nil {
		return false, err
	}
	if follows = tip == move.To; repair || !follows {
		if err := m.restore(ctx, index, move, follows); err != nil {
			return follows, err
		}
	}
	return follows, m.replaceIndex()
}

// finish frees the locks, and forgets the move.
func (m *Mover) finish(ctx context.Context, move Move, moved bool) error {
	m.unlock()
	m.deleteSpent(ctx, move, moved)
	return os.Remove(m.intentPath())
}

func (m *Mover) deleteSpent(ctx context.Context, move Move, moved bool) {
	if moved && move.Spent != "" {
		_ = m.SetRef(ctx, move.Spent, "") // a branch that stays does no harm
	}
}

func (r *Repo) intentPath() string { return r.ownPath("move-%s.json") }

// declare makes the move durable before any of it is made. One that is torn was never begun.
func (m *Mover) declare(move Move) error {
	data, _ := json.Marshal(move) // plain strings
	if err := os.WriteFile(m.intentPath(), data, 0o666); err != nil {
		return err
	}
	syncFile(m.intentPath())
	syncFile(filepath.Dir(m.intentPath()))
	return nil
}

func (r *Repo) syncFiles(deltas []Delta) {
	for _, d := range deltas {
		if d.New.Regular() {
			syncFile(r.path(d.Path))
		}
	}
}

// syncFile does what it can: not every system syncs a folder, or a file that is open only for reading.
func syncFile(name string) {
	if f, err := os.Open(name); err == nil {
		_ = f.Sync()
		f.Close()
	}
}
