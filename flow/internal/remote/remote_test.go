//go:build unix

package remote

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flow/flow/flow/internal/git"
)

// git has no identity here, as on a fresh machine.
func TestMain(m *testing.M) {
	path := os.Getenv("PATH")
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	os.Clearenv()
	os.Setenv("PATH", path)
	os.Setenv("HOME", home)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	m.Run()
}

type clone struct {
	*testing.T
	*Remote
	dir string
}

const commitAll = "git add -A && git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m "

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// clones makes clones of ../hub, which has one commit.
func clones(t *testing.T, n int) (all []clone) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	top := t.TempDir()
	sh(t, top, "git init -q --bare --template= -b main hub; mkdir hub/hooks; git init -q -b main seed; cd seed; "+commitAll+"start; git push -q ../hub main")
	for i := range n {
		sh(t, top, fmt.Sprint("git clone -q --template= hub ", i))
		all = append(all, open(t, filepath.Join(top, fmt.Sprint(i))))
	}
	return all
}

func open(t *testing.T, dir string) clone {
	repo, err := git.Find(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return clone{t, Open(repo, "origin"), repo.Top}
}

func (c clone) sh(script string) string { c.Helper(); return sh(c.T, c.dir, script) }

func (c clone) script(file, text string) {
	c.Helper()
	c.sh("mkdir -p " + filepath.Dir(file))
	c.want(nil, os.WriteFile(filepath.Join(c.dir, file), []byte("#!/bin/sh\n"+text+"\n"), 0o777))
}

func (c clone) look() error {
	return c.Visit(c.Context(), func(s *Session) error { return s.Look("main") })
}

func (c clone) put(step string) error {
	return c.Visit(c.Context(), func(s *Session) error { return s.Put(Lease{Step: step, Holder: filepath.Base(c.dir)}, time.Hour) })
}

func (c clone) release(step string) error {
	return c.Visit(c.Context(), func(s *Session) error { return s.Release(step) })
}

func (c clone) push(steps ...string) error {
	commit := c.sh("git rev-parse HEAD")
	return c.Visit(c.Context(), func(s *Session) error { return s.Push(commit, "main", steps, nil) })
}

func (c clone) want(want, got error) {
	c.Helper()
	if !errors.Is(got, want) {
		c.Fatalf("got %v, want %v", got, want)
	}
}

func (c clone) fails(err error, words string) {
	c.Helper()
	if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), words) || c.Seen().Lease("a").Mine {
		c.Fatalf("got %v, want %q and no lease", err, words)
	}
}

func TestOfClonesThatRaceForAStepOneWins(t *testing.T) {
	var wins atomic.Int32
	var group sync.WaitGroup
	for _, c := range clones(t, 8) {
		group.Go(func() {
			const step = "搜索 ..lock"
			if err := c.put(step); err == nil {
				wins.Add(1)
			} else if held := c.Seen().Lease(step); !errors.Is(err, ErrLost) || held.Mine || held.Holder == "" {
				t.Errorf("a loser got %v, and sees %+v", err, held)
			}
		})
	}
	if group.Wait(); wins.Load() != 1 {
		t.Errorf("%d clones won", wins.Load())
	}
}

func TestACloneThatLostItsLeaseCanNeitherRenewNorReleaseNorPush(t *testing.T) {
	all := clones(t, 2)
	slow, next := all[0], all[1]
	slow.want(nil, slow.look())
	slow.sh(commitAll + "work")
	for step, act := range map[string]func(string) error{"a": slow.put, "b": slow.release, "c": func(step string) error { return slow.push(step) }} {
		slow.want(nil, slow.put(step))
		next.want(nil, next.look())
		next.want(nil, next.put(step))
		slow.want(ErrLost, act(step))
		if next.want(nil, next.look()); !next.Seen().Lease(step).Mine {
			t.Errorf("the lease on %s was taken back", step)
		}
	}
	// Nor once the clone that took over has let go.
	slow.want(nil, slow.put("d"))
	next.want(nil, next.look())
	next.want(nil, next.release("d"))
	slow.want(ErrLost, slow.push("d"))
	if log := slow.sh("git -C ../hub log --format=%s main"); log != "start" {
		t.Errorf("the branch has %q", log)
	}
}

func TestARenewalBeatsATakeoverThatDidNotSeeIt(t *testing.T) {
	all := clones(t, 2)
	holder, other := all[0], all[1]
	holder.want(nil, holder.put("a"))
	other.want(nil, other.look())
	holder.want(nil, holder.put("a"))
	other.want(ErrLost, other.put("a"))
}

func TestAPushThatIsBehindKeepsItsLease(t *testing.T) {
	all := clones(t, 2)
	for i, c := range all {
		c.want(nil, c.look())
		c.want(nil, c.put(fmt.Sprint(i)))
		c.sh(commitAll + fmt.Sprint("step", i))
	}
	first, second := all[0], all[1]
	first.want(nil, first.push("0"))
	second.want(ErrBehind, second.push("1"))
	second.want(ErrBehind, second.push("1")) // also once that is known beforehand
	second.sh("git reset -q --hard origin/main; " + commitAll + "again")
	second.want(nil, second.push("1"))
	if got := first.sh("cd ../hub; git log --format=%s main; git for-each-ref refs/flow"); got != "again\nstep0\nstart" {
		t.Errorf("the remote has %q", got)
	}
}

