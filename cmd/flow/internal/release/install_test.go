package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// This takes the files through a module zip, which leaves some out and refuses some names.
// Other modules come from those that are downloaded already, so it needs no network.
func TestGoInstallFromAGitURL(t *testing.T) {
	const module = "github.com/flow/flow"
	repo, home := clone(t), t.TempDir()
	// A clone's first commit must have no parents, or go cannot fetch it.
	identity := []string{"GIT_AUTHOR_NAME=sam", "GIT_AUTHOR_EMAIL=sam@example.com", "GIT_COMMITTER_NAME=sam", "GIT_COMMITTER_EMAIL=sam@example.com"}
	commit := run(t, repo, identity, "git", "commit-tree", "--no-gpg-sign", "-m", "all", "HEAD^{tree}")
	run(t, repo, nil, "git", "update-ref", "refs/heads/installed", commit)
	run(t, repo, nil, "go", "list", "-deps", "./cmd/flow")
	run(t, home, []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url." + fileURL(repo) + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module, "GIT_ALLOW_PROTOCOL=file",
		"GOPRIVATE=" + module, "GONOPROXY=" + module, "GOSUMDB=off", "GOPROXY=" + fileURL(run(t, home, nil, "go", "env", "GOMODCACHE")) + "/cache/download",
		"GOMODCACHE=" + filepath.Join(home, "modules"), "GOBIN=" + filepath.Join(home, "bin"), "GOFLAGS=-trimpath -modcacherw", "CGO_ENABLED=0",
	}, "go", "install", module+"/cmd/flow@installed")
	program := filepath.Join(home, "bin", host.program())
	if got := run(t, home, nil, program, "--version"); !regexp.MustCompile(`^flow [1-9.0]*[1-9][-.\w]*\+` + commit[:12] + `$`).MatchString(got) {
		t.Errorf("the version of commit %s is %q", commit, got)
	}
	mainJob(t, program)
	startFromASentence(t, program)
}

// mainJob uses an installed flow as a new user would, from an empty home folder, for each template.
func mainJob(t *testing.T, program string) {
	for _, template := range []string{"minimal", "feature", "team"} {
		dir := t.TempDir()
		env := []string{"HOME=" + t.TempDir(), "USER=sam", "GIT_CONFIG_NOSYSTEM=1", "PATH=" + filepath.Dir(program) + string(os.PathListSeparator) + os.Getenv("PATH")}
		command := func(line string) *exec.Cmd {
			words := strings.Fields(line)
			if words[0] == "flow" {
				words[0] = program
			}
			cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
			cmd.Dir, cmd.Env = dir, env
			return cmd
		}
		do := func(exit int, line string) []byte {
			t.Helper()
			cmd, stderr := command(line), new(strings.Builder)
			cmd.Stderr = stderr
			out, err := cmd.Output()
			if cmd.ProcessState.ExitCode() != exit {
				t.Fatalf("%s: %s: %v, want exit %d\n%s%s", template, line, err, exit, out, stderr)
			}
			return out
		}
		write := func(name, text string) {
			if err := (tree{name: {data: []byte(text)}}).write(dir); err != nil {
				t.Fatal(err)
			}
		}
		const commit = "git -c user.name=sam -c user.email=sam@example.com commit -qm plan"
		do(0, "git init -q")
		do(0, "flow init --template "+template)
		do(0, "flow hook install")
		do(0, "git add .")
		do(0, commit)

		write("new.md", "---\ncheck: git hash-object greeting.txt\n---\n# Say hello\n")
		var proposed struct{ Draft string }
		if err := json.Unmarshal(do(0, "flow propose --as builder -m greet --put steps/greet/STEP.md=new.md --json"), &proposed); err != nil {
			t.Fatal(err)
		}
		do(4, "flow commit --as builder "+proposed.Draft)
		do(0, "flow review --approve --commit "+proposed.Draft)
		if next := string(do(0, "flow next")); !strings.Contains(next, "Say hello") {
			t.Errorf("%s: next is %s", template, next)
		}
		do(0, "flow claim greet")
		do(1, "flow done greet")
		write("greeting.txt", "hello\n")
		do(0, "flow done greet")
		do(0, "flow verify")
		openPage(t, command("flow serve --addr 127.0.0.1:0 --json"))

		write("steps/broken/STEP.md", "---\nneeds: [nothing]\n---\n")
		do(0, "git add .")
		do(1, commit)
	}
}

// startFromASentence takes an installed flow from an empty repository to an accepted result, with a script in place of the agent.
func startFromASentence(t *testing.T, program string) {
	if host.os() == "windows" {
		return // the script needs sh
	}
	home := t.TempDir()
	if err := (tree{"claude": {must(os.ReadFile("../../testdata/claude.sh")), true}}).write(home); err != nil {
		t.Fatal(err)
	}
	session := exec.CommandContext(t.Context(), "sh", "-ec", `git init -q
flow start 'A page' || test $? = 4
flow review --approve --commit "$(flow drafts | tail -n 1 | cut -d ' ' -f 1)"
flow start
git cat-file -e HEAD:page.txt
flow status | grep 'accepted  *R1'`)
	session.Dir = t.TempDir()
	session.Env = []string{"HOME=" + home, "USER=sam", "GIT_CONFIG_NOSYSTEM=1", "PATH=" + home + ":" + filepath.Dir(program) + ":" + os.Getenv("PATH")}
	if out, err := session.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}

// openPage fetches the page, all that it refers to, and its first call.
func openPage(t *testing.T, server *exec.Cmd) {
	said := must(server.StdoutPipe())
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	var serving struct{ URL string }
	if err := json.NewDecoder(said).Decode(&serving); err != nil {
		t.Fatal(err)
	}
	address := must(url.Parse(serving.URL))
	get := func(path string) string {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, must(address.Parse(path)).String(), nil))
		request.Header.Set("Authorization", "Bearer "+address.Query().Get("token"))
		reply := must(http.DefaultClient.Do(request))
		defer reply.Body.Close()
		if reply.StatusCode != http.StatusOK {
			t.Errorf("%s: %s", path, reply.Status)
		}
		return string(must(io.ReadAll(reply.Body)))
	}
	size := 0
	for _, link := range regexp.MustCompile(`(?:src|href)="([^":]+)"`).FindAllStringSubmatch(get("/"), -1) {
		size += len(get(link[1]))
	}
	if plans := get("/api/plans"); size < 100_000 || !json.Valid([]byte(plans)) {
		t.Errorf("the page's files have %d bytes, and its plans are %s", size, plans)
	}
}
