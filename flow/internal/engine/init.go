package engine

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// Created is a plan that Init started.
type Created struct {
	Dir      string   `json:"dir"`
	Revision string   `json:"revision"`
	Files    []string `json:"files"`
	// Kept are files that were there already, and were left as they are.
	Kept []string `json:"kept"`
	// Extends is the way to the plan that this one extends, since it was started inside that one.
	Extends string `json:"extends,omitempty"`
	// Sources are the task lists beside the plan, which Import can bring in.
	Sources []string `json:"sources,omitempty"`
}

// Init starts a plan in dir, from a built-in template ("minimal" if empty) or the plan in a folder.
// It never overwrites a file, and refuses a folder that has a plan. A plan that is started inside another extends it.
func Init(ctx context.Context, dir, template string, actor Actor) (*Created, error) {
	files, err := templateFiles(template)
	if err != nil {
		return nil, fault.Wrap(err)
	}
	return initWith(ctx, dir, files, actor)
}

func initWith(ctx context.Context, dir string, files map[string][]byte, actor Actor) (_ *Created, err error) {
	if abs, err := filepath.Abs(dir); err == nil && strings.EqualFold(filepath.Base(abs), "steps") {
		if inPlan, _ := isPlan(filepath.Dir(abs)); inPlan {
			return nil, fault.New(fault.Usage, fault.PlanExists, "give another folder", "%s holds the steps of the plan above it", dir)
		}
	}
	dir = roomForPlan(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fault.Wrap(err)
	}
	if dir, err = realFolder(dir); err != nil {
		return nil, err
	}
	refuseExisting := func() error {
		for _, at := range []string{dir, filepath.Join(dir, agentFolder)} {
			if marked, _ := isPlan(at); marked {
				return fault.New(fault.Usage, fault.PlanExists, "`{flow status}` shows it; give another folder to start a second plan", "there is a plan in %s already, and init never overwrites", at)
			}
		}
		return nil
	}
	e, err := newEngine(dir, actor)
	if err == nil {
		err = refuseExisting()
	}
	if err != nil {
		return nil, err
	}
	extends, err := e.extendPlanAbove(files)
	if err != nil {
		return nil, fault.Wrap(err)
	}
	var created *Created
	err = e.writeStore(ctx, func(tx *revision.Tx) error {
		if err := refuseExisting(); err != nil {
			return err
		}
		return e.begin(ctx, tx, func(tx *planTx) (err error) {
			if created, err = tx.create("init", files); err == nil && tx.plan.Document(plan.RulesFile) == nil {
				created.Extends = extends
			}
			return err
		}, nil)
	})
	if err == nil {
		created.Sources = taskListsIn(projectOf(dir))
	}
	return created, fault.Wrap(err)
}

// create commits the first files directly: there is no plan yet to review them against.
func (tx *planTx) create(message string, files map[string][]byte) (*Created, error) {
	created := &Created{Dir: tx.dir, Files: []string{}, Kept: []string{}}
	overlay := source.Overlay{Base: tx.disk, Changed: map[string]*plan.File{}}
	var changes []revision.Change
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if existing := pathAsInPlan(tx.plan, file); tx.plan.File(existing) != nil {
			created.Kept = append(created.Kept, existing)
			continue
		}
		if problem := tx.placeProblem(file, &Change{}, tx.current()); problem != "" {
			return nil, fault.New(fault.Invalid, fault.BadPath, "move that away, or start the plan in .agent/ with `{flow init .agent}`", "%s cannot be created: %s", file, problem)
		}
		overlay.Changed[file], created.Files = plan.Parse(file, files[file]), append(created.Files, file)
		changes = append(changes, revision.Change{Path: file, New: files[file]})
	}
	after, err := plan.Load(overlay)
	if err != nil {
		return nil, err
	}
	if len(tx.manifest) > 0 || tx.history.Head() != "" {
		if err := tx.recordHandEdits(); err != nil {
			return nil, err
		}
	}
	result := manifestOf(after)
	created.Revision = result.ID()
	return created, tx.history.Commit(changes, result, tx.read, revision.Entry{Author: tx.actor.Name, Agent: tx.actor.Agent, Message: message}, revision.State{baselineRecord: nil})
}
