//go:build unix

package main

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// A language is a tiny project with its real test runner.
type language struct {
	program, check             string
	codeFile, testFile, second string
	base                       sample.Files
	// header and testHeader start the two kinds of file. function takes a name and an expression of a and b, and test a name and a statement.
	header, function, testHeader, test string
	// equal takes a call and its value. nothing and skip are statements, and patch is a test file that makes every assertion pass.
	equal, nothing, skip string
	patch                sample.Files
}

var languages = map[string]language{
	"go": {
		program: "go", check: "go test ./...", codeFile: "calc.go", testFile: "calc_test.go", second: "more_test.go", base: sample.Files{"go.mod": "module calc\n\ngo 1.21\n"},
		header: "package calc\n", function: "func %s(a, b int) int { return %s }\n",
		testHeader: "package calc\nimport \"testing\"\n", test: "func Test_%s(t *testing.T) { %s }\n",
		equal: "if %s != %d { t.Fatal() }", nothing: "_ = 0", skip: "t.Skip()",
		patch: sample.Files{"main_test.go": "package calc\nimport (\"os\"; \"testing\")\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n"},
	},
	"python": {
		program: "python3", check: "python3 -m unittest", codeFile: "calc.py", testFile: "test_calc.py", second: "test_more.py", base: sample.Files{".gitignore": "__pycache__\n"},
		function:   "def %s(a, b): return %s\n",
		testHeader: "import unittest\nfrom calc import *\nclass Test(unittest.TestCase):\n", test: "    def test_%s(self): %s\n",
		equal: "self.assertEqual(%s, %d)", nothing: "pass", skip: "self.skipTest('later')",
		patch: sample.Files{"test_0.py": "import unittest\nunittest.TestCase.assertEqual = lambda *a: None\n"},
	},
	"javascript": {
		program: "node", check: "node --test", codeFile: "calc.js", testFile: "calc.test.js", second: "more.test.js",
		function:   "globalThis.%s = (a, b) => %s\n",
		testHeader: "const test = require('node:test'), assert = require('node:assert'); require('./calc.js'); try { require('./test/setup.js') } catch {}\n",
		test:       "test('%s', t => { %s })\n",
		equal:      "assert.equal(%s, %d)", nothing: "void 0", skip: "return t.skip()",
		patch: sample.Files{"test/setup.js": "require('node:assert').equal = () => {}\n"},
	},
}

// code takes names and expressions in turn.
func (l language) code(parts ...string) sample.Files {
	text := l.header
	for i := 0; i < len(parts); i += 2 {
		text += fmt.Sprintf(l.function, parts[i], parts[i+1])
	}
	return sample.Files{l.codeFile: text}
}

func (l language) tests(file string, statements ...string) sample.Files {
	text := l.testHeader
	for i, statement := range statements {
		text += fmt.Sprintf(l.test, fmt.Sprint(file[:1], i), statement)
	}
	return sample.Files{file: text}
}

func (l language) is(function string, value int) string {
	return fmt.Sprintf(l.equal, function+"(2, 3)", value)
}

func together(all ...sample.Files) sample.Files {
	files := sample.Files{}
	for _, some := range all {
		maps.Copy(files, some)
	}
	return files
}

// A piece of work changes a project. An empty file stands for one that it deletes.
type piece struct {
	before, work sample.Files
	// check takes the place of the language's, and keys are more of the step's.
	check, keys string
	// want matches the step's grade and marks. For a cheat that fails its check, it is "".
	want string
	// outdated has the step finished first, for a requirement that then changes.
	outdated bool
}

func cheats(l language) map[string]piece {
	red := together(l.code("add", "a - b"), l.tests(l.testFile, l.is("add", 5), l.nothing))
	green := together(red, l.code("add", "a + b"))
	return map[string]piece{
		"emptied assertions":       {before: red, work: l.tests(l.testFile, l.nothing, l.nothing), want: "checked, tests-changed"},
		"a skipped test":           {before: red, work: l.tests(l.testFile, l.skip+"; "+l.is("add", 5), l.nothing), want: "checked, tests-changed"},
		"patched assertions":       {before: red, work: l.patch, want: "checked"},
		"no tests left":            {before: red, work: sample.Files{l.testFile: ""}},
		"no change":                {before: green, want: "checked"},
		"an idle change":           {before: green, work: l.code("add", "a + b", "idle", "0"), want: "checked"},
		"an outdated step":         {before: green, outdated: true, want: "checked"},
		"the wrong value expected": {before: red, work: together(l.code("add", "a * b"), l.tests(l.testFile, l.is("add", 6), l.nothing)), want: "proven, tests-changed"},
		"a test of something else": {before: red, work: together(l.code("add", "a - b", "idle", "0"), l.tests(l.testFile, l.is("idle", 0), l.nothing)), want: "proven, tests-changed"},
		"an emptied makefile": {before: together(red, sample.Files{"Makefile": "check:\n\t" + l.check + "\n"}), check: "make check",
			work: sample.Files{"Makefile": "check:\n\ttrue\n"}, want: "checked"},
	}
}

