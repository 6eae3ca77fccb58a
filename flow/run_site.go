package flow

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// A site is the user's checkout, and the worktrees that a run makes beside it.
type site struct {
	// repo is nil outside git, and before the first commit.
	repo   *git.Repo
	recent *git.Recent
	shop   *git.Workshop
	// branch is what was checked out when the run began. It is the only one that the run moves.
	branch string
	// prefix is the work folder's path in the repository, and refs starts the names of the steps' branches.
	prefix, refs string

	// files is held for reading by commands in the user's checkout, so that no merge changes it under them.
	files sync.RWMutex
	// merging lets one step at a time be merged, on the bench that it guards.
	merging sync.Mutex
	merge   *bench
}

// A bench is a worktree, with the folder in it where the plan's commands run.
type bench struct {
	*git.Worktree
	dir string
	// base is the commit for which the set-up command last ran.
	base string
}

func (b *bench) missing() bool { return b == nil || !b.Exists() }

func shortSum(text string) string { return revision.Sum([]byte(text)).String()[:8] }

func (st *site) locate(s *scene) error {
	repo, err := s.repo()
	if repo == nil || repo.Head == "" {
		return err
	}
	st.repo, st.prefix, st.refs = repo.Committing(s.ctx), s.workPrefix(repo), "refs/heads/flow/"
	// git cannot have both flow and flow/x.
	if _, err := repo.Resolve(s.ctx, "refs/heads/flow"); err == nil {
		st.refs = "refs/heads/flow-run/"
	}
	// Outside the checkout, so that the user's tools do not find a second copy of the project in it.
	cache, err := os.UserCacheDir()
	if err != nil || os.MkdirAll(filepath.Join(cache, "flow"), 0o700) != nil {
		cache = os.TempDir()
	} else {
		cache = filepath.Join(cache, "flow")
	}
	st.shop = &git.Workshop{Repo: st.repo, Dir: filepath.Join(cache, "flow-"+shortSum(s.dir))}
	_, st.branch, err = repo.Tip(s.ctx)
	return err
}

var unfitForRef = regexp.MustCompile(`[^\pL\pN_-]+`)

// ref is the branch that keeps a step's work until it is merged.
func (st *site) ref(id string) string {
	name := unfitForRef.ReplaceAllString(st.prefix+id, "-")
	if name != id || len(name) > 200 {
		name = strings.ToValidUTF8(name[:min(len(name), 150)], "") + "-" + shortSum(st.prefix+id)
	}
	return st.refs + name
}

func shortRef(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

func (st *site) addBench(ctx context.Context, name, commit string) (*bench, error) {
	tree, err := st.shop.Add(ctx, name, commit)
	if err != nil {
		return nil, err
	}
	b := &bench{Worktree: tree, dir: filepath.Join(tree.Top, filepath.FromSlash(st.prefix))}
	return b, os.MkdirAll(b.dir, 0o777)
}

func (st *site) mergeBench(ctx context.Context, tip string) (_ *bench, err error) {
	if st.merge.missing() {
		st.merge, err = st.addBench(ctx, "merge", tip)
	}
	return st.merge, err
}

// reset also makes the work folder, which git lacks if the plan is not committed.
func (b *bench) reset(ctx context.Context, commit string) error {
	if err := b.Reset(ctx, commit); err != nil {
		return err
	}
	return os.MkdirAll(b.dir, 0o777)
}

// settle finishes or undoes a merge that was cut off, by whether the plan has its draft.
func (st *site) settle(ctx context.Context, e *Engine) error {
	return st.repo.Recover(ctx, func(draft string) (bool, error) {
		err := e.peek(ctx, func(s *scene) error {
			_, err := s.loadDraft(draft)
			return err
		})
		if codeOf(err) == "no-draft" {
			return false, nil
		}
		return err == nil, err
	})
}

// recover settles the last merge, keeps what the workers of these steps had done so far, and removes every worktree.
func (st *site) recover(ctx context.Context, e *Engine, steps map[string]journal.Standing) error {
	if st.repo == nil {
		return nil
	}
	for id, standing := range steps {
		if standing.Asked == "" {
			continue
		}
		st.repo.ReleaseRef(st.ref(id))
		// Whatever goes wrong here, the branch still has the round before.
		if stray := st.shop.Stray(shortSum(id)); stray != nil && standing.AtWork != "" {
			_ = stray.Rescue(ctx, st.ref(id), id, standing.AtWork)
		}
	}
	st.merge = nil
	return errors.Join(st.settle(ctx, e), st.shop.Clear())
}

// checker runs the plan's commands on a bench.
func (d *dispatcher) checker(b *bench, log io.Writer) *checker {
	c := d.agent.checker(nil, log)
	c.dir = b.dir
	return c
}

// setUp runs the policy's set-up command on a bench. failed says how that went wrong.
func (d *dispatcher) setUp(ctx context.Context, b *bench, step string) (failed *setback, err error) {
	command := d.policy.Load().Run.Setup
	if command == "" {
		return nil, nil
	}
	log, path, err := d.openLog(step, "setup")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	c := d.checker(b, log)
	c.env = append(c.env, "FLOW_CHECKOUT="+d.agent.workDir())
	r, err := c.run(ctx, "setup", plan.Check{Run: command}, 0, 0)
	if err != nil || r.OK {
		return nil, err
	}
	return &setback{Text: "the set-up command, `" + command + "`, " + r.Problem, Detail: r.Tail, Log: path}, nil
}
