// Package checks runs a step's commands, keeps their logs, and says what they showed. It takes no lock on the plan.
package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/shell"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

const (
	defaultTimeout = time.Hour
	maxOutput      = 256 << 20
	MaxOutputData  = 64 << 10
)

// A Result is how one command went.
type Result struct {
	// Of is the step or the standard that the command belongs to.
	Of      string  `json:"of"`
	Command string  `json:"command"`
	OK      bool    `json:"ok"`
	Exit    int     `json:"exit"`
	Seconds float64 `json:"seconds"`
	// Tests is how many tests a check saw pass, if its output says.
	Tests int `json:"tests,omitempty"`
	// Problem says why it failed, and Tail is then the end of its output.
	Problem string `json:"problem,omitempty"`
	Tail    string `json:"tail,omitempty"`

	// broke is set when the command gave no verdict: it timed out, flooded or was not found.
	broke  bool
	stdout []byte
	cut    bool
}

// A Runner runs a plan's commands, without the plan's lock.
type Runner struct {
	Dir    string
	Env    []string
	Launch shell.Launcher
	output io.Writer
	// Around is given each check to run, and may run it again.
	Around func(run func() (Result, error)) (Result, error)
	// given is what the next command gets as files.
	given Files
	// ran keeps results, so that an identical command runs only once.
	ran map[checkKey]Result
}

type checkKey struct {
	plan.Check
	timeout time.Duration
	inputs  string
}

// NewRunner runs commands in dir. It sends their output to log, and to stream if that is not nil.
func NewRunner(dir string, stream, log io.Writer) *Runner {
	c := &Runner{Dir: dir, output: log, ran: map[checkKey]Result{}}
	c.Around = func(run func() (Result, error)) (Result, error) { return run() }
	if stream != nil {
		c.output = io.MultiWriter(bestEffortWriter{stream}, log)
	}
	return c
}

// A bestEffortWriter ignores errors, so that a reader such as `head` can stop without failing the check.
type bestEffortWriter struct{ w io.Writer }

func (o bestEffortWriter) Write(p []byte) (int, error) {
	_, _ = o.w.Write(p)
	return len(p), nil
}

var errFlood = errors.New("too much output")

// A capped writer fails once it has been given more than it may pass on.
type capped struct {
	w    io.Writer
	left int
}

func (c *capped) Write(p []byte) (int, error) {
	if c.left -= len(p); c.left < 0 {
		return 0, errFlood
	}
	return c.w.Write(p)
}

// Run runs one command, and keeps up to keepStdout bytes of its standard output.
func (c *Runner) Run(ctx context.Context, of string, check plan.Check, timeout time.Duration, keepStdout int) (Result, error) {
	return c.run(ctx, of, check, timeout, keepStdout, false)
}

// run also reads a test runner's report, if the command is a check.
func (c *Runner) run(ctx context.Context, of string, check plan.Check, timeout time.Duration, keepStdout int, isCheck bool) (Result, error) {
	timeout = cmp.Or(timeout, defaultTimeout)
	command := shell.Command{Line: check.Run, Dir: c.Dir, Env: c.Env, Timeout: timeout, Output: &capped{c.output, maxOutput}, KeepStdout: keepStdout}
	if len(c.given) > 0 {
		dir, env, err := c.given.Write()
		defer os.RemoveAll(dir)
		// A sandbox with no temporary folder can still run a command that has nothing to read.
		if err != nil && (len(c.given) > 1 || c.inputs() != "") {
			return Result{}, err
		}
		command.Env = slices.Concat(c.Env, env)
	}
	// With set -e, a script fails at its first failing line, and not only at its last.
	if strings.Contains(check.Run, "\n") && runtime.GOOS != "windows" {
		command.Line = "set -e; " + check.Run
	}
	// Validation has compiled both patterns.
	if check.Expect != "" {
		command.Expect = regexp.MustCompile(check.Expect)
	}
	if check.Count != "" {
		command.Count = regexp.MustCompile(check.Count)
	}
	fmt.Fprintf(c.output, "%s$ %s\n", of, check.Run)
	got, err := c.Launch.Run(ctx, command)
	r := Result{Of: of, Command: check.Run, Exit: got.Exit, Seconds: got.Took.Round(time.Millisecond).Seconds(), stdout: got.Stdout, cut: got.StdoutCut}
	if isCheck {
		r.Tests = max(got.Tests, 0)
	}
	switch {
	case errors.Is(err, errFlood):
		r.Problem, r.broke = fmt.Sprintf("printed more than the limit of %d MiB, and was stopped", maxOutput>>20), true
	case errors.Is(err, shell.ErrUnfit):
		r.Problem, r.broke = err.Error(), true
	case err != nil:
		return r, err
	case got.TimedOut:
		r.Problem, r.broke = fmt.Sprintf("timed out after %s, and was stopped", timeout), true
	case got.Missing:
		r.Problem, r.broke = "could not run: a program that it names was not found", true
	case got.Exit != 0:
		r.Problem = fmt.Sprintf("exited with %d", got.Exit)
	case check.Expect != "" && !got.Matched:
		r.Problem = fmt.Sprintf("exited with 0, but no line of its output matches /%s/", check.Expect)
	case check.Counts() && got.Tests < 0:
		r.Problem = "exited with 0, but its output shows no count of tests"
	case r.Tests < check.Tests:
		r.Problem = fmt.Sprintf("exited with 0, but %s passed and it must show at least %d", words.Plural(r.Tests, "test"), check.Tests)
	case isCheck && got.NoTests:
		r.Problem = "exited with 0, but ran no test"
	}
	if r.OK = r.Problem == ""; !r.OK {
		r.Tail = got.Tail
	}
	if got.Tail != "" && !strings.HasSuffix(got.Tail, "\n") {
		fmt.Fprintln(c.output)
	}
	return r, nil
}

