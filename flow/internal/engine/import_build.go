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
	result := &Imported{Format: j.sources[0].graph.Format, Dir: dir, DryRun: j.opts.DryRun, Steps: []ImportedStep{}, Report: []ImportNote{}}
	files, overlay := map[string][]byte{}, source.Overlay{Base: disk, Changed: map[string]*plan.File{}}
	opts := importer.Options{Into: into, StepsFolder: stepsFolder, Update: j.opts.Update, Read: func(file string) ([]byte, error) {
		if data, ok := files[file]; ok {
			return data, nil
		}
		return read(file)
	}}
	for _, s := range j.sources {
		g, added, err := s.files(dir, opts)
		if err != nil {
			return err
		}
		for file, data := range added {
			files[file], overlay.Changed[file] = data, plan.Parse(file, data)
		}
		if opts.Into, err = plan.Load(overlay); err != nil {
			return err
		}
		if added := opts.Into.Added(into); len(added) > 0 {
			return fault.With(fault.New(fault.Invalid, fault.BadSource, "nothing was written; fix that in the source", "%s would give a plan with %s", s.from, phrase.Count(len(added), "error")),
				quoteSource(added, func(file string) ([]byte, error) { return files[file], nil }))
		}
		if err := result.add(g, opts.Into); err != nil {
			return err
		}
		result.Sources, result.Report = append(result.Sources, s.path(g.Main)), append(result.Report, s.report(g.Notes)...)
	}
	for _, file := range j.missing {
		result.Report = append(result.Report, ImportNote{Code: "kept", File: file, Message: "this source is gone, so its steps stay as they are"})
	}
	j.result, j.files = result, files
	return nil
}

// files returns what one source adds to a plan or changes in it.
func (s *importSource) files(dir string, opts importer.Options) (*importer.Graph, map[string][]byte, error) {
	opts.Record, opts.Prefix, opts.Commands = s.record, s.record.Prefix, s.record.Commands
	if workflow := opts.Into.Document(plan.WorkflowFile); workflow != nil && opts.Update {
		data, err := opts.Read(workflow.Path)
		if err != nil {
			return nil, nil, err
		}
		opts.Record = s.record.After(importer.Records(data))
	}
	g := s.graph.Clone()
	files, err := g.Files(opts)
	if err != nil {
		return nil, nil, s.explain(err)
	}
	for _, role := range []plan.Role{plan.WorkflowFile, plan.GoalFile} {
		switch f := opts.Into.Document(role); {
		case f == nil || files[f.Path] == nil:
		case s.reads(filepath.Join(dir, f.Path)):
			return nil, nil, fault.New(fault.Usage, fault.IntoSource, phrase.Of("give {--into} another folder, as in `{flow import %s --into plan}`, and work from the plan that is written there", s.from), "importing into %s would change %s, which is part of the source", dir, f.Path)
		case role == plan.WorkflowFile && hasForeignWorkflow(dir):
			return nil, nil, fault.New(fault.Usage, fault.IntoSource, phrase.Of("give {--into} another folder, as in `{flow import %s --into plans/main}`", s.from), "importing into %s would change %s, which configures another tool", dir, f.Path)
		}
	}
	return g, files, idsMustBeFree(g.Steps, opts.Into)
}

// add lists what a graph has brought, as the plan now has it.
func (result *Imported) add(g *importer.Graph, after *plan.Plan) error {
	for _, s := range g.Steps {
		step := after.Step(s.ID)
		if step == nil {
			return fault.New(fault.Invalid, fault.BadSource, "nothing was written; link to it in the export's WORKFLOW.md, or remove its path", "%s would not be part of the plan", s.ID)
		}
		step = after.File(step.Path).Step // as it is written, without what it takes from its parent
		out := ImportedStep{ID: step.ID, Title: step.Title, Status: step.Status, Needs: []string{}, Parent: step.Parent.ID, Priority: step.Priority, Labels: step.Labels, Group: s.Group, Updated: s.Updated}
		for _, need := range step.Needs {
			out.Needs = append(out.Needs, need.Step)
		}
		for _, ref := range step.Serves {
			out.Serves = append(out.Serves, ref.ID)
		}
		result.Steps = append(result.Steps, out)
	}
	texts := map[string]string{}
	for _, item := range after.Items(plan.GoalFile) {
		texts[item.ID] = item.Text
	}
	for _, q := range g.Requirements {
		result.Requirements = append(result.Requirements, ImportedRequirement{ID: q.ID, Name: q.Name, Text: texts[q.ID]})
	}
	return nil
}

func idsMustBeFree(steps []*importer.Step, into *plan.Plan) error {
	used := map[string]bool{}
	for _, s := range into.Steps {
		used[strings.ToLower(s.ID)] = true
	}
	var taken []string
	for _, s := range steps {
		if (used[strings.ToLower(s.ID)] || into.ArchiveOf(strings.ToLower(s.ID)) != nil) && !s.Updated {
			taken = append(taken, s.ID)
		}
	}
	if taken == nil {
		return nil
	}
	return fault.New(fault.Invalid, fault.DuplicateID, "if they came from this source, {--update} brings in the rest; otherwise give the new steps other ids with {--prefix}, or give {--into} another folder", "the plan has %s already, and import never overwrites", words.List(taken))
}

// noFiles is a folder that does not exist yet.
type noFiles struct{}

func (noFiles) List(string) ([]plan.Name, error) { return nil, nil }

func (noFiles) Files(paths []string) ([]*plan.File, error) {
	return make([]*plan.File, len(paths)), nil
}
