package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// MaxSteps is the most steps that a plan may have.
const MaxSteps = 100_000

// A Source is somewhere that a plan's files are: a folder, git's index, an old revision.
// To compare or unpack archives, it also needs a method Read(path string) ([]byte, error).
// Paths are slash-separated and relative to the plan's folder. They start with ".." only for a plan that extends another.
type Source interface {
	// List returns what is in a folder ("" for the plan's own), in any order, or nothing if there is no such folder.
	List(folder string) ([]Name, error)
	// Files parses the files at these paths, giving nil for one that is missing. A file whose
	// name differs only in letter case stands in for it, under its own path.
	Files(paths []string) ([]*File, error)
}

// A Name is one thing in a folder.
type Name struct {
	Name    string
	Folder  bool
	Symlink bool
}

// Load finds the plan's files in src and joins them into a graph. The error is for a source
// that cannot be read; what is wrong with the plan is in its Diagnostics.
func Load(src Source) (*Plan, error) {
	l := &loader{src: src, listings: map[string]*listing{}, plan: &Plan{}}
	l.documents()
	l.ancestors(StandardsFile, RulesFile, ProgressFile, ArchiveFile)
	l.archives()
	l.steps()
	if l.err != nil {
		return nil, l.err
	}
	l.plan.build(l.links, l.stepFiles)
	return l.plan, nil
}

// A loader decides which files belong to a plan. It keeps the first error.
type loader struct {
	src       Source
	listings  map[string]*listing
	plan      *Plan
	links     []resolvedLink
	stepFiles []*File
	err       error
}

// A resolvedLink is a link with the index of its step's file.
type resolvedLink struct {
	*Link
	file int
}

type listing struct {
	names  []Name // sorted
	folded map[string]Name
	isPlan bool
}

func (l *loader) list(folder string) *listing {
	if l.listings[folder] == nil {
		names, err := l.src.List(folder)
		l.err = cmp.Or(l.err, err)
		// A name is compared as the start of a path, so that the steps' paths come out sorted.
		slices.SortFunc(names, func(a, b Name) int { return compareFolders(a.Name, b.Name) })
		l.listings[folder] = &listing{names: names, isPlan: slices.ContainsFunc(names, func(n Name) bool { return !n.Folder && RoleOf(n.Name).Marks() })}
	}
	return l.listings[folder]
}

// compareFolders orders names as if each ended in a slash.
func compareFolders(a, b string) int {
	n := min(len(a), len(b))
	if c := strings.Compare(a[:n], b[:n]); c != 0 || len(a) == len(b) {
		return c
	}
	if len(a) == n {
		return cmp.Compare('/', b[n])
	}
	return cmp.Compare(a[n], '/')
}

func (d *listing) find(name string) (Name, bool) {
	if i, ok := slices.BinarySearchFunc(d.names, name, func(n Name, name string) int { return compareFolders(n.Name, name) }); ok {
		return d.names[i], true
	}
	if d.folded == nil {
		d.folded = make(map[string]Name, len(d.names))
		for _, n := range slices.Backward(d.names) {
			d.folded[foldID(n.Name)] = n
		}
	}
	n, ok := d.folded[foldID(name)]
	return n, ok
}

func (l *loader) files(paths []string) []*File {
	files, err := l.src.Files(paths)
	if l.err = cmp.Or(l.err, err); err != nil {
		return make([]*File, len(paths))
	}
	return files
}

func (l *loader) documents() {
	if n, _ := l.list("").find("flow.json"); n.Name == "flow.json" {
		l.plan.problems.add(Warning, "unimported-graph", n.Name, Pos{}, "import it with `{flow import . --into NEW}`, or delete it if the Markdown files have all its edges",
			"flow does not read this file, which may hold edges that the Markdown lacks")
	}
	l.readDocuments(l.plan, "")
}

