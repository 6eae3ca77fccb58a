package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// instantPlan has roles and checks that take no time, so that all of a run's time is flow's own.
func instantPlan(steps int, policy string) sample.Files {
	files := sample.Files{"WORKFLOW.md": "# Plan\n", "IMPLEMENTATION.md": "---\n" + sample.InstantRoles + policy + "---\n"}
	for i := range steps {
		files[sample.Path(sample.ID(i))] = "---\ncheck: test -f " + sample.ID(i) + ".txt\n---\n# Write a file\n"
	}
	return files
}

// running is `flow run` on a repository that is put back to its first commit each time. The workspaces stay, as between a user's runs.
func (b *bench) running(dir string, steps int) side {
	reset := func(int) error {
		return b.do(dir, []string{"sh", "-c", "git reset -q --hard $(git rev-list --max-parents=0 HEAD) && git clean -fdq && rm -f .git/flow/claims-*"})
	}
	return side{dir: dir, command: always(b.flow, "run"), before: inOrder(removeStore(dir), reset), didWork: says(fmt.Sprintf("finished: %d steps", steps))}
}

func (c cost) per(n int) cost {
	return cost{wall: c.wall / time.Duration(n), cpu: c.cpu / time.Duration(n), peak: c.peak}
}

// byHand is the least that git must do for a step to be made in a worktree and merged.
const byHand = `set -e
for step in $(ls steps); do
	git worktree add -q --detach ../worktree
	(cd ../worktree && echo done >$step.txt && test -f $step.txt && git add -A && git -c user.name=sam -c user.email=sam@example.com commit -qm $step)
	git merge -q --ff-only "$(git -C ../worktree rev-parse HEAD)"
	git worktree remove ../worktree
done
git log --oneline | wc -l`

// smallRun times a step in a repository of 82 files.
func (b *bench) smallRun() error {
	const steps = 30
	files := instantPlan(steps, "")
	for i := range 50 {
		files[fmt.Sprintf("src/file%d.txt", i)] = fmt.Sprintln("source", i)
	}
	dir, err := b.repository("run", files.Write)
	if err != nil {
		return err
	}
	run := b.running(dir, steps)
	c, err := b.compare(b.fewRounds(), run, side{dir: dir, before: run.before, command: always("sh", "-c", byHand), didWork: says(fmt.Sprintln(steps + 1))})
	if err != nil {
		return err
	}
	atMost("run, for each step", c[0].wall.Seconds()/steps, 0.5, " s")
	detail(fmt.Sprintf("flow run, %d steps", steps), c[0])
	detail(fmt.Sprintf("git alone, %.1f× quicker", ratio(c[0], c[1])), c[1])
	return nil
}

