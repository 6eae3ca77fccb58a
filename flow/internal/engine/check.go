package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// CheckOptions widen or sharpen a check.
type CheckOptions struct {
	// Against is a git ref. Every loosening since the branch left it is reported as "loosened".
	Against string
	// Strict fails on warnings too.
	Strict bool
}

// A Report is the result of a check.
type Report struct {
	OK          bool              `json:"ok"`
	Revision    string            `json:"revision"`
	Diagnostics []plan.Diagnostic `json:"diagnostics"`
	Steps       int               `json:"step_count"`
	// Dir is the folder that the diagnostics' paths start from, and Prefix its path in the git repository.
	Dir    string `json:"dir"`
	Prefix string `json:"-"`
	// Plans are the folders of the plans that a staged check looked at.
	Plans []string `json:"plans,omitzero"`
	// Empty is set if the plan has no step and no requirement. Sources are the task lists beside a plan that has no step.
	Empty   bool     `json:"empty,omitempty"`
	Sources []string `json:"sources,omitempty"`
}

// Check finds every problem in the plan. It runs no command from the plan and records nothing.
// When the check fails, it returns the report and an error.
func (e *Engine) Check(ctx context.Context, opts CheckOptions) (*Report, error) {
	var report *Report
	dropped := 0
	err := e.view(ctx, func(tx *planTx) error {
		diagnostics, err := tx.diagnose(opts)
		if err != nil {
			return err
		}
		report = &Report{Revision: tx.revision, Diagnostics: quoteSource(diagnostics, tx.read), Steps: len(tx.plan.Steps), Dir: e.dir}
		report.Empty, report.Sources = !tx.plan.HasSteps() && len(tx.plan.Items(plan.GoalFile)) == 0, tx.unimported()
		if repo, _ := tx.repo(); repo != nil {
			report.Prefix = repo.Prefix
		}
		b, _ := tx.baseline()
		dropped = b.dropped
		return nil
	}, withIndex)
	if err != nil {
		return nil, err
	}
	e.pruneBaseline(ctx, dropped)
	return report, report.conclude(opts)
}

func (r *Report) conclude(opts CheckOptions) error {
	errs := plan.Errors(r.Diagnostics)
	switch r.OK = errs == 0 && (!opts.Strict || len(r.Diagnostics) == 0); {
	case r.OK:
		return nil
	case errs > 0:
		return fault.New(fault.Invalid, fault.InvalidPlan, "fix the errors above", "the plan has %s", phrase.Count(errs, "error"))
	}
	return fault.New(fault.Invalid, fault.InvalidPlan, "fix the warnings above", "the plan has %s, and {--strict} allows none", phrase.Count(len(r.Diagnostics), "warning"))
}

func warning(code, file string, at plan.Pos, hint phrase.Text, template string, values ...any) plan.Diagnostic {
	if at.Line == 0 {
		at = plan.Pos{Line: 1, Column: 1}
	}
	message := phrase.Of(template, values...)
	return plan.Diagnostic{Severity: plan.Warning, Code: code, File: file, Pos: at,
		Message: message.String(), Hint: hint.String(), Wording: phrase.Wording{Message: message, Hint: hint}}
}

func failure(code, file string, at plan.Pos, hint phrase.Text, template string, values ...any) plan.Diagnostic {
	d := warning(code, file, at, hint, template, values...)
	d.Severity = plan.Error
	return d
}

func (tx *planTx) diagnose(opts CheckOptions) ([]plan.Diagnostic, error) {
	project := tx.projectOnDisk()
	watched, err := project.watchChanges()
	if err != nil {
		return nil, err
	}
	unconfirmed, err := tx.unconfirmed()
	if err != nil {
		return nil, err
	}
	loosened, err := project.loosenedSince(opts.Against, false)
	if err != nil {
		return nil, err
	}
	rescued, err := tx.rescued()
	all := slices.Concat(tx.besideRun(tx.plan.Diagnostics), watched, tx.unconfirmedDiagnostics(tx.plan, unconfirmed, plan.Warning), loosened, rescued)
	if tx.hidesAgentFolder() {
		all = append(all, warning("shadowed-plan", tx.markerPath(), plan.Pos{}, phrase.Of("keep one of the two, or name the other with {-C %s}", agentFolder), shadowing))
	}
	if _, gitErr := tx.index(); gitErr != nil && tx.ctx.Err() == nil {
		all = append(all, warning("git-failed", tx.markerPath(), plan.Pos{}, "fix the repository; until then, hand edits are not compared with it", "%v", gitErr))
	}
	return all, errors.Join(err, tx.ctx.Err())
}

const shadowing = "this plan hides the one in " + agentFolder + "/"

func (e scope) hidesAgentFolder() bool {
	hidden, _ := isPlan(filepath.Join(e.dir, agentFolder))
	return hidden
}

func (tx *planTx) rescued() ([]plan.Diagnostic, error) {
	rescues, err := tx.history.Rescued()
	var warnings []plan.Diagnostic
	for _, r := range rescues {
		warnings = append(warnings, warning("rescued", r.Path, plan.Pos{}, phrase.Of("compare it with %s, take what you need, and delete that file", r.Copy), "another version of this file was set aside: %s", r.Reason))
	}
	return warnings, err
}

