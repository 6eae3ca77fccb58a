package git

import (
	"context"
	"slices"
	"time"
)

var (
	// rewriting are the commands that write files in the work tree, and changing all that write there, in the index or on the branch.
	rewriting = []string{"am", "checkout", "cherry-pick", "merge", "pull", "rebase", "reset", "restore", "revert", "sparse-checkout", "stash", "switch"}
	changing  = append([]string{"add", "commit", "mv", "rm"}, rewriting...)
)

// AwaitFiles waits, for up to ten seconds, while a git command is rewriting the files of the work tree. Only Linux can tell.
func (r *Repo) AwaitFiles(ctx context.Context) {
	for start := time.Now(); ctx.Err() == nil && time.Since(start) < 10*time.Second && r.userCommands(rewriting) != nil; {
		time.Sleep(10 * time.Millisecond)
	}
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
