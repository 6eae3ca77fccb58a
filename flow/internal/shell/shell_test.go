//go:build unix

package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func run(t *testing.T, c Command) Result {
	t.Helper()
	result, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

type writerFunc func([]byte) error

func (f writerFunc) Write(p []byte) (int, error) { return len(p), f(p) }

func TestExitStatus(t *testing.T) {
	for line, want := range map[string]int{"true": 0, "exit 3": 3, "kill -9 $$": 137, "no-such-program": 127, "-x": 127} {
		if r := run(t, Command{Line: line}); r.Exit != want || r.Missing != (want == 127) || r.TimedOut || r.Tests != -1 {
			t.Errorf("%s: got %+v", line, r)
		}
	}
}

func TestACommandGetsItsFolderEnvironmentAndInput(t *testing.T) {
	t.Setenv("GIT_INDEX_FILE", "inherited")
	t.Setenv("STEP", "overridden")
	dir := t.TempDir()
	var both bytes.Buffer
	r := run(t, Command{
		Line: `echo "$PWD $GIT_INDEX_FILE $STEP $(cat)"; echo warning >&2`,
		Dir:  dir, Env: []string{"STEP=a"}, Stdin: strings.NewReader("input"), Output: &both, KeepStdout: 1000,
	})
	want := dir + " inherited a input\n"
	if string(r.Stdout) != want || r.StdoutCut || r.Tail != both.String() || strings.Replace(r.Tail, "warning\n", "", 1) != want || r.Tail == want {
		t.Errorf("got %+v", r)
	}
	if _, err := Run(t.Context(), Command{Line: "true", Dir: dir + "/gone"}); err == nil || !strings.Contains(err.Error(), dir+"/gone") {
		t.Errorf("a missing folder gave %v", err)
	}
}

func TestInputThatNeverEndsDoesNotHang(t *testing.T) {
	input, w := io.Pipe()
	defer w.Close()
	if r := run(t, Command{Line: "exit 4", Stdin: input}); r.Exit != 4 {
		t.Errorf("got %+v", r)
	}
}

func TestNothingInTheGroupSurvives(t *testing.T) {
	failure := errors.New("disk full")
	for name, c := range map[string]struct {
		end     string
		timeout time.Duration
		want    error
	}{
		"exit":          {end: "exit"},
		"time-out":      {end: "wait", timeout: time.Second},
		"cancel":        {end: "wait", want: context.Canceled},
		"failed output": {end: "wait", want: failure},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// Reading the FIFO ends only when every process that holds it is dead.
			fifo := filepath.Join(t.TempDir(), "fifo")
			if err := syscall.Mkfifo(fifo, 0o600); err != nil {
				t.Fatal(err)
			}
			dead := make(chan error)
			go func() { _, err := os.ReadFile(fifo); dead <- err }()

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			r, err := Run(ctx, Command{
				Line: `exec 3>"$FIFO"; trap '' TERM; sleep 900 & trap 'exit 0' TERM; echo started; ` + c.end,
				Env:  []string{"FIFO=" + fifo}, Timeout: c.timeout,
				Output: writerFunc(func([]byte) error {
					if errors.Is(c.want, context.Canceled) {
						cancel()
						return nil
					}
					return c.want
				}),
			})
			if !errors.Is(err, c.want) || r.TimedOut != (c.timeout > 0) || r.TimedOut && r.Exit == 0 {
				t.Errorf("got %+v, %v", r, err)
			}
			if err := <-dead; err != nil {
				t.Error(err)
			}
		})
	}
}

func TestADaemonHoldingThePipeDoesNotHang(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("setsid is not installed")
	}
	r := run(t, Command{Line: `mkfifo up; setsid sh -c 'echo $$ >up; exec sleep 900' & cat up`, Dir: t.TempDir(), KeepStdout: 20})
	pid, err := strconv.Atoi(strings.TrimSpace(string(r.Stdout)))
	if err != nil {
		t.Fatalf("got %+v", r)
	}
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Errorf("the daemon was not running: %v", err)
	}
}

func TestASlowReaderMissesNothing(t *testing.T) {
	total := 0
	r := run(t, Command{Line: "head -c 300000 /dev/zero; echo; printf end", Expect: regexp.MustCompile("^end$"), Output: writerFunc(func(p []byte) error {
		time.Sleep(5 * time.Millisecond)
		total += len(p)
		return nil
	})})
	if total != 300004 || !r.Matched {
		t.Errorf("got %d bytes, matched: %v", total, r.Matched)
	}
}

func TestAFloodTakesBoundedMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r := run(t, Command{Line: "yes | head -c 50000000; head -c 50000000 /dev/zero; echo; echo 3 passed", KeepStdout: 4})
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 20<<20 {
		t.Errorf("allocated %d bytes", used)
	}
	if string(r.Stdout) != "y\ny\n" || !r.StdoutCut || r.Tests != 3 || len(r.Tail) > tailSize || !strings.HasSuffix(r.Tail, "3 passed\n") {
		t.Errorf("got %+v", r)
	}
}

func BenchmarkFlood(b *testing.B) {
	for _, line := range []string{"yes", "cat /dev/zero", "yes it is ok to fail", "yes ok 1", "yes '\x1b[1m.'"} {
		b.Run(line, func(b *testing.B) {
			b.SetBytes(50e6)
			for b.Loop() {
				if _, err := Run(b.Context(), Command{Line: line + " | head -c 50000000", Expect: regexp.MustCompile(`\d+ rows`)}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
