package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// Undone is what came of undoing a step.
type Undone struct {
	Step string `json:"step"`
	// Commit is the new commit, and is "" if git had nothing to change. It takes back the Files of the commits in Undid.
	Commit string   `json:"commit"`
	Undid  []string `json:"undid"`
	Files  []string `json:"files"`
	// Entry is the result that records the undo.
	Entry string `json:"entry"`
	// Dependents are the finished steps that need this one, or watch one of the files. They keep their code.
	Dependents []string `json:"dependents"`
	Notes      []string `json:"notes"`
}

// Undo takes a step's code back with a new commit, and reopens the step. Both happen or neither does, and a run may be at work meanwhile.
// The next worker on the step is told the reason. Only a person can undo.
func Undo(ctx context.Context, e *engine.Engine, id, reason string) (_ *Undone, err error) {
	defer func() { err = fault.Wrap(err) }()
	if err := e.MustBeAbleToUndo(); err != nil {
		return nil, err
	}
	for g := new(gitPast); ; {
		undone, err := g.undoOnce(ctx, e, id, strings.TrimSpace(reason))
		if !errors.Is(err, git.ErrElsewhere) {
			return undone, explainUndo(id, err)
		}
	}
}

// undoOnce gives git.ErrElsewhere if the branch has moved meanwhile.
func (g *gitPast) undoOnce(ctx context.Context, e *engine.Engine, id, reason string) (*Undone, error) {
	if err := g.read(ctx, e); err != nil {
		return nil, err
	}
	if g.Repo != nil && g.Repo.Moving() {
		if err := g.Recover(ctx); err != nil {
			return nil, err
		} else if err := g.read(ctx, e); err != nil {
			return nil, err
		}
	}
	if g.Repo != nil && g.Repo.Busy() != "" {
		return nil, fault.New(fault.NotAllowed, fault.CheckoutBusy, "finish or abort it first", "a git %s is under way in this checkout, so nothing was undone", g.Repo.Busy())
	}
	step, err := engine.FindStep(g.plan, id)
	if archive := g.plan.ArchiveOf(id); err != nil && archive != nil && g.plan.Item(id) == nil {
		return nil, archivedError(ctx, e, id, archive.Path)
	} else if err != nil {
		return nil, err
	}
	all, others, err := g.commitsOf(ctx, step)
	if err != nil {
		return nil, err
	}
	commits := standing(all)
	out := &Undone{Step: step.ID, Undid: []string{}, Files: []string{}, Dependents: []string{}, Notes: []string{}}
	undoing := engine.Undoing{Step: step.ID, Reason: reason}
	var pending string
	var deltas []git.Delta
	undoing.Require = func(v *engine.View) error {
		if now := v.Plan.Step(step.ID); now == nil || now.Status != step.Status {
			return git.ErrElsewhere
		}
		out.Dependents, pending = dependents(v.Plan, step.ID, g.Prefix, deltas), v.InReview()[step.ID]
		return nil
	}
	if len(commits) == 0 {
		if err := g.mustNeedNoCommit(ctx, e, step, all); err != nil {
			return nil, err
		}
		out.Entry, err = e.Undo(ctx, undoing, func(p *engine.Prepared) error { return p.Write(nil) })
	} else {
		l := checkout.Landing{Owner: engine.Owner{Step: step.ID}, Tip: g.Repo.Head}
		if l.Code, l.Deltas, err = g.without(ctx, step, commits); err != nil {
			return nil, err
		}
		for _, c := range commits {
			out.Undid, undoing.Commits = append(out.Undid, c.ID), append(undoing.Commits, shortCommit(c.ID))
		}
		l.Message, deltas = undoMessage(step, undoing), l.Deltas
		defer guard(e, true)()
		out.Commit, out.Entry, err = g.Undo(ctx, l, undoing)
	}
	if err != nil {
		return nil, err
	}
	for _, d := range deltas {
		out.Files = append(out.Files, d.Path)
	}
	ctx = context.WithoutCancel(ctx)
	if pending != "" {
		if _, err := e.Discard(ctx, pending); err == nil { // otherwise it stays, and cannot be committed
			out.Notes = append(out.Notes, "its finish, which waited as draft "+pending+", is discarded")
		}
	}
	for _, c := range standing(others) {
		out.Notes = append(out.Notes, fmt.Sprintf("the code of commit %s (%s) stays, since it seems to belong to an earlier step called %s", shortCommit(c.ID), words.Summary(c.Subject), c.as))
	}
	out.Notes = append(out.Notes, g.notesOnUndo(ctx, step, out)...)
	return out, nil
}

// archivedError says how to bring a step back, since only one that is in the plan can be reopened.
func archivedError(ctx context.Context, e *engine.Engine, id, archive string) error {
	revision := ""
	if err := e.View(ctx, func(v *engine.View) error { revision = v.ArchivedBy(archive); return nil }); err != nil {
		return err
	}
	back := phrase.Of("`{flow revert %s --only}`", revision)
	if revision == "" {
		back = phrase.Of("a `git revert` of the commit that added it")
	}
	return fault.New(fault.Usage, fault.NoStep, phrase.Of("bring that archive's steps back with %s, and undo it then; or add a step that takes its work back", back),
		"%s is archived in %s, so nothing was undone", id, archive)
}

