package revision

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/flow/flow/revision/internal/disk"
)

// noExchange is the real disk as Windows has it.
type noExchange struct{ disk.FS }

func (noExchange) Exchange(_, _ string) error { return errors.ErrUnsupported }

// numberedPlan differs from the one before by two changes, a create and a delete.
func numberedPlan(n int) planFiles {
	text := strconv.Itoa(n)
	return planFiles{"count": text, "steps/a/STEP.md": "a" + text, "steps/" + text + "/STEP.md": "new"}
}

func countUp(s *Store) (n int, err error) {
	err = s.Update(context.Background(), func(tx *Tx) error {
		data, err := disk.ReadFile(s.disk, "count")
		if err != nil {
			return err
		}
		n, _ = strconv.Atoi(string(data))
		n++
		base, next := numberedPlan(n-1), numberedPlan(n)
		return tx.Commit(base.changesTo(next), next.manifest(), nil, Entry{}, State{"count": []byte(next["count"])})
	})
	return n, err
}

func countingStore(t *testing.T) *Store {
	s, first := realStore(t, numberedPlan(0)), numberedPlan(0)
	inUpdate(t, s, func(tx *Tx) {
		noError(t, tx.Record(first.manifest(), first.read, Entry{}, State{"count": []byte("0")}))
	})
	return s
}

// readCount fails unless the files, the history and the state agree on one number.
func readCount(s *Store) (n int, err error) {
	err = s.View(context.Background(), func(tx *Tx) error {
		files, err1 := scanPlan(s.disk)
		record, err2 := tx.Get("count")
		rescued, err3 := tx.Rescued()
		n, _ = strconv.Atoi(string(record))
		if want := numberedPlan(n); !maps.Equal(files, want) || tx.Head() != want.id() || len(rescued) > 0 {
			return fmt.Errorf("at %d: files %q, head %s, rescued %v", n, files, tx.Head(), rescued)
		}
		return errors.Join(err1, err2, err3)
	})
	return n, err
}

func wantWholeHistory(t *testing.T, s *Store, entries int) {
	t.Helper()
	inView(t, s, func(tx *Tx) {
		log, err := tx.Log(0)
		if noError(t, errors.Join(append(tx.Verify(), err)...)); len(log) != entries {
			t.Errorf("the log has %d entries, want %d", len(log), entries)
		}
	})
}

func TestKillDuringCommits(t *testing.T) {
	if dir := os.Getenv("REVISION_TEST_COUNT_IN"); dir != "" {
		s := Open(dir)
		if os.Getenv("REVISION_TEST_MOVE_ASIDE") == "true" {
			s.disk = noExchange{s.disk}
		}
		n, err := readCount(s)
		for start := time.Now(); time.Since(start) < time.Minute; n, err = countUp(s) {
			noError(t, err)
			fmt.Println(n)
		}
		t.Fatal("nobody killed this process")
	}
	t.Parallel()
	kills := 300
	if quickRun() {
		kills = 40
	}
	self, err := os.Executable()
	noError(t, err)
	s, random := countingStore(t), rand.New(rand.NewPCG(1, 2))
	var n, interrupted int
	delay := float64(5 * time.Millisecond) // follows the time that a commit takes here
	for i := range kills {
		child := exec.Command(self, "-test.run=^TestKillDuringCommits$")
		child.Env = []string{"REVISION_TEST_COUNT_IN=" + s.dir, fmt.Sprint("REVISION_TEST_MOVE_ASIDE=", i%2 == 1)}
		out, err := child.StdoutPipe()
		noError(t, err)
		noError(t, child.Start())
		acknowledged := -1
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if acknowledged < 0 {
				time.Sleep(time.Duration(random.Float64() * delay))
				_ = child.Process.Kill()
			}
			if acknowledged, err = strconv.Atoi(lines.Text()); err != nil {
				t.Errorf("the child says: %s", lines.Text())
			}
		}
		_ = child.Wait()
		if acknowledged > n {
			delay *= 0.8
		} else {
			delay *= 1.08
		}
		if found, _ := s.exists(intentFile); found {
			interrupted++
		}
		n, err = readCount(s)
		if noError(t, err); n != acknowledged && n != acknowledged+1 {
			t.Fatalf("commit %d was acknowledged, and the plan is at %d", acknowledged, n)
		}
	}
	wantWholeHistory(t, s, n+1)
	if t.Logf("%d kills, %d of them left an intent, in %d commits", kills, interrupted, n); interrupted == 0 {
		t.Error("no kill fell inside a commit")
	}
}

// dying stops a commit dead, with no chance to clean up, when the history is about to grow.
type dying struct{ disk.FS }

func (dying) Append(string, int64, []byte) error { panic("crash") }

func crashAfterSwaps(t *testing.T, s *Store, base, next planFiles) {
	t.Helper()
	inUpdate(t, s, func(tx *Tx) { noError(t, tx.Record(base.manifest(), base.read, Entry{}, nil)) })
	doomed := *s
	doomed.disk = dying{s.disk}
	defer func() {
		if recover() != "crash" {
			t.Fatal("the commit did not crash")
		}
		wantPlan(t, s, next)
	}()
	noError(t, commitPlan(&doomed, base, next, nil))
}

func TestCheckoutBetweenCrashAndRecovery(t *testing.T) {
	base := planFiles{"same": "old", "other": "old other", "gone/file": "old gone", "left": "old left", "deleted": "old deleted"}
	next := planFiles{"same": "new", "other": "new", "gone/file": "new", "left": "new", "created": "new", "taken": "new"}
	checkout := planFiles{"same": "old", "other": "theirs", "deleted": "theirs", "taken": "theirs"}
	for _, moveAside := range []bool{false, true} {
		s := realStore(t, base)
		if moveAside {
			s.disk = noExchange{s.disk}
		}
		crashAfterSwaps(t, s, base, next)
		for _, name := range []string{"same", "other", "taken", "gone"} {
			noError(t, os.RemoveAll(s.osPath(name)))
		}
		saveFiles(t, s, checkout)

		wantRescued(t, s, planFiles{"other": "old other", "gone/file": "old gone", "deleted": "old deleted"})
		wantPlan(t, s, checkout.with("left", "old left"))
	}
}
