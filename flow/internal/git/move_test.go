package git

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// cutOff returns a repository in which a move stopped dead at the caller's write, and a way to run shell lines in it.
func cutOff(t *testing.T) (*Repo, func(line string) string) {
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
	commits := strings.Fields(sh(`git init -qb main; echo old | tee changed gone plan >mine; git add .; git commit -qm from
		git checkout -qb work; echo new >changed; git rm -q gone; mkdir new; seq 3000 >new/file; git add .; git commit -qm code
		echo new >plan; git commit -qam to; git checkout -q main; echo edited >mine; git rev-parse main work~ work`))
	repo, err := Find(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	func() {
		defer func() { _ = recover() }()
		move := Move{Branch: "refs/heads/main", From: commits[0], Code: commits[1], To: commits[2], Witness: "draft", Spent: "refs/heads/work", Reason: "test"}
		t.Fatal(repo.Move(t.Context(), move, func() error { panic("cut off") }))
	}()
	return repo, sh
}

func TestAMoveThatIsCutOffIsFinishedOrUndone(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("it needs sh")
	}
	const torn = "head -c 4096 new/file >cut; mv cut new/file; rm changed"
	for name, c := range map[string]struct {
		written    bool
		then, want string
	}{
		"before the write":          {false, ":", "from main work M mine"},
		"after the write":           {true, "echo new >plan", "to main M mine"},
		"torn files, undone":        {false, torn, "from main work M mine"},
		"torn files, finished":      {true, "echo new >plan; " + torn, "to main M mine"},
		"locks left":                {true, "echo new >plan; touch .git/index.lock .git/refs/heads/main.lock", "to main M mine"},
		"a hand edit since is kept": {false, "echo theirs >changed", "from main work M changed M mine"},
		"the user has gone on":      {true, "git commit -qm own", "own main work M mine"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, sh := cutOff(t)
			sh(c.then)
			unreadable := errors.New("the plan cannot be read")
			if err := repo.Recover(t.Context(), func(string) (bool, error) { return false, unreadable }); !errors.Is(err, unreadable) {
				t.Fatalf("it guessed, with the error %v", err)
			}
			if err := repo.Recover(t.Context(), func(string) (bool, error) { return c.written, nil }); err != nil {
				t.Fatal(err)
			}
			got := strings.Join(strings.Fields(sh("git log -1 --format=%s; git branch --format='%(refname:short)'; git status --porcelain")), " ")
			if left, _ := filepath.Glob(filepath.Join(repo.GitDir, "flow", "*.json")); got != c.want || left != nil {
				t.Errorf("got %q, and %v is left", got, left)
			}
		})
	}
}