// mustNeedNoCommit refuses to reopen a step whose code would stay, since the person would take it for gone.
func (g *gitPast) mustNeedNoCommit(ctx context.Context, e *engine.Engine, step *plan.Step, undone []stepCommit) error {
	byRun := step.Proof != nil && step.Proof.By == engine.RunName
	switch _, branch := g.keptWork(ctx, step.ID); {
	case step.Gate != "":
		return fault.New(fault.Usage, fault.NotDone, "undo a step that it reads", "%s is a gate, which has no work to undo", step.ID)
	case step.FinishesWithParts():
		return fault.New(fault.Invalid, fault.NoCommit, phrase.Of("undo those, the last first; `{flow show %s}` lists them", step.ID), "%s has no commit of its own: its work is that of its parts", step.ID)
	case step.Status != plan.MarkedDone && branch != "":
		return fault.New(fault.Usage, fault.NotDone, phrase.Of("its work so far is not merged; to have it start afresh, delete that: git branch -D %s", branch), "%s is not done, so there is nothing to undo", step.ID)
	case step.Status != plan.MarkedDone:
		return fault.New(fault.Usage, fault.NotDone, whereToUndo(ctx, e, step.ID), "%s is not done, so there is nothing to undo", step.ID)
	case methodOf(step) != byWorker, byRun && len(undone) > 0 && len(undone[0].code) == 0:
		return nil
	}
	why := phrase.Of("flow did not commit its work")
	if byRun {
		why = phrase.Of("this branch has no commit for it that says `Flow-Step: %s` and has not been reverted", step.ID)
	}
	if c := g.commitOfFinish(ctx, step); c.ID != "" {
		why = phrase.Of("%s; its finish came with commit %s", why, shortCommit(c.ID))
	}
	return fault.New(fault.Invalid, fault.NoCommit, phrase.Of("take its code back yourself, as with `git revert`, and reopen it with `{flow set %s status=todo}`", step.ID),
		"%s has no commit of its own, so nothing was undone: %s", step.ID, why)
}

// whereToUndo is the hint for a step that is not done in this checkout.
func whereToUndo(ctx context.Context, e *engine.Engine, id string) phrase.Text {
	records, _ := journal.Read(e.JournalPath()) // they are only for telling
	w := branchOfLastRun(ctx, e, records)
	if w == nil {
		return phrase.Of("`{flow show %s}` says where it stands", id)
	} else if there := w.Plan(ctx); there != nil && e.Running() {
		return phrase.Of("the run works on the branch %s; to undo it there: {flow undo -C %s %s}", w.Name, there.Dir(), id)
	}
	return phrase.Of("the last run worked on the branch %s; to undo it there, switch to that first", w.Name)
}

// without returns the branch's tree without the code of these commits, and what that changes.
func (g *gitPast) without(ctx context.Context, step *plan.Step, commits []stepCommit) (tree string, deltas []git.Delta, err error) {
	tree = g.Repo.Head
	for _, c := range commits {
		if err := g.mustBeAlone(ctx, step, c); err != nil {
			return "", nil, err
		}
		var conflicts []string
		if tree, conflicts, err = g.Repo.Revert(ctx, tree, c.ID, c.code); err != nil {
			return "", nil, err
		} else if conflicts != nil {
			return "", nil, g.undoConflict(ctx, step, c, conflicts)
		}
	}
	deltas, err = g.Repo.Between(ctx, g.Repo.Head, tree)
	return tree, deltas, err
}

// mustBeAlone refuses a commit whose code cannot be told from other code.
func (g *gitPast) mustBeAlone(ctx context.Context, step *plan.Step, c stepCommit) error {
	if c.Parent == "" {
		return fault.New(fault.Invalid, fault.NoCommit, "if this clone is shallow, fetch the rest with `git fetch --unshallow`", "the history starts at %s, so flow cannot tell what %s changed", shortCommit(c.ID), step.ID)
	}
	var others []string
	for _, then := range c.Steps {
		if then != c.as {
			others = append(others, g.presentID(then, c.Time))
		}
	}
	// A fixup keeps only the first commit's message.
	changes, err := g.Changes(ctx, slices.DeleteFunc(slices.Clone(c.ofPlan), func(d git.Delta) bool { return plan.RoleOf(strings.TrimPrefix(d.Path, g.Repo.Prefix)) != plan.StepFile }))
	if err != nil {
		return err
	}
	for file, change := range changes {
		was, is := plan.Parse(file, change.Old).Step, plan.Parse(file, change.New).Step
		if was.Status != plan.MarkedDone && is.Status == plan.MarkedDone && is.Proof != nil && is.Proof.By == engine.RunName && methodOf(is) == byWorker && !g.hasCommit(is.ID) {
			others = append(others, g.presentID(is.ID, c.Time))
		}
	}
	slices.Sort(others)
	if others = slices.DeleteFunc(slices.Compact(others), func(id string) bool { return id == step.ID }); len(others) == 0 {
		return nil
	}
	return fault.New(fault.Invalid, fault.NoCommit, phrase.Of("take its code back yourself, and reopen it with `{flow set %s status=todo}`", step.ID),
		"%s has no commit of its own, so nothing was undone: %s holds %s too", step.ID, shortCommit(c.ID), words.List(others))
}

