package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// A cost is what one process took, with the processes that it waited for.
type cost struct {
	wall, cpu time.Duration
	peak      int64 // bytes, of the largest of them
}

func (c cost) String() string {
	return fmt.Sprintf("%.1f ms (CPU %.1f ms, %d MB)", c.wall.Seconds()*1e3, c.cpu.Seconds()*1e3, c.peak/1e6)
}

// A side is one of the commands that are compared.
type side struct {
	dir     string
	command func(round int) []string
	exit    int
	// before sets a round up and didWork checks its output, both untimed.
	before  func(round int) error
	didWork func(round int, output string) bool
}

func always(command ...string) func(int) []string { return func(int) []string { return command } }

// inOrder joins the steps that set a round up.
func inOrder(first, second func(round int) error) func(int) error {
	return func(round int) error {
		if err := first(round); err != nil {
			return err
		}
		return second(round)
	}
}

func says(text string) func(int, string) bool {
	return func(_ int, output string) bool { return strings.Contains(output, text) }
}

// compare runs the sides in turn, so that other load on the machine slows them alike, and returns their medians. Round 0 only warms up.
func (b *bench) compare(rounds int, sides ...side) ([]cost, error) {
	all := make([][]cost, len(sides))
	for round := range rounds + 1 {
		for n := range sides {
			i := (n + round) % len(sides)
			c, err := b.measure(sides[i], round)
			if err != nil {
				return nil, err
			}
			if round > 0 {
				all[i] = append(all[i], c)
			}
		}
	}
	medians := make([]cost, len(sides))
	for i, costs := range all {
		medians[i] = cost{
			wall: median(costs, func(c cost) time.Duration { return c.wall }),
			cpu:  median(costs, func(c cost) time.Duration { return c.cpu }),
			peak: median(costs, func(c cost) int64 { return c.peak }),
		}
	}
	return medians, nil
}

func median[T cmp.Ordered](costs []cost, of func(cost) T) T {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(of(a), of(b)) })
	return of(costs[len(costs)/2])
}

func (b *bench) measure(s side, round int) (cost, error) {
	if s.before != nil {
		if err := s.before(round); err != nil {
			return cost{}, err
		}
	}
	// A file takes the output, since a pipe's reader would compete for the cores.
	out, err := os.Create(filepath.Join(b.dir, "output"))
	if err != nil {
		return cost{}, err
	}
	defer out.Close()
	cmd := b.command(s.dir, s.command(round)...)
	cmd.Stdout, cmd.Stderr = out, out
	sample.ForgetPeak()
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return cost{}, err
	}
	state := cmd.ProcessState
	c := cost{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), peak: sample.Peak(state)}
	output, err := os.ReadFile(out.Name())
	if err == nil && (state.ExitCode() != s.exit || !s.didWork(round, string(output))) {
		err = fmt.Errorf("%s did not do its work in %s (%s): %.2000s", cmd, s.dir, state, output)
	}
	return c, err
}

// command starts from an empty environment, which makes the caller a person and leaves git at its defaults.
func (b *bench) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(b.dir, "home"), "USER=sam", "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

// do runs commands that are not timed.
func (b *bench) do(dir string, commands ...[]string) error {
	for _, args := range commands {
		if output, err := b.command(dir, args...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %.2000s", strings.Join(args, " "), err, output)
		}
	}
	return nil
}
