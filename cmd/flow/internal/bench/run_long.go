package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// longRun compares the last hundred steps of a thousand with the first hundred.
func (b *bench) longRun() error {
	const steps, window = 1000, 100
	if _, err := spentBy(os.Getpid()); err != nil {
		fmt.Println("left out: it reads /proc")
		return nil //nolint:nilerr // the other parts do not need it
	}
	dir, err := b.repository("run-long", instantPlan(steps, "").Write)
	if err != nil {
		return err
	}
	if err := b.running(dir, steps).before(0); err != nil {
		return err
	}
	cmd := b.command(dir, b.flow, "run")
	events, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	// The windows start once a step is finished, which leaves out the making of the workspaces.
	var windows []cost
	var before cost
	began, finished := time.Now(), 0
	for lines := bufio.NewScanner(events); lines.Scan() && err == nil; {
		if !strings.Contains(lines.Text(), " finished") {
			continue
		}
		if finished++; finished != 1 && finished%window != 0 {
			continue
		}
		var now cost
		now, err = spentBy(cmd.Process.Pid)
		if now.wall = time.Since(began); finished > 1 {
			windows = append(windows, cost{now.wall - before.wall, now.cpu - before.cpu, now.peak}.per(min(finished-1, window)))
			detail(fmt.Sprintf("each step up to the %dth", finished), windows[len(windows)-1])
		}
		before = now
	}
	if err = errors.Join(err, events.Close(), cmd.Wait()); err != nil || finished != steps {
		return errors.Join(fmt.Errorf("flow run finished %d steps of %d in %s", finished, steps, dir), err)
	}
	first, last := windows[0], windows[len(windows)-1]
	atMost("CPU, last hundred steps / first hundred", last.cpu.Seconds()/first.cpu.Seconds(), 1.3, "×")
	atMost("peak memory, after 1,000 steps / after 100", float64(last.peak)/float64(first.peak), 1.3, "×")
	return nil
}

// spentBy returns the CPU time of a running process and of all that it has waited for, and its own peak memory.
func spentBy(pid int) (c cost, err error) {
	const tick = 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return c, err
	}
	afterName := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	for _, field := range afterName[11:15] { // utime, stime, cutime and cstime
		ticks, _ := strconv.Atoi(field)
		c.cpu += time.Duration(ticks) * tick
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return c, err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &c.peak)
	c.peak <<= 10
	return c, err
}
