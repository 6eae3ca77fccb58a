//go:build unix

package main

import (
	"bufio"
	"cmp"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

const docRoles = `---
review: {by: [reviewer, test-user]}
roles:
  implementer: {run: 'for n in 1 2; do flow tick $FLOW_STEP $n; done; true'}
  reviewer: {run: 'echo ''{"verdict": "approve", "vote": 1, "reason": "Fine."}'''}
  test-user: {run: 'test -f doubts && v=reject; echo "{\"verdict\": \"${v:-approve}\", \"vote\": 1, \"reason\": \"Hm.\"}"', advisory: true}
---
`

// docScenes says what a reader would have done before a block, by the start of the block. All start in examples/blog-search.
func docScenes() map[string]string {
	return map[string]string{
		"flow show search":          "git rm -q IMPLEMENTATION.md && git commit -qm plain && sed 's/Search the/Find the/' steps/search/STEP.md >new.md",
		"flow import --dry-run":     "git rm -rq . && mkdir cart && echo '- [ ] 1. Add up' >cart/tasks.md && echo '- [ ] Write the docs' >TODO.md",
		"flow add search":           "flow rename search find && git add . && git commit -qm rename",
		"flow review DRAFT --reply": "touch doubts; flow add feed --as builder; flow review $(flow drafts | tail -n 1 | cut -d ' ' -f 1) --run --as builder; true",
		"flow report --since last":  "flow run",
		"flow log   ":               "flow add feed",
		"flow confirm --dry-run":    "echo '- R9: More.' >>GOAL.md && sed -i.bak 's/^check: .*/check: \"true\"/' steps/search/STEP.md",
		"flow review R1":            "flow run",
		"flow claim":                "flow tick search 2",
	}
}

func TestTheCommandsInTheManualRun(t *testing.T) {
	t.Parallel()
	for _, page := range docPages(t) {
		for i, block := range page.blocks("sh") {
			// The README's commands start from no plan, and have a test of their own.
			if !strings.HasPrefix(block, "flow ") || page.path == "README.md" {
				continue
			}
			t.Run(page.path+strconv.Itoa(i), func(t *testing.T) {
				t.Parallel()
				r := newRig(t, nil)
				r.check(os.CopyFS(r.dir, os.DirFS("../../examples/blog-search")))
				r.write(sample.Files{"IMPLEMENTATION.md": docRoles})
				r.commitToGit()
				for start, scene := range docScenes() {
					if strings.HasPrefix(block, start) {
						r.runDocLine(scene)
					}
				}
				for line := range strings.Lines(block) {
					r.runDocLine(line)
				}
			})
		}
	}
}

// fillIn puts in the revision and the draft that a line stands for.
func (r *rig) fillIn(line string) string {
	if strings.Contains(line, " REV ") {
		line = strings.ReplaceAll(line, " REV ", " "+r.flow("status").Revision+" ")
	}
	if draft := regexp.MustCompile(`DRAFT|d4k2m9q7x`); draft.MatchString(line) {
		line = draft.ReplaceAllString(line, r.flow("drafts").Drafts[0].Draft)
	}
	return line
}

// runDocLine runs a line, which must exit 0, or as its comment says.
func (r *rig) runDocLine(line string) {
	cmd := r.command("sh", "-c", r.fillIn(line))
	if strings.Contains(line, "# by an agent") {
		cmd.Env = append(cmd.Env, "FLOW_AGENT=builder")
	}
	if strings.HasPrefix(line, "flow serve") {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		out, err := cmd.StdoutPipe()
		r.check(cmp.Or(err, cmd.Start()))
		first, _ := bufio.NewReader(out).ReadString('\n')
		_, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT), cmd.Wait()
		if !strings.Contains(first, "http://127.0.0.1:") {
			r.t.Fatalf("%s printed %q", line, first)
		}
		return
	}
	want := "0"
	if said := regexp.MustCompile(`# .*exit (\d)`).FindStringSubmatch(line); said != nil {
		want = said[1]
	}
	if output, err := cmd.CombinedOutput(); strconv.Itoa(cmd.ProcessState.ExitCode()) != want {
		r.t.Fatalf("%s\nended with %v:\n%s", line, err, output)
	}
}

func TestThePoliciesInTheManualAreValid(t *testing.T) {
	t.Parallel()
	for _, page := range docPages(t) {
		for _, block := range page.blocks("yaml") {
			if strings.HasPrefix(block, "---\n") {
				newRig(t, sample.Files{"WORKFLOW.md": "# Plan\n", "IMPLEMENTATION.md": block}).flow("check", "--strict")
			}
		}
	}
}
