package git

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
)

const heads = "refs/heads/"

// A PushTarget is where plain `git push` would send a branch.
type PushTarget struct {
	Remote string
	// Refs are the remote's refs that it would move. There are none if git would refuse, or leave the branch out.
	Refs []string
	// Setting names the setting that decides the Refs.
	Setting string
	// OnlyExisting is set if it would not make a branch that the remote lacks.
	OnlyExisting bool
}

// PushTarget follows git-push(1) and push.default in git-config(1). `git push --dry-run` would need the network and
// the branch checked out, and @{push} has no answer for some settings with which `git push` works.
// If follows is not "", the branch counts as following the one of its own name on that remote.
func (r *Repo) PushTarget(ctx context.Context, branch, follows string) (PushTarget, error) {
	c, err := r.readConfig(ctx, `^(push|remote|branch)\.`)
	if err != nil {
		return PushTarget{}, err
	}
	own := "branch." + strings.TrimPrefix(branch, heads)
	if follows != "" {
		c[own+".remote"], c[own+".merge"] = []string{follows}, []string{branch}
	}
	fetchRemote := cmp.Or(c.last(own+".remote"), c.onlyRemote(), "origin")
	t := PushTarget{Remote: cmp.Or(c.last(own+".pushremote"), c.last("remote.pushdefault"), fetchRemote)}
	if t.Setting = "remote." + t.Remote + ".push"; c[t.Setting] != nil {
		t.Refs, t.OnlyExisting = mapRefspecs(c[t.Setting], branch)
		return t, nil
	}
	upstream := c[own+".merge"]
	if upstream == nil && c.isTrue("push.autosetupremote") {
		upstream = []string{branch}
	} else if c.last(own+".remote") == "" {
		upstream = nil
	}
	mode := cmp.Or(c.last("push.default"), "simple")
	t.Setting, t.OnlyExisting = "push.default="+mode, mode == "matching"
	switch triangular := t.Remote != fetchRemote; {
	case mode == "current", mode == "matching", mode == "simple" && (triangular || slices.Equal(upstream, []string{branch})):
		t.Refs = []string{branch}
	case (mode == "upstream" || mode == "tracking") && !triangular && len(upstream) == 1:
		t.Refs = upstream
	}
	return t, nil
}

// mapRefspecs returns where refspecs send a branch that is checked out.
func mapRefspecs(specs []string, branch string) (refs []string, onlyExisting bool) {
	matching := false
	for _, spec := range specs {
		if excluded, negative := strings.CutPrefix(spec, "^"); negative {
			if _, matches := matchRef(excluded, branch); matches {
				return nil, false
			}
			continue
		}
		spec = strings.TrimPrefix(spec, "+")
		matching = matching || spec == ":"
		from, to, _ := strings.Cut(spec, ":")
		star, matches := matchRef(from, branch)
		switch to = strings.Replace(to, "*", star, 1); {
		case !matches:
		case to == "":
			refs = append(refs, branch)
		case strings.HasPrefix(to, "refs/"):
			refs = append(refs, to)
		default:
			refs = append(refs, heads+strings.TrimPrefix(to, "heads/"))
		}
	}
	if matching && !slices.Contains(refs, branch) {
		return append(refs, branch), true
	}
	return refs, false
}

// matchRef reports whether one side of a refspec means the branch, and returns what its * stands for.
func matchRef(pattern, branch string) (star string, matches bool) {
	before, after, isGlob := strings.Cut(pattern, "*")
	if !isGlob {
		return "", pattern == "HEAD" || pattern == "@" || slices.Contains([]string{pattern, "refs/" + pattern, heads + pattern}, branch)
	}
	rest, starts := strings.CutPrefix(branch, before)
	star, ends := strings.CutSuffix(rest, after)
	return star, starts && ends
}

// PushURLs returns the addresses that a push to a remote goes to, without any name or password in them.
func (r *Repo) PushURLs(ctx context.Context, remote string) (urls []string) {
	out, _ := r.output(ctx, "remote", "get-url", "--push", "--all", "--", remote) // none, if there is no such remote
	for line := range strings.Lines(out) {
		address := strings.TrimSpace(line)
		if u, err := url.Parse(address); err == nil && u.User != nil {
			u.User = nil
			address = u.String()
		} else if scheme, rest, found := strings.Cut(address, "://"); found && err != nil {
			address = scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:]
		}
		urls = append(urls, address)
	}
	return urls
}

// A config has the values of each setting, in the order in which git reads them.
type config map[string][]string

func (r *Repo) readConfig(ctx context.Context, keys string) (config, error) {
	out, err := r.output(ctx, "config", "-z", "--get-regexp", keys)
	if err != nil && !exitedWith(err, 1) {
		return nil, err
	}
	c := config{}
	for _, entry := range splitNUL(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		c[key] = append(c[key], value)
	}
	return c, nil
}

func (c config) last(key string) string {
	if values := c[key]; values != nil {
		return values[len(values)-1]
	}
	return ""
}

func (c config) isTrue(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(c.last(key)))
}

// onlyRemote returns "" unless the repository has exactly one.
func (c config) onlyRemote() (name string) {
	for key := range c {
		rest, isRemote := strings.CutPrefix(key, "remote.")
		if dot := strings.LastIndexByte(rest, '.'); isRemote && dot >= 0 {
			if name != "" && name != rest[:dot] {
				return ""
			}
			name = rest[:dot]
		}
	}
	return name
}
