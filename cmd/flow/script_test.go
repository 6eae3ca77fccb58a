package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	// These tests often wait for a process, so one for each core would leave cores idle. -parallel still overrides this.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0)))
	testscript.Main(m, map[string]func(){"flow": main, "acp-agent": acpAgent})
}

// tooSlow reports whether a script is left out of a short run.
func tooSlow(script string) bool {
	switch filepath.Base(script) {
	case "a_check_that_proves_nothing_fails.txtar": // it prints 256 MiB
		return testing.Short()
	case "from_a_goal_to_acceptance.txtar": // it stands for the topics below
		return false
	default:
		return skipsWholeRuns() && slices.Contains([]string{"run", "goal", "steer", "teams"}, filepath.Base(filepath.Dir(script)))
	}
}

// TestScripts runs testdata/TOPIC/NAME.txtar against the real program and real git. Each script
// starts from an empty environment, so the caller is the person "sam" unless it says otherwise.
func TestScripts(t *testing.T) {
	topics, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	for _, topic := range topics {
		scripts, _ := filepath.Glob(filepath.Join("testdata", topic.Name(), "*.txtar"))
		if scripts = slices.DeleteFunc(scripts, tooSlow); len(scripts) == 0 {
			continue
		}
		t.Run(topic.Name(), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Files:               scripts,
				RequireExplicitExec: true,
				Setup: func(env *testscript.Env) error {
					home := filepath.Join(env.WorkDir, ".tmp", "home")
					env.Vars = append(env.Vars, testEnv(home)...)
					env.Vars = append(env.Vars, "ROOT="+root, "SAMPLES="+samplesDir())
					return os.MkdirAll(home, 0o777)
				},
				Condition: func(name string) (bool, error) {
					if name == "sandbox" {
						return runtime.GOOS == "darwin" || exec.Command("bwrap", "--unshare-user", "--dev-bind", "/", "/", "true").Run() == nil, nil
					}
					if name != "samples" {
						return false, fmt.Errorf("unknown condition %q", name)
					}
					return samplesDir() != "", nil
				},
				Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": jsonIs, "capture": capture, "replace": replace},
			})
		})
	}
}

// testEnv is all that a test's processes see of the environment, besides the PATH.
func testEnv(home string) []string {
	return []string{
		"HOME=" + home, "TMP=" + os.TempDir(), "USER=sam", "GORACE=atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=sam", "GIT_AUTHOR_EMAIL=sam@example.com", "GIT_COMMITTER_NAME=sam", "GIT_COMMITTER_EMAIL=sam@example.com",
	}
}

// samplesDir is an optional folder of real plans that other people wrote.
func samplesDir() string { return os.Getenv("FLOW_TEST_SAMPLES") }

// exits CODE PROGRAM ARG... is exec that wants this exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exited with %d, want %s", code, args[0])
	}
	if strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("it printed a stack trace")
	}
}

// field follows a dotted path into the JSON on standard output. In a list, a part is an index, "length",
// "*" for every element, or KEY=VALUE for the first element that has it.
func field(ts *testscript.TestScript, path string) string {
	var value any
	if err := json.Unmarshal([]byte(ts.ReadFile("stdout")), &value); err != nil {
		ts.Fatalf("standard output is not one JSON value: %v", err)
	}
	return follow(value, strings.Split(path, "."))
}

func follow(value any, path []string) string {
	if len(path) == 0 {
		if text, ok := value.(string); ok {
			return text
		}
		data, _ := json.Marshal(value)
		return string(data)
	}
	if object, ok := value.(map[string]any); ok {
		if inner, found := object[path[0]]; found {
			return follow(inner, path[1:])
		}
	}
	list, isList := value.([]any)
	if isList && path[0] == "length" {
		return strconv.Itoa(len(list))
	}
	var all []string
	for i, element := range list {
		key, want, byKey := strings.Cut(path[0], "=")
		if path[0] == strconv.Itoa(i) || byKey && follow(element, []string{key}) == want {
			return follow(element, path[1:])
		}
		all = append(all, follow(element, path[1:]))
	}
	if isList && path[0] == "*" {
		return strings.Join(all, ",")
	}
	return "<missing>"
}

// json PATH VALUE checks a field of the last command's output.
func jsonIs(ts *testscript.TestScript, neg bool, args []string) {
	if got := field(ts, args[0]); (got == args[1]) == neg || neg && got == "<missing>" {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

// capture NAME PATH sets a variable from a field of the last command's output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	value := field(ts, args[1])
	if value == "<missing>" || value == "" {
		ts.Fatalf("there is no %s", args[1])
	}
	ts.Setenv(args[0], value)
}

// replace FILE OLD NEW is a hand edit. \n stands for a line end.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	lines := strings.NewReplacer(`\n`, "\n")
	text, old := ts.ReadFile(args[0]), lines.Replace(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, old, lines.Replace(args[2]), 1)), 0o666))
}
