package lease

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func noon() time.Time { return time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC) }

func put(l Lease) func(Table) error {
	return func(table Table) error {
		table[l.Step] = l
		return nil
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestALeaseLastsUntilItExpires(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "claims.json")
	l := Lease{"完成", "ann", true, "/checkout", "window", noon().Add(time.Hour), "asked", "proof", "", "abc"}
	must(t, noMemory.Update(t.Context(), path, noon(), put(l)))
	for now, want := range map[time.Time]Table{noon(): {"完成": l}, l.Expires: {}} {
		if got, err := noMemory.Read(path, now); err != nil || !maps.Equal(got, want) {
			t.Errorf("at %v: got %v, %v", now, got, err)
		}
	}
}

func TestReadingCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	table, err := noMemory.Read(filepath.Join(dir, "claims.json"), noon())
	if entries, _ := os.ReadDir(dir); err != nil || table == nil || len(table)+len(entries) > 0 {
		t.Errorf("got %v and %v, and left %v", table, err, entries)
	}
}

func TestOnlyASuccessfulChangeIsSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "claims.json")
	for _, want := range []error{nil, errors.New("taken")} {
		err := noMemory.Update(t.Context(), path, noon(), func(table Table) error {
			if want != nil {
				table["a"] = Lease{Expires: noon().Add(time.Hour)}
			}
			return want
		})
		if _, statErr := os.Stat(path); !errors.Is(err, want) || statErr == nil {
			t.Errorf("got %v, and the file: %v", err, statErr)
		}
	}
}

func TestADamagedFileIsReplacedAndANewerOneIsNot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "claims.json")
	claim := put(Lease{Step: "a", Expires: noon().Add(time.Hour)})
	for _, text := range []string{"", "null", "[]", `{"version": 1}`, `{"version": 1, "leases": {"b": 3}}`, `{"version": 1, "lea`} {
		must(t, os.WriteFile(path, []byte(text), 0o644))
		must(t, noMemory.Update(t.Context(), path, noon(), claim))
		if table, err := noMemory.Read(path, noon()); err != nil || len(table) != 1 {
			t.Errorf("%q: got %v, %v", text, table, err)
		}
	}
	const newer = `{"version": 2, "leases": []}`
	must(t, os.WriteFile(path, []byte(newer), 0o644))
	err := noMemory.Update(t.Context(), path, noon(), claim)
	if data, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "upgrade flow") || string(data) != newer {
		t.Errorf("got %v, and left %s", err, data)
	}
}

func TestWaitingForTheLockEndsWithTheContext(t *testing.T) {
	path := filepath.Join(t.TempDir(), "claims.json")
	err := noMemory.Update(t.Context(), path, noon(), func(Table) error {
		ctx, cancel := context.WithTimeout(t.Context(), 5*lockRetry)
		defer cancel()
		return noMemory.Update(ctx, path, noon(), func(Table) error { return errors.New("the lock was taken twice") })
	})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestNoProcessLosesAnothersClaim(t *testing.T) {
	const processes, each = 4, 20
	if path := os.Getenv("CLAIM_IN"); path != "" {
		for i := range each {
			must(t, noMemory.Update(t.Context(), path, noon(), put(Lease{Step: fmt.Sprint(os.Getpid(), "/", i), Expires: noon().Add(time.Hour)})))
			if table, err := noMemory.Read(path, noon()); err != nil || len(table) <= i {
				t.Fatalf("after %d claims a reader saw %d: %v", i+1, len(table), err)
			}
		}
		return
	}
	path := filepath.Join(t.TempDir(), "claims.json")
	var wg sync.WaitGroup
	for range processes {
		wg.Go(func() {
			cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			cmd.Env = []string{"CLAIM_IN=" + path}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	wg.Wait()
	if table, err := noMemory.Read(path, noon()); err != nil || len(table) != processes*each {
		t.Errorf("got %d claims, %v", len(table), err)
	}
}

// noMemory is what every command but a run has.
var noMemory *Memory

func TestAMemorySeesWhatOthersWriteAndNotWhatItsCallersChange(t *testing.T) {
	path, memory, expires := filepath.Join(t.TempDir(), "claims.json"), &Memory{}, noon().Add(time.Hour)
	for i, writer := range []*Memory{memory, noMemory, memory} {
		must(t, writer.Update(t.Context(), path, noon(), put(Lease{Step: fmt.Sprint(i), Expires: expires})))
		for range 2 {
			table, err := memory.Read(path, noon())
			if err != nil || len(table) != i+1 {
				t.Fatalf("after write %d it has %v, %v", i, table, err)
			}
			clear(table)
		}
	}
}
