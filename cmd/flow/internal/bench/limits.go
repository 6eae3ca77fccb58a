package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
	"github.com/flow/flow/flow/plan"
)

func (b *bench) limits() error {
	dir := filepath.Join(b.dir, "hard")
	for _, hard := range sample.HardPlans() {
		if err := replace(dir, hard.Plan()); err != nil {
			return err
		}
		uncached := func(int) error { return forget(dir) }
		if err := b.bounded(hard.Name, side{dir: dir, command: always(b.flow, "check"), before: uncached, exit: hard.Exit, saw: says(hard.Says)}); err != nil {
			return fmt.Errorf("%s: %w", hard.Name, err)
		}
	}
	progress, entries := sample.Progress(10e6)
	if err := replace(dir, sample.Files{"WORKFLOW.md": "# Plan\n", "PROGRESS.md": progress}); err != nil {
		return err
	}
	if err := b.bounded("a PROGRESS.md of 10 MB: note", side{dir: dir, command: always(b.flow, "note", "It goes on."), saw: says("E-")}); err != nil {
		return err
	}
	if err := b.bounded("a PROGRESS.md of 10 MB: entries", side{dir: dir, command: always(b.flow, "entries", "--json"), saw: says(fmt.Sprint("Fact ", entries-1))}); err != nil {
		return err
	}
	return b.chain()
}

func (b *bench) chain() error {
	dir, err := b.repository("chain", func(dir string) error { return sample.Chain(plan.MaxSteps).Write(dir) })
	if err != nil {
		return err
	}
	first, last := sample.ID(1), sample.ID(plan.MaxSteps)
	for _, s := range []side{
		b.uncached(dir, plan.MaxSteps),
		{dir: dir, command: always(b.flow, "status", "--json"), saw: says(last)},
		{dir: dir, command: always(b.flow, "next"), saw: says("unblocks 99999 steps")},
		{dir: dir, command: always(b.flow, "why", last), saw: says(first + " is ready")},
		{dir: dir, command: always(b.flow, "graph"), saw: says(last)},
		b.setting(dir, plan.MaxSteps),
	} {
		if err := b.bounded("a chain of 100,000 steps: "+s.command(0)[1], s); err != nil {
			return err
		}
	}
	extra := sample.Path("one-more")
	if err := sample.Write(dir, extra, "# One more\n"); err != nil {
		return err
	}
	defer os.RemoveAll(filepath.Join(dir, filepath.Dir(extra)))
	return b.bounded("100,001 steps", side{dir: dir, command: always(b.flow, "check"), exit: 1, saw: says("the limit is 100000")})
}

func replace(dir string, files sample.Files) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return files.Write(dir)
}

func (b *bench) bounded(name string, s side) error {
	c, err := b.compare(min(b.fewRounds(), 3), s)
	if err == nil {
		fmt.Printf("%s %-52s %s, within 2 s and 500 MB\n", verdict(c[0].wall <= 2*time.Second && c[0].peak <= 500e6), name, c[0])
	}
	return err
}