// withFiles returns a runner whose commands get these files.
func (c *Runner) withFiles(h Files) *Runner {
	other := *c
	other.given = h
	return &other
}

// inputs is "" when there are none.
func (c *Runner) inputs() string { return strings.TrimPrefix(string(c.given[InputsVariable]), "{}") }

// all runs checks in order, and stops at the first that fails.
func (c *Runner) all(ctx context.Context, of string, list []plan.Check, timeout time.Duration) (results []Result, err error) {
	for _, check := range list {
		key := checkKey{check, cmp.Or(timeout, defaultTimeout), c.inputs()}
		r, ran := c.ran[key]
		if !ran {
			if r, err = c.Around(func() (Result, error) { return c.run(ctx, of, check, timeout, 0, true) }); err != nil {
				return results, err
			}
			c.ran[key] = r
		}
		r.Of = of
		if results = append(results, r); !r.OK {
			break
		}
	}
	return results, nil
}

// Step runs a step's own checks, and returns how many tests passed, or 0 if their output does not say.
// If some checks ask for a count, only theirs is returned, and they fail if it is below the proof's.
func (c *Runner) Step(ctx context.Context, j *Job) (results []Result, tests int, err error) {
	step := j.Step
	results, err = c.withFiles(Files{InputsVariable: j.Inputs}).all(ctx, step.ID, step.Checks, step.Timeout)
	counted, ofAll := -1, 0
	for i, r := range results {
		if ofAll += r.Tests; step.Checks[i].Counts() {
			counted, tests = i, tests+r.Tests
		}
	}
	if counted < 0 {
		return results, ofAll, err
	}
	held := tests
	// An outdated proof may be from before any check asked for a count, and then has the tests of them all.
	if step.Proof != nil && step.Proof.Asked != "" && step.Proof.Asked != j.Asked {
		held = ofAll
	}
	if err == nil && FirstFailure(results) == nil && step.Proof != nil && held < step.Proof.Tests {
		results[counted].OK = false
		results[counted].Problem = phrase.Of("exited with 0, but %s passed where the proof has %d; if tests were removed on purpose, a person can run `{person: flow set %s status=todo proof=}`",
			words.Plural(held, "test"), step.Proof.Tests, step.ID).String()
	}
	return results, tests, err
}

// A Checker runs checks, as a Runner does.
type Checker interface {
	Step(context.Context, *Job) (results []Result, tests int, err error)
	Standards(context.Context, []plan.Item) ([]Result, error)
}

// StepAndStandards runs a step's checks and, if they pass, the standards'. It notes the count of tests for the proof.
func StepAndStandards(ctx context.Context, c Checker, j *Job) (results []Result, err error) {
	if results, j.Proof.Tests, err = c.Step(ctx, j); err != nil || FirstFailure(results) != nil {
		return results, err
	}
	more, err := c.Standards(ctx, j.Standards)
	return append(results, more...), err
}

// Output is where the commands' output goes.
func (c *Runner) Output() io.Writer { return c.output }

// Standards runs the checks of each standard.
func (c *Runner) Standards(ctx context.Context, standards []plan.Item) (results []Result, err error) {
	for _, standard := range standards {
		list := make([]plan.Check, len(standard.Checks))
		for i, command := range standard.Checks {
			list[i].Run = command
		}
		some, err := c.all(ctx, standard.ID, list, 0)
		if results = append(results, some...); err != nil {
			return results, err
		}
	}
	return results, nil
}

// FirstFailure returns nil if all passed.
func FirstFailure(results []Result) *Result {
	for i := range results {
		if !results[i].OK {
			return &results[i]
		}
	}
	return nil
}

// Describe says which command failed, and how. It is no method, since those of Result are public.
func Describe(r *Result) string {
	return fmt.Sprintf("the check of %s, `%s`, %s", r.Of, r.Command, r.Problem)
}

// Broke reports whether a command gave no verdict: it timed out, flooded or was not found.
func Broke(r *Result) bool { return r.broke }
