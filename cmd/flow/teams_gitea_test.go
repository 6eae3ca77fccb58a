//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

var withGitea = flag.Bool("gitea", false, "try a night's run against the gitea on the PATH")

// A giteaRig is a Gitea on loopback, with one user, sam.
type giteaRig struct {
	*rig
	host, token string
}

func startGitea(team *teamRig) *giteaRig {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	team.check(err)
	host := listener.Addr().String()
	team.check(listener.Close())
	_, port, _ := net.SplitHostPort(host)
	g := &giteaRig{host: host, rig: newRig(team.t, sample.Files{"app.ini": fmt.Sprintf(`I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %s
ROOT_URL = http://%s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
`, port, host)})}
	place := []string{"--work-path", g.dir, "--config", filepath.Join(g.dir, "app.ini")}
	admin := func(args ...string) string {
		output, err := g.command("gitea", append(place, args...)...).CombinedOutput()
		if err != nil {
			g.t.Fatalf("gitea %s: %v: %s", args, err, output)
		}
		words := strings.Fields(string(output))
		return words[len(words)-1]
	}
	admin("migrate")
	admin("admin", "user", "create", "--username", "sam", "--email", "sam@example.com", "--random-password", "--must-change-password=false")
	g.token = admin("admin", "user", "generate-access-token", "--username", "sam", "--scopes", "write:repository,write:user,write:issue,write:misc", "--raw")
	server := g.command("gitea", append(place, "web")...)
	g.check(server.Start())
	g.t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	team.await("gitea to listen", func() bool {
		conn, err := net.Dial("tcp", host)
		return err == nil && conn.Close() == nil
	})
	return g
}

