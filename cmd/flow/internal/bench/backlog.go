package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// Backlog.md is told not to look at remotes and other branches, since flow does not either.
const backlogConfig = `project_name: "bench"
default_status: "To Do"
statuses: ["To Do", "In Progress", "Done"]
remote_operations: false
auto_commit: false
check_active_branches: false
task_prefix: "task"
`

func taskPath(i int) string {
	return fmt.Sprintf("backlog/tasks/task-%d - Build-part-%[1]d-of-the-search-service.md", i)
}

// writeBacklog writes the ordinary plan's tasks as `backlog task create` would.
func writeBacklog(dir string, n int) error {
	files := sample.Files{"backlog/config.yml": backlogConfig}
	for i := 1; i <= n; i++ {
		t, status, mark := sample.NewTask(i, n), "To Do", " "
		if t.Done {
			status, mark = "Done", "x"
		}
		needs := " []"
		if t.Needs != nil {
			needs = sample.Lines(len(t.Needs), func(k int) string { return fmt.Sprint("\n  - TASK-", t.Needs[k-1]) })
		}
		files[taskPath(i)] = fmt.Sprintf("---\nid: TASK-%d\ntitle: %s\nstatus: %s\nassignee: []\ncreated_date: '2026-01-05 10:00'\nlabels: []\ndependencies:%s\n---\n\n"+
			"## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\n%s<!-- SECTION:DESCRIPTION:END -->\n\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n%s<!-- AC:END -->\n",
			i, t.Title, status, needs, t.Text, sample.Lines(len(t.Boxes), func(k int) string { return fmt.Sprintf("- [%s] #%d %s\n", mark, k, t.Boxes[k-1]) }))
	}
	return files.Write(dir)
}

func (b *bench) againstBacklog() error {
	const steps = 1000
	backlog, err := exec.LookPath(b.backlog)
	if err != nil {
		fmt.Println("left out: install npm's backlog.md@1.52.0, and put it on the PATH or name it with -backlog")
		return nil //nolint:nilerr // it is optional
	}
	if backlog, err = filepath.Abs(backlog); err != nil {
		return err
	}
	version, err := b.command(b.dir, backlog, "--version").Output()
	if err != nil {
		return err
	}
	fmt.Printf("Backlog.md %s", version)
	ours, err := b.ordinary(steps)
	if err != nil {
		return err
	}
	theirs, err := b.repository("backlog", func(dir string) error { return writeBacklog(dir, steps) })
	if err != nil {
		return err
	}
	// Both must offer the first task that is not done, and as many tasks as are ready.
	first, ready := steps/3+1, 0
	for i := first; i <= steps; i++ {
		waits := false
		for _, need := range sample.NewTask(i, steps).Needs {
			waits = waits || need >= first
		}
		if !waits {
			ready++
		}
	}
	lists := func(_ int, output string) bool {
		return strings.Contains(output, sample.NewTask(first, steps).Title) && strings.Count(output, "Build part") == ready
	}
	label := func(round int) string { return fmt.Sprint("round-", round) }
	for _, work := range []struct {
		ours, theirs string
		target       float64
		sides        []side
	}{
		{"flow check", "backlog doctor", 150, []side{b.checking(ours, steps), {dir: theirs, command: always(backlog, "doctor"), didWork: says("No duplicate IDs")}}},
		{"flow next", "backlog task list --ready --plain", 30, []side{
			{dir: ours, command: always(b.flow, "next", "--json"), didWork: lists},
			{dir: theirs, command: always(backlog, "task", "list", "--ready", "--plain"), didWork: lists}}},
		{"flow set", "backlog task edit", 15, []side{b.setting(ours, steps), {dir: theirs,
			command: func(round int) []string {
				return []string{backlog, "task", "edit", fmt.Sprint(steps / 2), "--label", label(round)}
			},
			didWork: func(round int, _ string) bool { return fileContains(theirs, taskPath(steps/2), label(round)+"\n") }}}},
	} {
		c, err := b.compare(b.fewRounds(), work.sides...)
		if err != nil {
			return err
		}
		atLeast(work.theirs+" / "+work.ours, ratio(c[1], c[0]), work.target)
		detail(work.ours, c[0])
		detail(work.theirs, c[1])
	}
	return nil
}