// readDocuments gives a plan the documents in a folder: all of them, or those with these roles.
func (l *loader) readDocuments(p *Plan, folder string, roles ...Role) {
	var paths []string
	for _, n := range l.list(folder).names {
		if role := RoleOf(n.Name); role != "" && (roles == nil || slices.Contains(roles, role)) {
			paths = append(paths, path.Join(folder, n.Name))
		}
	}
	p.documents = slices.DeleteFunc(l.files(paths), func(f *File) bool { return f == nil })
	p.roles = map[Role]*File{}
	for _, f := range p.documents {
		if role := roleByName(f.Path); p.roles[role] == nil || path.Base(f.Path) == string(role) {
			p.roles[role] = f
		}
	}
}

func (l *loader) steps() {
	paths := l.usualStepPaths()
	var links []resolvedLink
	if workflow := l.plan.Document(WorkflowFile); workflow != nil && len(workflow.Links) > 0 {
		links = make([]resolvedLink, 0, len(workflow.Links))
		index := make(map[string]int, len(paths))
		for i, file := range paths {
			index[file] = i
		}
		for i := range workflow.Links {
			link := &workflow.Links[i]
			at, known := index[link.Path]
			if !known {
				file, problem := l.resolve(link.Path)
				if problem != "" {
					l.brokenLink(link, problem)
					continue
				}
				if at, known = index[file]; !known {
					at, index[file], paths = len(paths), len(paths), append(paths, file)
				}
			}
			links = append(links, resolvedLink{link, at})
		}
	}
	if len(paths) > MaxSteps {
		l.plan.problems.add(Error, "too-large", stepsFolder, Pos{}, "split it into several plans", "the plan has %d steps, and the limit is %d", len(paths), MaxSteps)
		return
	}
	l.stepFiles = l.files(paths)
	l.links = links[:0]
	for _, link := range links {
		if l.stepFiles[link.file] == nil {
			l.brokenLink(link.Link, "does not exist")
		} else {
			l.links = append(l.links, link)
		}
	}
}

// usualStepPaths returns where a STEP.md would be in each folder of steps/.
func (l *loader) usualStepPaths() []string {
	var paths []string
	for _, top := range l.list("").names {
		if !strings.EqualFold(top.Name, stepsFolder) || !l.isRealFolder(top, top.Name) {
			continue
		}
		names := l.list(top.Name).names
		paths = slices.Grow(paths, len(names))
		for _, n := range names {
			file := top.Name + "/" + n.Name + "/" + string(StepFile)
			if n.Name[0] != '.' && l.isRealFolder(n, file[:len(file)-len("/"+StepFile)]) {
				paths = append(paths, file)
			}
		}
	}
	return paths
}

// isRealFolder reports whether n is a folder. A symbolic link is reported as an error.
func (l *loader) isRealFolder(n Name, folder string) bool {
	if n.Symlink {
		l.plan.problems = append(l.plan.problems, Irregular(folder, "a symbolic link").Problems...)
	}
	return n.Folder
}

// resolve follows a link's folders as they are really spelled, and stays inside the plan.
func (l *loader) resolve(target string) (file, problem string) {
	parts := strings.Split(target, "/")
	if len(parts) == 1 {
		return "", "is not in a folder, so it has no id"
	}
	folder := ""
	for _, part := range parts[:len(parts)-1] {
		if part == "" || part == ".." || strings.EqualFold(part, ".git") || strings.EqualFold(part, ".flow") {
			return "", "is outside the plan"
		}
		if folder != "" && !strings.EqualFold(folder, stepsFolder) && l.list(folder).isPlan {
			return "", "belongs to the plan in " + folder
		}
		n, ok := l.list(folder).find(part)
		if n.Symlink {
			return "", "is behind a symbolic link"
		}
		if !ok || !n.Folder {
			return "", "does not exist"
		}
		folder = path.Join(folder, n.Name)
	}
	return folder + "/" + string(StepFile), ""
}

func (l *loader) brokenLink(link *Link, problem string) {
	if l.plan.linksToArchived(link) {
		return
	}
	l.plan.problems.add(Error, "broken-link", l.plan.Document(WorkflowFile).Path, link.At,
		"link to a STEP.md in a folder of this plan, or remove the link", "%s %s", link.Path, problem)
}
