package shell

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// maxReport is longer than any line in which a test runner reports a count.
const maxReport = 4 << 10

// A tally adds up the tests that pass, over all the runners that a command starts.
type tally struct {
	seen   bool
	passed int
	tap    int // "ok" lines that no summary has covered yet
	ran    int // from unittest's "Ran" line, until its verdict
}

func (t *tally) add(n int) {
	t.seen = true
	t.passed = min(t.passed, math.MaxInt32-max(n, 0)) + max(n, 0)
}

func (t *tally) total() int {
	if !t.seen {
		return -1
	}
	return t.passed + t.tap
}

// A report is one kind of line in which a test runner tells what passed.
type report struct {
	starts  string // the bytes that can follow the line's margin; saves most matching
	pattern *regexp.Regexp
	apply   func(t *tally, groups [][]byte)
}

var reports = sync.OnceValue(func() []report {
	none := func(t *tally, _ [][]byte) { t.add(0) }
	one := func(t *tally, _ [][]byte) { t.add(1) }
	first := func(t *tally, g [][]byte) { t.add(sum(g[1:2])) }
	firstLessRest := func(t *tally, g [][]byte) { t.add(sum(g[1:2]) - sum(g[2:])) }
	const digit = "0123456789"
	re := regexp.MustCompile
	outcome := re(`(?:failures|errors|skipped|successes)=(\d+)`)

	// The first that matches a line decides. Each is anchored, so that a test's
	// name, its log and a count of files or suites are not taken for a report.
	return []report{
		// go test -v, and -json
		{"-", re(`^\s*--- PASS: \S`), one},
		{"-t", re(`^\s*--- SKIP: \S|^testing: warning: no tests to run`), none},
		{"{", re(`^\{(?:"Time":"[^"]*",)?"Action":"pass",(?:"Package":"[^"]*",)?"Test":`), one},
		{"{", re(`^\{(?:"Time":"[^"]*",)?"Action":"(?:pass|skip)"`), none},

		// cargo test
		{"t", re(`^test result: \w+\. (\d+) passed;`), first},

		// unittest
		{"R", re(`^Ran (\d+) tests? in \d`), func(t *tally, g [][]byte) { t.seen, t.ran = true, sum(g[1:]) }},
		{"OF", re(`^(?:OK|FAILED)(?: \((.*)\))?$`), func(t *tally, g [][]byte) {
			for _, m := range outcome.FindAllSubmatch(g[1], -1) {
				t.ran -= sum(m[1:])
			}
			if t.ran > 0 {
				t.add(t.ran)
			}
			t.ran = 0
		}},

		// TAP, whose summary from node --test or tape replaces the lines above it
		{"o", re(`^\s*ok \d+\b.*[^\\]# (?i:skip|todo)|^\s*ok \d+ # (?i:skip|todo)`), none},
		{"o", re(`^ok \d+(?: |$)`), func(t *tally, _ [][]byte) { t.seen, t.tap = true, t.tap+1 }},
		{"#ℹ", re(`^(?:#|ℹ) pass +(\d+)$`), func(t *tally, g [][]byte) { t.tap = 0; first(t, g) }},

		// mocha
		{digit, re(`^\s*(\d+) passing(?: \(\w+\))?$`), first},

		// rspec
		{digit, re(`^(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?`), firstLessRest},

		// Maven, whose line for each class goes on with "Time elapsed"
		{"[T", re(`^(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?\s*$`), firstLessRest},

		// pytest, jest, vitest and a plain "3 passed"
		{digit + "TtRrSs", re(`^[=\s]*(?:(?i:tests?|results?|summary|total):\s+|Tests\s+)?(?:\d+ \w+(?:,| \|) )*(\d+)(?:/\d+)? (?:tests? )?passed(?:\s*$|[,.;!]| [(|=]| in \d)`), first},
		{digit + "nT", re(`^[=\s]*(?:no tests ran|\d+ (?:failed|skipped|deselected)\b.*) in \d|^\s*Tests:?\s+\d+ (?:failed|skipped|todo|total)`), none},
	}
})

// mayReportTests looks for words of which every report has one.
func mayReportTests(text []byte) bool {
	for _, word := range [...]string{"pass", "PASS", "SKIP", "skip", "ok ", "OK", "FAILED", "fail", "Ran ", "Tests", "no tests", "deselected"} {
		if bytes.Contains(text, []byte(word)) {
			return true
		}
	}
	return false
}

func (t *tally) recognise(line []byte) {
	text := bytes.TrimLeft(line, "= \t")
	if len(text) == 0 || len(line) > maxReport {
		return
	}
	for _, r := range reports() {
		if strings.IndexByte(r.starts, text[0]) < 0 {
			continue
		}
		if groups := r.pattern.FindSubmatch(line); groups != nil {
			r.apply(t, groups)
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
