package revision

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/flow/flow/revision/internal/disk"
)

func wantDamageReported(t *testing.T, s *Store) {
	t.Helper()
	inView(t, s, func(tx *Tx) {
		if err := errors.Join(tx.Verify()...); !errors.Is(err, ErrDamaged) {
			t.Fatalf("Verify gave %v", err)
		}
	})
}

func TestDamageIsReportedAndThePlanStaysUsable(t *testing.T) {
	overwrite := func(name string) error { return os.WriteFile(name, []byte("garbage"), 0o666) }
	halve := func(name string) error {
		info, err := os.Stat(name)
		if err != nil {
			return err
		}
		return os.Truncate(name, info.Size()/2)
	}
	for _, c := range []struct {
		name, file string
		harm       func(string) error
		readable   int // of six entries, at least
	}{
		{"pack deleted", packName(1), os.Remove, 0},
		{"history deleted", historyDir, os.RemoveAll, 0},
		{"pack overwritten", packName(1), overwrite, 0},
		{"pack cut short", packName(1), halve, 2},
		{"head deleted", headFile, os.Remove, 6},
		{"head overwritten", headFile, overwrite, 6},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := realStore(t, samplePlan())
			files := rewrite(t, s, samplePlan(), 5, "")
			noError(t, c.harm(s.osPath(c.file)))
			wantDamageReported(t, s)
			inView(t, s, func(tx *Tx) {
				if log, err := tx.Log(0); !errors.Is(err, ErrDamaged) || len(log) < c.readable {
					t.Errorf("Log gave %d entries and %v", len(log), err)
				}
				if _, err := tx.Snapshot(files.id()); c.file != headFile && !errors.Is(err, ErrDamaged) {
					t.Errorf("Snapshot gave %v", err)
				}
			})

			next := rewrite(t, s, files, 1, "")
			wantPlan(t, s, next)
			inView(t, s, func(tx *Tx) {
				wantSnapshot(t, tx, files)
				wantSnapshot(t, tx, next)
			})
			if c.file == headFile {
				wantWholeHistory(t, s, 8)
				return
			}
			wantDamageReported(t, s)
			noError(t, os.Remove(s.osPath(packName(1)))) // as the report suggests
			rewrite(t, s, next, 1, "")
			wantWholeHistory(t, s, 3)
		})
	}
}

func TestNoChangedByteGoesUnnoticed(t *testing.T) {
	t.Parallel()
	versions := []planFiles{samplePlan()}
	sound := simPlan(versions[0])
	for i := range 3 {
		versions = append(versions, rewrite(t, simStore(sound), versions[i], 1, strings.Repeat("x", 256)))
	}
	for _, name := range []string{packName(1), headFile, formatFile} {
		data, err := disk.ReadFile(sound, name)
		noError(t, err)
		for i := range data {
			d, harmed := sound.Clone(), bytes.Clone(data)
			harmed[i] ^= 0x40
			d.Editor().Open(name)(string(harmed))
			s := simStore(d)
			inView(t, s, func(tx *Tx) {
				if log, _ := tx.Log(0); len(log) < 3 {
					t.Fatalf("byte %d of %s hides %d entries", i, name, 4-len(log))
				}
				for _, want := range versions {
					if got, err := snapshotFiles(tx, want.id()); !errors.Is(err, ErrDamaged) && !maps.Equal(got, want) {
						t.Fatalf("byte %d of %s: read %q, %v", i, name, got, err)
					}
				}
			})
			wantDamageReported(t, s)
			next := rewrite(t, s, versions[3], 1, "")
			inView(t, s, func(tx *Tx) { wantSnapshot(t, tx, next) })
		}
	}
}

func TestReadingDamagedContentMakesTheNextWriteStoreItAnew(t *testing.T) {
	s := realStore(t, samplePlan())
	files := rewrite(t, s, samplePlan(), 1, "")
	data, err := os.ReadFile(s.osPath(packName(1)))
	noError(t, err)
	saveFiles(t, s, planFiles{packName(1): strings.Replace(string(data), "# A\n", "# Z\n", 1)})
	inUpdate(t, s, func(tx *Tx) {
		if _, err := snapshotFiles(tx, files.id()); !errors.Is(err, ErrDamaged) {
			t.Errorf("reading gave %v", err)
		}
		recordPlan(t, tx, files)
		wantSnapshot(t, tx, files)
	})
}

func TestInterruptedCommitWithADamagedHeadIsStillWhole(t *testing.T) {
	sc := mainScenario(t, nil)
	for _, c := range []struct {
		kind, name string
		want       world
	}{{"exchange", "steps/a", sc.old}, {"create", headFile, sc.new}, {"rename", stateDir + "/closed", sc.new}} {
		d := sc.stoppedAt(t, c.kind, c.name)
		d.Editor().Open(headFile)("garbage")
		if w, _, err := observe(d); !errors.Is(err, ErrDamaged) || !w.equal(c.want) {
			t.Errorf("stopped before %s %s: %q, %v", c.kind, c.name, w, err)
		}
	}
}

func TestDamagedIntentStopsEveryoneUntilItIsDeleted(t *testing.T) {
	s, next := realStore(t, samplePlan()), samplePlan().with("WORKFLOW.md", "new")
	crashAfterSwaps(t, s, samplePlan(), next)
	saveFiles(t, s, planFiles{intentFile: "garbage"})
	err := s.View(t.Context(), nil)
	if wantErrorText(t, err, "then delete it"); !errors.Is(err, ErrInterrupted) {
		t.Error(err)
	}
	noError(t, os.Remove(s.osPath(intentFile)))
	wantPlan(t, s, rewrite(t, s, next, 1, ""))
}
