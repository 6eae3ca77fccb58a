package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"time"
)

// check compiles, links and vets the files in dir as they are now. Nobody runs what it makes,
// so it spares the compiler the optimising, except for this machine, whose cache other builds share.
func check(dir string, chosen []target, log io.Writer) error {
	// One compiler for each core, with no threads or garbage collection of its own, takes a sixth less time.
	cores := "-p=" + strconv.Itoa(runtime.NumCPU())
	for _, t := range chosen {
		start, env, quick := time.Now(), append(t.env(), "GOGC=off", "GOMAXPROCS=1"), "-gcflags=all=-N -l -dwarf=false"
		if t == host {
			quick = "-gcflags="
		}
		for _, args := range [][]string{{"build", cores, quick, "-ldflags=-s -w", "-o", os.DevNull, "./cmd/flow"}, {"vet", cores, quick, "./..."}} {
			if _, err := output(dir, env, "go", args...); err != nil {
				return fmt.Errorf("%s: %w", t, err)
			}
		}
		fmt.Fprintf(log, "%s builds and vets (%.0fs)\n", t, time.Since(start).Seconds())
	}
	return nil
}