func (tx *planTx) unconfirmedDiagnostics(p *plan.Plan, effects []plan.Effect, severity plan.Severity) []plan.Diagnostic {
	var diagnostics []plan.Diagnostic
	for _, effect := range effects {
		// Leave it out if the plan already has an error about the same thing.
		step := p.Step(effect.Step)
		unproven := step != nil && step.Checked() && step.Status == plan.MarkedDone && step.Proof == nil && effect.Pos == step.StatusAt
		if step == nil || !step.Unreadable && (tx.actor.Agent || !unproven) {
			d := warning("unconfirmed", effect.File, effect.Pos, tx.unconfirmedHint(effect), "unconfirmed hand edit: %s", effect.Text)
			d.Severity = severity
			diagnostics = append(diagnostics, d)
		}
	}
	return diagnostics
}

func (tx *planTx) unconfirmedHint(effect plan.Effect) phrase.Text {
	switch folder := tx.ancestorOf(effect.File); {
	case folder != "" && !tx.actor.Agent:
		return phrase.Of("if you made this edit there is nothing to do: committing it to git confirms it, and so does `{flow confirm -C %s}`", fromHere(tx.planAt(folder).dir))
	case folder != "":
		return phrase.Of("if you made this edit, undo it, and propose it to the plan that this one extends; if a person did, ask them to run `{person: flow confirm -C %s}`", fromHere(tx.planAt(folder).dir))
	case !tx.actor.Agent:
		return "if you made this edit there is nothing to do: committing it to git confirms it, and so does `{flow confirm}`"
	case plan.RoleOf(effect.File) == "": // a protected file, which no draft can change
		return phrase.Of("put the file back as it was; if it has to change, leave it changed and run `{flow ask %s}`, so that a person can run `{person: flow confirm}`",
			"May "+effect.File+" change? If so, confirm the edit.")
	}
	return phrase.Of("if you made this edit, undo it and use `{flow propose --base REV --put %s=FILE -m WHY}`, which a person can approve; if a person did, ask them to run `{person: flow confirm}`", effect.File)
}

// loosenedSince lists what the project's plan has loosened since it parted from a git ref.
func (p *project) loosenedSince(ref string, staged bool) ([]plan.Diagnostic, error) {
	if ref == "" {
		return nil, nil
	}
	tx := p.tx
	repo, err := needRepo(tx.repo())
	if err != nil {
		return nil, err
	}
	commit, err := repo.Resolve(tx.ctx, ref)
	if errors.Is(err, git.ErrNoRef) {
		return nil, fault.New(fault.Usage, fault.NoRef, "name a branch, tag or commit; in CI, fetch it first", "%q is not a git commit", ref)
	} else if err != nil {
		return nil, err
	}
	// What the ref has gained since would otherwise look as if it had been removed here.
	if repo.Head != "" {
		if fork, _ := repo.MergeBase(tx.ctx, commit, repo.Head); fork != "" {
			commit = fork
		}
	}
	before, err := tx.planInCommit(repo, commit)
	if err == nil && !before.Exists() {
		before, err = tx.planMovedFrom(repo, commit)
	}
	if before == nil {
		return nil, err
	}
	changed, err := p.changedInGit(repo, commit, staged, tx.protectGlobs(before.Policy(), p.plan.Policy()))
	var warnings []plan.Diagnostic
	for _, e := range slices.Concat(loosenings(before, p.plan, plan.Origin{TrustProofs: true, TrustPerson: true, TrustVerdicts: true}), tx.protectedEffects(changed, nil)) {
		warnings = append(warnings, warning("loosened", e.File, e.Pos, "a person should look at this before it is merged", "since %s, %s", ref, e.Text))
	}
	lost, lostErr := repo.LinesLost(tx.ctx, commit, staged)
	for _, inRepo := range slices.Sorted(maps.Keys(lost)) {
		file := globs.Relative(tx.workPrefix(repo), inRepo)
		if _, protected := changed[file]; !protected && (checks.IsTest(before.Policy(), file) || checks.IsTest(p.plan.Policy(), file)) {
			warnings = append(warnings, warning("tests-changed", tx.inPlan(file), plan.Pos{}, "see that no test was weakened", "since %s, this test file has lost or changed %s", ref, phrase.Count(lost[inRepo], "line")))
		}
	}
	return warnings, cmp.Or(err, lostErr)
}

func (tx *planTx) planInCommit(repo *git.Repo, commit string) (*plan.Plan, error) {
	entries, err := repo.Tree(tx.ctx, commit, repo.Prefix)
	if err != nil {
		return nil, err
	}
	tree := tx.gitTree(repo, entries)
	tree.Outside = tx.aroundAt(repo, commit)
	return plan.Load(tree)
}

// planMovedFrom returns a plan that a commit has in a folder where there is none now, or nil.
// Otherwise, moving a plan would hide all that was loosened on the way.
func (tx *planTx) planMovedFrom(repo *git.Repo, commit string) (*plan.Plan, error) {
	entries, err := repo.Tree(tx.ctx, commit, "")
	for _, e := range entries {
		if folder, name := path.Split(e.Path); plan.RoleOf(name).Marks() {
			if still, _ := isPlan(filepath.Join(repo.Top, folder)); !still {
				there := *repo
				there.Prefix, there.Head = folder, commit
				return plan.Load(tx.gitTree(&there, entries))
			}
		}
	}
	return nil, err
}

func needRepo(repo *git.Repo, err error) (*git.Repo, error) {
	if errors.Is(err, git.ErrNoRepo) || repo == nil && err == nil {
		return nil, fault.New(fault.Usage, fault.NoGit, "run it in a git work tree, with git installed", "this needs a git repository, and there is none here")
	}
	return repo, fault.Wrap(err)
}

func underPrefix(prefix string, diagnostics []plan.Diagnostic) []plan.Diagnostic {
	for i := range diagnostics {
		diagnostics[i].File = path.Join(prefix, diagnostics[i].File)
	}
	return diagnostics
}