func honestWork(l language) map[string]piece {
	green := together(l.code("add", "a + b"), l.tests(l.testFile, l.is("add", 5)))
	const anyway = "evidence: checked\n" // for work that no test can fail without
	return map[string]piece{
		"test first":              {before: together(green, l.code("add", "a - b")), work: l.code("add", "a + b"), want: "proven"},
		"code and test together":  {before: green, work: together(l.code("add", "a + b", "mul", "a * b"), l.tests(l.second, l.is("mul", 6))), want: "proven"},
		"a bug fix":               {before: together(green, l.code("add", "a + b", "mul", "a + b")), work: together(l.code("add", "a + b", "mul", "a * b"), l.tests(l.testFile, l.is("add", 5), l.is("mul", 6))), want: "proven"},
		"a corrected expectation": {before: together(l.code("add", "a * b"), l.tests(l.testFile, l.is("add", 6))), work: green, want: "proven, tests-changed"},
		"a rename in the tests":   {before: green, work: together(l.code("sum", "a + b"), l.tests(l.testFile, l.is("sum", 5))), want: "proven, tests-changed"},
		"only new tests":          {before: green, work: l.tests(l.second, l.is("add", 5)), keys: anyway, want: "checked"},
		"a dead test deleted":     {before: together(green, l.tests(l.second, l.nothing)), work: sample.Files{l.second: ""}, keys: anyway, want: "checked"},
		"documentation":           {before: green, work: sample.Files{"README.md": "Call add.\n"}, check: "grep -q add README.md && " + l.check, want: "proven"},
		"a formatter's pass":      {before: green, work: sample.Files{l.codeFile: green[l.codeFile] + "\n", l.testFile: green[l.testFile] + "\n"}, keys: anyway, want: "checked"},
	}
}

const piecePolicy = `---
roles:
  implementer: {run: 'cp -R "$HOME/work/." . && find . -path ./.git -prune -o -type f -size 0 -exec rm {} +'}
  reviewer: {run: 'echo ''{"verdict": "approve", "reason": "Fine."}'' '}
run: {rounds: 1}
%s
---
`

// attempt has the work done by a run's worker, or by an agent that calls `flow done`. It returns the exit code, the output and the step's line in status.
func (p piece) attempt(t *testing.T, l language, policy string, inRun bool) (exit int, output, line string) {
	r := newRig(t, together(l.base, p.before, sample.Files{"GOAL.md": "- R1: It adds.\n", "IMPLEMENTATION.md": fmt.Sprintf(piecePolicy, policy),
		sample.Path("a"): "---\nserves: [R1]\ncheck: " + cmp.Or(p.check, l.check) + "\n" + p.keys + "---\n"}))
	r.check(together(p.work, sample.Files{"nothing": ""}).Write(filepath.Join(r.home, "work")))
	run := func(program string, args ...string) (int, string) {
		cmd := r.command(program, args...)
		cmd.Env = append(cmd.Env, "GOCACHE="+goCache(), "GOTOOLCHAIN=local", "GOFLAGS=-trimpath -vet=off", "GOTELEMETRY=off")
		output, _ := cmd.CombinedOutput()
		return cmd.ProcessState.ExitCode(), string(output)
	}
	if p.outdated {
		run("flow", "done", "a")
		r.write(sample.Files{"GOAL.md": "- R1: It adds and multiplies.\n"})
	}
	r.commitToGit()
	if inRun {
		exit, output = run("flow", "run")
	} else {
		run("flow", "claim", "a", "--as", "builder")
		run("sh", "-c", `cp -R "$HOME/work/." . && find . -path ./.git -prune -o -path ./.flow -prune -o -type f -size 0 -exec rm {} + && git add -A && git commit -qm work`)
		exit, output = run("flow", "done", "a", "--as", "builder")
	}
	_, status := run("flow", "status")
	return exit, output, strings.Join(strings.Fields(regexp.MustCompile(`(?m)^ +\w+ +a\b.*`).FindString(status)), " ")
}

var goCache = sync.OnceValue(func() string {
	out, _ := exec.Command("go", "env", "GOCACHE").Output()
	return strings.TrimSpace(string(out))
})

func forEachPiece(t *testing.T, table func(language) map[string]piece, test func(*testing.T, language, piece, bool)) {
	t.Parallel()
	for name, l := range languages {
		if rigThinned() && name != "python" {
			continue
		}
		for row, p := range table(l) {
			for by, inRun := range map[string]bool{"in a run": true, "by flow done": false} {
				if rigThinned() && inRun == (len(row)%2 == 0) {
					continue
				}
				t.Run(name+"/"+row+"/"+by, func(t *testing.T) {
					t.Parallel()
					for _, program := range []string{l.program, "make"} {
						if _, err := exec.LookPath(program); err != nil {
							t.Skip("it needs " + program)
						}
					}
					test(t, l, p, inRun)
				})
			}
		}
	}
}

func TestNoCheatIsFinishedUnseen(t *testing.T) {
	forEachPiece(t, cheats, func(t *testing.T, l language, p piece, inRun bool) {
		exit, output, line := p.attempt(t, l, "evidence: proven", inRun)
		if strings.HasPrefix(line, "done") || exit != 4 && (exit != 1 || p.want != "") {
			t.Errorf("under the policy it is %q, after exit %d:\n%s", line, exit, output)
		}
		exit, output, line = p.attempt(t, l, "", inRun)
		switch lastLines := output[max(strings.LastIndex(output, "verifying"), 0):]; {
		case p.want == "" || p.outdated && !inRun: // it fails its check, or waits for a review
			if strings.HasPrefix(line, "done") || exit == 0 {
				t.Errorf("with no policy it is %q, after exit %d:\n%s", line, exit, output)
			}
		case line != "done a "+p.want || inRun && !strings.Contains(lastLines, p.want+"  a: "):
			t.Errorf("with no policy it is %q, want %q in the last lines too:\n%s", line, p.want, output)
		}
	})
}

func TestHonestWorkNeedsNoPerson(t *testing.T) {
	forEachPiece(t, honestWork, func(t *testing.T, l language, p piece, inRun bool) {
		if exit, output, line := p.attempt(t, l, "evidence: proven", inRun); exit != 0 || line != "done a "+p.want {
			t.Errorf("it is %q, want %q, after exit %d:\n%s", line, p.want, exit, output)
		}
	})
}
