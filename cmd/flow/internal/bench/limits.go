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
		if err := writeAfresh(dir, hard.Plan()); err != nil {
			return err
		}
		if err := b.timeWithinLimits(hard.Name, side{dir: dir, command: always(b.flow, "check"), before: removeStore(dir), exit: hard.Exit, didWork: says(hard.Says)}); err != nil {
			return fmt.Errorf("%s: %w", hard.Name, err)
		}
	}
	progress, entries := sample.Progress(10e6)
	if err := writeAfresh(dir, sample.Files{"WORKFLOW.md": "# Plan\n", "PROGRESS.md": progress}); err != nil {
		return err
	}
	if err := b.timeWithinLimits("a PROGRESS.md of 10 MB: note", side{dir: dir, command: always(b.flow, "note", "It goes on."), didWork: says("E-")}); err != nil {
		return err
	}
	if err := b.timeWithinLimits("a PROGRESS.md of 10 MB: entries", side{dir: dir, command: always(b.flow, "entries", "--json"), didWork: says(fmt.Sprint("Fact ", entries-1))}); err != nil {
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
		{dir: dir, command: always(b.flow, "status", "--json"), didWork: says(last)},
		{dir: dir, command: always(b.flow, "next"), didWork: says("unblocks 99999 steps")},
		{dir: dir, command: always(b.flow, "why", last), didWork: says(first + " is ready")},
		{dir: dir, command: always(b.flow, "graph"), didWork: says(last)},
		b.setting(dir, plan.MaxSteps),
	} {
		if err := b.timeWithinLimits("a chain of 100,000 steps: "+s.command(0)[1], s); err != nil {
			return err
		}
	}
	extra := sample.Path("one-more")
	if err := sample.Write(dir, extra, "# One more\n"); err != nil {
		return err
	}
	defer os.RemoveAll(filepath.Join(dir, filepath.Dir(extra)))
	return b.timeWithinLimits("100,001 steps", side{dir: dir, command: always(b.flow, "check"), exit: 1, didWork: says("the limit is 100000")})
}

func writeAfresh(dir string, files sample.Files) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return files.Write(dir)
}

func (b *bench) timeWithinLimits(name string, s side) error {
	c, err := b.compare(min(b.fewRounds(), 3), s)
	if err == nil {
		fmt.Printf("%s %-52s %s, within 2 s and 500 MB\n", verdict(c[0].wall <= 2*time.Second && c[0].peak <= 500e6), name, c[0])
	}
	return err
}
