//go:build unix

package shell

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// family starts processes that hide in each way that coding agents' tools do, and prints a line when all are up.
// All ignore TERM and hold the FIFO open.
const family = `exec 3>"$FIFO"; trap '' TERM; mkfifo up; exec 4<>up
	hide='echo >&4; exec sleep 120'
	sh -c "$hide" &
	(env -i sh -c "$hide" &)
	setsid env -i sh -c "$hide" &
	(setsid sh -c "$hide" &)
	(setsid sh -c "(env -i sh -c '$hide' &); sleep 120" &)
	for _ in 1 2 3 4 5; do read -r _ <&4; done; echo started; `

// lifeline returns a variable that names a FIFO, and a function that waits for all who opened it to end.
func lifeline(t *testing.T) (variable string, allEnd func()) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("setsid is not installed")
	}
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	dead := make(chan error, 1)
	go func() { _, err := os.ReadFile(fifo); dead <- err }()
	return "FIFO=" + fifo, func() {
		t.Helper()
		select {
		case err := <-dead:
			if err != nil {
				t.Error(err)
			}
		case <-time.After(30 * time.Second):
			t.Error("a process is still running")
		}
	}
}

// listByPS is the watcher as it runs on systems with no /proc.
func listByPS() string { return strings.Replace(watcherScript, "/proc/self/environ", "/no/proc", 1) }

// TestMain lets the test program stand in for flow, so that it can be killed.
func TestMain(m *testing.M) {
	line := os.Getenv("SHELL_TEST_LINE")
	if line == "" {
		os.Exit(m.Run())
	}
	if os.Getenv("SHELL_TEST_PS") != "" {
		watcherScript = listByPS()
	}
	_, _ = Run(context.Background(), Command{Line: line, Stdout: os.Stdout})
}

func TestNothingSurvivesTheCallersDeath(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if listByPS() == watcherScript {
		t.Fatal("the script no longer asks for /proc in that way")
	}
	for name, env := range map[string][]string{
		"a command":       {"SHELL_TEST_LINE=" + family + "wait"},
		"with no /proc":   {"SHELL_TEST_LINE=" + family + "wait", "SHELL_TEST_PS=1"},
		"a nested caller": {`SHELL_TEST_LINE=SHELL_TEST_LINE="$INNER" "$SELF"`, "INNER=" + family + "wait", "SELF=" + self},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fifo, allEnd := lifeline(t)
			caller := exec.CommandContext(t.Context(), self)
			caller.Dir, caller.Env = t.TempDir(), append([]string{fifo, "PATH=" + os.Getenv("PATH")}, env...)
			caller.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			out, err := caller.StdoutPipe()
			if err == nil {
				err = caller.Start()
			}
			if err == nil {
				_, err = bufio.NewReader(out).ReadString('\n')
			}
			if err == nil {
				err = syscall.Kill(-caller.Process.Pid, syscall.SIGKILL)
			}
			if err != nil {
				t.Fatal(err)
			}
			_ = caller.Wait()
			allEnd()
		})
	}
}

func TestDaemonsEndWithTheirCommandAlone(t *testing.T) {
	for name, cut := range map[string]bool{"cut short": true, "no daemons": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fifo, allEnd := lifeline(t)
			input, feed := io.Pipe()
			neighbour := make(chan Result)
			go func() { r, _ := Run(t.Context(), Command{Line: "cat", Stdin: input}); neighbour <- r }()
			_, _ = io.WriteString(feed, "alive")

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			// Once its parent has ended, nothing marks a process that has left both the group and the environment.
			c := Command{Line: strings.Replace(family, "setsid env -i", "setsid", 1), Dir: t.TempDir(), Env: []string{fifo}, NoDaemons: true}
			if cut {
				c.Line, c.NoDaemons, c.Stdout = family+"wait", false, writerFunc(func([]byte) error { cancel(); return nil })
			}
			if r, _ := Run(ctx, c); !strings.Contains(r.Tail, "started") {
				t.Errorf("got %+v", r)
			}
			allEnd()
			feed.Close()
			if r := <-neighbour; r.Exit != 0 || r.Tail != "alive" {
				t.Errorf("another command ended with %+v", r)
			}
		})
	}
}

func TestAStoppedCommandMayCleanUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, _ := Run(ctx, Command{Line: `trap 'echo cleaned; exit' TERM; sleep 120 & echo started; wait`, Stdout: writerFunc(func([]byte) error { cancel(); return nil })})
	if !strings.Contains(r.Tail, "cleaned") {
		t.Errorf("got %+v", r)
	}
}

func TestSilenceIsCountedFromTheLastOutput(t *testing.T) {
	t.Parallel()
	r := run(t, Command{Line: `for i in 1 2 3 4 5 6 7 8; do echo $i >&2; sleep 0.2; done; sleep 120`, Silence: time.Second})
	if !r.Silent || !r.TimedOut || !strings.Contains(r.Tail, "8") {
		t.Errorf("got %+v", r)
	}
}

// With the watcher, an empty check takes about twice as long as a bare `sh -c true`, and an empty role six times: 6 and 17 ms on two busy cores.
func BenchmarkStart(b *testing.B) {
	b.Run("bare shell", func(b *testing.B) {
		for b.Loop() {
			if err := shellCommand("true").Run(); err != nil {
				b.Fatal(err)
			}
		}
	})
	for name, c := range map[string]Command{"watched": {Line: "true"}, "no daemons": {Line: "true", NoDaemons: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Run(b.Context(), c); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
