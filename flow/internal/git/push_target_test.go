//go:build unix

package git

import (
	"slices"
	"strings"
	"testing"
)

func TestPushTargetIsWhereGitPushes(t *testing.T) {
	const ownName, otherName = "branch.feature.remote=origin branch.feature.merge=refs/heads/feature ", "branch.feature.remote=origin branch.feature.merge=refs/heads/main "
	f := newFixture(t)
	f.sh(`git commit -q --allow-empty -m one; git switch -qc feature
		for r in origin fork; do git clone -q --bare . ../$r; git remote add $r ../$r; done
		git commit -q --allow-empty -m two; cp .git/config ../config`)
	var cases []string
	for _, upstream := range []string{"", ownName, otherName, "branch.feature.remote=. branch.feature.merge=refs/heads/main ", otherName + "branch.feature.merge=refs/heads/feature "} {
		for _, remote := range []string{"", "remote.pushDefault=fork ", "remote.pushDefault=fork branch.feature.pushRemote=origin "} {
			for _, mode := range []string{"", "push.default=upstream", "push.default=current", "push.default=matching", "push.default=nothing"} {
				cases = append(cases, upstream+remote+mode)
			}
		}
	}
	for _, spec := range []string{"HEAD", "@", ":", "main", "feature", "+heads/feature:main", "HEAD:refs/for/main", "refs/heads/*:refs/heads/sam/*", "refs/heads/fea*:refs/heads/*",
		"refs/tags/*:refs/tags/*", "refs/heads/*:refs/heads/* remote.origin.push=^refs/heads/feature", ": remote.origin.push=feature:other", "feature:a remote.origin.push=feature:b"} {
		cases = append(cases, ownName+"push.default=nothing remote.origin.push="+spec)
	}
	if strings.Contains(f.sh("git help --config"), "push.autoSetupRemote") {
		cases = append(cases, "push.autoSetupRemote=true", "push.autoSetupRemote=true push.default=upstream", otherName+"push.autoSetupRemote=true")
	}
	for _, settings := range cases {
		script := "cp ../config .git/config; "
		for setting := range strings.FieldsSeq(settings) {
			script += "git config --add '" + strings.Replace(setting, "=", "' '", 1) + "'; "
		}
		var got, want []string
		remote := ""
		for line := range strings.Lines(f.sh(script + "git push --dry-run --porcelain 2>/dev/null || true")) {
			if to, found := strings.CutPrefix(line, "To "); found {
				remote = strings.TrimPrefix(strings.TrimSpace(to), "../")
			} else if fields := strings.Split(line, "\t"); len(fields) == 3 {
				if from, to, _ := strings.Cut(fields[1], ":"); from == "HEAD" || from == "refs/heads/feature" {
					want = append(want, remote+" "+to)
				}
			}
		}
		target := must(f.repo().PushTarget(t.Context(), "refs/heads/feature", ""))
		for _, ref := range target.Refs {
			got = append(got, target.Remote+" "+ref)
		}
		if slices.Sort(want); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("with %s: got %q, and git pushes to %q", settings, got, want)
		}
	}
}

func TestPushURLsHoldNoPassword(t *testing.T) {
	f := newFixture(t)
	f.sh(`git remote add origin ../fetched
		git config --add remote.origin.pushurl https://sam:secret@git.example.com/a.git
		git config --add remote.origin.pushurl 'https://sam:50%@git.example.com/b.git'
		git config --add remote.origin.pushurl git@git.example.com:c.git`)
	f.equal(f.repo().PushURLs(t.Context(), "origin"), []string{"https://git.example.com/a.git", "https://git.example.com/b.git", "git@git.example.com:c.git"})
}
