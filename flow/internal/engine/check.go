package engine

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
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
		diagnostics, err := tx.diagnose(opts.Against, false)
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

func (tx *planTx) diagnose(against string, skipUnconfirmed bool) ([]plan.Diagnostic, error) {
	project := tx.projectOnDisk()
	watched, err := project.watchChanges()
	if err != nil {
		return nil, err
	}
	var unconfirmed []plan.Effect
	if !skipUnconfirmed {
		if unconfirmed, err = tx.unconfirmed(); err != nil {
			return nil, err
		}
	}
	loosened, err := project.loosenedSince(against, false)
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

func needRepo(repo *git.Repo, err error) (*git.Repo, error) {
	if errors.Is(err, git.ErrNoRepo) || repo == nil && err == nil {
		return nil, fault.New(fault.Usage, fault.NoGit, "run it in a git work tree, with git installed", "this needs a git repository, and there is none here")
	}
	return repo, fault.Wrap(err)
}
