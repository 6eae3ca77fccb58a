//go:build unix

package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFindDescribesTheWorkTree(t *testing.T) {
	f := newFixture(t)
	f.write("a/new\nline/x", "")
	f.sh("ln -s a link")
	r := must(Find(t.Context(), f.dir+"/link/new\nline/gone"))
	f.equal([]string{r.Top, r.GitDir, r.CommonDir, r.Prefix, r.Head}, []string{f.dir, f.dir + "/.git", f.dir + "/.git", "a/new\nline/gone/", ""})

	head := f.sh("git add a; git commit -qm one; git worktree add -q ../linked; git rev-parse HEAD")
	linked := filepath.Join(f.dir, "../linked")
	r = must(Find(t.Context(), linked+"/a"))
	f.equal([]string{r.Top, r.GitDir, r.CommonDir, r.Prefix, r.Head}, []string{linked, f.dir + "/.git/worktrees/linked", f.dir + "/.git", "a/", head})
}

func TestFindTellsNoRepositoryFromABrokenOne(t *testing.T) {
	f := newFixture(t)
	f.sh("git init -q --bare ../bare; mkdir -p ../hollow/.git")
	for _, dir := range []string{"..", ".git", "../bare", "../hollow"} {
		if _, err := Find(t.Context(), filepath.Join(f.dir, dir)); !errors.Is(err, ErrNoRepo) {
			t.Errorf("%s: got %v", dir, err)
		}
	}
	f.write(".git/config", "[broken")
	if _, err := Find(t.Context(), f.dir); err == nil || errors.Is(err, ErrNoRepo) || !strings.Contains(err.Error(), "bad config") {
		t.Errorf("broken configuration: got %v", err)
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := Find(t.Context(), f.dir); !errors.Is(err, ErrNoRepo) {
		t.Errorf("without git: got %v", err)
	}
}

// printStaged is what the test binary does when a hook runs it.
func printStaged(dir string) {
	ctx := context.Background()
	r := must(Find(ctx, dir))
	for _, e := range must(r.Index(ctx, r.Prefix)).Staged {
		fmt.Printf("%s=%s", e.Path, must(r.Blobs(ctx, []string{e.OID}))[0])
	}
}

func TestAHookSeesWhatIsBeingCommitted(t *testing.T) {
	self := must(os.Executable())
	for name, hook := range map[string]string{"at the top": "PRINT_STAGED=plan", "after cd": "cd plan; PRINT_STAGED=."} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.write(".git/hooks/pre-commit", fmt.Sprintf("#!/bin/sh\n%s '%s'\n", hook, self))
			f.sh("mkdir plan; echo 1 >plan/a; echo 1 >plan/b; echo 1 >other; git add .; echo 2 >plan/a")
			f.equal(f.sh("git commit -qm first"), "plan/a=1\nplan/b=1")
			f.equal(f.sh("git commit -qam all"), "plan/a=2\nplan/b=1")
			f.equal(f.sh("cd plan; echo 3 >a; echo 3 >b; git add a; git commit -qm path b"), "plan/a=2\nplan/b=3")
			f.equal(f.sh("git worktree add -q ../linked; cd ../linked/plan; echo 4 >a; git commit -qam linked"), "plan/a=4\nplan/b=3")
		})
	}
}

func TestARelativeGitDirHoldsForASubfolder(t *testing.T) {
	f := newFixture(t)
	f.write(".git/hooks/pre-commit", fmt.Sprintf("#!/bin/sh\nPRINT_STAGED=plan '%s'\n", must(os.Executable())))
	f.sh("mkdir plan; echo 1 >plan/a; git add .; echo 2 >plan/a; mv .git ../apart")
	f.equal(f.sh("git --git-dir=../apart --work-tree=. commit -qam first"), "plan/a=2")
}

