package git

import (
	"context"
	"errors"
	"slices"
	"time"
)

var (
	// rewriting are the commands that write files in the work tree, and changing all that write there, in the index or on the branch.
	rewriting = []string{"am", "checkout", "cherry-pick", "merge", "pull", "rebase", "reset", "restore", "revert", "sparse-checkout", "stash", "switch"}
	changing  = append([]string{"add", "commit", "mv", "rm"}, rewriting...)
)

// Exclusively runs write, which changes tracked files, at a time when no rebase, stash or switch of the user's can
// trip over that. It never waits: it gives ErrLocked if one is under way, or if a landing is.
func (r *Repo) Exclusively(write func() error) error {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	m, err := r.Mover(now)
	if errors.Is(err, context.Canceled) {
		return ErrLocked
	} else if err != nil {
		return write() // an agent's own sandbox may keep it out of git's folder
	}
	defer m.Close()
	if m.userCommands(rewriting) != nil {
		return ErrLocked
	}
	// Anyone else's lock, such as that of a commit whose editor is open, keeps them out just as well.
	if exists(m.intentPath()) || m.take(m.lockPath("index")) != nil {
		return write()
	}
	defer m.unlock()
	if m.userCommands(rewriting) != nil {
		return ErrLocked
	}
	err = write()
	m.outlast(m.userCommands(rewriting))
	return err
}

// UserAtWork reports whether a git command that changes the checkout is running in it. Only Linux can tell.
func (r *Repo) UserAtWork() bool { return len(r.userCommands(changing)) > 0 }

// outlast waits a moment for these commands to end.
func (r *Repo) outlast(commands []int) {
	if !seesCommands {
		time.Sleep(30 * time.Millisecond)
	}
	for start := time.Now(); len(commands) > 0 && time.Since(start) < time.Second; time.Sleep(2 * time.Millisecond) {
		running := r.userCommands(changing)
		commands = slices.DeleteFunc(commands, func(pid int) bool { return !slices.Contains(running, pid) })
	}
}
