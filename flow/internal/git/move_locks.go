package git

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ErrLocked means that a git command of the user's is at work in the checkout, or has left its lock behind.
var ErrLocked = errors.New("another git command is at work in the checkout")

// A Mover is the right to move the user's branch, which one flow has at a time. Its git commands outlive
// a flow that is killed, and hold that right until they end, so none of them is cut off with a lock of git's.
type Mover struct {
	*Repo
}

// Mover waits for the right to move.
func (r *Repo) Mover(ctx context.Context) (*Mover, error) {
	if err := os.MkdirAll(filepath.Join(r.GitDir, "flow"), 0o777); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(r.GitDir, "flow", "move.lock"), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	for {
		locked, err := tryLock(lock)
		if locked {
			m := &Mover{r.with("GIT_INDEX_FILE=" + filepath.Join(r.GitDir, "index"))} // whichever one flow was started with
			m.held = lock
			return m, nil
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, errors.Join(err, lock.Close())
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// Close gives up the right to move.
func (m *Mover) Close() {
	unlockFile(m.held)
	m.held.Close()
}

// ownPath names a file in git's folder that belongs to this plan's moves.
func (r *Repo) ownPath(pattern string) string {
	id := BlobID([]byte(r.Prefix))
	return filepath.Join(r.GitDir, "flow", fmt.Sprintf(pattern, hex.EncodeToString(id[:6])))
}

func (r *Repo) lockPath(name string) string { return filepath.Join(r.GitDir, name+".lock") }

// LockedByOthers reports whether the index is locked, and not by this plan's flow.
func (r *Repo) LockedByOthers() bool {
	return exists(r.lockPath("index")) && !r.owns(r.lockPath("index"))
}

// Moving reports whether a move of this plan's is under way, or was cut off.
func (r *Repo) Moving() bool { return exists(r.intentPath()) || r.owns(r.lockPath("index")) }

func (m *Mover) mustBeUnlocked(branch string) error {
	if m.LockedByOthers() || exists(m.lockPath("HEAD")) || exists(m.refLockPath(branch)) {
		return ErrLocked
	}
	return nil
}

func (r *Repo) refLockPath(ref string) string {
	return filepath.Join(r.CommonDir, filepath.FromSlash(ref)) + ".lock"
}

// lockText is what flow's locks hold. It tells them from git's, and tells whoever finds one what to do.
func (r *Repo) lockText() string {
	return fmt.Sprintf("flow is moving the branch for the plan in %q. If no flow is running, `flow run` there finishes that.\n", "./"+r.Prefix)
}

func (r *Repo) owns(lock string) bool {
	if info, err := os.Lstat(lock); err != nil || info.Size() != int64(len(r.lockText())) {
		return false
	}
	text, _ := os.ReadFile(lock)
	return string(text) == r.lockText()
}

// take makes one of git's locks, unless flow has it already. A link makes it appear with its text in it.
func (m *Mover) take(lock string) error {
	if m.owns(lock) {
		return nil
	}
	ready := m.ownPath("lock-%s")
	_ = os.Remove(ready)
	defer os.Remove(ready)
	if err := os.WriteFile(ready, []byte(m.lockText()), 0o666); err != nil {
		return err
	}
	syncFile(ready)
	err := os.Link(ready, lock)
	if err != nil && !errors.Is(err, fs.ErrExist) { // not every file system has links
		var f *os.File
		if f, err = os.OpenFile(lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
			if _, err = f.WriteString(m.lockText()); errors.Join(err, f.Close()) != nil {
				_ = os.Remove(lock)
			}
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return ErrLocked
	}
	return err
}

// lockIndex takes git's lock, and returns the repository with a copy of the index, which becomes the next one.
func (m *Mover) lockIndex() (*Repo, error) {
	if err := m.take(m.lockPath("index")); err != nil {
		return nil, err
	}
	if err := m.copyIndex(); err != nil {
		m.unlock()
		return nil, err
	}
	return m.with("GIT_INDEX_FILE=" + m.nextIndex()), nil
}

func (m *Mover) nextIndex() string { return m.ownPath("index-%s") }

func (m *Mover) copyIndex() error {
	_ = os.Remove(m.nextIndex() + ".lock") // only a Mover's git makes it
	return CopyFile(filepath.Join(m.GitDir, "index"), m.nextIndex())
}

func (m *Mover) replaceIndex() error {
	syncFile(m.nextIndex())
	defer syncFile(m.GitDir)
	return os.Rename(m.nextIndex(), filepath.Join(m.GitDir, "index"))
}

// lockHead keeps the user from switching branches, which can be done without the index. git holds this lock only for moments.
func (m *Mover) lockHead() {
	for start := time.Now(); errors.Is(m.take(m.lockPath("HEAD")), ErrLocked) && time.Since(start) < time.Second; {
		time.Sleep(2 * time.Millisecond)
	}
}

// unlock removes those of git's locks that flow made for this plan, and no other.
func (m *Mover) unlock() {
	for _, name := range []string{"HEAD", "index"} {
		if m.owns(m.lockPath(name)) {
			_ = os.Remove(m.lockPath(name))
		}
	}
	_ = os.Remove(m.nextIndex())
}

// removeDeadRefLocks clears up after a power cut in the middle of the update of the branch. That lock names the move's commit.
func (m *Mover) removeDeadRefLocks(move Move) {
	lock := m.refLockPath(move.Branch)
	info, err := os.Stat(lock)
	if target, _ := os.ReadFile(lock); err != nil || strings.TrimSpace(string(target)) != move.To {
		return
	}
	// The same update locks HEAD next, for its log.
	if head, err := os.Stat(m.lockPath("HEAD")); err == nil && head.Size() == 0 && head.ModTime().Sub(info.ModTime()).Abs() < time.Second && !m.UserAtWork() {
		_ = os.Remove(m.lockPath("HEAD"))
	}
	_ = os.Remove(lock)
}
