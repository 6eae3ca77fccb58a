package main

import (
	"fmt"
	"strings"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

func (b *bench) check() error {
	const steps = 10_000
	dir, err := b.ordinary(steps)
	if err != nil {
		return err
	}
	file := sample.Path(editedStep(steps))
	status := side{dir: dir, command: always("git", "status"), before: edit(dir, steps), didWork: says(file)}
	c, err := b.compare(b.rounds, b.checking(dir, steps), status)
	if err != nil {
		return err
	}
	atMost("check / git status, 10,000 steps", ratio(c[0], c[1]), 1.5, "×")
	detail("flow check", c[0])
	detail("git status", c[1])

	staged := b.checking(dir, steps, "--staged")
	staged.before = inOrder(staged.before, func(int) error { return b.do(dir, git("add", file)) })
	status.before = staged.before
	if c, err = b.compare(b.rounds, staged, status); err != nil {
		return err
	}
	atMost("check --staged / git status", ratio(c[0], c[1]), 2.5, "×")
	detail("flow check --staged", c[0])
	detail("git status", c[1])

	cat := side{dir: dir, command: always("find", "steps", "-name", "STEP.md", "-exec", "cat", "{}", "+"), didWork: says(sample.NewTask(steps, steps).Title)}
	if c, err = b.compare(b.rounds, b.uncached(dir, steps), cat); err != nil {
		return err
	}
	atMost("check with no cache / find -exec cat", ratio(c[0], c[1]), 3, "×")
	atMost("check with no cache, memory", float64(c[0].peak)/1e6, 200, " MB")
	detail("flow check", c[0])
	detail("find -exec cat {} +", c[1])
	return nil
}

func (b *bench) scale() error {
	const few, many = 10_000, 100_000
	small, err := b.ordinary(few)
	if err != nil {
		return err
	}
	large, err := b.ordinary(many)
	if err != nil {
		return err
	}
	for _, work := range []struct {
		name string
		side func(dir string, steps int) side
	}{
		{"check with no cache", b.uncached},
		{"check", func(dir string, steps int) side { return b.checking(dir, steps) }},
	} {
		c, err := b.compare(b.fewRounds(), work.side(large, many), work.side(small, few))
		if err != nil {
			return err
		}
		atMost(work.name+", 100,000 / 10,000 steps, time", ratio(c[0], c[1]), 12, "×")
		atMost(work.name+", 100,000 / 10,000 steps, memory", float64(c[0].peak)/float64(c[1].peak), 12, "×")
		detail("100,000 steps", c[0])
		detail("10,000 steps", c[1])
	}
	return nil
}

// history uses a small plan, in which the cost of the history shows most.
func (b *bench) history() error {
	const steps, revisions = 100, 10_000
	old, err := b.repository("history", func(dir string) error {
		err := sample.WriteOrdinary(dir, steps)
		for i := 0; i < revisions && err == nil; i++ {
			err = b.do(dir, []string{b.flow, "set", sample.ID(i%steps + 1), fmt.Sprint("ticket=T", i)})
		}
		return err
	})
	if err != nil {
		return err
	}
	if _, err := b.measure(side{dir: old, command: always(b.flow, "log", "--json", "-n", "0"), didWork: func(_ int, output string) bool {
		return strings.Count(output, `"revision"`) > revisions
	}}, 0); err != nil {
		return err
	}
	fresh, err := b.ordinary(steps)
	if err == nil {
		err = removeStore(fresh)(0)
	}
	if err != nil {
		return err
	}
	c, err := b.compare(b.rounds, b.setting(old, steps), b.setting(fresh, steps))
	if err != nil {
		return err
	}
	atMost("a commit after 10,000 revisions / the first", ratio(c[0], c[1]), 1.2, "×")
	detail("flow set, after 10,000", c[0])
	detail("flow set, in a new history", c[1])
	return nil
}
