// Package shell runs one command of a plan, and reads its output as it comes.
//
// The command runs under sh, or cmd.exe on Windows, in a process group of its
// own and with no terminal. Nothing in that group outlives [Run], or the
// program that calls it. An interrupt typed at the terminal does not reach it,
// so callers cancel the context.
package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/descent"
	"github.com/flow/flow/flow/internal/shutdown"
)

// A Command is a line for the shell, and what to look for in its output.
// Patterns see each line of both streams, without colour codes or carriage
// returns, and only the first mebibyte of it.
//
// Secrets are masked in what is for people to read: Output and the result's Tail.
// Patterns and standard output, which programs read, get the bytes as they are.
type Command struct {
	Line    string
	Dir     string
	Env     []string      // added to the process's own
	Unset   []string      // names left out of the process's own
	Stdin   io.Reader     // nil is empty
	Timeout time.Duration // 0 is none
	Silence time.Duration // how long it may print nothing; 0 is for ever
	Output  io.Writer     // gets both streams as they come, one write at a time
	Stdout  io.Writer     // gets standard output alone, after Output

	Expect *regexp.Regexp
	// Count finds the tests that passed: the sum of the numbers that it
	// captures or, with no group, the lines that it matches. If it is nil, the
	// reports of common test runners are recognised.
	Count *regexp.Regexp

	KeepStdout int // the most bytes of standard output to keep

	// What has left the command's group is stopped with a command that is cut short. With NoDaemons it is also
	// stopped when the command ends by itself; otherwise it stays, since a build tool's daemon serves others too.
	NoDaemons bool

	// Mark is handed on to all that descends from the command.
	Mark descent.Mark
	// Sandbox is a program with its arguments, which starts the shell. Wrap is the start of a line that does
	// so too, inside the Sandbox. Windows has neither.
	Sandbox []string
	Wrap    string
}

// A Launcher runs a command as [Run] does, on terms of its own. Nil adds none.
type Launcher func(context.Context, Command) (Result, error)

// Run runs a command to its end.
func (l Launcher) Run(ctx context.Context, c Command) (Result, error) {
	if l == nil {
		return Run(ctx, c)
	}
	return l(ctx, c)
}

// A Result is how a command ended.
type Result struct {
	Exit      int // 128 + N after signal N; never 0 after a time-out
	TimedOut  bool
	Silent    bool // it was Silence that timed out
	Missing   bool // the shell could not find the program
	Matched   bool // Expect matched some line
	Tests     int  // tests seen to pass, or -1 if no count was seen
	NoTests   bool // a test runner reported, and no test passed or failed
	Stdout    []byte
	StdoutCut bool   // there was more than KeepStdout
	Tail      string // the last 2 KB or so of both streams, without colour codes
	Took      time.Duration
}

// timeoutExit is for a command that answers its time-out by exiting with 0.
const timeoutExit = 124

// Run runs a command to its end. A command that fails or times out is a result.
// The error is for one that cannot start, a failing writer, or the end of ctx.
func Run(ctx context.Context, c Command) (Result, error) {
	if err := cmp.Or(ctx.Err(), unfit(c, runtime.GOOS)); err != nil {
		return Result{Tests: -1}, err
	}
	began := time.Now()
	out := newOutput(c)
	cmd := process(c)
	stopped := shutdown.Delay(ctx, nil) // should that run out, the watcher stops the command
	processes, err := start(cmd, c, out)
	if err != nil {
		stopped()
		out.finish()
		return Result{Tests: -1}, fmt.Errorf("cannot start %q: %w", c.Line, err)
	}
	exited := make(chan struct{})
	go func() {
		// With only files for streams, the error says no more than the state does.
		_ = cmd.Wait()
		close(exited)
	}()

	var timeout <-chan time.Time
	if c.Timeout > 0 {
		timeout = time.After(c.Timeout)
	}
	var ended, timedOut, silent bool
	select {
	case <-exited:
		ended = true
	case <-timeout:
		timedOut = true
	case <-out.silence():
		timedOut, silent = true, true
	case <-out.failed:
	case <-ctx.Done():
		err = ctx.Err()
	}
	processes.stop(c.NoDaemons || !ended)
	<-exited
	stopped()
	out.finish()

	result := out.result()
	result.Exit, result.TimedOut, result.Silent, result.Took = exitCode(cmd.ProcessState), timedOut, silent, time.Since(began)
	if timedOut && result.Exit == 0 {
		result.Exit = timeoutExit
	}
	result.Missing = !timedOut && notFound(result)
	if out.err != nil {
		err = fmt.Errorf("cannot write the output of %q: %w", c.Line, out.err)
	}
	return result, err
}

// start connects the streams by pipes of its own. With those that exec makes,
// Wait would last as long as any child held one, or as Stdin blocked.
func start(cmd *exec.Cmd, c Command, out *output) (*group, error) {
	if c.Dir != "" {
		// exec would blame the shell for a missing folder.
		if _, err := os.Stat(c.Dir); err != nil {
			return nil, err
		}
	}
	cmd.Dir = c.Dir
	inherited := slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(c.Unset, name)
	})
	cmd.Env = slices.Concat(inherited, c.Env)

	stdout, err := out.pipe(true)
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	stderr, err := out.pipe(false)
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	cmd.Stdout, cmd.Stderr = stdout, stderr

	if c.Stdin == nil {
		return startGroup(cmd, c)
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	processes, err := startGroup(cmd, c)
	if err == nil {
		go func() {
			// A command is free not to read its input.
			_, _ = io.Copy(stdin, c.Stdin)
			stdin.Close()
		}()
	}
	return processes, err
}
