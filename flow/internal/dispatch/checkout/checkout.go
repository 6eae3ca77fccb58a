// Package checkout is a run's one way to the user's repository: it reads the branch, and lands commits on it.
package checkout

import (
	"context"
	"strings"
	"sync"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
)

// Hints that several of a run's errors share.
const (
	LockedHint     phrase.Text = "wait for that command to end; if none is running, remove index.lock from git's folder"
	UnresolvedHint phrase.Text = "resolve them, and `git add` the files"
	NoCommitHint   phrase.Text = "commit the project first: git init && git add -A && git commit -m start"
)

// A Checkout is the user's work tree and its branch. It is safe for concurrent use.
type Checkout struct {
	// Repo is nil outside git, and before the first commit.
	Repo *git.Repo
	// Branch is what was checked out when the run began. It is the only one that the run moves.
	Branch string
	// Prefix is the path in the repository of the folder where checks run.
	Prefix string
	// Files is held for reading by commands in the checkout, so that no landing changes it under them.
	Files sync.RWMutex

	engine *engine.Engine
	recent *git.Recent
	// refs starts the names of the steps' branches.
	refs string
	// owner comes before a step's id in its branch's name. Plans that extend one another share a Prefix, and may share ids.
	owner string

	mu sync.Mutex // guards the rest
	// seen is the last commit of the branch that the run has accounted for, and gains are where others have moved it.
	seen  string
	gains [][2]string
}

// Find returns the checkout that the plan is in.
func Find(ctx context.Context, v *engine.View, e *engine.Engine, recent *git.Recent) (*Checkout, error) {
	c := &Checkout{engine: e, recent: recent, refs: "refs/heads/flow/"}
	repo, prefix, err := v.Repo()
	if repo == nil || repo.Head == "" {
		return c, err
	}
	c.Repo, c.Prefix = repo.Committing(ctx), prefix
	if c.owner = prefix; len(v.Plan.Ancestors()) > 0 {
		c.owner = repo.Prefix
	}
	// git cannot have both flow and flow/x.
	if _, err := repo.Resolve(ctx, "refs/heads/flow"); err == nil {
		c.refs = "refs/heads/flow-run/"
	}
	c.seen, c.Branch, err = repo.Tip(ctx)
	return c, err
}

// Ref is the branch that keeps a step's work until it is merged.
func (c *Checkout) Ref(id string) string {
	name := words.Slug(c.owner + id)
	if name != id || len(name) > 200 {
		name = strings.ToValidUTF8(name[:min(len(name), 150)], "") + "-" + words.ShortSum(c.owner+id)
	}
	return c.refs + name
}

// ShortRef returns a branch's name as the user types it.
func ShortRef(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

// IsPlanFile reports whether a path in the repository is a file of the plan, or would become one.
func (c *Checkout) IsPlanFile(v *engine.View, inRepo string) bool {
	file, inside := strings.CutPrefix(inRepo, c.Repo.Prefix)
	return inside && v.IsPlanFile(file)
}

// A Pause is an error that keeps a step back until something outside the plan has changed.
type Pause struct {
	Err error
	// Over reports whether the step can be tried again.
	Over func(context.Context) bool
}

func (p Pause) Error() string { return p.Err.Error() }

// Unwrap returns Err.
func (p Pause) Unwrap() error { return p.Err }

// Until returns a Pause.
func Until(err error, over func(context.Context) bool) Pause { return Pause{err, over} }

// Retry is a Pause that is over at the run's next look at the plan.
func Retry(err error) Pause { return Pause{err, func(context.Context) bool { return true }} }

// Tip returns the commit that the run's branch is at, or a Pause while the user is busy with git.
func (c *Checkout) Tip(ctx context.Context) (string, error) {
	tip, branch, err := c.recent.Tip(ctx, c.Repo)
	switch busy := c.Repo.Busy(); {
	case err != nil:
		return "", err
	case busy != "":
		err = fault.New(fault.NotAllowed, fault.CheckoutBusy, "finish or abort it; `{flow run}` then carries on", "a git %s is under way in this checkout", busy)
	case branch != c.Branch:
		err = fault.New(fault.NotAllowed, fault.CheckoutBusy, "switch back, or start another `{flow run}` here", "the run began on %s, and %s is checked out", ShortRef(c.Branch), ShortRef(branch))
	default:
		return tip, nil
	}
	return "", Pause{err, func(ctx context.Context) bool {
		_, err := c.Tip(ctx)
		return err == nil
	}}
}
