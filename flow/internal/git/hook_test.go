//go:build unix

package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	commit  = "git commit -q --allow-empty -m next"
	checked = "flow check --staged"
	// listHooks shows the name, mode, target and content of every hook.
	listHooks = `cd .git/hooks; for f in $(ls -A); do ls -ld "$f" | cut -c1-10; echo "$f"; readlink "$f" || cksum <"$f"; done`
)

// newHookFixture also returns a stand-in for flow, with a name that needs quoting.
func newHookFixture(t *testing.T) (fixture, string) {
	f := newFixture(t)
	// Only the tools that hooks need are on PATH, so an installed flow is not.
	bin := t.TempDir()
	for _, tool := range strings.Fields("git sh bash env cat dirname basename mktemp ln cp rm mv grep ls cut readlink cksum chmod touch mkdir pre-commit") {
		if path, err := exec.LookPath(tool); err == nil {
			if err := os.Symlink(path, filepath.Join(bin, tool)); err != nil {
				t.Fatal(err)
			}
		}
	}
	t.Setenv("PATH", bin)
	return f, f.write("../it's $HOME `x`/flow", "#!/bin/sh\necho flow \"$@\"\n[ -e .git ] && [ ! -e bad-plan ]\n")
}

func (f fixture) refused(want string) {
	f.Helper()
	if out, err := f.try(commit); err == nil || !strings.Contains(out, want) {
		f.Errorf("got %q and %v, want a refusal with %q", out, err, want)
	}
}

func TestHookChecksEveryCommit(t *testing.T) {
	f, flow := newHookFixture(t)
	r, ctx, path := f.repo(), t.Context(), f.dir+"/.git/hooks/pre-commit"
	f.sh("rm -rf .git/hooks")
	f.equal(must(r.Hook(ctx)), Hook{Path: path})
	f.equal(must(r.InstallHook(ctx, flow)), Hook{Path: path, Installed: true, Changed: true})
	f.equal(must(r.InstallHook(ctx, flow)), Hook{Path: path, Installed: true})
	f.equal(f.sh("mkdir sub; cd sub; "+commit), checked)
	f.equal(f.sh("git worktree add -q ../linked; cd ../linked; "+commit), checked)
	f.equal(must(must(Find(ctx, f.dir+"/../linked")).Hook(ctx)), Hook{Path: path, Installed: true})
	f.write("../bin/flow", "#!/bin/sh\necho from PATH\n")
	f.equal(f.sh(`PATH="$PWD/../bin:$PATH" `+commit), "from PATH")
	f.sh("touch bad-plan")
	f.refused(checked)

	f.equal(must(r.InstallHook(ctx, "/no/flow")).Changed, true)
	f.refused("flow is not on PATH, nor at /no/flow")
	f.equal(must(r.UninstallHook(ctx)), Hook{Path: path, Changed: true})
	f.equal(must(r.UninstallHook(ctx)), Hook{Path: path})
	f.equal(f.sh("ls -A .git/hooks"), "")
}

func TestTheFormerHookRunsAndIsRestored(t *testing.T) {
	const body = "echo former; [ ! -e bad-code ]\n"
	for name, setUp := range map[string]func(f fixture){
		"script": func(f fixture) {
			f.write(".git/hooks/pre-commit", "#!/bin/sh\n"+body)
			f.sh("chmod 710 .git/hooks/pre-commit")
		},
		"no shebang": func(f fixture) { f.write(".git/hooks/pre-commit", body) },
		"relative link that finds its target": func(f fixture) {
			f.write("tools/hook", "#!/bin/sh\n. \"$(dirname \"$0\")/$(readlink \"$0\").lib\"\n")
			f.write("tools/hook.lib", body)
			f.sh("ln -s ../../tools/hook .git/hooks/pre-commit")
		},
		"dispatcher that goes by its name and folder": func(f fixture) {
			f.write(".git/hooks/pre-commit", "#!/usr/bin/env sh\n. \"$(dirname \"$0\")/h\"\n")
			f.write(".git/hooks/h", "sh -e \"$(dirname \"$(dirname \"$0\")\")/$(basename \"$0\")\"\n")
			f.write(".git/pre-commit", body)
		},
		"script that starts itself again": func(f fixture) {
			f.write(".git/hooks/pre-commit", "#!/bin/sh\n[ -n \"$AGAIN\" ] || AGAIN=1 exec sh -e \"$0\"\n"+body+"true\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, flow := newHookFixture(t)
			setUp(f)
			r, before := f.repo(), f.sh(listHooks)
			for range 2 {
				f.equal(must(r.InstallHook(t.Context(), flow)).Kept, f.dir+"/.git/hooks/"+keptName)
			}
			f.equal(f.sh(commit), "former\n"+checked)
			f.sh("touch bad-code")
			f.refused("former")
			f.equal(f.sh("ls -d .git/hooks*"), ".git/hooks")
			must(r.UninstallHook(t.Context()))
			f.equal(f.sh(listHooks), before)
		})
	}
}

