package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// Started is what [Start] did.
type Started struct {
	// Created is nil if there was a plan already.
	Created *Created `json:"created,omitempty"`
	// Words is the id that the words have in VOICE.md, or "" if none were given.
	Words string `json:"words,omitempty"`
	// Notes are things that the user should know.
	Notes []string `json:"notes,omitempty"`
}

// Start opens the plan that dir is in, or starts one there, and records what the user wants. It can be repeated: words that
// the plan has already are not recorded again, and none are needed once there is a plan.
func Start(ctx context.Context, dir, said string, actor Actor) (*Engine, *Started, error) {
	here, err := realFolder(dir)
	if err != nil {
		return nil, nil, err
	}
	caller, err := newEngine(here, actor)
	if err == nil {
		err = caller.requirePerson("start a plan from a goal in their own words", "ask them to run `{person: flow start TEXT}`; or make a plan with `{flow init}`, and propose its steps")
	}
	if err == nil && said != "" {
		err = checkText(said)
	}
	if err != nil {
		return nil, nil, err
	}
	repo, err := git.Find(ctx, here)
	if errors.Is(err, git.ErrNoRepo) {
		return nil, nil, fault.New(fault.Usage, fault.NoGit, "make one with `git init`, and commit what is there", "agents work from git commits, and %s is not in a git repository", here)
	} else if err != nil {
		return nil, nil, fault.Wrap(err)
	}
	started := &Started{}
	e, err := Open(dir, actor)
	if fault.CodeOf(err) == fault.NoPlan {
		if said == "" {
			return nil, nil, fault.New(fault.Usage, fault.BadUsage, "say what you want: {flow start TEXT}", "there is no plan here yet, and you gave no goal")
		}
		if sources := taskListsIn(here); sources != nil {
			started.Notes = append(started.Notes, phrase.Of("this project has tasks in %s; `{flow import}` makes steps of them", words.List(sources)).String())
		}
		// A template's placeholder text would pass for the user's goal.
		empty := map[string][]byte{string(plan.GoalFile): []byte("# Goal\n"), string(plan.WorkflowFile): []byte("# Plan\n")}
		if started.Created, err = initWith(ctx, here, empty, actor); err == nil {
			e, err = Open(here, actor)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	var uncommitted []string
	if err := e.view(ctx, func(tx *planTx) error {
		for _, item := range tx.plan.Items(plan.VoiceFile) {
			if slices.Equal(strings.Fields(item.Text), strings.Fields(said)) {
				started.Words = item.ID
			}
		}
		uncommitted = tx.uncommittedCode()
		started.Notes = append(started.Notes, tx.claimNotes()...)
		return nil
	}); err != nil {
		return nil, nil, err
	}
	if said != "" && started.Words == "" {
		d, err := e.Say(ctx, said)
		if err != nil {
			return nil, nil, err
		}
		started.Words = d.Entry
	}
	if uncommitted != nil && repo.Head == "" {
		return e, started, fault.New(fault.NotAllowed, fault.NoGit, "commit the project with `git add -A && git commit -m start`; then `{flow start}` carries on",
			"agents see only what is committed, and this repository has no commit yet, so they would not see %s", words.List(uncommitted))
	} else if uncommitted != nil {
		started.Notes = append(started.Notes, phrase.Of("agents see only what is committed, so they will not see your changes to %s; commit them now, or a step that changes those files cannot land", words.List(uncommitted)).String())
	}
	return e, started, nil
}

// claimNotes tell of the steps that a run will leave alone, such as one that an agent held when its session was closed.
func (tx *planTx) claimNotes() (notes []string) {
	states, claims, err := tx.states(plan.Given{})
	if err != nil {
		return nil // the run reports it
	}
	for _, step := range tx.plan.Steps {
		if l, taken := claims[step.ID]; taken && l.Proof == "" && l.Holder != RunName && states.Of(step) == plan.Doing {
			notes = append(notes, phrase.Of("%[1]s has claimed %[2]s, so the run leaves it alone; `{flow release %[2]s}` frees it", l.Holder, step.ID).String())
		}
	}
	return notes
}

// uncommittedCode lists what git has not got of the files that are not the plan's. It is only for telling the user.
func (tx *planTx) uncommittedCode() (files []string) {
	repo, _ := tx.repo()
	if repo == nil {
		return nil
	}
	changed, _ := repo.Uncommitted(tx.ctx, repo.Head)
	for _, file := range changed {
		if inPlan, inside := strings.CutPrefix(file, repo.Prefix); !inside || tx.plan.File(inPlan) == nil {
			files = append(files, file)
		}
	}
	return files
}

// CommitNewPlan commits the plan's files, and nothing else, if git's HEAD does not have the plan.
func (e *Engine) CommitNewPlan(ctx context.Context) error {
	var repo *git.Repo
	var files []string
	if err := e.view(ctx, func(tx *planTx) (err error) {
		if repo, err = needRepo(tx.repo()); err != nil {
			return err
		}
		index, err := tx.index()
		if err == nil && !hasPlan(index.Head, repo.Prefix) {
			for _, f := range tx.plan.Files {
				files = append(files, repo.Prefix+f.Path)
			}
		}
		return err
	}); err != nil || files == nil {
		return err
	}
	if err := repo.Committing(ctx).CommitOnly(ctx, "Start a plan", files); err != nil {
		return fault.New(fault.IO, fault.NoGit, "commit the plan's files yourself; then `{flow start}` carries on", "the new plan could not be committed: %v", err)
	}
	return nil
}