// api returns the status and the text of the answer.
func (g *giteaRig) api(method, path, body string) (int, string) {
	g.t.Helper()
	request, err := http.NewRequestWithContext(g.t.Context(), method, "http://"+g.host+"/api/v1"+path, strings.NewReader(body))
	g.check(err)
	request.Header = http.Header{"Authorization": {"token " + g.token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	g.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	g.check(err)
	return response.StatusCode, string(text)
}

func (g *giteaRig) must(method, path, body string) string {
	g.t.Helper()
	status, text := g.api(method, path, body)
	if status >= 300 {
		g.t.Fatalf("%s %s: %d: %s", method, path, status, text)
	}
	return text
}

func TestANightOnGitea(t *testing.T) {
	if !*withGitea {
		t.Skip("it needs -gitea")
	}
	script, err := os.ReadFile("../../examples/gitea-pull-request.sh")
	if err != nil {
		t.Fatal(err)
	}
	const repo = "/repos/sam/project"
	team := newTeamRig(t, "run: {deliver: sh tools/pull-request.sh}\nprotect: [tools/pull-request.sh]\n", `
if [ $FLOW_STEP = last ] && ! grep -q 'Port 8080'; then
	flow ask 'Which port, @sam? Closes #1 <img src=x>' --step last
	exit
fi
until [ -f $TEAM/go ]; do sleep 0.05; done
touch $FLOW_STEP.txt`, sample.Files{
		"tools/pull-request.sh": string(script),
		"steps/first/STEP.md":   "---\ncheck: test -f first.txt\n---\n",
		"steps/second/STEP.md":  "---\ncheck: test -f second.txt\n---\n",
		"steps/last/STEP.md":    "---\nneeds: [first, second]\ncheck: test -f last.txt\n---\n",
	})
	g := startGitea(team)
	g.must("POST", "/user/repos", `{"name": "project", "private": true, "default_branch": "main"}`)
	address := "http://sam:" + g.token + "@" + g.host + "/sam/project.git"
	team.git("push", "-q", address, "main")
	g.must("POST", repo+"/branch_protections", `{"rule_name": "main", "enable_push": false}`)
	g.must("POST", repo+"/issues", `{"title": "Something to refer to"}`)
	one, two := team.clone("one"), team.clone("two")
	for _, clone := range []*rig{one, two} {
		clone.git("remote", "set-url", "origin", address)
		clone.env = []string{"GITEA_TOKEN=" + g.token, "GITEA_REPO=http://" + g.host + "/api/v1" + repo}
	}
	began, release := one.git("rev-parse", "HEAD"), filepath.Join(team.top, "go")

	// main refuses a run that works on it.
	team.letGo()
	refused := team.start(one)
	refused.ends(5, "protected branch")
	if strings.Contains(refused.output.String(), g.token) {
		t.Errorf("the run shows the token:\n%s", refused.output)
	}
	team.check(os.Remove(release))

	// Two clones share a branch.
	team.check(os.Remove(filepath.Join(team.top, "started")))
	runs := []teamRun{team.start(one, "--branch", "night")}
	team.await("the branch on the remote", func() bool { return team.git("ls-remote", address, "refs/heads/night") != "" })
	runs = append(runs, team.start(two, "--branch", "night"))
	team.awaitFile("started")
	if team.git("ls-remote", address, "refs/flow/claims/*") == "" {
		t.Error("a worker is at work with no claim on the remote")
	}
	team.letGo()
	for _, run := range runs {
		run.ends(4, "Which port")
	}
	pull := func() (pull struct{ Body, State string }) {
		g.check(json.Unmarshal([]byte(g.must("GET", repo+"/pulls/2", "")), &pull))
		return pull
	}
	render := func(text string) string {
		request, _ := json.Marshal(map[string]string{"Text": text, "Mode": "comment", "Context": "/sam/project"})
		return g.must("POST", "/markup", string(request))
	}
	if page := render(pull().Body); !strings.Contains(page, "Which port, @sam? Closes #1 &lt;img") || strings.Contains(page, "<a ") {
		t.Errorf("the question is not shown as text:\n%s", page)
	} else if page = render(strings.ReplaceAll(pull().Body, "`", "")); !strings.Contains(page, "<a ") {
		t.Errorf("Gitea makes no link of it even as Markdown:\n%s", page)
	}

	// An answer, a second run, and the same pull request.
	var report struct {
		Plan      string
		Questions []struct{ ID string }
	}
	output, err := two.command("flow", "report", "--json").Output()
	team.check(err)
	team.check(json.Unmarshal(output, &report))
	two.flow("answer", "-C", report.Plan, report.Questions[0].ID, "Port 8080.")
	team.start(two, "--branch", "night").ends(0, "/sam/project/pulls/2")
	output, err = two.command("flow", "report", "--format", "markdown").Output()
	team.check(err)
	if body := pull().Body; body != string(output) || !strings.Contains(body, "**3 steps**") {
		t.Errorf("the pull request says\n%s\nand the report\n%s", body, output)
	}
	for _, clone := range []*rig{one, two} {
		if got := clone.git("status", "--porcelain") + clone.git("rev-parse", "HEAD"); got != began {
			t.Errorf("a checkout has changed: %s", got)
		}
	}

	// Gitea refuses a merge while it is still looking for conflicts.
	team.await("the merge", func() bool {
		status, _ := g.api("POST", repo+"/pulls/2/merge", `{"Do": "merge"}`)
		return status == http.StatusOK
	})
	one.git("pull", "-q", "--ff-only")
	one.flow("check", "--strict")
	one.flow("verify")
	for _, step := range []string{"first", "second", "last"} {
		if n := strings.Count(one.git("log", "--format=%B"), "Flow-Step: "+step+"\n"); n != 1 {
			t.Errorf("%s has %d commits on main", step, n)
		}
	}
	if left := team.git("ls-remote", address, "refs/flow/*"); left != "" {
		t.Errorf("claims are left: %s", left)
	}
	if open := g.must("GET", repo+"/pulls?state=open", ""); strings.TrimSpace(open) != "[]" {
		t.Errorf("a second pull request is open: %s", open)
	}
}
