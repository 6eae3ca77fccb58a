package revision

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// benchPlan is a plan on the real disk in which one file after another changes.
type benchPlan struct {
	store    *Store
	files    planFiles
	manifest Manifest
	commits  int
}

func newBenchPlan(b *testing.B, size int) *benchPlan {
	p := &benchPlan{files: planFiles{}}
	for i := range size {
		p.files[fmt.Sprintf("steps/%05d/STEP.md", i)] = fmt.Sprintln(i, strings.Repeat("text ", 200))
	}
	p.store, p.manifest = realStore(b, p.files), p.files.manifest()
	inUpdate(b, p.store, func(tx *Tx) { recordPlan(b, tx, p.files) })
	return p
}

func (p *benchPlan) commit(b *testing.B) time.Duration {
	start := time.Now()
	inUpdate(b, p.store, func(tx *Tx) {
		noError(b, tx.Record(p.manifest, p.files.read, Entry{}, nil))
		f := &p.manifest[p.commits%len(p.manifest)]
		p.files[f.Path] += "more\n"
		c := Change{Path: f.Path, Old: new(f.Digest), New: []byte(p.files[f.Path])}
		f.Digest = Sum(c.New)
		noError(b, tx.Commit([]Change{c}, p.manifest, p.files.read, Entry{Message: "edit"}, nil))
	})
	p.commits++
	return time.Since(start)
}

func BenchmarkCommit(b *testing.B) {
	for _, size := range []int{10, 1000, 10_000} {
		b.Run(fmt.Sprint(size, " files"), func(b *testing.B) {
			p := newBenchPlan(b, size)
			for b.Loop() {
				p.commit(b)
			}
		})
	}
}

// The two plans take turns, so that the machine's load falls on both alike.
func BenchmarkCommitAfter10000Revisions(b *testing.B) {
	young, old := newBenchPlan(b, 1000), newBenchPlan(b, 1000)
	for range 10_000 {
		old.commit(b)
	}
	var early, late, rescued []time.Duration
	for b.Loop() {
		early, late = append(early, young.commit(b)), append(late, old.commit(b))
		inView(b, old.store, func(tx *Tx) {
			start := time.Now()
			_, err := tx.Rescued()
			rescued = append(rescued, time.Since(start))
			noError(b, err)
		})
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(early), "ms/early")
	b.ReportMetric(median(late), "ms/late")
	b.ReportMetric(median(late)/median(early), "ratio")
	b.ReportMetric(median(rescued), "ms/Rescued")
}

func BenchmarkID100000Files(b *testing.B) {
	m := make(Manifest, 100_000)
	for i := range m {
		m[i].Path = fmt.Sprintf("steps/%06d/STEP.md", i)
	}
	for b.Loop() {
		m.ID()
	}
}
