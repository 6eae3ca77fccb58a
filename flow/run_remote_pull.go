package flow

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/merge"
	"github.com/flow/flow/revision"
)

// unedited names the store's record of a revision that had no uncommitted hand edit. A pull merges
// files, after which the history no longer leads back to the bytes that git has.
const unedited = "unedited"

var errCommandsRunning = errors.New("commands are running in the checkout")

// pull moves the run's branch to where the remote's was last seen, and returns that commit. If code has to change
// under a running command, it waits for that if it is patient, and otherwise gives errCommandsRunning.
func (sh *share) pull(ctx context.Context, patient bool) (tip string, err error) {
	for {
		var head string
		if head, tip, err = sh.ends(ctx); err != nil {
			return "", err
		}
		if err = sh.withdraw(ctx); err == nil && head != tip {
			err = sh.follow(ctx, head, tip, patient)
		}
		if paths, inTheWay := errors.AsType[git.InTheWay](err); inTheWay {
			return "", sh.cannotPull("commit and push that, or stash it", "it would overwrite your uncommitted "+listOf(paths))
		} else if errors.Is(err, git.ErrLocked) {
			return "", sh.cannotPull("let it end; if none is running, remove index.lock from git's folder", err.Error())
		} else if err == nil {
			sh.sent = nil
		}
		if !errors.Is(err, git.ErrElsewhere) {
			return tip, err
		}
	}
}

func (sh *share) cannotPull(hint, why string) error {
	return refuse(NotAllowed, "cannot-pull", hint+"; `flow run` then carries on", "cannot pull %s: %s", sh.name(), why)
}

// ends returns the commits of the run's branch and of the remote's. A run never publishes commits of the user's.
func (sh *share) ends(ctx context.Context) (head, tip string, err error) {
	for looked := false; ; looked = true {
		if head, err = sh.site.tip(ctx); err != nil {
			return "", "", err
		}
		base := sh.team.Seen().Branches[sh.branch].Tip
		if tip = base; tip != "" && tip != head {
			base, _ = sh.site.repo.MergeBase(ctx, head, tip)
		}
		if base == head {
			return head, tip, nil
		} else if looked {
			return "", "", cmp.Or[error](ctx.Err(), refuse(NotAllowed, "unpushed", "push them, after `git pull --rebase` if need be: git push "+sh.team.Name+" HEAD:"+sh.branch+
				"; if they were taken off the remote on purpose, take them off your branch too",
				"%s has commits that %s lacks, and a shared run pushes only its own", shortRef(sh.site.branch), sh.name()))
		}
		if err := sh.look(ctx); err != nil {
			return "", "", err
		}
	}
}

// follow has git write the code, and merges the plan's files with what flow has written in them here.
func (sh *share) follow(ctx context.Context, head, tip string, patient bool) error {
	repo := sh.site.repo
	deltas, err := repo.Between(ctx, head, tip)
	if err != nil {
		return err
	}
	// kept are the plan's files, which git is to leave as they are.
	kept := map[string]git.Blob{}
	if err := sh.agent.peek(ctx, func(s *scene) error {
		for _, d := range deltas {
			if sh.site.isPlanFile(s, d.Path) && d.Old.Regular() == d.Old.Exists() && d.New.Regular() == d.New.Exists() {
				kept[d.Path] = d.Old
			}
		}
		return nil
	}); err != nil {
		return err
	}
	if len(kept) < len(deltas) {
		if patient {
			sh.site.files.Lock()
		} else if !sh.site.files.TryLock() {
			return errCommandsRunning
		}
		defer sh.site.files.Unlock()
	}
	move := git.Move{Branch: sh.site.branch, From: head, To: tip, Reason: "flow run: pull " + sh.name()}
	if move.Code, err = repo.Amend(ctx, tip, kept); err != nil {
		return err
	}
	changes, err := sh.incoming(ctx, tip, kept)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	written, ahead := false, false
	err = sh.agent.write(ctx, func(s *scene) error {
		own, err := sh.own(s, head, changes)
		if err != nil {
			return err
		}
		d, err := sh.absorb(s, "pull "+sh.name(), changes)
		if err != nil {
			return err
		}
		for file := range own {
			is, _ := s.current().read(file)
			if c := d.Files[file]; c != nil {
				is = c.New
			}
			ahead = ahead || changes[file] == nil || !sameText(is, changes[file].New)
		}
		if ahead {
			if err := s.tx.Put(revision.State{unedited: []byte(s.revision)}); err != nil {
				return err
			}
		}
		if len(d.Files) > 0 {
			move.Witness = d.ID
		}
		return repo.Move(ctx, move, func() (err error) {
			err = sh.commitUnreviewed(s, d)
			written = err == nil
			return err
		})
	})
	if written && err != nil {
		if err = sh.site.settle(ctx, sh.agent); err != nil {
			sh.stop(err)
		}
	}
	if err != nil || !ahead {
		return err
	}
	return sh.reconfirm(ctx, tip)
}