func TestAPushThatWorksAndSaysOtherwiseHasWorked(t *testing.T) {
	c := clones(t, 1)[0]
	// The server dies once it has moved the refs, and before it answers.
	c.script("../hub/hooks/reference-transaction", `[ "$1" != committed ] || ! grep -q -v '^0* 0* ' || kill -9 $PPID`)
	c.want(nil, c.look())
	c.want(nil, c.put("a"))
	c.sh(commitAll + "work")
	c.want(nil, c.push("a"))
	if got := c.sh("cd ../hub; git log --format=%s main; git for-each-ref refs/flow"); got != "work\nstart" {
		t.Errorf("the remote has %q", got)
	}
}

func TestALeaseLastsByTheClockOfWhoeverWaitsForIt(t *testing.T) {
	all := clones(t, 2)
	holder, watcher := all[0], all[1]
	for _, test := range []struct {
		name      string
		off, left time.Duration
		watched   bool
	}{
		{"a little behind, at first sight", -10 * time.Minute, time.Hour, false},
		{"a year ahead, at first sight", 365 * 24 * time.Hour, time.Hour, false},
		{"a day old, at first sight", -24 * time.Hour, -23*time.Hour + skew, false},
		{"a day behind, and watched", -24 * time.Hour, time.Hour, true},
	} {
		if os.Remove(watcher.path); test.watched {
			watcher.want(nil, watcher.look())
		}
		holder.now = func() time.Time { return time.Now().Add(test.off) }
		holder.want(nil, holder.put("a"))
		watcher.want(nil, watcher.look())
		expires := watcher.Seen().Lease("a").Expires
		if left := time.Until(expires); (left - test.left).Abs() > 5*time.Minute {
			t.Errorf("%s: %v are left, want %v", test.name, left, test.left)
		}
		if watcher.want(nil, watcher.look()); !watcher.Seen().Lease("a").Expires.Equal(expires) {
			t.Errorf("%s: looking again moved the end", test.name)
		}
	}
}

func TestPlansOfOneRepositoryShareNoClaims(t *testing.T) {
	all := clones(t, 2)
	all[0].want(nil, all[0].put("a"))
	inner := open(t, filepath.Join(all[1].dir, "inner"))
	if inner.want(nil, inner.look()); len(inner.Seen().Leases) != 0 {
		t.Errorf("it sees %v", inner.Seen().Leases)
	}
	inner.want(nil, inner.put("a"))
	all[1].want(ErrLost, all[1].put("a"))
}

func TestAPrePushHookThatRefusesRunsOnce(t *testing.T) {
	c := clones(t, 1)[0]
	c.script(".git/hooks/pre-push", "echo ran >>../hook; echo lint failed >&2; exit 1")
	c.want(nil, c.look())
	c.sh(commitAll + "work")
	err := c.push()
	if failure, ok := errors.AsType[*Error](err); !ok || !failure.Refused || !strings.Contains(failure.Words, "lint failed") || c.sh("cat ../hook") != "ran" {
		t.Errorf("got %v, and the hook %q", err, c.sh("cat ../hook"))
	}
}

func TestARefThatIsNoLeaseHasExpired(t *testing.T) {
	c := clones(t, 1)[0]
	c.sh("git push -q origin main:" + c.refs + key("a"))
	if c.want(nil, c.look()); c.Seen().Lease("a").Expires.After(time.Now()) {
		t.Error("it holds the step")
	}
	c.want(nil, c.put("a"))
}

func TestARemoteThatFailsGrantsNothing(t *testing.T) {
	c := clones(t, 1)[0]
	c.script("../hub/hooks/pre-receive", "echo branches only; exit 1")
	c.fails(c.put("a"), "cannot push to the git remote origin: remote: branches only")

	c.sh("git remote set-url origin ../gone")
	c.fails(c.put("a"), "cannot reach the git remote origin: '../gone' does not appear to be a git repository")

	c.sh("git remote remove origin; cp -R ../hub origin")
	c.fails(c.put("a"), "no remote of that name")
}

func TestASilentRemoteIsGivenUpAndLeavesNoProcess(t *testing.T) {
	c := clones(t, 1)[0]
	c.script("../silent", "echo $$ >../pid; exec sleep 600")
	c.sh("git config remote.origin.uploadpack ../silent")
	c.Remote = c.Within(time.Second)
	c.fails(c.look(), "no answer in 1s")
	c.sh(`test -s ../pid; for i in $(seq 100); do ps -o stat= -p $(cat ../pid) | grep -qv Z || exit 0; sleep 0.1; done; exit 1`)
}

func TestNobodyIsAskedForAPassword(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	c := clones(t, 1)[0]
	c.script("../ask", "touch ../asked")
	c.sh("git config core.askPass ../ask; git remote set-url origin " + server.URL)
	c.fails(c.put("a"), "terminal prompts disabled")
	c.sh("test ! -e ../asked")
}

func TestThePrePushHookSeesCodeAndNotLeases(t *testing.T) {
	c := clones(t, 1)[0]
	c.script(".git/hooks/pre-push", "echo the tests fail >&2; exit 1")
	c.want(nil, c.look())
	c.want(nil, c.put("b"))
	c.sh(commitAll + "work")
	c.fails(c.push("b"), "the tests fail")
}
