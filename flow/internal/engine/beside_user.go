package engine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
)

// A runBranch says which branch a run works on, and with which roles.
type runBranch struct {
	Branch string   `json:"branch"`
	Roles  []string `json:"roles"`
}

const branchFile = "branch.json"

// NoteBranch tells the run's roles, in their own processes, which branch's plan they are to write.
func (e scope) NoteBranch(branch string, roles []string) error {
	if e.home != nil {
		roles = nil // they write a worktree of the run's own, and an agent in the user's checkout is not one of them
	}
	data, _ := json.Marshal(runBranch{branch, roles}) // plain strings
	return os.WriteFile(e.RunPath(branchFile), data, 0o666)
}

// besideUser calls update, and again while that has to give way to the user's git. A plan file that a run or an agent writes
// in the middle of a merge or rebase, or on another branch, would make the user's command or their way back fail.
// givesWay tells update whether to give way. After ten seconds it does not, but a role's write off the run's branch is refused.
func (e scope) besideUser(ctx context.Context, update func(givesWay bool) error) error {
	if e.recent == nil && (!e.actor.Agent || !e.Running()) {
		return update(false)
	}
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		patient := time.Since(start) < 10*time.Second
		if err := ctx.Err(); err != nil {
			return err
		} else if away := e.offRunBranch(ctx); away && patient {
			continue
		} else if away {
			return fault.New(fault.NotAllowed, fault.CheckoutBusy, "go on with the work, and try again later; if that fails too, just end your turn",
				"the user is in a merge or has another branch checked out, so the run's plan cannot be written now")
		} else if err := update(patient); !errors.Is(err, errGiveWay) {
			return err
		}
	}
}

var errGiveWay = errors.New("the user's git is at work")

// offRunBranch reports whether the caller is one of the run's roles, and the files are not those of the run's branch.
func (e scope) offRunBranch(ctx context.Context) bool {
	var run runBranch
	if data, _ := os.ReadFile(e.RunPath(branchFile)); e.recent != nil || json.Unmarshal(data, &run) != nil || !slices.Contains(run.Roles, e.actor.Name) {
		return false
	}
	repo, err := git.Find(ctx, e.dir)
	if err != nil {
		return false
	}
	_, branch, err := repo.Tip(ctx)
	return err == nil && (branch != run.Branch || repo.Busy() != "")
}

// writeOrGiveWay runs write, or gives errGiveWay.
func (tx *planTx) writeOrGiveWay(write func() error) error {
	repo, _ := tx.repo()
	if !tx.givesWay || repo == nil {
		return write()
	}
	err := repo.Exclusively(func() error {
		if tx.offRunBranch(tx.ctx) {
			return errGiveWay
		}
		return write()
	})
	if errors.Is(err, git.ErrLocked) {
		return errGiveWay
	}
	return err
}
