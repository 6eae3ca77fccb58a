package engine

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/plan"
)

// CheckStaged checks what is in git's index, for each plan in dir's repository that the next commit
// touches. For an agent, an unconfirmed hand edit is an error. Paths start from the top of the work tree.
func CheckStaged(ctx context.Context, dir string, actor Actor, opts CheckOptions) (*Report, error) {
	repo, err := findRepo(ctx, dir)
	if err != nil {
		return nil, err
	}
	index, err := repo.Index(ctx, "")
	if err != nil {
		return nil, fault.Wrap(err)
	}
	report := &Report{Diagnostics: []plan.Diagnostic{}, Dir: repo.Top, Plans: []string{}}
	plans := plansIn(index)
	for _, prefix := range slices.Sorted(maps.Keys(plans)) {
		e, err := newEngine(filepath.Join(repo.Top, filepath.FromSlash(prefix)), actor)
		if err != nil {
			return nil, err
		}
		here := *repo
		here.Prefix = prefix
		var part *Report
		if err := e.view(ctx, func(tx *planTx) (err error) {
			part, err = tx.checkStaged(&here, index, plans[prefix], opts)
			return err
		}, func(tx *planTx) {
			tx.repo = func() (*git.Repo, error) { return &here, nil }
			tx.index = func() (git.Index, error) { return index, nil }
		}); err != nil {
			return nil, err
		}
		if !plans[prefix] && len(part.Diagnostics) == 0 {
			continue
		}
		if report.Plans = append(report.Plans, path.Clean(prefix)); report.Revision == "" {
			report.Revision = part.Revision
		}
		report.Steps += part.Steps
		report.Diagnostics = append(report.Diagnostics, underPrefix(prefix, part.Diagnostics)...)
	}
	return report, report.conclude(opts)
}

func findRepo(ctx context.Context, dir string) (*git.Repo, error) {
	dir, err := realFolder(dir)
	if err != nil {
		return nil, err
	}
	return needRepo(git.Find(ctx, dir))
}

// plansIn returns the prefixes of the plans that a commit concerns: true where it touches
// their files, and false where it may only touch files that they protect.
func plansIn(index git.Index) map[string]bool {
	marked, ruled := map[string]bool{}, map[string]bool{}
	for _, entries := range [][]git.Entry{index.Staged, index.Head} {
		for _, e := range entries {
			folder, name := path.Split(e.Path)
			if name == string(plan.StepFile) {
				continue
			}
			if role := plan.RoleOf(name); role.Marks() {
				marked[folder] = true
			} else if role == plan.RulesFile {
				ruled[folder] = true
			}
		}
	}
	plans, others := map[string]bool{}, false
	for _, file := range slices.Concat(stagedChanges(index), index.Unmerged) {
		folder, name := path.Split(file)
		role := plan.RoleOf(name)
		if inPlan := path.Base(folder) + "/" + name; plan.RoleOf(inPlan) == plan.StepsArchive {
			folder, role = strings.TrimSuffix(file, inPlan), plan.StepsArchive
		}
		if marked[folder] && role != "" || role.Marks() {
			plans[folder] = true
		} else {
			others = true
		}
		// A symbolic link in place of steps/, or of a step's folder, also counts as a change to the plan.
		parent, _ := path.Split(strings.TrimSuffix(folder, "/"))
		if strings.EqualFold(name, "steps") && marked[folder] {
			plans[folder] = true
		} else if strings.EqualFold(path.Base(folder), "steps") && marked[parent] {
			plans[parent] = true
		}
		// A step belongs to the nearest plan above it, and a new plan can take steps away from that.
		for folder != "" && (plan.RoleOf(file) == plan.StepFile || role.Marks() && blobAt(index.Head, file) == "") {
			if folder, _ = path.Split(strings.TrimSuffix(folder, "/")); marked[folder] {
				plans[folder] = true
				break
			}
		}
	}
	for folder := range ruled {
		if others && marked[folder] && !plans[folder] {
			plans[folder] = false
		}
	}
	return plans
}

