package main

import (
	"os"
	"path/filepath"
)

// start times `flow --version`. Every call of a hook pays that much before its own work.
func (b *bench) start() error {
	built, installed := filepath.Join(b.dir, "flow-built"), filepath.Join(b.dir, "flow-installed")
	if err := build(built, []string{"CGO_ENABLED=0"}, "-trimpath", "-ldflags=-s -w"); err != nil {
		return err
	}
	// Users run a copy. Linux maps the file that the linker has just written more slowly, page by page.
	program, err := os.ReadFile(built)
	if err == nil {
		err = os.WriteFile(installed, program, 0o777)
	}
	if err != nil {
		return err
	}
	version := func(program, answer string) side {
		return side{dir: b.dir, command: always(program, "--version"), didWork: says(answer)}
	}
	c, err := b.compare(10*b.rounds, version(installed, "flow "), version("git", "git version"), version(b.flow, "flow "))
	if err != nil {
		return err
	}
	atMost("flow --version, as released / git --version", ratio(c[0], c[1]), 4, "×")
	detail("flow, built and copied as a release is", c[0])
	detail("git", c[1])
	detail("flow, straight from `go build`", c[2])
	return nil
}
