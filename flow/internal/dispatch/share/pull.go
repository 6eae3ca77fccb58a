package share

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
)

var errCommandsRunning = errors.New("commands are running in the checkout")

// Pull brings the checkout to where the remote's branch was last seen.
func (b *Branch) Pull(ctx context.Context) error {
	b.turn.Lock()
	defer b.turn.Unlock()
	_, err := b.pull(ctx, true)
	return err
}

// pull moves the run's branch to where the remote's was last seen, and returns that commit. If code has to change
// under a running command, it waits for that if it is patient, and otherwise gives errCommandsRunning.
func (b *Branch) pull(ctx context.Context, patient bool) (tip string, err error) {
	for {
		var head string
		if head, tip, err = b.ends(ctx); err != nil {
			return "", err
		}
		if err = b.withdraw(ctx); err == nil && head != tip {
			err = b.follow(ctx, head, tip, patient)
		}
		switch paths, inTheWay := errors.AsType[git.InTheWay](err); {
		case inTheWay:
			return "", b.cannotPull("commit and push that, or stash it", "it would overwrite your uncommitted %s", words.List(paths))
		case errors.Is(err, git.ErrLocked):
			return "", b.cannotPull(checkout.LockedHint, "%v", err)
		case errors.Is(err, git.ErrUnresolved):
			return "", b.cannotPull(checkout.UnresolvedHint, "%v", err)
		case err == nil:
			b.sent = nil
		}
		if !errors.Is(err, git.ErrElsewhere) {
			return tip, err
		}
	}
}

func (b *Branch) cannotPull(hint phrase.Text, template string, values ...any) error {
	return fault.New(fault.NotAllowed, fault.CannotPull, phrase.Of("%s; `{flow run}` then carries on", hint), "cannot pull %s: %s", b.name(), phrase.Of(template, values...))
}

// ends returns the commits of the run's branch and of the remote's. A run never publishes commits of the user's.
func (b *Branch) ends(ctx context.Context) (head, tip string, err error) {
	for looked := false; ; looked = true {
		if head, err = b.Checkout.Tip(ctx); err != nil {
			return "", "", err
		}
		base := b.team.Seen().Branches[b.branch].Tip
		if tip = base; tip != "" && tip != head {
			base, _ = b.Checkout.Repo.MergeBase(ctx, head, tip)
		}
		if base == head {
			return head, tip, nil
		} else if looked {
			return "", "", cmp.Or[error](ctx.Err(), fault.New(fault.NotAllowed, fault.Unpushed, phrase.Of("push them, after `git pull --rebase` if need be: git push %s %s:%s; if they were taken off the remote on purpose, take them off your branch too", b.team.Name, checkout.ShortRef(b.Checkout.Branch), b.branch),
				"%s has commits that %s lacks, and a shared run pushes only its own", checkout.ShortRef(b.Checkout.Branch), b.name()))
		}
		if err := b.look(ctx); err != nil {
			return "", "", err
		}
	}
}

// follow has git write the code, and merges the plan's files with what flow has written in them here.
func (b *Branch) follow(ctx context.Context, head, tip string, patient bool) error {
	f, err := b.Checkout.Following(ctx, head, tip, "pull "+b.name())
	if err != nil {
		return err
	}
	if f.ChangesCode {
		if patient {
			b.Checkout.Files.Lock()
		} else if !b.Checkout.Files.TryLock() {
			return errCommandsRunning
		}
		defer b.Checkout.Files.Unlock()
	}
	changes, err := b.incoming(ctx, tip, f.Plan)
	if err != nil {
		return err
	}
	return b.Checkout.Advance(ctx, func(ctx context.Context, advance checkout.MoveFunc) error {
		return b.absorb(ctx, "pull "+b.name(), func(v *engine.View) (map[string]*engine.Change, error) {
			_, err := b.own(v, head, engine.Owner{}, nil)
			return changes, err
		}, func(p *engine.Prepared) error { return advance(p, f.Move, checkout.NewVersions(changes)) })
	})
}

// absorb is [engine.Engine.Absorb], with the way out of a change that does not fit.
func (b *Branch) absorb(ctx context.Context, message string, changes func(*engine.View) (map[string]*engine.Change, error), land func(*engine.Prepared) error) error {
	err := b.Agent.Absorb(ctx, message, changes, land)
	if unfit, ok := errors.AsType[*engine.CannotAbsorb](err); ok && unfit.Conflict {
		return b.cannotPull("commit the plan, merge with `git pull --rebase`, and push", "%v", unfit)
	} else if ok {
		return b.cannotPull("move that away, or pull with git", "%v", unfit)
	}
	return err
}

// incoming returns what the remote has made of the plan's files, given those that differ from HEAD.
// A file that was just pushed counts from how it was sent.
func (b *Branch) incoming(ctx context.Context, tip string, deltas []git.Delta) (map[string]*engine.Change, error) {
	repo, had := b.Checkout.Repo, map[string]git.Blob{}
	for _, d := range deltas {
		had[d.Path] = d.Old
	}
	paths := slices.Collect(maps.Keys(had))
	for file := range b.sent {
		paths = append(paths, repo.Prefix+file)
	}
	atTip, err := repo.Lookup(ctx, tip, paths)
	if err != nil {
		return nil, err
	}
	var entries []git.Entry
	for i, path := range paths {
		entries = append(entries, had[path].At(path), git.Entry{Path: path, OID: atTip[i], Regular: atTip[i] != ""})
	}
	contents, err := b.Recent.Contents(ctx, repo, entries...)
	if err != nil {
		return nil, err
	}
	changes := map[string]*engine.Change{}
	for i, path := range paths {
		file := strings.TrimPrefix(path, repo.Prefix)
		changes[file] = &engine.Change{Old: contents[2*i], New: contents[2*i+1]}
		if data, sent := b.sent[file]; sent {
			changes[file].Old = data
		}
	}
	return changes, nil
}
