package remote

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"time"
)

var (
	// ErrLost means that a lease is not what the view said. The view now says what it is.
	ErrLost = errors.New("another clone has changed the claim")
	// ErrBehind means that the branch has commits that the one to push lacks. The view has its tip.
	ErrBehind = errors.New("the branch has moved")
)

// Put writes a lease in place of the one in the view, or of none. Whether that is fair is for the caller to say.
func (s *Session) Put(l Lease, length time.Duration) error {
	held, err := s.prepare(l, length)
	if err != nil {
		return err
	}
	return s.push(update{leases: map[string]Held{key(l.Step): held}})
}

func (s *Session) prepare(l Lease, length time.Duration) (Held, error) {
	const remembered = 100
	l.Written, l.Seconds = s.remote.now().UTC(), length.Seconds()
	commit, err := s.commit(l)
	if err != nil {
		return Held{}, err
	}
	s.Sent = append(s.Sent[max(len(s.Sent)-remembered, 0):], commit)
	return Held{Lease: l, Commit: commit, Expires: l.Written.Add(length), Mine: true}, s.Save()
}

// Release removes the lease that the view has on a step.
func (s *Session) Release(step string) error {
	if s.Lease(step).Commit == "" {
		return nil
	}
	return s.push(update{leases: map[string]Held{key(step): {}}})
}

// Push moves a branch forward to a commit, releases this clone's leases on the steps in release and renews those in keep,
// all or nothing. So a clone that has lost a lease cannot push its step. The view must have the branch.
func (s *Session) Push(commit, branch string, release, keep []string) (err error) {
	u := update{leases: map[string]Held{}, branch: branch, commit: commit}
	for i, step := range slices.Concat(release, keep) {
		held := s.Lease(step)
		if u.leases[key(step)] = (Held{}); !held.Mine {
			return ErrLost
		}
		if i >= len(release) {
			if u.leases[key(step)], err = s.prepare(held.Lease, held.length()); err != nil {
				return err
			}
		}
	}
	return s.push(u)
}

// An update is what one push is to bring about.
type update struct {
	leases         map[string]Held
	branch, commit string
}

// push tells what happened by looking, since git's words differ from host to host, and
// a push whose answer was lost has worked.
func (s *Session) push(u update) error {
	const attempts = 4
	for tries := 1; ; tries++ {
		if tip := s.Branches[u.branch].Tip; tip != "" && !s.contains(u.commit, tip) {
			return cmp.Or(s.ctx.Err(), ErrBehind)
		}
		before, tip := maps.Clone(s.Leases), s.Branches[u.branch].Tip
		pushErr := s.send(u)
		if pushErr == nil {
			for name, held := range u.leases {
				if s.Leases[name] = held; held.Commit == "" {
					delete(s.Leases, name)
				}
			}
			if u.branch != "" {
				// Results that cannot be read now are read at the next look.
				if b, err := s.branch(u.commit, nil); err == nil {
					s.Branches[u.branch] = b
				}
			}
			return s.note(nil)
		}
		failure, failed := errors.AsType[*Error](pushErr)
		if !failed {
			return pushErr
		}
		branches := slices.DeleteFunc(append(slices.Collect(maps.Keys(s.Branches)), u.branch), func(name string) bool { return name == "" || name == Head })
		if err := s.Look(branches...); err != nil {
			return err
		}
		if s.arrived(u) {
			return nil
		}
		for name := range u.leases {
			switch is := s.Leases[name]; {
			case is.Commit == before[name].Commit || is.Mine:
				// One of this clone's own, from a push that was cut off, is as good as the one expected.
			case u.branch != "" && strings.Contains(failure.Words, "[deleted] "+s.remote.refs+name):
				// git refuses a hidden branch and carries out the rest, even of an atomic push.
				s.Lost = slices.DeleteFunc(s.Lost, func(l Lease) bool { _, sent := u.leases[key(l.Step)]; return sent })
				failure.Refused = true
				return s.note(failure)
			default:
				return ErrLost
			}
		}
		if u.branch != "" && s.Branches[u.branch].Tip != tip {
			return ErrBehind
		}
		// A ref that another push has locked is free a moment later.
		if tries == attempts || isTimeout(pushErr) || u.branch != "" && stoppedByHook(failure) {
			failure.Refused = true
			return s.note(failure)
		}
		time.Sleep(mathrand.N(time.Duration(tries) * 100 * time.Millisecond))
	}
}

// stoppedByHook reports whether a push failed with no ref rejected, as it does when the pre-push hook says no.
// That hook may be a whole test suite, and would say no again.
func stoppedByHook(failure *Error) bool {
	return strings.Contains(failure.Words, "failed to push some refs") && !strings.Contains(failure.Words, "! [") && !strings.Contains(failure.Words, "hung up")
}

func (s *Session) arrived(u update) bool {
	if u.branch != "" {
		tip := s.Branches[u.branch].Tip
		return tip != "" && s.contains(tip, u.commit)
	}
	for name, held := range u.leases {
		if s.Leases[name].Commit != held.Commit {
			return false
		}
	}
	return true
}

func (s *Session) contains(commit, ancestor string) bool {
	base, _ := s.remote.repo.MergeBase(s.ctx, commit, ancestor)
	return base == ancestor
}

func (s *Session) send(u update) error {
	r := s.remote
	// The user's pre-push hook is about code, and a lease has none.
	options, specs, patience := []string{"--no-verify", "--recurse-submodules=no"}, []string{}, r.patience
	if u.branch != "" {
		options, specs, patience = nil, []string{u.commit + ":refs/heads/" + u.branch}, r.transfer
	}
	for name, held := range u.leases {
		options = append(options, "--force-with-lease="+r.refs+name+":"+s.Leases[name].Commit)
		specs = append(specs, held.Commit+":"+r.refs+name)
	}
	if len(specs) > 1 {
		options = append(options, "--atomic")
	}
	_, err := s.exchange(patience, nil, slices.Concat([]string{"push", "--quiet", "--no-follow-tags"}, options, []string{"--", r.Name}, specs)...)
	return err
}

// commit stores a lease. Each differs from every other, so that a commit's id says who wrote it.
func (s *Session) commit(l Lease) (string, error) {
	body, err := json.Marshal(l)
	if err != nil {
		return "", err
	}
	if s.tree == "" {
		if s.tree, err = s.local([]string{}, "mktree"); err != nil {
			return "", err
		}
	}
	message := []string{"flow: claim " + plain(l.Step), "", string(body), rand.Text()}
	args := []string{"commit-tree", "--no-gpg-sign", strings.TrimSpace(s.tree)}
	commit, err := s.local(message, args...)
	if err != nil {
		// Hosts may insist on a user's own address, so this is only for a git that has none.
		commit, err = s.local(message, append([]string{"-c", "user.name=flow", "-c", "user.email=flow@flow.invalid"}, args...)...)
	}
	return strings.TrimSpace(commit), err
}
