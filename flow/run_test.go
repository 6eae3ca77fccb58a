//go:build unix

package flow_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/flow/flow/flow"
)

// The command's tests cover what a run does. This one is in one process, for the race detector.
func TestParallelStepsConflictAndAreReportedOn(t *testing.T) {
	files := map[string]string{"WORKFLOW.md": "# Plan\n", "list": "", "steps/last/STEP.md": "---\nneeds: [s0]\nrun: cat list\n---\n", "IMPLEMENTATION.md": `---
roles:
  implementer: {run: 'new=$(echo $FLOW_STEP | cat - list | grep ^s | sort -u); echo "$new" >list; echo ''{"usage": {"tokens": 1}}'''}
  a: {run: 'echo ''{"verdict": "approve", "reason": "Fine."}'''}
  b: {run: 'echo ''{"verdict": "approve", "reason": "Fine."}'''}
review: {by: [a, b], need: all}
run: {notify: "true"}
---
`}
	for i := range 4 {
		files[fmt.Sprintf("steps/s%d/STEP.md", i)] = fmt.Sprintf("---\ncheck: grep -x s%d list\nwatch: [list]\n---\n", i)
	}
	dir, home := writePlan(t, files), t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_CACHE_HOME": home, "XDG_CONFIG_HOME": home, "GIT_CONFIG_NOSYSTEM": "1"} {
		t.Setenv(name, value)
	}
	start := exec.Command("sh", "-c", "git init -q && git add . && git -c user.name=sam -c user.email=sam@example.com commit -qm start")
	if start.Dir = dir; start.Run() != nil {
		t.Fatal("git could not commit the plan")
	}
	e := exampleMust(flow.Open(dir, flow.Actor{Name: "sam"}))
	var turns int64
	outcome, err := e.Run(t.Context(), flow.WorkOptions{Jobs: 4, Events: func(event flow.Event) {
		if event.Kind == "working" {
			turns++
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	list, account := exampleMust(os.ReadFile(dir+"/list")), exampleMust(e.Account(t.Context()))
	if strings.Join(strings.Fields(string(list)), " ") != "s0 s1 s2 s3" || len(outcome.Done) != 5 || *account.Total.Tokens != turns {
		t.Errorf("it finished %v in %d turns and %d tokens, leaving %q", outcome.Done, turns, *account.Total.Tokens, list)
	}
}
