package revision

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/revision/internal/simdisk"
)

// crasher kills the process and cuts the power before every call that writes.
type crasher struct {
	scenario
	random *rand.Rand
	seen   map[[32]byte]bool // by fingerprint: whether that disk holds the new world
	onSync func(simdisk.Op) error

	// killsOnly leaves out crashes in the recovery from a power cut.
	killsOnly bool

	points [2]int // in the write, and in recovery
	err    error
}

func newCrasher(sc scenario) *crasher {
	return &crasher{scenario: sc, random: rand.New(rand.NewPCG(1, 2)), seen: map[[32]byte]bool{}}
}

func (c *crasher) run() error {
	d := c.disk.Clone()
	c.arm(d, 0)
	if err := c.act(simStore(d)); err != nil {
		return err
	}
	for _, cut := range d.PowerCuts(c.random) {
		if c.err == nil && !c.inspect(cut, false) && c.err == nil {
			return errors.New("an acknowledged write is lost")
		}
	}
	return c.err
}

func (c *crasher) arm(d *simdisk.Disk, depth int) {
	d.Before = func(op simdisk.Op) error {
		if op.Writes && c.err == nil {
			c.points[depth]++
			c.inspect(d.Clone(), depth == 0)
			for _, cut := range d.PowerCuts(c.random) {
				c.inspect(cut, depth == 0 && !c.killsOnly)
			}
			if c.err != nil {
				c.err = fmt.Errorf("crash before %s %s: %w", op.Kind, op.Name, c.err)
			}
		}
		if op.Kind == "sync" && c.onSync != nil {
			return c.onSync(op)
		}
		return nil
	}
}

// inspect recovers d and reports whether it holds the new world. With deep, it
// crashes the recovery too, and demands that what was recovered then stays.
func (c *crasher) inspect(d *simdisk.Disk, deep bool) bool {
	key := d.Fingerprint()
	if deep {
		key[0]++
	}
	isNew, seen := c.seen[key]
	if seen || c.err != nil {
		return isNew
	}
	if deep {
		c.arm(d, 1)
	}
	isNew, err := c.judge(d)
	c.seen[key], c.err = isNew, errors.Join(c.err, err)
	if deep && !c.noIntent {
		for _, cut := range d.PowerCuts(c.random) {
			if c.inspect(cut, false) != isNew && c.err == nil {
				c.err = errors.New("a power cut changes what a reader has seen")
			}
		}
	}
	return isNew
}

func TestCrashAtEveryOperation(t *testing.T) {
	for name, lacks := range fileSystems() {
		t.Run(name, func(t *testing.T) {
			if quickRun() && name != "exchange" {
				t.Skip("a quick run crashes only the usual file system")
			}
			t.Parallel()
			var points [2]int
			disks := 0
			for _, sc := range allScenarios(t, lacks) {
				c := newCrasher(sc)
				c.killsOnly = quickRun() || name == "link"
				if err := c.run(); err != nil {
					t.Errorf("%s: %v", sc.name, err)
				}
				points[0], points[1], disks = points[0]+c.points[0], points[1]+c.points[1], disks+len(c.seen)
			}
			t.Logf("%d crash points in writes, %d in recovery, %d distinct disks", points[0], points[1], disks)
		})
	}
}

// syncSite names a sync by the line that asked for it and what it syncs.
func syncSite(op simdisk.Op, ids *regexp.Regexp) string {
	pcs := make([]uintptr, 24)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)])
	for {
		f, more := frames.Next()
		if strings.HasSuffix(f.Function, ".dropLink") { // one sync, whichever way the file moves
			return "dropLink"
		}
		file := filepath.Base(f.File)
		if !more || !strings.Contains(f.File, "simdisk") && file != "layout.go" && !strings.HasSuffix(file, "_test.go") {
			return fmt.Sprintf("%s:%d %s", file, f.Line, ids.ReplaceAllString(op.Name, "*"))
		}
	}
}

func TestEverySyncIsNeeded(t *testing.T) {
	if quickRun() {
		t.Skip("it repeats the crash tests for each sync")
	}
	t.Parallel()
	ids := regexp.MustCompile(`[0-9a-f]{24}`)
	users := map[string][]scenario{}
	for _, name := range []string{"exchange", "link"} {
		for _, sc := range allScenarios(t, fileSystems()[name]) {
			sites := map[string]bool{}
			note := func(op simdisk.Op) {
				if op.Kind == "sync" {
					sites[syncSite(op, ids)] = true
				}
			}
			d := sc.disk.Clone()
			d.Before = func(op simdisk.Op) error {
				note(op)
				killed := d.Clone()
				killed.Before = func(op simdisk.Op) error { note(op); return nil }
				_, _, err := observe(killed)
				return err
			}
			noError(t, sc.act(simStore(d)))
			for site := range sites {
				users[site] = append(users[site], sc)
			}
		}
	}
	for _, site := range slices.Sorted(maps.Keys(users)) {
		missed := slices.ContainsFunc(users[site], func(sc scenario) bool {
			c := newCrasher(sc)
			c.killsOnly = true
			c.onSync = func(op simdisk.Op) error {
				if syncSite(op, ids) == site {
					return simdisk.ErrSkip
				}
				return nil
			}
			return c.run() != nil
		})
		if !missed {
			t.Errorf("nothing fails without the sync at %s", site)
		}
	}
	t.Logf("%d syncs skipped in turn", len(users))
}
