package engine

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/importer"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// buildIn builds for the plan in a folder, unless that is done for this revision.
func (j *importJob) buildIn(tx *planTx) error {
	if j.result != nil && j.base == tx.revision {
		return nil
	}
	j.base = tx.revision
	err := j.build(tx.dir, tx.disk, tx.plan, tx.stepsFolder(), tx.read)
	for _, file := range slices.Sorted(maps.Keys(j.files)) {
		if err != nil || tx.plan.File(file) != nil {
			continue
		}
		if problem := tx.placeProblem(file, &Change{}, tx.current()); problem != "" {
			j.result, err = nil, fault.New(fault.Invalid, fault.BadPath, "move that away, or give {--into} another folder", "%s cannot be created: %s", file, problem)
		}
	}
	return err
}

// build works out the files to write, given what the folder holds, and validates the plan as it would be.
func (j *importJob) build(dir string, disk plan.Source, into *plan.Plan, stepsFolder string, read func(string) ([]byte, error)) error {
	j.result, j.files = nil, nil
	g := j.graph.Clone()
	files, err := g.Files(importer.Options{Into: into, StepsFolder: stepsFolder, Prefix: j.opts.Prefix, Commands: j.opts.Commands})
	if err != nil {
		return j.explain(err)
	}
	if workflow := into.Document(plan.WorkflowFile); workflow != nil {
		if j.reads(filepath.Join(dir, workflow.Path)) {
			return fault.New(fault.Usage, fault.IntoSource, phrase.Of("give {--into} another folder, as in `{flow import %s --into plan}`, and work from the plan that is written there", j.from), "importing into %s would change %s, which is part of the source", dir, workflow.Path)
		}
		old, err := read(workflow.Path)
		if err != nil {
			return err
		}
		list := string(files[string(plan.WorkflowFile)])
		delete(files, string(plan.WorkflowFile))
		files[workflow.Path] = markdown.Parse(old).Append(list)
	}
	if err := idsMustBeFree(g.Steps, into); err != nil {
		return err
	}
	overlay := source.Overlay{Base: disk, Changed: map[string]*plan.File{}}
	for file, data := range files {
		overlay.Changed[file] = plan.Parse(file, data)
	}
	after, err := plan.Load(overlay)
	if err != nil {
		return err
	}
	if added := after.Added(into); len(added) > 0 {
		return fault.With(fault.New(fault.Invalid, fault.BadSource, "nothing was written; mend that in the source", "%s would give a plan with %s", j.from, phrase.Count(len(added), "error")),
			quoteSource(added, func(file string) ([]byte, error) { return files[file], nil }))
	}
	result := &Imported{Format: g.Format, Dir: dir, DryRun: j.opts.DryRun, Steps: []ImportedStep{}, Report: j.report(g.Notes)}
	for _, s := range g.Steps {
		step := after.Step(s.ID)
		if step == nil {
			return fault.New(fault.Invalid, fault.BadSource, "nothing was written; link to it in the export's WORKFLOW.md, or remove its path", "%s would not be part of the plan", s.ID)
		}
		needs := []string{}
		for _, need := range step.Needs {
			needs = append(needs, need.Step)
		}
		result.Steps = append(result.Steps, ImportedStep{ID: step.ID, Title: step.Title, Status: step.Status, Needs: needs})
	}
	j.result, j.files = result, files
	return nil
}

func idsMustBeFree(steps []*importer.Step, into *plan.Plan) error {
	used := map[string]bool{}
	for _, s := range into.Steps {
		used[strings.ToLower(s.ID)] = true
	}
	var taken []string
	for _, s := range steps {
		if used[strings.ToLower(s.ID)] {
			taken = append(taken, s.ID)
		}
	}
	if taken == nil {
		return nil
	}
	return fault.New(fault.Invalid, fault.DuplicateID, "give the new steps other ids with {--prefix}, or give {--into} another folder", "the plan has %s already, and import never overwrites", words.List(taken))
}

// noFiles is a folder that does not exist yet.
type noFiles struct{}

func (noFiles) List(string) ([]plan.Name, error) { return nil, nil }

func (noFiles) Files(paths []string) ([]*plan.File, error) {
	return make([]*plan.File, len(paths)), nil
}