func TestAFormerHookThatDidNotRunIsOnlyKept(t *testing.T) {
	for _, setUp := range []string{"echo exit 1 >pre-commit", "ln -s nowhere pre-commit"} {
		f, flow := newHookFixture(t)
		before := f.sh("(cd .git/hooks; " + setUp + "); " + listHooks)
		f.equal(must(f.repo().InstallHook(t.Context(), flow)).Kept, "")
		f.equal(f.sh(commit), checked)
		must(f.repo().UninstallHook(t.Context()))
		f.equal(f.sh(listHooks), before)
	}
}

func TestHookHonoursHooksPath(t *testing.T) {
	f, flow := newHookFixture(t)
	f.write("my hooks/pre-commit", "#!/bin/sh\ngit status --short -uall\n")
	f.sh("git config core.hooksPath 'my hooks'; mkdir sub")
	f.equal(must(must(Find(t.Context(), f.dir+"/sub")).InstallHook(t.Context(), flow)).Path, f.dir+"/my hooks/pre-commit")
	f.equal(f.sh("git add .; git commit -qnm hooks; "+commit), checked)

	f.sh("git config core.hooksPath /dev/null")
	if _, err := f.repo().InstallHook(t.Context(), flow); err == nil || !strings.Contains(err.Error(), "core.hooksPath") {
		t.Errorf("got %v", err)
	}
}

func TestHookNeverDestroysAnothersWork(t *testing.T) {
	f, flow := newHookFixture(t)
	r, ctx := f.repo(), t.Context()
	untouchable := func(want string) {
		t.Helper()
		before := f.sh(listHooks)
		if _, err := r.UninstallHook(ctx); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		f.equal(f.sh(listHooks), before)
	}
	for _, text := range []string{"echo first", "echo second"} {
		f.write(".git/hooks/pre-commit", text)
		untouchable("is not flow's hook")
		must(r.InstallHook(ctx, flow))
	}
	f.equal(f.sh(commit), "second\n"+checked)
	f.equal(f.sh("cat .git/hooks/"+keptName+".1"), "echo first")

	f.sh("cd .git/hooks; mv pre-commit wrapped")
	f.write(".git/hooks/pre-commit", "#!/bin/sh\n.git/hooks/wrapped\n")
	must(r.InstallHook(ctx, flow))
	f.equal(f.sh(commit), checked+"\n"+checked)

	f.sh("echo '# mine' >>.git/hooks/pre-commit")
	f.equal(must(r.InstallHook(ctx, "/other/flow")).Changed, false)
	untouchable("has been edited")
}

func TestHookLivesWithThePreCommitProgram(t *testing.T) {
	if testing.Short() {
		t.Skip("pre-commit is slow to start")
	}
	if err := exec.Command("pre-commit", "--version").Run(); err != nil {
		t.Skip("pre-commit is not installed")
	}
	for order, want := range map[string][]string{
		"flow pre-commit":                 {checked, "framework"},
		"pre-commit flow pre-commit":      {checked, "framework"},
		"user pre-commit flow pre-commit": {checked, "framework", "user's"},
		"pre-commit flow":                 {checked, "framework"},
	} {
		t.Run(order, func(t *testing.T) {
			f, flow := newHookFixture(t)
			f.write(".pre-commit-config.yaml", "repos: [{repo: local, hooks: [{id: x, name: framework, entry: env, language: system, always_run: true, pass_filenames: false}]}]\n")
			f.sh("git add .")
			for who := range strings.FieldsSeq(order) {
				switch who {
				case "user":
					f.write(".git/hooks/pre-commit", "#!/bin/sh\necho \"user's\"\n")
				case "flow":
					must(f.repo().InstallHook(t.Context(), flow))
				default:
					f.sh("pre-commit install")
				}
			}
			f.equal(must(f.repo().InstallHook(t.Context(), flow)).Changed, false)
			installed := f.sh(commit)
			must(f.repo().UninstallHook(t.Context()))
			removed := f.sh(commit)
			for _, word := range want {
				if strings.Count(installed, word) != 1 || strings.Contains(removed, word) == (word == checked) {
					t.Errorf("%q: with the hook\n%s\nand without\n%s", word, installed, removed)
				}
			}
		})
	}
}
