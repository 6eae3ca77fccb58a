package main

import (
	"fmt"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// archive uses a small plan, in which the cost of the archive shows most.
func (b *bench) archive() error {
	const steps, open, past = 152, 102, 10_000
	var dirs [2]string
	for i, finished := range []int{past, 0} {
		var err error
		if dirs[i], err = b.repository(fmt.Sprint("archive-", finished), func(dir string) error {
			if err := sample.WriteOrdinary(dir, steps); err != nil {
				return err
			}
			if err := sample.AddFinished(dir, finished); err != nil {
				return err
			}
			return b.do(dir, git("init", "-q"), git("-c", "core.bigFileThreshold=1", "add", "."), git("commit", "-qm", "before"), []string{b.flow, "archive"})
		}); err != nil {
			return err
		}
		// Both caches are filled before any edit. One that lacks the committed version of the edited step
		// has to ask git for it in every round, whether there is an archive or not.
		if err := b.do(dirs[i], []string{b.flow, "check"}); err != nil {
			return err
		}
	}
	next := func(dir string) side {
		return side{dir: dir, command: always(b.flow, "next", "--json"), didWork: says(`"state":"ready"`)}
	}
	for _, work := range []struct {
		name string
		side func(dir string) side
	}{
		{"check", func(dir string) side { return b.checking(dir, open) }},
		{"next", next},
	} {
		c, err := b.compare(b.rounds, work.side(dirs[0]), work.side(dirs[1]))
		if err != nil {
			return err
		}
		atMost(work.name+", 10,000 more archived steps / without", ratio(c[0], c[1]), 1.1, "×")
		detail("with them", c[0])
		detail("without", c[1])
	}
	c, err := b.compare(b.fewRounds(), b.uncached(dirs[0], open), b.uncached(dirs[1], open))
	if err == nil {
		detail("check with no cache, with them", c[0])
		detail("check with no cache, without", c[1])
	}
	return err
}