func (g *gitPast) hasCommit(id string) bool {
	return slices.ContainsFunc(g.logged, func(c git.Logged) bool { return slices.Contains(c.Steps, id) })
}

func (g *gitPast) undoConflict(ctx context.Context, step *plan.Step, c stepCommit, files []string) error {
	later, _ := g.Repo.CommitsTouching(ctx, c.ID, g.Repo.Head, files) // they are only for telling
	var steps, causes []string
	undone := map[string]bool{}
	for _, other := range later {
		for _, id := range other.Undoes {
			undone[g.presentID(id, other.Time)] = true
		}
		for _, then := range other.Steps {
			if id := g.presentID(then, other.Time); id != step.ID && !undone[id] && !slices.Contains(steps, id) {
				steps, causes = append(steps, id), append(causes, "step "+id)
			}
		}
		if other.Steps == nil && other.Undoes == nil {
			causes = append(causes, fmt.Sprintf("commit %s (%s)", shortCommit(other.ID), words.Summary(other.Subject)))
		}
	}
	hint := phrase.Of("resolve it yourself with `git revert %s`; or leave the code, and reopen the step to have it fixed: `{flow set %s status=todo}`", shortCommit(c.ID), step.ID)
	if steps != nil {
		hint = phrase.Of("undo the later steps first, starting with `{flow undo %s}`; or %s", steps[0], hint)
	}
	if causes == nil {
		causes = []string{"later commits"}
	}
	return fault.New(fault.Conflict, fault.MergeConflict, hint, "%s cannot be taken back, so nothing was undone: it conflicts in %s with %s", step.ID, words.List(files), words.List(causes))
}

func explainUndo(id string, err error) error {
	if paths, inTheWay := errors.AsType[git.InTheWay](err); inTheWay {
		return fault.New(fault.NotAllowed, fault.UncommittedWork, "commit or stash that first", "undoing %s would overwrite your uncommitted %s, so nothing was undone", id, words.List(paths))
	}
	if _, stuck := errors.AsType[checkout.Stuck](err); !stuck && errors.Is(err, git.ErrLocked) {
		return fault.New(fault.NotAllowed, fault.CheckoutBusy, checkout.LockedHint, "nothing was undone, since %s", err)
	} else if !stuck && errors.Is(err, git.ErrUnresolved) {
		return fault.New(fault.NotAllowed, fault.CheckoutBusy, checkout.UnresolvedHint, "nothing was undone, since %s", err)
	}
	return err
}

func undoMessage(step *plan.Step, u engine.Undoing) string {
	message := "Undo: " + words.Summary(cmp.Or(step.Title, step.ID)) + "\n\nThis takes back the code of " + strings.Join(u.Commits, " and ") + ", and reopens the step.\n\n"
	if u.Reason != "" {
		// Quoted, so that no line of it can pass for a trailer.
		message += "> " + strings.ReplaceAll(words.LineFeeds(u.Reason), "\n", "\n> ") + "\n\n"
	}
	return message + "Flow-Undo: " + step.ID + "\n"
}

// dependents returns the finished steps that follow a step, or watch a file that changes.
func dependents(p *plan.Plan, id, prefix string, deltas []git.Delta) []string {
	follows := map[*plan.Step]bool{}
	for _, step := range p.Following(p.Step(id)) {
		follows[step] = true
	}
	found := []string{}
	for _, step := range p.Steps {
		watches := func(d git.Delta) bool { return globs.Match(step.Watch, globs.Relative(prefix, d.Path)) }
		if step.ID != id && step.Status == plan.MarkedDone && step.Gate == "" && (follows[step] || len(step.Watch) > 0 && slices.ContainsFunc(deltas, watches)) {
			found = append(found, step.ID)
		}
	}
	return found
}

// notesOnUndo say what of the step is still there.
func (g *gitPast) notesOnUndo(ctx context.Context, step *plan.Step, u *Undone) (notes []string) {
	if step.Run != "" {
		notes = append(notes, "what its command did stays, since flow does not commit that")
	}
	if proof := step.Proof; len(u.Undid) > 0 && step.Status == plan.MarkedDone && proof != nil && proof.By != engine.RunName && proof.By != "" {
		notes = append(notes, "it was last finished by "+proof.By+"; what was committed for it outside a run stays")
	}
	if _, branch := g.keptWork(ctx, step.ID); branch != "" {
		notes = append(notes, "its next worker starts from the work on the branch "+branch+", unless you delete that")
	}
	if remote := g.plan.Policy().Remote; remote != "" && u.Commit != "" {
		notes = append(notes, "push the commit to "+remote+", so that other clones have it too")
	}
	return notes
}