// largeRun times a step in a repository of Go's own source.
func (b *bench) largeRun() error {
	const steps = 30
	dir, err := b.repository("run-large", func(dir string) error {
		root, err := exec.Command("go", "env", "GOROOT").Output()
		if err == nil {
			err = os.CopyFS(filepath.Join(dir, "src"), os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src")))
		}
		if err != nil {
			return err
		}
		return instantPlan(steps, "").Write(dir)
	})
	if err != nil {
		return err
	}
	files, err := b.command(dir, "git", "ls-files", "src").Output()
	if err != nil {
		return err
	}
	run, err := b.compare(b.fewRounds(), b.running(dir, steps))
	if err != nil {
		return err
	}
	letFilesAge()
	status, err := b.compare(b.rounds, side{dir: dir, command: always("git", "status"), didWork: says("On branch")})
	if err != nil {
		return err
	}
	step := run[0].per(steps)
	atMost(fmt.Sprintf("a step among %d files / git status", strings.Count(string(files), "\n")), ratio(step, status[0]), 10, "×")
	detail(fmt.Sprintf("flow run, for each of %d steps", steps), step)
	detail("git status", status[0])
	return nil
}

// setupRun compares what `setup` adds to a run with the same install alone.
func (b *bench) setupRun() error {
	const steps, install = 10, "npm install --offline --no-audit --no-fund --no-update-notifier"
	if _, err := exec.LookPath("npm"); err != nil {
		fmt.Println("left out: npm is not on the PATH")
		return nil //nolint:nilerr // the other parts do not need it
	}
	project := func(name, policy string) (string, error) {
		return b.repository(name, func(dir string) error {
			files := sample.NodeProject(200)
			maps.Copy(files, instantPlan(steps, policy))
			if err := files.Write(dir); err != nil {
				return err
			}
			return b.do(dir, strings.Fields(install+" --package-lock-only"))
		})
	}
	counter := filepath.Join(b.dir, "home", "installs")
	with, err := project("run-setup", "run: {setup: '"+install+" && echo >>$HOME/installs'}\n")
	if err != nil {
		return err
	}
	without, err := project("run-no-setup", "")
	if err != nil {
		return err
	}
	counted := b.running(with, steps)
	counted.before = inOrder(func(int) error { return os.WriteFile(counter, nil, 0o666) }, counted.before)
	runs, err := b.compare(b.fewRounds(), counted, b.running(without, steps))
	if err != nil {
		return err
	}
	lines, err := os.ReadFile(counter)
	if err != nil {
		return err
	}
	if len(lines) == 0 {
		return fmt.Errorf("setup did not run in %s", with)
	}
	alone, err := b.compare(b.fewRounds(),
		side{dir: without, command: always(strings.Fields(install)...), didWork: says("added 200 packages"), before: func(int) error { return os.RemoveAll(filepath.Join(without, "node_modules")) }},
		side{dir: with, command: always(strings.Fields(install)...), didWork: func(round int, output string) bool { return round == 0 || strings.Contains(output, "up to date") }})
	if err != nil {
		return err
	}
	added := cost{wall: runs[0].wall - runs[1].wall, cpu: runs[0].cpu - runs[1].cpu, peak: runs[0].peak}
	atMost("setup, for each step / an up-to-date install", ratio(added.per(steps), alone[1]), 1, "×")
	detail(fmt.Sprintf("each step's %.1f setups", float64(len(lines))/steps), added.per(steps))
	detail("each of them", added.per(len(lines)))
	detail("npm install, up to date", alone[1])
	detail("npm install of all 200 packages", alone[0])
	return nil
}

// dryRun shows that working out the order of the steps, and all their briefs, takes time in proportion to the plan.
func (b *bench) dryRun() error {
	var sides []side
	for _, steps := range []int{5000, 500} {
		dir, err := b.repository(fmt.Sprint("dry-run-", steps), func(dir string) error {
			if err := sample.WriteOrdinary(dir, steps); err != nil {
				return err
			}
			return sample.Files{"IMPLEMENTATION.md": "---\n" + sample.InstantRoles + "---\n", "PROGRESS.md": sample.Notes(10*steps, steps)}.Write(dir)
		})
		if err != nil {
			return err
		}
		sides = append(sides,
			side{dir: dir, command: always(b.flow, "run", "--dry-run"), didWork: says(sample.ID(steps))},
			side{dir: dir, command: always(b.flow, "run", "--dry-run", "--json"), didWork: func(_ int, output string) bool { return strings.Count(output, `"brief":`) == steps-steps/3 }},
			side{dir: dir, command: always(b.flow, "status"), didWork: says("ready")})
	}
	c, err := b.compare(b.fewRounds(), sides...)
	if err != nil {
		return err
	}
	for i, name := range []string{"--dry-run", "--dry-run --json"} {
		atMost(name+", 5,000 steps / 500", ratio(c[i], c[i+3]), 12, "×")
		detail("5,000 steps and 50,000 entries", c[i])
		detail("500 steps and 5,000 entries", c[i+3])
	}
	detail("flow status on the larger", c[2])
	return nil
}
