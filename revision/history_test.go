package revision

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func recordPlan(t testing.TB, tx *Tx, files planFiles) {
	t.Helper()
	noError(t, tx.Record(files.manifest(), files.read, Entry{}, nil))
}

func TestEveryRevisionReadsBack(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := simStore(simPlan(nil))
		s.keep.packRevisions = rapid.Int64Range(1, 40).Draw(r, "revisions in a pack")
		name := rapid.SampledFrom([]string{"a", "a/b", "b", "c\xff", "d"})
		var versions []planFiles
		for files := (planFiles{}); len(versions) < 25; {
			to := name.Draw(r, "to")
			text := files[name.Draw(r, "from")]
			at := rapid.IntRange(0, len(text)).Draw(r, "at")
			added := strings.Repeat(fmt.Sprintln("line", len(versions)), rapid.IntRange(0, 60).Draw(r, "lines"))
			next := files.with(to, text[:at]+added+text[min(len(text), at+rapid.IntRange(0, 200).Draw(r, "cut")):])
			if next.id() == files.id() {
				next = files.with("e", fmt.Sprint(len(versions)))
			}
			inUpdate(t, s, func(tx *Tx) { recordPlan(t, tx, next) })
			files, versions = next, append(versions, next)
		}
		inView(t, s, func(tx *Tx) {
			log, err := tx.Log(0)
			noError(t, errors.Join(append(tx.Verify(), err)...))
			for i, files := range versions {
				if wantSnapshot(t, tx, files); log[len(log)-1-i].Revision != files.id() {
					r.Fatalf("entry %d is not revision %s", i, files.id())
				}
			}
		})
	})
}

func TestRecordReadsOnlyWhatHistoryLacks(t *testing.T) {
	base := samplePlan()
	next := base.with("WORKFLOW.md", "edited", "steps/a/STEP.md", "", "moved.md", "# A\n")
	s := realStore(t, nil)
	inUpdate(t, s, func(tx *Tx) {
		recordPlan(t, tx, base)
		noError(t, tx.Record(base.manifest(), nil, Entry{}, State{"baseline": {}}))
		err := tx.Record(next.manifest(), base.read, Entry{}, State{"baseline": nil})
		if stale, ok := errors.AsType[*StaleError](err); !ok || !slices.Equal(stale.Paths, []string{"WORKFLOW.md"}) {
			t.Errorf("recording bytes that have changed gave %v", err)
		}
		noError(t, tx.Record(next.manifest(), planFiles{"WORKFLOW.md": "edited"}.read, Entry{}, nil))
		_, err = tx.Get("baseline")
		noError(t, err)
		wantSnapshot(t, tx, next)
	})
	wantWholeHistory(t, s, 2)
}

func TestSnapshotByPrefix(t *testing.T) {
	var twins []planFiles
	for seen, i := map[string]planFiles{}, 0; twins == nil; i++ {
		files := planFiles{"a": fmt.Sprint(i)}
		if other, ok := seen[files.id()[:4]]; ok {
			twins = []planFiles{other, files}
		}
		seen[files.id()[:4]] = files
	}
	id := twins[0].id()
	inUpdate(t, realStore(t, nil), func(tx *Tx) {
		for _, files := range []planFiles{twins[0], twins[1], twins[0]} {
			recordPlan(t, tx, files)
		}
		snap, err := tx.Snapshot(strings.ToUpper(id[:10]))
		if noError(t, err); snap.Revision != id {
			t.Errorf("got %s, want %s", snap.Revision, id)
		}
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() {
				data, err1 := snap.Read("a")
				if _, err2 := snap.Read("b"); string(data) != twins[0]["a"] || err1 != nil || !errors.Is(err2, fs.ErrNotExist) {
					t.Errorf("read %q, %v, %v", data, err1, err2)
				}
			})
		}
		readers.Wait()
		for _, rev := range []string{"", id[:3], id[:4], id + "0", "main", planFiles{}.id()} {
			if _, err := tx.Snapshot(rev); !errors.Is(err, ErrUnknown) {
				t.Errorf("Snapshot(%q) gave %v", rev, err)
			}
		}
		if log, _ := tx.Log(2); len(log) != 2 || log[0].Revision != id || log[0].Parent != log[1].Revision {
			t.Errorf("the newest two entries are %+v", log)
		}
	})
}

func TestHistoryGrowsByWhatChanged(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	for i := 0; text.Len() < 10<<20; i++ {
		fmt.Fprintf(&text, "- entry %d says that something happened\n", i)
	}
	files := planFiles{"PROGRESS.md": text.String()}
	for i := range 2000 {
		files[fmt.Sprintf("steps/%d/STEP.md", i)] = fmt.Sprint(i)
	}
	inUpdate(t, realStore(t, nil), func(tx *Tx) {
		recordPlan(t, tx, files)
		before := tx.head.packs[0].size
		for i := range 6 {
			old := files["PROGRESS.md"]
			at := []int{len(old), 0, len(old) / 2}[i%3]
			files["PROGRESS.md"] = old[:at] + "- one more line\n" + old[at:]
			recordPlan(t, tx, files)
		}
		if growth := tx.head.packs[0].size - before; growth > 3000 {
			t.Errorf("six lines took %d bytes of history", growth)
		}
		wantSnapshot(t, tx, files)
	})
}

func TestHistoryExpiresOnlyWhenBothOldAndFarBack(t *testing.T) {
	d := simPlan(samplePlan())
	s := simStore(d)
	s.keep.revisions, s.keep.packRevisions = 10, 4
	files := rewrite(t, s, samplePlan(), 5, "")
	d.Clock = d.Clock.Add(31 * 24 * time.Hour)
	files = rewrite(t, s, files, 7, "")
	wantWholeHistory(t, s, 13) // old, but among the newest ten

	files = rewrite(t, s, files, 20, "")
	wantWholeHistory(t, s, 29) // the others are far back, but recent

	d.Clock = d.Clock.Add(31 * 24 * time.Hour)
	files = rewrite(t, s, files, 1, "")
	wantWholeHistory(t, s, 10)
	inView(t, s, func(tx *Tx) {
		wantSnapshot(t, tx, files)
		if _, err := tx.Snapshot(samplePlan().id()); !errors.Is(err, ErrUnknown) {
			t.Errorf("an expired revision gave %v", err)
		}
		if numbers, _ := tx.packNumbers(); len(numbers) != 3 {
			t.Errorf("the packs on disk are %v", numbers)
		}
	})
}
