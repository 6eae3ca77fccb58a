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
	start, _ := realFolder(dir)
	if err == nil {
		err = mustNotPassOverPlan(start, e.dir)
	} else if fault.CodeOf(err) == fault.NoPlan && start != "" {
		return findBelow(ctx, start, actor)
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// mustNotPassOverPlan refuses the plan above a folder in plans/ whose own plan is gone, as it is after a switch of branches.
// What was meant for that plan would go to the other.
func mustNotPassOverPlan(start, found string) error {
	for at := start; len(at) > len(projectOf(found)) && at != found; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".flow")); err == nil && filepath.Base(filepath.Dir(at)) == plansFolder {
			return fault.New(fault.Usage, fault.NoPlan, phrase.Of("switch to the branch that has it; for the plan above, add {-C %s}", fromHere(found)),
				"the plan that was in %s is not there now", at)
		}
	}
	return nil
}

func findBelow(ctx context.Context, start string, actor Actor) (*Engine, error) {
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
		return nil, noPlanIn(start, taskListsIn(start))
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
	if here, err := realFolder("."); err == nil && filepath.IsLocal(relativePath(here, dir)) {
		return relativePath(here, dir)
	}
	return dir
}

// A PlanSummary says how far another plan has come, and what waits there for a person.
type PlanSummary struct {
	// Dir is relative to the working folder, if it is below that.
	Dir       string `json:"dir"`
	Open      int    `json:"open_steps"`
	Blocked   int    `json:"blocked"`
	Questions int    `json:"questions"`
	Drafts    int    `json:"drafts"`

	unread bool
}

// Waits reports whether something there waits for a person.
func (s PlanSummary) Waits() bool { return s.Blocked+s.Questions+s.Drafts > 0 }

// String gives the folder and the counts.
func (s PlanSummary) String() string {
	if s.unread {
		return s.Dir
	}
	counts := []string{words.Plural(s.Open, "open step")}
	for i, n := range []int{s.Blocked, s.Questions, s.Drafts} {
		if n > 0 {
			counts = append(counts, words.Plural(n, []string{"blocked step", "question", "draft"}[i]))
		}
	}
	return s.Dir + " (" + strings.Join(counts, ", ") + ")"
}

func summarize(ctx context.Context, dir string, actor Actor) PlanSummary {
	p := loadWithoutLock(ctx, dir, actor)
	if p == nil {
		return PlanSummary{Dir: fromHere(dir), unread: true}
	}
	drafts, _ := os.ReadDir(scope{dir: dir}.storePath(filepath.Join("state", openFolder))) // the store would take its lock
	drafts = slices.DeleteFunc(drafts, func(e os.DirEntry) bool { return e.Name()[0] == '.' })
	s, states := PlanSummary{Dir: fromHere(dir), Drafts: len(drafts), Questions: len(openQuestions(p))}, p.States(plan.Given{})
	for _, step := range p.Steps {
		if step.Gate == "" && !states.Of(step).Settled() {
			s.Open++
		}
		if states.Of(step) == plan.Blocked {
			s.Blocked++
		}
	}
	return s
}

// PlansBelow sums up the plans in this one's plans/.
func (e *Engine) PlansBelow(ctx context.Context) (all []PlanSummary) {
	for _, dir := range usualPlans(projectOf(e.dir)) {
		all = append(all, summarize(ctx, dir, e.actor))
	}
	return all
}

// describePlans says where each plan is, and how far it has come.
func describePlans(ctx context.Context, plans []string, actor Actor) string {
	var all []string
	for _, dir := range plans[:min(len(plans), mostPlansNamed)] {
		all = append(all, summarize(ctx, dir, actor).String())
	}
	if more := len(plans) - len(all); more > 0 {
		all = append(all, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(all, ", ")
}

// loadWithoutLock reads another plan for a message, or returns nil. It takes no lock, since the caller may hold one that the other plan waits for.
func loadWithoutLock(ctx context.Context, dir string, actor Actor) *plan.Plan {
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
	_, err := FindStep(tx.plan, id)
	return err
}
