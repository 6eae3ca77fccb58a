package shell

import (
	"bytes"
	"regexp"
	"sync"
)

// A report is one kind of line in which a test runner tells what passed.
type report struct {
	starts  string // the bytes that can follow the line's margin; saves most matching
	pattern *regexp.Regexp
	apply   func(t *tally, groups [][]byte)
}

// someFailed finds a number of failures in a report. A check can be there to show that a test fails, and then it has run one.
var someFailed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b[1-9]\d* (?:x?fail|error)|(?:failed|failures|errors)[:=] *[1-9]`)
})

var reports = sync.OnceValue(func() []report {
	none := func(t *tally, _ [][]byte) { t.add(0) }
	one := func(t *tally, _ [][]byte) { t.add(1) }
	failed := func(t *tally, _ [][]byte) { t.failed = true }
	uncounted := func(t *tally, _ [][]byte) { t.uncounted = true }
	first := func(t *tally, g [][]byte) { t.add(sum(g[1:2])) }
	firstLessRest := func(t *tally, g [][]byte) { t.add(sum(g[1:2]) - sum(g[2:])) }
	goTest := func(t *tally, _ [][]byte) { t.seen, t.goListed, t.goTests = true, true, t.goTests+1 }
	const digit = "0123456789"
	re := regexp.MustCompile
	notPassed := re(`(?:failures|errors|skipped|successes)=(\d+)|, (?:Errors|Failures|Skipped|Incomplete): (\d+)`)
	dotnetPassed := re(`! +- Failed: +\d+, Passed: +(\d+),`)
	sumNotPassed := func(text []byte) (n int) {
		for _, m := range notPassed.FindAllSubmatch(text, -1) {
			n += sum(m[1:])
		}
		return n
	}

	// The first that matches a line decides. Each is anchored, so that a test's
	// name, its log and a count of files or suites are not taken for a report.
	return []report{
		// go test -v, and -json
		{"-", re(`^\s*--- PASS: \S`), goTest},
		{"-t", re(`^\s*--- SKIP: \S|^testing: warning: no tests to run`), func(t *tally, _ [][]byte) { t.seen, t.goListed = true, true }},
		{"{", re(`^\{(?:"Time":"[^"]*",)?"Action":"pass",(?:"Package":"[^"]*",)?"Test":`), goTest},
		{"{", re(`^\{(?:"Time":"[^"]*",)?"Action":"(?:pass|skip)"`), none},
		{"-F{", re(`^\s*--- FAIL: \S|^FAIL\t\S|^\{(?:"Time":"[^"]*",)?"Action":"fail"`), failed},
		{"B{", re(`^(?:Benchmark|\{.*"Action":"output").* ns/op`), uncounted},

		// go test's line for a package, which is all that it prints without -v
		{"?o", re(`^\?   \t\S+\t\[no test files\]$|^ok  \t\S+\t.* \[no tests to run\]$`), func(t *tally, _ [][]byte) { t.seen, t.goListed = true, false }},
		{"o", re(`^ok  \t\S+\t`), func(t *tally, _ [][]byte) { t.uncounted, t.goListed = t.uncounted || !t.goListed, false }},

		// gotestsum, which in some formats passes on the lines of go test
		{"D", re(`^DONE (?:\d+ runs, )?(\d+) tests?(?:, (\d+) skipped)?(?:, (\d+) failures?)?(?:, \d+ errors?)? in \d`), func(t *tally, g [][]byte) {
			t.add(max(sum(g[1:2])-sum(g[2:]), t.goTests))
			t.goTests = 0
		}},

		// cargo test, and nextest, which can pass on such a line for each test
		{"t", re(`^test result: \w+\. (\d+) passed;`), func(t *tally, g [][]byte) { t.seen, t.cargo = true, plus(t.cargo, sum(g[1:])) }},
		{"S", re(`^ +Starting \d+ tests? across \d+ binar`), func(t *tally, _ [][]byte) { t.passed, t.cargo = plus(t.passed, t.cargo), 0 }},
		{"S", re(`^ +Summary \[ *[\d.]+s\] [\d/]+ tests? run: (\d+) passed`), func(t *tally, g [][]byte) { t.cargo = 0; first(t, g) }},

		// PHPUnit
		{"O", re(`^OK \((\d+) tests?, \d+ assertions?\)`), first},
		{"T", re(`^Tests: (\d+), Assertions: \d+(.*)\.$`), func(t *tally, g [][]byte) { t.add(sum(g[1:2]) - sumNotPassed(g[2])) }},

		// unittest
		{"R", re(`^Ran (\d+) tests? in \d`), func(t *tally, g [][]byte) { t.seen, t.ran = true, sum(g[1:]) }},
		{"OF", re(`^(?:OK|FAILED)(?: \((.*)\))?$`), func(t *tally, g [][]byte) {
			if t.ran -= sumNotPassed(g[1]); t.ran > 0 {
				t.add(t.ran)
			}
			t.ran = 0
		}},

		// TAP, whose summary from node --test or tape replaces the lines above it
		{"o", re(`^\s*ok \d+\b.*[^\\]# (?i:skip|todo)|^\s*ok \d+ # (?i:skip|todo)`), none},
		{"o", re(`^ok \d+(?: |$)`), func(t *tally, _ [][]byte) { t.seen, t.tap = true, t.tap+1 }},
		{"#ℹ", re(`^(?:#|ℹ) pass +(\d+)$`), func(t *tally, g [][]byte) { t.tap = 0; first(t, g) }},
		{"n#ℹ", re(`^not ok \d|^(?:#|ℹ) fail +[1-9]`), failed},

		// mocha and Bun
		{digit, re(`^\s*(\d+) passing(?: \(\w+\))?$`), first},
		{digit, re(`^ +(\d+) pass$`), first},
		{digit, re(`^ +[1-9]\d* fail(?:ing)?$`), failed},

		// Deno
		{"oF", re(`^(?:ok|FAILED) \| (\d+) passed`), first},

		// rspec
		{digit, re(`^(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?`), firstLessRest},

		// Maven, whose line for each class goes on with "Time elapsed"
		{"[T", re(`^(?:\[\w+\] )?Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?\s*$`), firstLessRest},

		// Gradle, which prints no count when all pass
		{">", re(`^> Task \S*:test NO-SOURCE$`), none},
		{">", re(`^> Task \S*(?::test|Test)(?: UP-TO-DATE| FROM-CACHE| FAILED)?$`), uncounted},

		// ctest, whose summary takes a skipped test for one that passed
		{digit, re(`^ *\d+/\d+ Test +#\d+: .* Passed +[\d.]+ sec$`), one},
		{digit, re(`^ *\d+/\d+ Test +#\d+: .*\*\*\*(?:Skipped|Not Run \(Disabled\))`), none},
		{digit, re(`^ *\d+/\d+ Test +#\d+: .*\*\*\*Failed`), failed},

		// dotnet test's short summary, of which several projects can print two in one line
		{"PFS-", re(`^(?: *| - .*)(?:Passed|Failed|Skipped)! +- Failed: +\d+, Passed: +\d+,.*`), func(t *tally, g [][]byte) {
			for _, m := range dotnetPassed.FindAllSubmatch(g[0], -1) {
				first(t, m)
			}
		}},

		// its long summary, and those of its terminal logger and of Microsoft.Testing.Platform
		{"T", re(`^Test summary: total: \d+[,;] failed: \d+[,;] succeeded: (\d+)`), first},
		{"T", re(`^Total tests: \d+$|^Test run summary: `), func(t *tally, _ [][]byte) { t.dotnetSummary = true }},
		{"Ff", re(`^ {5}Failed: [1-9]\d*$|^  failed: [1-9]\d*$`), func(t *tally, _ [][]byte) {
			if t.dotnetSummary {
				t.seen, t.failed = true, true
			}
		}},
		{"P", re(`^ {5}Passed: (\d+)$`), first},
		{"sS", re(`^ +succeeded: (\d+)$|^ {4}Skipped: \d+$`), func(t *tally, g [][]byte) {
			if t.dotnetSummary {
				first(t, g)
			}
			t.dotnetSummary = false
		}},

		// what jest, vitest, Bun, PHPUnit, ctest, dotnet and Maven say in place of a count
		{"N[", re(`^No test(?:s| files) found(?:, exiting with code \d|!)$|^No tests (?:executed!|were found!!!)$|` +
			`^No test (?:is available in|matches the given testcase filter) |^\[INFO\] No tests to run\.$`), none},

		// pytest, jest, vitest and a plain "3 passed"
		{digit + "TtRrSs", re(`^[=\s]*(?:(?i:tests?|results?|summary|total):\s+|Tests\s+)?(?:\d+ \w+(?:,| \|) )*(\d+)(?:/\d+)? (?:tests? )?passed(?:\s*$|[,.;!]| [(|=]| in \d)`), first},
		{digit + "nT", re(`^[=\s]*(?:no tests ran|[1-9]\d* (?:failed|skipped|deselected)\b.*) in \d|^\s*Tests:?\s+(?:[1-9]\d* (?:failed|skipped|todo)|0 total)`), none},
	}
})

// mayReportTests looks for words of which every report has one.
func mayReportTests(text []byte) bool {
	for _, word := range [...]string{"pass", "PASS", "Pass", "SKIP", "skip", "Skip", "ok ", "OK", "FAIL", "fail", "Fail", "Ran ", "Test", " test", "deselected", "> Task", "succeeded", "ns/op", "$ "} {
		if bytes.Contains(text, []byte(word)) {
			return true
		}
	}
	return false
}
