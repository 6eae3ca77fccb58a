package revision

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/flow/flow/revision/internal/simdisk"
)

const editorText = "the editor's bytes"

// saveStyle prepares a save of editorText, and returns its two halves.
type saveStyle func(e simdisk.Editor, name string) (begin, end func())

func saveStyles() map[string]saveStyle {
	return map[string]saveStyle{
		"in place": func(e simdisk.Editor, name string) (begin, end func()) {
			var write func(string)
			return func() { write = e.Open(name); write("") }, func() { write(editorText) }
		},
		"through an old descriptor": func(e simdisk.Editor, name string) (begin, end func()) {
			write := e.Open(name)
			return func() {}, func() { write(editorText) }
		},
		"by rename": func(e simdisk.Editor, name string) (begin, end func()) {
			return func() {}, func() { e.SaveByRename(name, editorText) }
		},
		"by delete and create": func(e simdisk.Editor, name string) (begin, end func()) {
			return func() { e.Delete(name) }, func() { e.Open(name)(editorText) }
		},
	}
}

// raceSave runs the scenario with a save of name that begins before each call in
// turn and ends gap calls later. check gets the scenario's result.
func raceSave(sc scenario, style saveStyle, name string, gap int, check func(*simdisk.Disk, error)) int {
	return atEveryCall(func(past func() int) {
		d := sc.disk.Clone()
		begin, end := style(d.Editor(), name)
		reached := -1
		d.Before = func(simdisk.Op) error {
			if reached = past(); reached == 0 {
				begin()
			}
			if reached == gap {
				end()
			}
			return nil
		}
		result := sc.act(simStore(d))
		d.Before = nil
		if reached < 0 {
			begin()
		}
		if reached < gap {
			end()
		}
		check(d, result)
	})
}

// judgeSave demands the saved bytes in the file or reported, and all else as in want.
func judgeSave(d *simdisk.Disk, name string, want world) error {
	w, rescued, err := observe(d)
	if err != nil {
		return err
	}
	if w.files[name] != editorText && rescued[editorText] != name {
		return fmt.Errorf("the save is lost: the plan is %q, rescued %q", w.files, rescued)
	}
	if w.files[name] == editorText {
		want.files = want.files.with(name, editorText)
	}
	if !w.equal(want) {
		return fmt.Errorf("got %q, want %q", w, want)
	}
	return nil
}

func eachSave(t *testing.T, test func(t *testing.T, sc scenario, style saveStyle, name string, gap int) int) {
	for system, lacks := range fileSystems() {
		t.Run(system, func(t *testing.T) {
			t.Parallel()
			sc, count := mainScenario(t, lacks), 0
			for how, style := range saveStyles() {
				for _, name := range []string{"WORKFLOW.md", "steps/b/STEP.md", "docs/c/STEP.md"} {
					if _, exists := sc.old.files[name]; !exists && how == "through an old descriptor" {
						continue
					}
					gaps := []int{0}
					if (how == "in place" || how == "by delete and create") && !quickRun() {
						gaps = []int{0, 1, 12}
					}
					for _, gap := range gaps {
						if count += test(t, sc, style, name, gap); t.Failed() {
							t.Fatalf("saving %s %s, over %d calls", name, how, gap)
						}
					}
				}
			}
			t.Logf("%d saves", count)
		})
	}
}

func TestSaveBetweenEveryTwoOperationsOfACommit(t *testing.T) {
	eachSave(t, func(t *testing.T, sc scenario, style saveStyle, name string, gap int) int {
		random := rand.New(rand.NewPCG(1, 2))
		return raceSave(sc, style, name, gap, func(d *simdisk.Disk, result error) {
			want := sc.new
			if _, stale := errors.AsType[*StaleError](result); stale {
				want = sc.old
			} else {
				noError(t, result)
			}
			cuts := d.PowerCuts(random)
			if err := errors.Join(judgeSave(cuts[random.IntN(len(cuts))], name, want), judgeSave(d, name, want)); err != nil {
				t.Errorf("the commit gave %v: %v", result, err)
			}
		})
	})
}

func TestSaveBetweenEveryTwoOperationsOfARecovery(t *testing.T) {
	eachSave(t, func(t *testing.T, sc scenario, style saveStyle, name string, gap int) int {
		sc.disk, sc.act = sc.stoppedAt(t, "create", historyDir), updating(func(*Tx) error { return nil })
		return raceSave(sc, style, name, gap, func(d *simdisk.Disk, result error) {
			if err := errors.Join(result, judgeSave(d, name, sc.old)); err != nil {
				t.Error(err)
			}
		})
	})
}

// The save lands after the files were compared, so it is displaced and has to come back.
func TestCrashWhileAStaleCommitIsUndone(t *testing.T) {
	for system, lacks := range fileSystems() {
		t.Run(system, func(t *testing.T) {
			t.Parallel()
			sc := mainScenario(t, lacks)
			sc.old.files = sc.old.files.with("steps/a/STEP.md", editorText)
			c, d := newCrasher(sc), sc.disk.Clone()
			c.killsOnly = true
			d.Before = func(op simdisk.Op) error {
				if op.Kind == "rename" && op.Name == intentFile {
					d.Editor().SaveByRename("steps/a/STEP.md", editorText)
					c.arm(d, 0)
				}
				return nil
			}
			if _, stale := errors.AsType[*StaleError](sc.act(simStore(d))); !stale {
				t.Error("the commit was not stale")
			}
			noError(t, c.err)
			for isNew := range maps.Values(c.seen) {
				if isNew {
					t.Fatal("the commit overwrote the save")
				}
			}
			t.Logf("%d crash points in writes, %d in recovery, %d distinct disks", c.points[0], c.points[1], len(c.seen))
		})
	}
}

// The first save makes the commit stale, and the second lands on the commit's version before that is undone.
func TestASecondSaveDoesNotLeaveTheCommitInSilence(t *testing.T) {
	const name = "steps/a/STEP.md"
	for system, lacks := range fileSystems() {
		for how, second := range map[string]string{"appended": "# New A\nmore\n", "rewritten": "another text\n"} {
			t.Run(system+"/"+how, func(t *testing.T) {
				sc := mainScenario(t, lacks)
				d, saves := sc.disk.Clone(), 0
				d.Before = func(op simdisk.Op) error {
					if op.Kind == "rename" && op.Name == intentFile {
						d.Editor().SaveByRename(name, editorText)
						saves++
					} else if saves == 1 && op.Kind == "sync" && op.Name == "steps/b" {
						d.Editor().Open(name)(second)
						saves++
					}
					return nil
				}
				stale, ok := errors.AsType[*StaleError](sc.act(simStore(d)))
				d.Before = nil
				if !ok || saves != 2 {
					t.Fatalf("stale: %v, after %d saves", ok, saves)
				}
				w, rescued, err := observe(d)
				noError(t, err)
				inPlan, setAside, overlaid := editorText, second, 0
				if how == "rewritten" {
					inPlan, setAside, overlaid = second, editorText, 1
				}
				want := sc.old
				want.files = want.files.with(name, inPlan)
				if !w.equal(want) || rescued[setAside] != name || len(stale.Overlaid) != overlaid {
					t.Errorf("the plan is %q, rescued %q, overlaid %q", w.files, rescued, stale.Overlaid)
				}
			})
		}
	}
}
