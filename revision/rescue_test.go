package revision

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/flow/flow/revision/internal/disk"
	"github.com/flow/flow/revision/internal/simdisk"
)

// wantRescued compares the rescued copies, by the path that they are versions of.
func wantRescued(t *testing.T, s *Store, want planFiles) (list []Rescue) {
	t.Helper()
	got := planFiles{}
	inView(t, s, func(tx *Tx) {
		var err error
		list, err = tx.Rescued()
		noError(t, err)
	})
	for _, r := range list {
		data, err := disk.ReadFile(s.disk, r.Copy)
		noError(t, err)
		got[r.Path] = string(data)
	}
	if !maps.Equal(got, want) {
		t.Fatalf("rescued %q, want %q", got, want)
	}
	return list
}

// rewrite commits n new versions of WORKFLOW.md.
func rewrite(t *testing.T, s *Store, files planFiles, n int, padding string) planFiles {
	t.Helper()
	for range n {
		next := files.with("WORKFLOW.md", fmt.Sprint(padding, Sum([]byte(files["WORKFLOW.md"]))))
		noError(t, commitPlan(s, files, next, nil))
		files = next
	}
	return files
}

func TestLateWriteIsReportedUntilItsCopyIsDeleted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file that Go holds open cannot be moved on Windows")
	}
	const name = "steps/100%2F-a/STEP.md"
	files := samplePlan().with(name, "before")
	s := realStore(t, files)
	s.keep.watched = 2
	f, err := os.OpenFile(s.osPath(name), os.O_WRONLY, 0)
	noError(t, err)
	defer f.Close()
	noError(t, commitPlan(s, files, files.with(name, "committed"), nil))
	files[name] = "committed"
	wantRescued(t, s, nil)

	_, err = f.WriteString("AFTER!") // the same size
	noError(t, err)
	var list []Rescue
	for i := range 12 {
		list = wantRescued(t, s, planFiles{name: "AFTER!"})
		s.now = func() time.Time { return time.Now().Add(time.Duration(i/6) * 1000 * time.Hour) }
		files = rewrite(t, s, files, 1, "")
	}
	noError(t, os.Remove(s.osPath(list[0].Copy)))
	wantRescued(t, s, nil)
	wantPlan(t, s, files)
}

func TestDisplacedFilesAreKeptForAnHourAndCheckedBeforeTheyGo(t *testing.T) {
	files := samplePlan()
	d := simPlan(files)
	s := simStore(d)
	s.keep.watched = 2
	write := d.Editor().Open("steps/a/STEP.md")
	next := files.with("steps/a/STEP.md", "new", "steps/b/STEP.md", "")
	noError(t, commitPlan(s, files, next, nil))
	files = rewrite(t, s, next, 8, "")
	write("very late")

	d.Clock = d.Clock.Add(59 * time.Minute)
	files = rewrite(t, s, files, 8, "")
	inView(t, s, func(tx *Tx) { wantErrorText(t, errors.Join(tx.Verify()...), "steps/a/STEP.md: a program wrote") })
	if !d.Holds("# B\n") {
		t.Error("a displaced file went before its hour")
	}
	d.Clock = d.Clock.Add(2 * time.Hour)
	rewrite(t, s, files, 8, "") // one commit expires only so many
	wantRescued(t, s, planFiles{"steps/a/STEP.md": "very late"})
	inView(t, s, func(tx *Tx) {
		batches, err := tx.batches()
		if noError(t, err); d.Holds("# B\n") || tx.age(batches[0].dir) > time.Hour {
			t.Errorf("displaced files stay after their hour: %v", batches)
		}
	})
}

func TestLargeDisplacedFilesGoSooner(t *testing.T) {
	d := simPlan(samplePlan())
	s := simStore(d)
	s.keep.displacedBytes = 40_000
	padding := strings.Repeat("x", 10_000)
	first := rewrite(t, s, samplePlan(), 1, padding)
	files := rewrite(t, s, first, 20, padding)
	if !d.Holds(first["WORKFLOW.md"]) {
		t.Error("a displaced file went within seconds")
	}
	d.Clock = d.Clock.Add(11 * time.Second)
	rewrite(t, s, files, 1, padding)
	if d.Holds(first["WORKFLOW.md"]) || !d.Holds(files["WORKFLOW.md"]) {
		t.Error("want the oldest displaced file gone and the newest kept")
	}
}

func TestRescuedLooksAtABoundedNumberOfFiles(t *testing.T) {
	d := simPlan(samplePlan())
	s := simStore(d)
	rewrite(t, s, samplePlan(), 300, "")
	calls := 0
	inView(t, s, func(tx *Tx) {
		d.Before = func(simdisk.Op) error { calls++; return nil }
		_, err := tx.Rescued()
		noError(t, err)
	})
	if calls > 2*s.keep.watched+2 {
		t.Errorf("Rescued made %d calls", calls)
	}
}
