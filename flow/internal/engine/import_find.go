package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/importer"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// A FoundSource is a task list that a project has. Format is "" if importing it needs a choice or a repair first.
type FoundSource struct {
	Path         string `json:"path"`
	Format       string `json:"format"`
	Steps        int    `json:"step_count"`
	Done         int    `json:"done"`
	Requirements int    `json:"requirement_count"`
	// Imported is set if the plan has it already.
	Imported bool `json:"imported"`
}

// taskListsIn returns the task lists that other tools or people keep in a project's folder, as paths from it.
func taskListsIn(dir string) (paths []string) {
	for _, found := range importer.Find(os.DirFS(dir)) {
		paths = append(paths, found.Path)
	}
	return paths
}

// importNotes point a plan that has no steps to the task lists beside it.
func (tx *planTx) importNotes() []phrase.Text {
	if sources := tx.unimported(); sources != nil {
		return []phrase.Text{phrase.Of("there are tasks in %s: {flow import}", firstAndCount(sources))}
	}
	return nil
}

func firstAndCount(files []string) phrase.Text {
	if len(files) == 1 {
		return phrase.Of("%s", files[0])
	}
	return phrase.Of("%s and %s", files[0], phrase.Count(len(files)-1, "other file"))
}

func (tx *planTx) unimported() []string {
	if tx.plan.HasSteps() || recordsIn(tx.dir) != nil {
		return nil
	}
	return taskListsIn(projectOf(tx.dir))
}

// recordsIn returns what earlier imports left in the plan in dir.
func recordsIn(dir string) []importer.Record {
	entries, _ := os.ReadDir(dir) // a folder that is not there has none
	for _, entry := range entries {
		if plan.RoleOf(entry.Name()) == plan.WorkflowFile && entry.Type().IsRegular() {
			data, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // loading the plan reports that
			return importer.Records(data)
		}
	}
	return nil
}

// findSource returns a project's one task list, unless the plan in dir has it. If there are several, it returns a list of them.
func findSource(dir string, opts ImportOptions) (from string, list *Imported, err error) {
	project, records := cmp.Or(opts.Project, projectOf(dir)), recordsIn(dir)
	list = &Imported{Dir: dir, DryRun: opts.DryRun, Steps: []ImportedStep{}, Report: []ImportNote{}}
	var fresh []string
	for _, found := range importer.Find(os.DirFS(project)) {
		path := filepath.Join(project, filepath.FromSlash(found.Path))
		source := FoundSource{Path: fromHere(resolved(path))}
		source.Imported = slices.ContainsFunc(records, func(r importer.Record) bool { return r.Source == relativePath(dir, resolved(path)) })
		if g := found.Graph; g != nil {
			source.Format, source.Requirements = g.Format, len(g.Requirements)
			for _, s := range g.Steps {
				if !s.Group {
					if source.Steps++; s.Status == plan.MarkedDone {
						source.Done++
					}
				}
			}
		}
		if list.Found = append(list.Found, source); !source.Imported {
			fresh = append(fresh, source.Path)
		}
	}
	switch {
	case len(fresh) == 1 && len(list.Found) == 1:
		return fresh[0], nil, nil
	case list.Found == nil:
		return "", nil, fault.New(fault.Usage, fault.NoSource, "name the file that holds the tasks, as in `{flow import notes.md}`", "there is no task list in the usual places of %s", project)
	case opts.DryRun:
		return "", list, nil
	case fresh == nil:
		return "", list, fault.New(fault.Usage, fault.NoSource, "`{flow import --update}` brings in what they have gained", "every task list here is imported already")
	}
	return "", list, fault.New(fault.Usage, fault.NoSource, phrase.Of("import the ones that you want, as in `{flow import %s --prefix %s}`", fresh[0], prefixFor(fresh[0])),
		"there are %d task lists, and nothing was written", len(list.Found))
}

// prefixFor suggests a prefix that sets a source's ids apart: its name, or that of its feature's folder.
func prefixFor(path string) string {
	name := strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if name == "tasks" && filepath.Dir(path) != "." {
		name = filepath.Base(filepath.Dir(path))
	}
	return cmp.Or(strings.Trim(words.Slug(name), "-"), "more") + "-"
}