func stagedChanges(index git.Index) []string {
	return changedPathsBy(index.Head, index.Staged, func(e git.Entry) string { return e.Path })
}

func (tx *planTx) checkStaged(repo *git.Repo, index git.Index, touched bool, opts CheckOptions) (*Report, error) {
	// What the commit changes in a plan that this one extends is checked with that plan.
	tree := tx.gitTree(repo, index.Staged)
	tx.around = tx.aroundIn(repo, index.Staged)
	tree.Outside = tx.around
	staged, err := load("", tree)
	if err != nil {
		return nil, err
	}
	project := tx.projectInIndex(repo, index.Staged, staged)
	unconfirmed, err := tx.unconfirmedInIndex(project, index)
	if err != nil {
		return nil, err
	}
	severity := plan.Warning
	if tx.actor.Agent {
		severity = plan.Error
	}
	diagnostics := tx.unconfirmedDiagnostics(staged.plan, unconfirmed, severity)
	if touched && staged.plan.Exists() {
		watched, err := project.watchChanges()
		if err != nil {
			return nil, err
		}
		loosened, err := project.loosenedSince(opts.Against, true)
		if err != nil {
			return nil, err
		}
		diagnostics = slices.Concat(tx.besideRun(staged.plan.Diagnostics), diagnostics, watched, loosened)
	}
	for _, file := range index.Unmerged {
		if file, inside := strings.CutPrefix(file, repo.Prefix); inside && plan.RoleOf(file) != "" {
			diagnostics = append(diagnostics, failure("conflict-markers", file, plan.Pos{}, "resolve the conflict, then `git add` the file", "git has this file as unmerged"))
		}
	}
	return &Report{Revision: manifestOf(staged.plan).ID(), Steps: len(staged.plan.Steps), Diagnostics: quoteSource(diagnostics, staged.read)}, nil
}

func (tx *planTx) unconfirmedInIndex(project *project, index git.Index) ([]plan.Effect, error) {
	staged := project.version
	b, err := tx.baseline()
	if err != nil {
		return nil, err
	}
	if repo, _ := tx.repo(); b.repo == nil && hasPlan(index.Head, repo.Prefix+agentFolder+"/") && tx.hidesAgentFolder() {
		return []plan.Effect{{Class: plan.ProtectedClass, Text: shadowing, File: tx.markerPath(), Loosens: true}}, nil
	} else if b.repo == nil {
		return tx.unconfirmed()
	}
	// The index may hold an earlier confirmed version of a file than the newest.
	confirmed, err := b.load(func(path string, o *override) ([]byte, bool) {
		if b.versionOf(path, blobAt(index.Staged, b.repo.Prefix+path), o.Blobs) < 0 {
			return nil, false
		}
		data, err := staged.read(path)
		return data, err == nil
	})
	if confirmed == nil {
		return nil, err
	}
	since := func(before *version, commit string) ([]plan.Effect, error) {
		changed, err := project.changedInGit(b.repo, commit, true, tx.protectGlobs(before.plan.Policy(), staged.plan.Policy()))
		return slices.Concat(tx.loosenedByHand(before, staged), tx.protectedEffects(changed, b.Protected)), err
	}
	effects, err := since(confirmed, b.repo.Head)
	// What a merge brings in was committed on the other branch.
	for _, commit := range b.repo.Merging() {
		if len(effects) == 0 || err != nil {
			break
		}
		var theirs *version
		var others []plan.Effect
		if theirs, err = tx.planInCommit(b.repo, commit); err == nil {
			others, err = since(theirs, commit)
		}
		effects = slices.DeleteFunc(effects, func(e plan.Effect) bool {
			return !slices.ContainsFunc(others, func(other plan.Effect) bool { return other.File == e.File && other.Text == e.Text })
		})
	}
	return effects, err
}

func underPrefix(prefix string, diagnostics []plan.Diagnostic) []plan.Diagnostic {
	for i := range diagnostics {
		diagnostics[i].File = path.Join(prefix, diagnostics[i].File)
	}
	return diagnostics
}
