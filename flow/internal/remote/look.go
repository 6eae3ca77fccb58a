package remote

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/flow/flow/flow/plan"
)

// Head stands for the remote's default branch.
const Head = "HEAD"

// Look brings the view up to date, and fetches the remote's default branch and these others.
// A branch that the remote lacks is left out of the view.
func (s *Session) Look(branches ...string) (err error) {
	// What was listed can be replaced before it is fetched.
	for tries, again := 0, true; again && tries < 3; tries++ {
		again, err = s.look(branches)
	}
	return s.note(err)
}

// note saves the view after an exchange.
func (s *Session) note(err error) error {
	if _, failed := errors.AsType[*Error](err); failed {
		s.Failed = s.remote.now()
	} else if err == nil {
		s.Failed = time.Time{}
	}
	if saveErr := s.Save(); err == nil {
		return saveErr
	}
	return err
}

func (s *Session) look(branches []string) (again bool, err error) {
	r := s.remote
	began := r.now()
	listed, tips, err := s.list(branches)
	if err != nil {
		return false, err
	}
	var fresh, moved []string
	for name, commit := range listed {
		if s.Leases[name].Commit != commit {
			fresh = append(fresh, commit)
		}
	}
	patience := r.patience
	for name, tip := range tips {
		// A branch is fetched by its name too, so that origin/NAME follows.
		if s.Branches[name].Tip != tip {
			if fresh, patience = append(fresh, tip), r.transfer; name != Head {
				moved = append(moved, "refs/heads/"+name)
			}
		}
	}
	messages, err := s.fetch(patience, fresh, moved)
	if err != nil {
		return !isTimeout(err) && s.ctx.Err() == nil, err
	}
	seen := map[string]Branch{}
	for name, tip := range tips {
		if seen[name], err = s.branch(tip, seen); err != nil {
			return false, err
		}
	}
	leases := map[string]Held{}
	for name, commit := range listed {
		held := s.Leases[name]
		if held.Commit != commit {
			held = Held{Lease: parse(name, messages[commit]), Commit: commit, Mine: slices.Contains(s.Sent, commit)}
			if held.Expires = expiry(held.Lease, s.Looked, r.now()); held.Mine {
				held.Expires = held.Written.Add(held.length())
			}
		}
		leases[name] = held
	}
	for name, held := range s.Leases {
		if held.Mine && !leases[name].Mine {
			s.Lost = append(s.Lost, held.Lease)
		}
	}
	s.Leases, s.Branches, s.Looked = leases, seen, began
	return false, nil
}

// list returns the commits of the leases and of the branches.
func (s *Session) list(branches []string) (leases, tips map[string]string, err error) {
	r := s.remote
	args, wanted := []string{"ls-remote", "--", r.Name, r.refs + "*", Head}, map[string]string{Head: Head}
	for _, name := range branches {
		args, wanted["refs/heads/"+name] = append(args, "refs/heads/"+name), name
	}
	out, err := s.exchange(r.patience, nil, args...)
	leases, tips = map[string]string{}, map[string]string{}
	for line := range strings.Lines(out) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if name, ok := strings.CutPrefix(ref, r.refs); ok {
			leases[name] = commit
		} else if wanted[ref] != "" {
			tips[wanted[ref]] = commit
		}
	}
	return leases, tips, err
}

// fetch returns the messages of these commits. It makes no ref for a lease, so git's own tidying removes them.
func (s *Session) fetch(patience time.Duration, commits, refs []string) (map[string]string, error) {
	if commits == nil {
		return nil, nil
	}
	commits = slices.Compact(slices.Sorted(slices.Values(commits)))
	_, err := s.exchange(patience, slices.Concat(commits, refs),
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--stdin", "--", s.remote.Name)
	if isTimeout(err) {
		return nil, err
	}
	// If only origin/NAME could not be moved, the commits are here all the same.
	objects, readErr := s.objects(commits)
	if readErr != nil {
		if err == nil {
			err = readErr
		}
		return nil, err
	}
	messages := map[string]string{}
	for i, object := range objects {
		_, message, _ := strings.Cut(object, "\n\n")
		messages[commits[i]] = message
	}
	return messages, nil
}

// parse returns a lease that has expired for anything that is not the lease of that ref.
func parse(name, message string) (l Lease) {
	_, body, _ := strings.Cut(message, "\n\n")
	if json.NewDecoder(strings.NewReader(body)).Decode(&l) != nil || key(l.Step) != name {
		return Lease{}
	}
	l.Holder, l.Host = plain(l.Holder), plain(l.Host)
	return l
}

// plain makes a name that another machine wrote fit to print on one line.
func plain(name string) string {
	runes := slices.DeleteFunc([]rune(name), unicode.IsControl)
	return string(runes[:min(len(runes), 100)])
}

// branch reads the results at a tip, unless that was done before.
func (s *Session) branch(tip string, seen map[string]Branch) (Branch, error) {
	for _, b := range slices.Concat(slices.Collect(maps.Values(seen)), slices.Collect(maps.Values(s.Branches))) {
		if b.Tip == tip {
			return b, nil
		}
	}
	repo := s.remote.repo
	args := []string{"ls-tree", "-z", tip}
	if repo.Prefix != "" {
		args = append(args, "--", ":(literal)"+repo.Prefix)
	}
	out, err := s.local(nil, args...)
	if err != nil {
		return Branch{}, err
	}
	var logs []string
	for record := range strings.SplitSeq(out, "\x00") {
		info, file, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(info); len(fields) == 3 && fields[1] == "blob" {
			switch plan.RoleOf(strings.TrimPrefix(file, repo.Prefix)) {
			case plan.ArchiveFile:
				logs = slices.Insert(logs, 0, fields[2])
			case plan.ProgressFile:
				logs = append(logs, fields[2])
			}
		}
	}
	texts, err := s.objects(logs)
	b := Branch{Tip: tip, Results: map[string]Result{}}
	for _, text := range texts {
		for _, e := range plan.Parse(string(plan.ProgressFile), []byte(text)).Entries {
			if e.Kind == plan.Result && e.Step != "" {
				b.Results[e.Step] = Result{e.ID, plain(e.Author)}
				if e.Was != "" {
					b.Results[e.Was] = b.Results[e.Step]
				}
			}
		}
	}
	return b, err
}
