package dispatch

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/workspace"
)

// A crowd knows whether a check has had the machine to itself.
type crowd struct {
	// turn is held for reading by each check, and for writing by one that is tried again.
	turn sync.RWMutex
	// running is how many tasks there are now, and started how many there have been.
	running, started atomic.Int64
}

// watch returns a function that reports whether the calling task has been the only one since.
func (c *crowd) watch() (alone func() bool) {
	started, crowded := c.started.Load(), c.running.Load() > 1
	return func() bool { return !crowded && c.started.Load() == started }
}

// retryAlone runs a check. If it fails beside other tasks, whose checks may hold its port or its files, it is run again with no other check going.
func (r *run) retryAlone(step string, log io.Writer, run func() (checks.Result, error)) (checks.Result, error) {
	alone := r.crowd.watch()
	first, err := r.beside(run)
	if err != nil || first.OK || alone() {
		return first, err
	}
	r.crowd.turn.Lock()
	defer r.crowd.turn.Unlock()
	fmt.Fprintln(log, "flow: that failed beside other steps, so it is run again alone")
	second, err := run()
	if err == nil && second.OK {
		r.record(journal.Record{Kind: journal.Flaky, Step: step, Text: checks.Describe(&first) + " beside other steps, and passed alone"})
	}
	return second, err
}

func (r *run) beside(run func() (checks.Result, error)) (checks.Result, error) {
	r.crowd.turn.RLock()
	defer r.crowd.turn.RUnlock()
	return run()
}

// stopIfDiskFull ends the run, and returns why, if a failure may be the disk's fault. Otherwise it returns nil.
// output is the end of what the failed command printed.
func (r *run) stopIfDiskFull(output string) error {
	dirs := []string{r.agent.Dir(), os.TempDir()}
	if r.pool != nil {
		dirs = append(dirs, r.pool.Dir)
	}
	dir := workspace.FullDisk(output, dirs...)
	if dir == "" {
		return nil
	}
	err := fault.New(fault.IO, fault.DiskFull, "free some space, and `{flow run}` carries on with the work so far; `{flow doctor}` shows what its workspaces take", "the disk that holds %s is full", dir)
	r.stop(err)
	return err
}
