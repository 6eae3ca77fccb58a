//go:build unix

package source

import (
	goflag "flag"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// TestMain seeds the properties, so that a failure comes back. -rapid.seed=0 tries new cases.
func TestMain(m *testing.M) {
	_ = goflag.Set("rapid.seed", "1")
	_ = goflag.Set("rapid.checks", "40")
	_ = goflag.Set("rapid.steps", "20")
	_ = goflag.Set("rapid.nofailfile", "true")
	m.Run()
}

func TestCachedPlansEqualUncached(t *testing.T) {
	s, hits := newScratch(t), 0
	rapid.Check(t, func(t *rapid.T) {
		s.start(t)
		actions := s.edits()
		actions["wait"] = func(*rapid.T) { tick() }
		actions[""] = func(t *rapid.T) {
			got, n := s.look(t)
			if want := loaded(t, s.uncached()); !reflect.DeepEqual(got, want) {
				t.Fatalf("with the cache:\n%s\nwithout:\n%s", describe(got), describe(want))
			}
			hits += n
		}
		t.Repeat(actions)
	})
	if t.Logf("%d files came from the cache", hits); hits == 0 {
		t.Error("the cache was never used")
	}
}

func smallPlan(t *testing.T) scratch {
	s := newScratch(t)
	s.put(t, "WORKFLOW.md", "# Plan\n")
	s.put(t, "steps/a/STEP.md", "---\nneeds: [b]\n---\n# A\n")
	s.put(t, "steps/b/step.md", "# B\n")
	tick()
	return s
}

func TestOnlyChangedFilesAreParsedAgain(t *testing.T) {
	s := smallPlan(t)
	s.look(t)
	s.put(t, "steps/a/STEP.md", "# New\n")
	tick()
	for _, want := range []int{2, 3} {
		if p, hits := s.look(t); hits != want || p.Step("a").Title != "New" {
			t.Errorf("%d files came from the cache, want %d:\n%s", hits, want, describe(p))
		}
	}
}

// Where the clock is fine, no edit keeps a file's times. So this makes the tick an hour long.
func TestFilesChangedInThisTickAreNotKept(t *testing.T) {
	s := smallPlan(t)
	d := s.cached()
	d.cache.margin = time.Hour
	loaded(t, d)
	d.Close()
	if _, hits := s.look(t); hits != 0 {
		t.Errorf("%d files came from the cache", hits)
	}
}

func TestAnyDamageToTheCacheIsMended(t *testing.T) {
	s := smallPlan(t)
	want, _ := s.look(t)
	file := filepath.Join(s.cacheDir, cacheName)
	whole, err := os.ReadFile(file)
	must(t, err)
	for at := 0; at < len(whole); at += 7 {
		flipped := append([]byte{}, whole...)
		flipped[at] ^= 0x10
		for _, damaged := range [][]byte{whole[:at], flipped} {
			must(t, os.WriteFile(file, damaged, 0o666))
			for _, wantHits := range []int{0, 3} {
				if got, hits := s.look(t); hits != wantHits || !reflect.DeepEqual(got, want) {
					t.Fatalf("after damage at %d, %d files came from the cache, want %d:\n%s", at, hits, wantHits, describe(got))
				}
			}
		}
	}
}
