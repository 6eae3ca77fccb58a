package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// plansFolder is the usual place for a project's further plans, and the only one that is looked at without a search.
const plansFolder = "plans"

// mostPlansNamed bounds a message, and the plans that are read for it.
const mostPlansNamed = 12

// Find is [Open], and also looks below dir if there is no plan above.
func Find(ctx context.Context, dir string, actor Actor) (*Engine, error) {
	e, err := Open(dir, actor)
	if fault.CodeOf(err) != fault.NoPlan {
		return e, err
	}
	start, _ := realFolder(dir)
	if start == "" {
		return nil, err
	}
	// A plan elsewhere may be an example or a test's, which no command should pick by itself.
	plans := usualPlans(start)
	if len(plans) == 1 {
		return newEngine(plans[0], actor)
	}
	if repo, _ := git.Find(ctx, start); repo != nil { // elsewhere the search could cover a whole disk
		if all, _ := Plans(ctx, start); len(all) > 0 {
			plans = all
		}
	}
	if len(plans) == 0 {
		return nil, noPlanIn(start, FindSources(start))
	}
	return nil, fault.New(fault.Usage, fault.NoPlan, phrase.Of("name one, as in `{flow status -C %s}`", fromHere(plans[0])),
		"there is no plan in %s itself, but below it: %s", start, describePlans(ctx, plans, actor))
}

// usualPlans returns the plans in a project's plans/.
func usualPlans(project string) (plans []string) {
	entries, _ := os.ReadDir(filepath.Join(project, plansFolder))
	for _, entry := range entries {
		dir := filepath.Join(project, plansFolder, entry.Name())
		if !entry.IsDir() {
			continue
		}
		if marked, _ := isPlan(dir); marked {
			plans = append(plans, dir)
		}
	}
	return plans
}

// fromHere shortens a folder's path, if it is below the working folder.
func fromHere(dir string) string {
	if here, err := realFolder("."); err == nil && filepath.IsLocal(way(here, dir)) {
		return way(here, dir)
	}
	return dir
}

// describePlans says where each plan is, and how far it has come.
func describePlans(ctx context.Context, plans []string, actor Actor) string {
	var all []string
	for _, dir := range plans[:min(len(plans), mostPlansNamed)] {
		text := fromHere(dir)
		if p := peekAt(ctx, dir, actor); p != nil {
			states := p.States(plan.Given{})
			open := slices.DeleteFunc(slices.Clone(p.Steps), func(s *plan.Step) bool { return s.Gate != "" || states.Of(s).Settled() })
			text += fmt.Sprintf(" (%s)", words.Plural(len(open), "open step"))
		}
		all = append(all, text)
	}
	if more := len(plans) - len(all); more > 0 {
		all = append(all, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(all, ", ")
}

// peekAt reads another plan for a message, or returns nil. It takes no lock, since the caller may hold one that the other plan waits for.
func peekAt(ctx context.Context, dir string, actor Actor) *plan.Plan {
	e, err := newEngine(dir, actor)
	if err != nil || ctx.Err() != nil {
		return nil
	}
	p, disk, _ := e.parsed.Load(dir, e.storePath("cache"), nil)
	disk.Close()
	return p
}

// otherPlans returns the project's plans besides this one: those that it extends, and those in plans/.
func (tx *planTx) otherPlans() []string {
	plans := slices.DeleteFunc(usualPlans(tx.workDir()), func(dir string) bool { return dir == tx.dir })
	for _, folder := range tx.plan.Ancestors() {
		if dir := tx.planAt(folder).dir; !slices.Contains(plans, dir) {
			plans = append(plans, dir)
		}
	}
	return plans
}

// notesOnPlans says how the plan stands to the others of its project.
func (tx *planTx) notesOnPlans() (notes []phrase.Text) {
	for _, d := range tx.plan.Diagnostics {
		if d.Code == "bad-extends" {
			notes = append(notes, phrase.Of("%s: {flow check}", d.Message))
		}
	}
	if below := usualPlans(projectOf(tx.dir)); len(below) > 0 {
		notes = append(notes, phrase.Of("other plans: %s: {flow status -C %s}", describePlans(tx.ctx, below, tx.actor), fromHere(below[0])))
	}
	return notes
}

// hintOtherPlan says which other plan of the project has a step with this id, or returns "".
func (tx *planTx) hintOtherPlan(id string) phrase.Text {
	if plan.IDProblem(id) != "" {
		return ""
	}
	for _, dir := range tx.otherPlans() {
		if _, err := os.Lstat(filepath.Join(dir, "steps", id, string(plan.StepFile))); err == nil {
			return phrase.Of("the plan in %s has such a step; add {-C %s}", fromHere(dir), fromHere(dir))
		}
	}
	return ""
}

// noSuchStep is the error for an id that names no step of the plan.
func (tx *planTx) noSuchStep(id string) error {
	if hint := tx.hintOtherPlan(id); hint != "" && tx.plan.ArchiveOf(id) == nil {
		return fault.New(fault.Usage, fault.NoStep, hint, "%q is not a step", id)
	}
	_, err := findStep(tx.plan, id)
	return err
}