// incoming returns what the remote has made of the plan's files, given what HEAD has of those that differ.
// A file that was just pushed counts from how it was sent.
func (sh *share) incoming(ctx context.Context, tip string, had map[string]git.Blob) (map[string]*change, error) {
	repo := sh.site.repo
	paths := slices.Collect(maps.Keys(had))
	for file := range sh.sent {
		paths = append(paths, repo.Prefix+file)
	}
	atTip, err := repo.Lookup(ctx, tip, paths)
	if err != nil {
		return nil, err
	}
	ids := slices.DeleteFunc(slices.Clone(atTip), func(id string) bool { return id == "" })
	for _, blob := range had {
		if blob.Exists() {
			ids = append(ids, blob.OID)
		}
	}
	blobs, err := sh.agent.recent.Blobs(ctx, repo, ids)
	if err != nil {
		return nil, err
	}
	content := map[string][]byte{}
	for i, id := range ids {
		content[id] = blobs[i]
	}
	changes := map[string]*change{}
	for i, path := range paths {
		file := strings.TrimPrefix(path, repo.Prefix)
		changes[file] = &change{Old: content[had[path].OID], New: content[atTip[i]]}
		if data, sent := sh.sent[file]; sent {
			changes[file].Old = data
		}
	}
	return changes, nil
}

// absorb makes a draft that merges changes into the plan as it is.
func (sh *share) absorb(s *scene, message string, changes map[string]*change) (*draft, error) {
	d := s.newDraft(message)
	for _, file := range slices.Sorted(maps.Keys(changes)) {
		is, err := s.current().read(file)
		if err != nil {
			return nil, err
		}
		c := changes[file]
		if c.Old != nil && sameText(c.Old, is) {
			// Line ends that git converted are no change of this clone's.
			if c = c.checkedOutLike(is); !sameText(c.New, is) {
				d.Files[file] = &change{Old: is, New: c.New, Sealed: true}
			}
			continue
		}
		result := merge.Branches(file, c.Old, is, c.New)
		if result.Conflicts != nil {
			return nil, sh.cannotPull("commit the plan, merge with `git pull --rebase`, and push", file+": "+strings.Join(result.Conflicts, "; "))
		} else if !same(result.Data, is) {
			d.Files[file] = &change{Old: is, New: result.Data, Sealed: true}
		}
	}
	return d, nil
}

// commitUnreviewed writes a draft that only brings the plan into line with git. Like `git pull`, it takes errors too.
func (sh *share) commitUnreviewed(s *scene, d *draft) error {
	if len(d.Files) == 0 {
		return nil
	}
	for file, c := range d.Files {
		if problem := s.placeProblem(file, c, s.current()); problem != "" {
			return sh.cannotPull("move that away, or pull with git", file+": "+problem)
		}
	}
	after, err := s.judge(d, s.current())
	if err != nil {
		return err
	}
	d.Diagnostics = nil
	return s.commit(d, after)
}

// reconfirm keeps what flow has written and not pushed from passing for a hand edit of the commit that was pulled.
func (sh *share) reconfirm(ctx context.Context, tip string) error {
	return sh.agent.write(ctx, func(s *scene) error {
		if files, err := s.committable(sh.site.repo, tip, nil); len(files) == 0 {
			return err
		}
		b, err := s.baseline()
		if err == nil {
			err = b.confirmFiles()
		}
		if err != nil {
			return err
		}
		return s.tx.Put(b.state())
	})
}
