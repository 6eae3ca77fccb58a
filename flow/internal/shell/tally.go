package shell

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

const (
	// maxReport is longer than any line in which a test runner reports a count.
	maxReport   = 4 << 10
	maxPackages = 10_000
)

// A tally adds up the tests that pass, over all the runners that a command starts.
type tally struct {
	seen   bool
	passed int
	// uncounted is set when a runner ran tests and did not say how many, and failed when some test failed.
	uncounted, failed bool

	// These are counted so far, and a later summary may cover them.
	tap, goTests, cargo int
	ran                 int  // from unittest's "Ran" line, until its verdict
	goListed            bool // go test has listed the tests of the package that it is on
	dotnetSummary       bool

	// packages has a tally for each prefix of `pnpm -r`, which mixes their lines.
	packages map[string]*tally
}

func (t *tally) add(n int) {
	t.seen = true
	t.passed = plus(t.passed, n)
}

func plus(a, b int) int { return min(a, math.MaxInt32-max(b, 0)) + max(b, 0) }

// whole returns one tally of all that was seen.
func (t *tally) whole() tally {
	all := tally{seen: t.seen, passed: plus(plus(t.passed, t.tap), plus(t.goTests, t.cargo)), uncounted: t.uncounted, failed: t.failed}
	for _, p := range t.packages {
		one := p.whole()
		all = tally{seen: all.seen || one.seen, passed: plus(all.passed, one.passed), uncounted: all.uncounted || one.uncounted, failed: all.failed || one.failed}
	}
	return all
}

// total is -1 if the number is not known.
func (t *tally) total() int {
	all := t.whole()
	if all.passed == 0 && (!all.seen || all.uncounted) {
		return -1
	}
	return all.passed
}

// none reports whether runners spoke, and not one test of theirs passed or failed.
func (t *tally) none() bool { return t.total() == 0 && !t.whole().failed }

func (t *tally) recognise(line []byte) {
	if len(line) > maxReport {
		return
	}
	if prefix, rest, _ := bytes.Cut(line, []byte(": ")); t.packages[string(prefix)] != nil {
		t.packages[string(prefix)].match(rest)
	} else if prefix, _, found := bytes.Cut(line, []byte("$ ")); found && bytes.Count(prefix, []byte(" ")) == 1 {
		t.startPackage(string(prefix))
	} else {
		t.match(line)
	}
}

// startPackage follows a line such as "packages/a test$ vitest run".
func (t *tally) startPackage(prefix string) {
	if t.packages == nil {
		t.packages = map[string]*tally{}
	}
	if t.packages[prefix] == nil && len(t.packages) < maxPackages {
		t.packages[prefix] = &tally{}
	}
}

func (t *tally) match(line []byte) {
	text := bytes.TrimLeft(line, "= \t")
	if len(text) == 0 {
		return
	}
	// Gradle's line for one test starts with its class, which can be anything.
	if bytes.HasSuffix(line, []byte(" PASSED")) && bytes.Contains(line, []byte(" > ")) && !bytes.Contains(line, []byte("::")) {
		t.add(1)
		return
	}
	for _, r := range reports() {
		if strings.IndexByte(r.starts, text[0]) < 0 {
			continue
		}
		if groups := r.pattern.FindSubmatch(line); groups != nil {
			r.apply(t, groups)
			t.failed = t.failed || t.passed+t.tap+t.goTests+t.cargo == 0 && someFailed().Match(line)
			return
		}
	}
}

// number reads a count, which may have separators: "1,024".
func number(digits []byte) (int, bool) {
	n, err := strconv.ParseUint(string(bytes.ReplaceAll(bytes.TrimSpace(digits), []byte(","), nil)), 10, 31)
	return int(n), err == nil
}

func sum(groups [][]byte) (total int) {
	for _, digits := range groups {
		if n, ok := number(digits); ok {
			total += n
		}
	}
	return total
}
