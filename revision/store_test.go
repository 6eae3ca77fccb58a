package revision

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestViewCreatesNothing(t *testing.T) {
	s := realStore(t, nil)
	inView(t, s, func(tx *Tx) {
		log, err1 := tx.Log(0)
		rescued, err2 := tx.Rescued()
		drafts, err3 := tx.List("drafts")
		if noError(t, errors.Join(append(tx.Verify(), err1, err2, err3)...)); len(log)+len(rescued)+len(drafts) > 0 || tx.Head() != "" {
			t.Error("an empty store holds something")
		}
	})
	if entries, _ := os.ReadDir(s.dir); len(entries) > 0 {
		t.Errorf("View created %v", entries)
	}
}

func TestViewRunsAgainOnlyIfAWriterArrived(t *testing.T) {
	s, runs := realStore(t, samplePlan()), 0
	inView(t, s, func(*Tx) {
		runs++
		dir, err := s.Dir("cache")
		noError(t, errors.Join(err, os.WriteFile(dir+"/x", nil, 0o666)))
	})
	if ignore, _ := os.ReadFile(s.osPath(ignoreFile)); runs != 1 || string(ignore) != "*\n" {
		t.Errorf("%d runs, and .gitignore holds %q", runs, ignore)
	}
	var heads []string
	next := samplePlan().with("x", "y")
	inView(t, s, func(tx *Tx) {
		if heads = append(heads, tx.Head()); len(heads) == 1 {
			noError(t, commitPlan(s, samplePlan(), next, nil))
		}
	})
	if len(heads) != 2 || heads[1] != next.id() {
		t.Errorf("the runs saw %q", heads)
	}
	for _, name := range []string{"", "../x", "work", "History/x", ".gitignore"} {
		if _, err := s.Dir(name); err == nil {
			t.Errorf("Dir(%q) was accepted", name)
		}
	}
}

func TestWritersAllSucceedAmongBusyReaders(t *testing.T) {
	s := countingStore(t)
	var readers, writers sync.WaitGroup
	var done atomic.Bool
	for range 4 {
		readers.Go(func() {
			for seen := 0; !done.Load(); {
				n, err := readCount(s)
				if err != nil || n < seen {
					t.Errorf("read %d after %d: %v", n, seen, err)
					return
				}
				seen = n
			}
		})
	}
	for range 32 {
		writers.Go(func() {
			if _, err := countUp(Open(s.dir)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	done.Store(true)
	readers.Wait()
	wantWholeHistory(t, s, 33)
}

func TestAWaitingWriterHoldsBackNewReadersAndGivesUpWithItsContext(t *testing.T) {
	s := countingStore(t)
	nothing := func(*Tx) error { return nil }
	inView(t, s, func(*Tx) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		result := make(chan error)
		go func() { result <- s.Update(ctx, nothing) }()
		for start := time.Now(); ; {
			brief, stop := context.WithTimeout(t.Context(), 50*time.Millisecond)
			err := s.View(brief, nothing)
			if stop(); errors.Is(err, context.DeadlineExceeded) {
				break
			}
			if time.Since(start) > 10*time.Second {
				t.Fatal("readers still overtake the writer")
			}
		}
		cancel()
		if err := <-result; !errors.Is(err, context.Canceled) {
			t.Errorf("the writer got %v", err)
		}
	})
	if n, err := countUp(s); n != 1 || err != nil {
		t.Errorf("after an abandoned wait: %d, %v", n, err)
	}
}

func TestDeletingTheStoreLosesOnlyHistory(t *testing.T) {
	s := realStore(t, samplePlan())
	files := rewrite(t, s, samplePlan(), 2, "")
	noError(t, os.RemoveAll(s.osPath(storeDir)))
	wantPlan(t, s, rewrite(t, s, files, 1, ""))
	wantWholeHistory(t, s, 2)
}

func TestCommitWithNoAtomicCallAtAll(t *testing.T) {
	sc := mainScenario(t, []string{"exchange", "noreplace", "link"})
	sc.disk.SyncAll()
	c := newCrasher(sc)
	c.killsOnly = true
	noError(t, c.run())
}

// everyEntrance returns the errors of the three ways into a store.
func everyEntrance(t *testing.T, s *Store) []error {
	fail := func(*Tx) error { t.Error("the function ran"); return nil }
	_, err := s.Dir("cache")
	return []error{s.View(t.Context(), fail), s.Update(t.Context(), fail), err}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	s := realStore(t, planFiles{formatFile: "2\n"})
	for _, err := range everyEntrance(t, s) {
		if wantErrorText(t, err, "upgrade flow"); !errors.Is(err, ErrNewerFormat) {
			t.Error(err)
		}
	}
	if entries, _ := os.ReadDir(s.osPath(storeDir)); len(entries) != 1 {
		t.Errorf("the store now holds %v", entries)
	}
}

func TestStoreThatLeadsElsewhereIsRefused(t *testing.T) {
	for _, err := range everyEntrance(t, realStore(t, planFiles{storeDir: "a file"})) {
		wantErrorText(t, err, "move it away")
	}
	outside := realStore(t, nil)
	link := func(name string) *Store {
		s := realStore(t, planFiles{".flow/state/baseline": ""})
		noError(t, os.RemoveAll(s.osPath(name)))
		if err := os.Symlink(outside.dir, s.osPath(name)); err != nil {
			t.Skip(err)
		}
		return s
	}
	for _, name := range []string{storeDir, workDir, lockFile, historyDir, ".flow/cache"} {
		for _, err := range everyEntrance(t, link(name)) {
			wantErrorText(t, err, "is a symlink")
		}
	}
	inUpdate(t, link(".flow/state/drafts"), func(tx *Tx) { wantErrorText(t, tx.Put(State{"drafts/x": {}}), "is a symlink") })
	if entries, _ := os.ReadDir(outside.dir); len(entries) > 0 {
		t.Errorf("wrote %v outside the plan", entries)
	}
}

func TestRecoveryTrustsNoPathInTheIntent(t *testing.T) {
	id, sum := newCommitID(time.Now()), new(Sum([]byte("payload")))
	plant := func(in *intent) *Store {
		s := realStore(t, planFiles{intentFile: string(in.encode()), ".git/config": "mine"})
		if len(in.swaps) > 0 {
			saveFiles(t, s, planFiles{in.workNames(0).aside: "payload"})
		}
		return s
	}
	for _, in := range []*intent{
		{id: id, swaps: []fileSwap{{path: ".git/hook", old: sum}}},
		{id: id, swaps: []fileSwap{{path: "../escaped", old: sum}}},
		{id: id, folders: []string{"../empty"}},
		{id: id, records: []stateWrite{{name: "../../.git/config", remove: true}}},
		{id: "../../.git/0123456789abc"},
	} {
		s := plant(in)
		if err := s.View(t.Context(), nil); !errors.Is(err, ErrInterrupted) {
			t.Errorf("%+v gave %v", in, err)
		}
		wantPlan(t, s, planFiles{".git/config": "mine"})
	}

	s, outside := plant(&intent{id: id, swaps: []fileSwap{{path: "out/file", old: sum}}}), realStore(t, nil)
	if err := os.Symlink(outside.dir, s.osPath("out")); err != nil {
		t.Skip(err)
	}
	wantRescued(t, s, planFiles{"out/file": "payload"})
	wantPlan(t, outside, nil)
}
