package dispatch

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/workspace"
)

// A crowd counts things that run side by side: how many there are now, and how many there have been.
type crowd struct{ running, started atomic.Int64 }

func (c *crowd) join() (leave func()) {
	c.started.Add(1)
	c.running.Add(1)
	return func() { c.running.Add(-1) }
}

// watch is for one that has joined. It returns a function that reports whether that has been the only one since.
func (c *crowd) watch() (alone func() bool) {
	started, crowded := c.started.Load(), c.running.Load() > 1
	return func() bool { return !crowded && c.started.Load() == started }
}

// retryAlone runs a check. If it fails beside another, which may hold its port or its files, it is run again with no other going.
// One that is expected to pass is also run again if it fails beside a worker, and is reported if it then passes.
func (r *run) retryAlone(step string, log io.Writer, expected bool, run func() (checks.Result, error)) (checks.Result, error) {
	onlyTask := r.tasks.watch()
	r.checking.RLock()
	leave := r.checks.join()
	onlyCheck := r.checks.watch()
	first, err := run()
	leave()
	r.checking.RUnlock()
	if err != nil || first.OK || onlyCheck() && (onlyTask() || !expected) {
		return first, err
	}
	r.checking.Lock()
	defer r.checking.Unlock()
	fmt.Fprintln(log, "flow: that failed beside other steps, so it is run again alone")
	second, err := run()
	if err == nil && second.OK && expected {
		r.record(journal.Record{Kind: journal.Flaky, Step: step, Text: checks.Describe(&first) + " beside other steps, and passed alone"})
	}
	return second, err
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
