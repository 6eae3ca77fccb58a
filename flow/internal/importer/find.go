package importer

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
)

const toDoWords = `to-?dos?|tasks|task[-_ ]?(?:list|queue)|backlog`

var (
	toDoName     = pattern(`(?i)^(?:` + toDoWords + `)\.md$`)
	taskListName = pattern(`(?i)^(?:.*[-_. ])?(?:` + toDoWords + `|plans?|roadmap|milestones)\.md$`)
)

// A Found is a source in a project's folder. Its Graph is nil if the user has to say what its tasks are, or fix it.
type Found struct {
	Path  string
	Graph *Graph
}

// Find returns the sources in a project's folder. It looks only where tools and people usually keep them.
func Find(folder fs.FS) []Found {
	r := &reader{src: Source{Folder: folder}}
	names := r.glob(".",
		".kiro/specs/*/tasks.md", "specs/*/tasks.md", "openspec/changes/*/tasks.md", ".planning/ROADMAP.md", ".beads/issues.jsonl",
		"prd.json", "ralph/prd.json", ".ralph/prd.json", "scripts/ralph/prd.json", "tasks/prd.json",
		".taskmaster/tasks/tasks.json", "tasks/tasks.json", "tasks.json", "flow.json",
		".kiro/specs/*/requirements.md", "specs/*/spec.md")
	var documents []string
	for _, dir := range []string{"backlog", ".backlog"} {
		if r.holdsBacklog(path.Join(dir, "tasks")) {
			names = append(names, dir)
		}
	}
	for _, dir := range []string{".", ".agent", ".agents", "docs", "tasks"} {
		for _, name := range r.markdownIn(dir) {
			if role := plan.RoleOf(path.Base(name)); taskListName().MatchString(path.Base(name)) {
				names = append(names, name)
			} else if role == plan.GoalFile || role == plan.RulesFile || role == plan.ProgressFile {
				documents = append(documents, name)
			}
		}
	}
	for _, dir := range []string{"docs/plans", "docs/superpowers/plans", ".agent/plans", "plans"} {
		names = append(names, r.markdownIn(dir)...)
	}
	if found := readAll(folder, names, false); len(found) > 0 {
		return found
	}
	// Goal and progress files hold tasks less often, so they count only where nothing else does.
	return readAll(folder, documents, true)
}

func readAll(folder fs.FS, names []string, onlyMarked bool) (found []Found) {
	for _, name := range names {
		src := Source{Folder: folder, Name: name, onlyMarked: onlyMarked}
		if info, err := fs.Stat(folder, name); err == nil && info.IsDir() {
			src.Folder, _ = fs.Sub(folder, name) // the name is valid
			src.Name = "."
		}
		g, err := Read(src)
		bad, _ := errors.AsType[*Error](err)
		again := g != nil && slices.ContainsFunc(found, func(f Found) bool { return f.Path == g.Main })
		if !again && !strings.EqualFold(path.Base(name), "README.md") && (bad == nil || bad.Unsure || bad.Line > 1) {
			found = append(found, Found{name, g})
		}
	}
	return found
}
