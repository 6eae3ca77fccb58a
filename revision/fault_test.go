package revision

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"

	"github.com/flow/flow/revision/internal/simdisk"
)

// quickRun thins out the exhaustive tests. They use one goroutine, so the race
// detector only slows them.
func quickRun() bool {
	info, ok := debug.ReadBuildInfo()
	return testing.Short() || ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// atEveryCall runs try with each number of a call, until it makes no such call.
// The hook that try is given reports how far past that call the run is.
func atEveryCall(try func(past func() int)) (calls int) {
	for ; ; calls++ {
		made := 0
		try(func() int { made++; return made - 1 - calls })
		if made <= calls {
			return calls
		}
	}
}

func TestFailEveryOperation(t *testing.T) {
	faults := []struct {
		err   error
		lasts bool // every later write fails too
	}{{syscall.ENOSPC, false}, {syscall.EIO, false}, {fs.ErrPermission, false}, {syscall.ENOSPC, true}}
	if quickRun() {
		faults = faults[2:]
	}
	for name, lacks := range fileSystems() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random, count := rand.New(rand.NewPCG(1, 2)), 0
			for _, sc := range allScenarios(t, lacks) {
				for _, fault := range faults {
					count += atEveryCall(func(past func() int) {
						var failed simdisk.Op
						d := sc.disk.Clone()
						d.Before = func(op simdisk.Op) error {
							if n := past(); n == 0 {
								failed = op
							} else if n < 0 || !fault.lasts || !op.Writes {
								return nil
							}
							return fault.err
						}
						result := sc.act(simStore(d))
						d.Before = nil
						if err := sc.judgeFailure(d, result, fault.err, random); err != nil {
							t.Fatalf("%s, %v at %v gave %v: %v", sc.name, fault, failed, result, err)
						}
					})
				}
			}
			t.Logf("%d faults", count)
		})
	}
}

func (sc scenario) judgeFailure(d *simdisk.Disk, result, fault error, random *rand.Rand) error {
	if result != nil && !errors.Is(result, fault) {
		return errors.New("the error hides its cause")
	}
	certain := result == nil || !errors.Is(result, ErrInterrupted) && !sc.noIntent && !sc.old.equal(sc.new)
	cuts := d.PowerCuts(random)
	for _, after := range []*simdisk.Disk{cuts[random.IntN(len(cuts))], d} {
		isNew, err := sc.judge(after)
		if err != nil {
			return err
		}
		if certain && isNew != (result == nil) {
			return fmt.Errorf("the write is there: %v", isNew)
		}
		if !isNew {
			if err := sc.act(simStore(after)); err != nil {
				return fmt.Errorf("trying again: %w", err)
			}
		}
	}
	return nil
}

func TestReadOnlyDisk(t *testing.T) {
	readOnly := func(d *simdisk.Disk) *simdisk.Disk {
		d.Before = func(op simdisk.Op) error {
			if op.Writes {
				return syscall.EROFS
			}
			return nil
		}
		return d
	}
	sc := mainScenario(t, nil)
	unlocked := sc.disk.Clone()
	unlocked.Editor().Delete(lockFile)
	unlocked.Editor().Delete(queueFile)
	for _, d := range []*simdisk.Disk{sc.disk.Clone(), unlocked, simPlan(sc.old.files)} {
		w, _, err := observe(readOnly(d))
		if noError(t, err); w.files.id() != sc.old.head {
			t.Errorf("read %q", w)
		}
		if err := sc.act(simStore(d)); !errors.Is(err, syscall.EROFS) {
			t.Errorf("a write gave %v", err)
		}
	}
	if _, _, err := observe(readOnly(sc.stoppedAt(t, "exchange", "steps/a"))); !errors.Is(err, ErrInterrupted) {
		t.Errorf("reading half a commit gave %v", err)
	}
}

func TestCallsMade(t *testing.T) {
	base := planFiles{}
	for i := range 10_000 {
		base[fmt.Sprintf("steps/%d/STEP.md", i)] = fmt.Sprint(i)
	}
	d := simPlan(planFiles{"steps/1/STEP.md": "1"})
	s := simStore(d)
	var calls, syncs int
	d.Before = func(op simdisk.Op) error {
		if calls++; op.Kind == "sync" {
			syncs++
		}
		return nil
	}
	inUpdate(t, s, func(tx *Tx) { noError(t, tx.Record(base.manifest(), base.read, Entry{}, nil)) })
	if syncs > 9 {
		t.Errorf("creating the store with 10,000 files took %d syncs", syncs)
	}
	for _, most := range []int{9, 8} {
		next := base.with("steps/1/STEP.md", fmt.Sprint("version ", most))
		syncs = 0
		noError(t, commitPlan(s, base, next, nil))
		if base = next; syncs > most {
			t.Errorf("a one-file commit took %d syncs, want at most %d", syncs, most)
		}
	}
	calls = 0
	if inView(t, s, func(*Tx) {}); calls > 9 {
		t.Errorf("a View took %d calls", calls)
	}
}
