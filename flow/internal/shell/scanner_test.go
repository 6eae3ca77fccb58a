package shell

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// scan feeds text in pieces of several sizes, which must make no difference.
func scan(t *testing.T, fresh scanner, text string) (matched bool, tests int) {
	t.Helper()
	for i, size := range []int{1, 7, 1 << 20} {
		s := fresh
		var partial []byte
		for piece := range slices.Chunk([]byte("\n"+text+"\n"), size) {
			partial = s.feed(partial, piece)
		}
		if i > 0 && (s.matched != matched || s.tests.total() != tests) {
			t.Errorf("%q: pieces of %d bytes change the result", text, size)
		}
		matched, tests = s.matched, s.tests.total()
	}
	return matched, tests
}

func TestExpectSeesPlainLines(t *testing.T) {
	for text, want := range map[string]bool{
		"x\nall good\r\ny":                           true,
		"\x1b[1;32mall\x1b(B\x1b[m good\x1b[K":       true,
		"\x1b]8;;file:///x\x1b\\all good\x1b]8;;\a":  true,
		"broken \x1b[\nall good\nbroken \x1b]title ": true,
		"all\ngood":    false,
		"not all good": false,
	} {
		for _, pattern := range []string{`^all good$`, `(?i)^(ALL|every)\s+good$`, `^(really )?(all|everything) (go+d)+$`} {
			if got, _ := scan(t, scanner{expect: newPattern(regexp.MustCompile(pattern))}, text); got != want {
				t.Errorf("%s in %q: got %v", pattern, text, got)
			}
		}
	}
}

func TestCountReplacesTheBuiltInOne(t *testing.T) {
	const text = "good 2, good 3\ngood 1,000\ngood many\n9 passed"
	for pattern, want := range map[string]int{`good ([\d,]+|many)`: 1005, `^good`: 3, `bad (\d+)`: -1, `good (many)`: -1} {
		if _, got := scan(t, scanner{count: newPattern(regexp.MustCompile(pattern))}, text); got != want {
			t.Errorf("%s: got %d, want %d", pattern, got, want)
		}
	}
}

// Each file is a real runner's output, for a suite in which three tests pass.
func TestRunnersAreCountedOnce(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txt")
	if len(names) == 0 {
		t.Fatal("no samples")
	}
	all := ""
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if _, got := scan(t, scanner{}, string(data)); got != 3 {
			t.Errorf("%s: got %d", name, got)
		}
		all += string(data)
	}
	if _, got := scan(t, scanner{}, all); got != 3*len(names) {
		t.Errorf("all %d in turn: got %d", len(names), got)
	}
}

// Each file is a real runner's output. The folder says how many tests passed; these runners can pass on another's lines.
func TestRunnersWithNoTestsOrNoCount(t *testing.T) {
	for folder, want := range map[string]int{"none": 0, "failed": 0, "uncounted": -1, "three": 3} {
		names, _ := filepath.Glob("testdata/" + folder + "/*.txt")
		if len(names) == 0 {
			t.Fatalf("no samples in %s", folder)
		}
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			var s scanner
			s.feed(nil, data)
			if _, got := scan(t, scanner{}, string(data)); got != want || s.tests.none() != (folder == "none") {
				t.Errorf("%s: got %d, and none is %v", name, got, s.tests.none())
			}
		}
	}
}

func TestWhatShowsThatATestRan(t *testing.T) {
	for text, none := range map[string]bool{
		"--- SKIP: TestA (0.00s)\nPASS\nok  \tx\t0.003s":                                   true,
		"Test run summary: Zero tests ran\n  total: 0\n  failed: 0\n  succeeded: 0":        true,
		"Test run summary: Passed!\n  total: 1\n  failed: 0\n  succeeded: 0\n  skipped: 1": true,
		"Test run summary: Failed!\n  total: 1\n  failed: 1\n  succeeded: 0":               false,
		"    Skipped: 1": false,
		"?   \tx\t[no test files]\n--- FAIL: TestA (0.00s)\nFAIL\ty\t0.003s":                  false,
		"> Task :a:test NO-SOURCE\n> Task :b:test FROM-CACHE":                                 false,
		"==== 1 failed in 0.01s ====":                                                         false,
		"Ran 1 test in 0.000s\n\nFAILED (failures=1)":                                         false,
		"not ok 1 - a\n# pass 0\n# fail 1":                                                    false,
		"  0 passing (1ms)\n  1 failing":                                                      false,
		"Tests: 5 total\nAll good, 0 failed in 2s\n0 failed in 2s":                            false,
		"OK\nok\nDONE\nAll checks passed!\nNo tests found in docs/, as expected\n0 problems.": false,
	} {
		var s scanner
		if s.feed(nil, []byte(text+"\n")); s.tests.none() != none {
			t.Errorf("%q: none is %v", text, !none)
		}
	}
}

func TestOtherReports(t *testing.T) {
	for text, want := range map[string]int{
		"ok  \tx\t0.003s": -1,
		"testing: warning: no tests to run\nPASS\nok  \tx\t0.003s": 0,
		"OK":                          -1,
		"Ran 0 tests in 0.000s\n\nOK": 0,
		"Ran 4 tests in 0.1s\n\nOK (skipped=1, expected failures=1)": 2,
		"no tests ran in 0.01s":                                   0,
		"===== 5 deselected in 0.01s =====":                       0,
		"Tests:       2 skipped, 2 total":                         0,
		"1..3\nok 1 a\nnot ok 2 b\nok 3 c # skip no\nok 4 # TODO": 1,
		"\x1b[32m===== \x1b[32m\x1b[1m3 passed\x1b[0m\x1b[32m in 0.01s\x1b[0m\x1b[32m =====\x1b[0m": 3,
		"test_x.py::test_a PASSED [100%]\n== 1 failed, 7 passed, 2 warnings in 61.20s (0:01:01) ==": 7,
		"4 passed, 1 skipped in 0.02s": 4,

		// With several projects, dotnet's summaries can run together.
		"Passed!  - Failed: 0, Passed: 1, Duration: 9 msPassed!  - Failed: 0, Passed: 2, Duration: 9 ms\n - a.dllPassed!  - Failed: 0, Passed: 4, Duration: 9 ms": 7,
		// These are from Microsoft.Testing.Platform, under MSBuild and by itself.
		"  Passed! - Failed: 0, Passed: 12, Skipped: 1, Total: 13, Duration: 1s 9ms - a.dll (net8.0|x64)": 12,
		"Test run summary: Passed!\n  total: 5\n  failed: 0\n  succeeded: 4\n  skipped: 1":                4,
		"  succeeded: 4":              -1,
		"12 passed":                   12,
		"Results: 4 passed, 1 failed": 4,
		"3/4 tests passed":            3,
		"step 2 passed":               -1,
	} {
		if _, got := scan(t, scanner{}, text); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}
