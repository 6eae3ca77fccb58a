package engine

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// workDir is where checks run, and what watch and protect globs are relative to.
func (e scope) workDir() string {
	if e.work.Load() == nil {
		ancestors, _ := plan.Ancestors(source.NewDisk(e.dir, "", nil)) // the first look at the plan reports the error
		e.noteAncestors(ancestors)
	}
	return *e.work.Load()
}

// noteAncestors makes commands run where those of the farthest ancestor do.
func (e scope) noteAncestors(folders []string) {
	dir := e.dir
	if len(folders) > 0 {
		dir = filepath.Join(dir, filepath.FromSlash(folders[len(folders)-1]))
	}
	e.work.Store(new(projectOf(dir)))
}

// projectOf returns the folder that a plan is about, if it extends no other.
func projectOf(dir string) string {
	if filepath.Base(dir) == agentFolder {
		return filepath.Dir(dir)
	}
	return dir
}

// relativePath returns the path from one folder to another, with slashes.
func relativePath(from, to string) string {
	rel, _ := filepath.Rel(from, to) // both are absolute
	return filepath.ToSlash(rel)
}

// asPrefix turns a folder into what the paths of its files start with.
func asPrefix(folder string) string { return strings.TrimPrefix(path.Clean(folder)+"/", "./") }

// workPrefix is the work folder's path in the repository.
func (e scope) workPrefix(repo *git.Repo) string {
	if e.workDir() == e.dir {
		return repo.Prefix
	}
	return asPrefix(path.Join(repo.Prefix, relativePath(e.dir, e.workDir())))
}

// planPrefix is the plan's path from the work folder.
func (e scope) planPrefix() string { return asPrefix(relativePath(e.workDir(), e.dir)) }

// inPlan turns a path from the work folder into one from the plan's folder.
func (e scope) inPlan(file string) string {
	if e.workDir() == e.dir {
		return file
	}
	return relativePath(e.dir, filepath.Join(e.workDir(), filepath.FromSlash(file)))
}

// ancestorOf returns the folder of the extended plan that has a file at this path, or would take one there. Otherwise it returns "".
func (tx *planTx) ancestorOf(file string) string {
	for _, folder := range tx.plan.Ancestors() {
		dir := filepath.Join(tx.dir, filepath.FromSlash(folder))
		name := filepath.Join(tx.dir, filepath.FromSlash(file))
		// A plan that appears beside .agent/ takes the place of the one in it.
		if isPlanFileByName(relativePath(dir, name)) || plan.RoleOf(relativePath(projectOf(dir), name)).Marks() {
			return folder
		}
	}
	return ""
}

// InAncestor reports whether a path in the repository is a file of a plan that this one extends, or would become one.
func (v *View) InAncestor(repo *git.Repo, inRepo string) bool {
	return v.tx.ancestorOf(globs.Relative(repo.Prefix, inRepo)) != ""
}

// mustHaveAncestors keeps an agent from finishing a step without the standards and policy that the plan should inherit.
func (tx *planTx) mustHaveAncestors(step string) error {
	if !tx.plan.LacksAncestor() {
		return nil
	}
	found := slices.DeleteFunc(slices.Clone(tx.plan.Diagnostics), func(d plan.Diagnostic) bool { return d.Code != "bad-extends" })
	return fault.With(fault.New(fault.NotAllowed, fault.InvalidPlan, "if you moved a plan, move it back; or ask a person to fix or remove extends, with `{flow ask TEXT}`",
		"an agent cannot finish %s while extends leads to no plan, since the rules to inherit are missing", step), quoteSource(found, tx.read))
}

// inheritedText returns the prose of the documents with this role in the plans that this one extends, by path.
func (tx *planTx) inheritedText(doc plan.Role) (texts map[string]string, err error) {
	texts = map[string]string{}
	for _, f := range tx.plan.Inherited(doc) {
		if f.Irregular != "" {
			continue
		}
		data, err := tx.read(f.Path)
		if err != nil {
			return nil, err
		}
		texts[f.Path] = bodyOf(data)
	}
	return texts, nil
}

// inherited says where a must-not or a standard of an extended plan is written.
func (shown *Shown) inherited(p *plan.Plan, item *plan.Item) {
	doc := plan.StandardsFile
	if shown.Kind = "standard"; item.MustNot && path.Base(item.ID)[0] == 'R' {
		shown.Kind, doc = "requirement", plan.GoalFile
	}
	for _, f := range p.Inherited(doc) {
		if path.Dir(f.Path) == path.Dir(item.ID) {
			shown.Path = f.Path
		}
	}
}

// addInherited gives a reviewer the standards or rules that the plan inherits, and any hand edit of them. Of a goal it inherits only the must-nots.
func (tx *planTx) addInherited(packet *role.Packet, doc plan.Role, title string, loosened []plan.Effect) error {
	var edits []string
	for _, e := range loosened {
		if tx.ancestorOf(e.File) != "" && plan.RoleOf(path.Base(e.File)) == doc {
			edits = append(edits, e.Text)
		}
	}
	if edits != nil {
		packet.Add(title+" that it inherits: hand edits that no person has confirmed; what was there before still holds", strings.Join(edits, "\n"))
	}
	if doc == plan.GoalFile {
		return nil
	}
	texts, err := tx.inheritedText(doc)
	for _, f := range tx.plan.Inherited(doc) {
		packet.Add(title+" that it inherits from "+f.Path, texts[f.Path])
	}
	return err
}

// aroundAt returns the folders around the plan as a commit has them.
func (tx *planTx) aroundAt(repo *git.Repo, commit string) *source.Around {
	return &source.Around{Prefix: repo.Prefix, Disk: tx.disk,
		Entries: func(folders []string) ([]git.Entry, error) {
			if commit == "" {
				return nil, nil
			}
			return repo.Folders(tx.ctx, commit, folders)
		},
		Contents: func(wanted []git.Entry) ([][]byte, error) { return tx.recent.Contents(tx.ctx, repo, wanted...) }}
}

// aroundIn returns the folders around the plan among the entries of a whole repository.
func (tx *planTx) aroundIn(repo *git.Repo, entries []git.Entry) *source.Around {
	around := tx.aroundAt(repo, "")
	around.Entries = func([]string) ([]git.Entry, error) { return entries, nil }
	return around
}

// extendPlanAbove makes a new plan's files extend the nearest plan above it in its repository. It returns the way there, or "".
func (e scope) extendPlanAbove(files map[string][]byte) (string, error) {
	for at := projectOf(e.dir); at != filepath.Dir(at); {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			break
		}
		at = filepath.Dir(at)
		if !slices.ContainsFunc([]string{at, filepath.Join(at, agentFolder)}, func(dir string) bool { marked, _ := isPlan(dir); return marked }) {
			continue
		}
		rules := string(plan.RulesFile)
		for file := range files {
			if plan.RoleOf(file) == plan.RulesFile {
				rules = file
			}
		}
		data, err := markdown.Parse([]byte(cmp.Or(string(files[rules]), extendingRules))).Set("extends", text(relativePath(e.dir, at)))
		files[rules] = data
		return relativePath(e.dir, at), err
	}
	return "", nil
}

const extendingRules = `# Working rules

<!-- The standards, rules, policy, must-nots and decisions of the plan that this one extends hold here too.
Write here only what this plan adds or changes. -->
`
