package git

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// cutOff returns a repository in which a move was cut off by a power cut, and a way to run shell lines in it.
// The code is written and flow's lock stands. The branch has moved if moved is set.
func cutOff(t *testing.T, moved bool) (*Repo, func(line string) string) {
	repo, sh := scripted(t, `echo old | tee changed gone plan >mine; git add .; git commit -qm from
		git checkout -qb work; echo new >changed; git rm -q gone; mkdir new; seq 3000 >new/file; git add .; git commit -qm code
		echo new >plan; git commit -qam to; git checkout -q main; echo edited >mine; cp .git/index .git/before`)
	commits := strings.Fields(sh("git rev-parse main work~ work"))
	mover, err := repo.Mover(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer mover.Close()
	move := Move{Branch: "refs/heads/main", From: commits[0], Code: commits[1], To: commits[2], Witness: "draft", Spent: "refs/heads/work", Reason: "test"}
	if _, err := mover.Move(t.Context(), move, Writer{Write: func() error { return os.ErrClosed }}); err == nil {
		t.Fatal("the move was not cut off")
	}
	if sh("mv .git/before .git/index; rm .git/HEAD.lock"); !moved {
		sh("git update-ref refs/heads/main " + commits[0])
	}
	return repo, sh
}

func scripted(t *testing.T, setup string) (*Repo, func(line string) string) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("it needs sh")
	}
	dir := t.TempDir()
	sh := func(line string) string {
		t.Helper()
		cmd := exec.Command("sh", "-ec", line)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "EMAIL=sam@example.com", "GIT_AUTHOR_NAME=sam", "GIT_COMMITTER_NAME=sam"}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", line, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	sh("git init -qb main; " + setup)
	repo, err := Find(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo.Committing(t.Context()), sh
}

func TestAMoveThatIsCutOffIsFinishedOrUndone(t *testing.T) {
	const torn = "head -c 4096 new/file >cut; mv cut new/file; rm changed"
	for name, c := range map[string]struct {
		moved      bool
		then, want string
	}{
		"before the branch moved":   {false, ":", "from main work M mine"},
		"after it moved":            {true, ":", "to main M mine"},
		"torn files, undone":        {false, torn, "from main work M mine"},
		"torn files, finished":      {true, torn, "to main M mine"},
		"while it moved":            {false, "git rev-parse work >.git/refs/heads/main.lock; touch .git/HEAD.lock", "from main work M mine"},
		"a hand edit since is kept": {false, "echo theirs >changed", "from main work M changed M mine"},
		"the lock was removed":      {true, "rm .git/index.lock; git add mine", "to main M mine"},
		"the user has gone on":      {false, "rm .git/index.lock; git add -A; git commit -qm own", "own main work"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, sh := cutOff(t, c.moved)
			sh(c.then)
			mover, err := repo.Mover(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			defer mover.Close()
			if err := mover.Recover(t.Context(), Recovery{
				Written: func(string) (bool, error) { return false, nil },
				Write: func(_ Move, deltas []Delta) error {
					sh("git cat-file blob " + deltas[0].New.OID + " >" + deltas[0].Path)
					return nil
				},
			}); err != nil {
				t.Fatal(err)
			}
			got := strings.Join(strings.Fields(sh("git log -1 --format=%s; git branch --format='%(refname:short)'; git status --porcelain; find .git -name '*.lock' ! -name move.lock")), " ")
			if left, _ := filepath.Glob(filepath.Join(repo.GitDir, "flow", "*-*")); got != c.want || left != nil {
				t.Errorf("got %q, and %v is left", got, left)
			}
		})
	}
}

func TestAMoveLeavesWhatGitsOwnFastForwardDoes(t *testing.T) {
	t.Parallel()
	const user = "echo staged | tee dir/staged >dir/own; git add dir; git rm -q --cached dir/untracked; echo edited >dir/edited; rm dir/missing"
	repo, sh := scripted(t, `mkdir -p dir/deep folder; echo old | tee dir/changed dir/gone dir/staged dir/untracked dir/edited dir/missing dir/deep/last \
			file file.c file0 folder/a folder.c folder0 >mode; git add .; git commit -qm from; git checkout -qb work
		echo new >dir/changed; rm -r dir/gone dir/deep file folder; mkdir file; echo new | tee dir/added file/a >folder; chmod +x mode
		git add -A; git commit -qm to; git checkout -q main; git clone -q . .git/twin`)
	commits := strings.Fields(sh("git rev-parse main work"))
	sh(user)
	mover, err := repo.Mover(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer mover.Close()
	if _, err := mover.Move(t.Context(), Move{Branch: "refs/heads/main", From: commits[0], Code: commits[1], To: commits[1], Reason: "test"}, Writer{Write: func() error { return nil }}); err != nil {
		t.Fatal(err)
	}
	const describe = "; git fsck --no-dangling; git ls-files --stage; git write-tree; git status --porcelain; git diff; ls -R"
	if got, want := sh(":"+describe), sh("cd .git/twin; "+user+"; git merge -q --ff-only origin/work"+describe); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAnOldGitMergesAsANewOneDoes(t *testing.T) {
	repo, sh := scripted(t, `seq 9 | tee both >renamed; git add .; git commit -qm base; git branch base
		git checkout -qb theirs; echo theirs >>both; echo 10 >>renamed; git commit -qam theirs
		git checkout -q main; echo ours >>both; git mv renamed moved; git commit -qam ours`)
	ids := strings.Fields(sh("git rev-parse base main theirs"))
	w := repo.Worktree(t.TempDir(), filepath.Join(t.TempDir(), "index"))
	for _, merge := range []func(context.Context, string, string, string) (string, []string, error){w.Merge, w.mergeInFiles} {
		tree, conflicts, err := merge(t.Context(), ids[0], ids[1], ids[2])
		if err != nil {
			t.Fatal(err)
		}
		unresolved, err := repo.Unresolved(t.Context(), Work{ids[1], tree})
		if got := fmt.Sprint(conflicts, unresolved, err, " ", sh("git show "+tree+":moved | tail -1; git status --porcelain")); got != "[both] [both] <nil> 10" {
			t.Errorf("got %s", got)
		}
	}
}
