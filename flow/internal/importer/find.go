package importer

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// toolFiles are the places where other tools keep their tasks.
func toolFiles() []string {
	return []string{
		".kiro/specs/*/tasks.md", "specs/*/tasks.md", "openspec/changes/*/tasks.md", ".planning/ROADMAP.md",
		"docs/plans/*.md", "docs/superpowers/plans/*.md", ".beads/issues.jsonl", "prd.json", "ralph/prd.json", "scripts/ralph/prd.json",
		".taskmaster/tasks/tasks.json", "tasks/tasks.json", "tasks.json", "flow.json",
	}
}

var taskListName = pattern(`(?i)^(?:.*[-_. ])?(?:to-?dos?|tasks|task[-_ ]?(?:list|queue)|plans?|roadmap|backlog|milestones)\.md$`)

// Find returns the paths in a project's folder that are likely to hold tasks. It goes by names, and reads next to nothing.
func Find(folder fs.FS) (found []string) {
	r := &reader{src: Source{Folder: folder}}
	for _, glob := range toolFiles() {
		names, _ := fs.Glob(folder, glob) // the patterns are valid
		found = append(found, names...)
	}
	for _, dir := range []string{"backlog", ".backlog"} {
		if r.holdsBacklog(path.Join(dir, "tasks")) {
			found = append(found, dir)
		}
	}
	for _, dir := range []string{".", ".agent", ".agents", "docs", "tasks"} {
		found = append(found, slices.DeleteFunc(r.markdownIn(dir), func(name string) bool { return !taskListName().MatchString(path.Base(name)) })...)
	}
	return slices.DeleteFunc(found, func(name string) bool { return strings.EqualFold(path.Base(name), "README.md") })
}
