package flow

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
	"github.com/flow/flow/flow/plan"
)

const (
	defaultTimeout = time.Hour
	maxOutput      = 256 << 20
	maxRunData     = 64 << 10
)

// A CheckResult is how one command went.
type CheckResult struct {
	// Of is the step or the standard that the command belongs to.
	Of      string  `json:"of"`
	Command string  `json:"command"`
	OK      bool    `json:"ok"`
	Exit    int     `json:"exit"`
	Seconds float64 `json:"seconds"`
	// Tests is how many tests a counting check saw pass.
	Tests int `json:"tests,omitempty"`
	// Problem says why it failed, and Tail is then the end of its output.
	Problem string `json:"problem,omitempty"`
	Tail    string `json:"tail,omitempty"`

	// broke is set when the command gave no verdict: it timed out, flooded or was not found.
	broke  bool
	stdout []byte
	cut    bool
}

// A checker runs a plan's commands, without the plan's lock.
type checker struct {
	dir    string
	env    []string
	output io.Writer
	// given is what the next command gets as files.
	given handout
	// ran lets an identical command run only once.
	ran map[checkKey]CheckResult
}

type checkKey struct {
	plan.Check
	timeout time.Duration
	inputs  string
}

// checker sends output to log, and to stream if that is not nil.
func (e *Engine) checker(stream, log io.Writer) *checker {
	c := &checker{dir: e.workDir(), output: log, ran: map[checkKey]CheckResult{}}
	if stream != nil {
		c.output = io.MultiWriter(onlooker{stream}, log)
	}
	// A command that calls flow must not pass for a person when an agent started it.
	if e.actor.Agent {
		c.env = []string{"FLOW_AGENT=" + e.actor.Name}
	}
	return c
}

// An onlooker may stop reading, as `head` does, without failing the check.
type onlooker struct{ w io.Writer }

func (o onlooker) Write(p []byte) (int, error) {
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

func (c *checker) run(ctx context.Context, of string, check plan.Check, timeout time.Duration, keepStdout int) (CheckResult, error) {
	timeout = cmp.Or(timeout, defaultTimeout)
	command := shell.Command{Line: check.Run, Dir: c.dir, Env: c.env, Timeout: timeout, Output: &capped{c.output, maxOutput}, KeepStdout: keepStdout}
	if len(c.given) > 0 {
		dir, env, err := c.given.write()
		defer os.RemoveAll(dir)
		// A sandbox with no temporary folder can still run a command that has nothing to read.
		if err != nil && (len(c.given) > 1 || c.inputs() != "") {
			return CheckResult{}, err
		}
		command.Env = slices.Concat(c.env, env)
	}
	// A script must not pass because its last line did.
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
	got, err := shell.Run(ctx, command)
	r := CheckResult{Of: of, Command: check.Run, Exit: got.Exit, Seconds: got.Took.Round(time.Millisecond).Seconds(), stdout: got.Stdout, cut: got.StdoutCut}
	if check.Counts() {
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
		r.Problem = fmt.Sprintf("exited with 0, but %s passed and it must show at least %d", plural(r.Tests, "test"), check.Tests)
	}
	if r.OK = r.Problem == ""; !r.OK {
		r.Tail = got.Tail
	}
	if got.Tail != "" && !strings.HasSuffix(got.Tail, "\n") {
		fmt.Fprintln(c.output)
	}
	return r, nil
}

// giving returns the checker for commands that get these files.
func (c *checker) giving(h handout) *checker {
	other := *c
	other.given = h
	return &other
}

// inputs is "" when there are none.
func (c *checker) inputs() string { return strings.TrimPrefix(string(c.given[inputsVariable]), "{}") }

// all runs checks in order, and stops at the first that fails.
func (c *checker) all(ctx context.Context, of string, checks []plan.Check, timeout time.Duration) (results []CheckResult, err error) {
	for _, check := range checks {
		key := checkKey{check, cmp.Or(timeout, defaultTimeout), c.inputs()}
		r, ran := c.ran[key]
		if !ran {
			if r, err = c.run(ctx, of, check, timeout, 0); err != nil {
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

// step runs a step's own checks, and holds their count of tests against its proof.
func (c *checker) step(ctx context.Context, j *job) (results []CheckResult, tests int, err error) {
	step := j.step
	results, err = c.giving(handout{inputsVariable: j.inputs}).all(ctx, step.ID, step.Checks, step.Timeout)
	counted := -1
	for i, r := range results {
		if tests += r.Tests; step.Checks[i].Counts() {
			counted = i
		}
	}
	if err == nil && counted >= 0 && firstFailure(results) == nil && step.Proof != nil && tests < step.Proof.Tests {
		results[counted].OK = false
		results[counted].Problem = fmt.Sprintf("exited with 0, but %s passed where the proof has %d; if tests were removed on purpose, a person can run `flow set %s status=todo proof=`",
			plural(tests, "test"), step.Proof.Tests, step.ID)
	}
	return results, tests, err
}

// prove runs a step's checks and, if they pass, the standards'. It notes the count of tests for the proof.
func (c *checker) prove(ctx context.Context, j *job) (results []CheckResult, err error) {
	if results, j.proof.Tests, err = c.step(ctx, j); err != nil || firstFailure(results) != nil {
		return results, err
	}
	more, err := c.standards(ctx, j.standards)
	return append(results, more...), err
}

func (c *checker) standards(ctx context.Context, standards []plan.Item) (results []CheckResult, err error) {
	for _, standard := range standards {
		checks := make([]plan.Check, len(standard.Checks))
		for i, command := range standard.Checks {
			checks[i].Run = command
		}
		some, err := c.all(ctx, standard.ID, checks, 0)
		if results = append(results, some...); err != nil {
			return results, err
		}
	}
	return results, nil
}

func firstFailure(results []CheckResult) *CheckResult {
	for i := range results {
		if !results[i].OK {
			return &results[i]
		}
	}
	return nil
}

func (r *CheckResult) failure() string {
	return fmt.Sprintf("the check of %s, `%s`, %s", r.Of, r.Command, r.Problem)
}

// standardsToRun refuses standards that cannot be read, since their checks would be passed over.
func (s *scene) standardsToRun() ([]plan.Item, error) {
	for _, f := range s.plan.Files {
		if plan.RoleOf(f.Path) != plan.StandardsFile {
			continue
		}
		if errs := s.errorsIn(f.Path); len(errs) > 0 {
			return nil, refuse(Invalid, "invalid-plan", "have them mended first", "%s has errors, so its checks cannot be trusted", f.Path).with(errs)
		}
	}
	return s.plan.Items(plan.StandardsFile), nil
}
