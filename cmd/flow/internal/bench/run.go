package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

const instantRoles = `---
roles:
  implementer: {run: 'echo done >$FLOW_STEP.txt'}
  reviewer: {run: 'echo ''{"verdict": "approve", "reason": "Fine."}'''}
---
`

// byHand is the least that git must do for a step to be made in a worktree and merged.
const byHand = `set -e
for step in $(ls steps); do
	git worktree add -q --detach ../worktree
	(cd ../worktree && echo done >$step.txt && test -f $step.txt && git add -A && git -c user.name=sam -c user.email=sam@example.com commit -qm $step)
	git merge -q --ff-only "$(git -C ../worktree rev-parse HEAD)"
	git worktree remove ../worktree
done
git log --oneline | wc -l`

// overhead times `flow run` with roles and checks that take no time, so that all of it is flow's own.
func (b *bench) overhead() error {
	const steps = 30
	files := sample.Files{"WORKFLOW.md": "# Plan\n", "IMPLEMENTATION.md": instantRoles}
	for i := range steps {
		files[sample.Path(sample.ID(i))] = "---\ncheck: test -f " + sample.ID(i) + ".txt\n---\n# Write a file\n"
	}
	for i := range 50 {
		files[fmt.Sprintf("src/file%d.txt", i)] = fmt.Sprintln("source", i)
	}
	dir := filepath.Join(b.dir, "run")
	fresh := func(int) error {
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := files.Write(dir); err != nil {
			return err
		}
		return b.do(dir, git("init", "-q"), git("add", "."), git("commit", "-qm", "plan"))
	}
	c, err := b.compare(b.fewRounds(),
		side{dir: dir, before: fresh, command: always(b.flow, "run"), saw: says(fmt.Sprintf("finished: %d steps", steps))},
		side{dir: dir, before: fresh, command: always("sh", "-c", byHand), saw: says(fmt.Sprintln(steps + 1))})
	if err != nil {
		return err
	}
	atMost("run, for each step", c[0].wall.Seconds()/steps, 0.5, " s")
	detail(fmt.Sprintf("flow run, %d steps", steps), c[0])
	detail(fmt.Sprintf("git alone, %.1f× quicker", ratio(c[0], c[1])), c[1])
	return nil
}