func TestAHooksVariablesDoNotLeakIntoAnotherRepository(t *testing.T) {
	f := newFixture(t)
	f.write(".git/hooks/pre-commit", fmt.Sprintf("#!/bin/sh\nPRINT_STAGED='%s/inner' '%s'\n", f.dir, must(os.Executable())))
	f.sh("git init -q inner; echo in >inner/x; git -C inner add x; echo 1 >a; git add a")
	f.equal(f.sh("git commit -qm first"), "x=in")
	f.equal(f.sh("echo 2 >a; git commit -qam all"), "x=in")
	f.equal(f.sh("git worktree add -q ../linked; cd ../linked; echo 3 >a; git commit -qam linked"), "x=in")
}

func TestRefsAreNeverOptions(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	head := f.sh("touch main; git add .; git commit -qm one; git tag -am v v1; git rev-parse HEAD")
	r := f.repo()
	for _, ref := range []string{"main", "v1", head[:8], ":/one"} {
		f.equal(must(r.Resolve(ctx, ref)), head)
	}
	for _, ref := range []string{"", "nope", "--all", "^main", "main..main", "main:main", "@{upstream}", strings.Repeat("1", 40)} {
		if id, err := r.Resolve(ctx, ref); !errors.Is(err, ErrNoRef) {
			t.Errorf("%q: got %q, %v", ref, id, err)
		}
	}
	_, changedErr := r.Changed(ctx, "--output=written", false, nil)
	_, treeErr := r.Tree(ctx, "--name-only", "")
	_, baseErr := r.MergeBase(ctx, "--octopus", head)
	for _, err := range []error{changedErr, treeErr, baseErr} {
		f.equal(errors.Is(err, ErrNoRef), true)
	}
	f.equal(len(must(r.Changed(ctx, "main", false, nil))), 0) // also the name of a file
}

func TestMergeBaseAndMerging(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	root := f.sh("git commit -q --allow-empty -m root; git rev-parse HEAD")
	side := f.sh("git switch -qc side; git commit -q --allow-empty -m side; git rev-parse HEAD")
	f.sh("git switch -q --orphan alone; git commit -q --allow-empty -m alone; git switch -q main")
	r := f.repo()
	f.equal(must(r.MergeBase(ctx, "main", "side")), root)
	f.equal(must(r.MergeBase(ctx, "main", "alone")), "")
	f.equal(len(r.Merging()), 0)
	f.sh("git merge -q --no-ff --no-commit side")
	f.equal(r.Merging(), []string{side})
}

func TestVisitedFollowsTheReflog(t *testing.T) {
	f := newFixture(t)
	r := f.repo()
	f.equal([]any{r.Mark(), r.Visited(0) == nil}, []any{0, true})
	one := f.sh("git commit -q --allow-empty -m one; git rev-parse HEAD")
	mark := r.Mark()
	f.equal([]any{len(r.Visited(mark)), r.Visited(mark) == nil}, []any{0, false})
	two := f.sh("git commit -q --allow-empty -m two; git rev-parse HEAD; git switch -q --detach HEAD^; git switch -q main")
	f.equal(r.Visited(mark), []string{two, one})
	f.equal(r.Visited(mark+1) == nil, true)
	f.sh("git reflog expire --expire=all --all")
	f.equal(r.Visited(mark) == nil, true)
}

func TestABranchIsKnownToBeCheckedOutHoweverRefsAreStored(t *testing.T) {
	for name, format := range map[string]string{"files": "", "reftable": "--ref-format=reftable"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if _, err := f.try("rm -rf .git; git init -q -b main " + format); err != nil {
				t.Skip("reftable needs git 2.45")
			}
			f.sh("git commit -qm one --allow-empty; git branch flow/free; git worktree add -q -b flow/a ../linked")
			r := f.repo()
			f.equal([]bool{r.CheckedOut("refs/heads/main"), r.CheckedOut("refs/heads/flow/a"), r.CheckedOut("refs/heads/flow/free")}, []bool{true, true, false})
		})
	}
}
