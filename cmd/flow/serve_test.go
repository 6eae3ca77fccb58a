package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// A served is a running `flow serve`. What the page does with it is tested in a browser, in internal/web/ui/test.
type served struct {
	*rig
	host, token string
}

func serve(t *testing.T, env ...string) *served {
	r := newRig(t, sample.Files{
		"WORKFLOW.md": "# Plan\n", "GOAL.md": "- R1: one\n", "notes.md": "not of the plan\n",
		"steps/a/STEP.md": "---\nserves: [R1]\ncheck: echo checked >ran\n---\n# A\n", "steps/b/STEP.md": "# B\n",
	})
	r.commitToGit()
	return r.serve(env...)
}

func (r *rig) serve(env ...string) *served {
	cmd := r.command("flow", "serve", "--json", "--addr", "localhost:0")
	cmd.Env = append(cmd.Env, env...)
	pipe, err := cmd.StdoutPipe()
	r.check(err)
	r.check(cmd.Start())
	r.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(pipe).ReadBytes('\n')
	r.check(err)
	var printed struct{ URL string }
	r.check(json.Unmarshal(line, &printed))
	address, err := url.Parse(printed.URL)
	r.check(err)
	return &served{r, address.Host, address.Query().Get("token")}
}

// request sends the token, unless headers (names and values in turn) replace it.
func (s *served) request(route, body string, headers ...string) *http.Response {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.host+path, strings.NewReader(body))
	s.check(err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	s.check(err)
	return response
}

// want makes a request, and checks the reply.
func (s *served) want(status int, says, route, body string, headers ...string) (http.Header, string) {
	s.t.Helper()
	response := s.request(route, body, headers...)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	s.check(err)
	if response.StatusCode != status || !strings.Contains(string(reply), says) {
		s.t.Errorf("%s %s %q: got %d %.500s, want %d with %q", route, body, headers, response.StatusCode, reply, status, says)
	}
	return response.Header, string(reply)
}

func TestServeAnswersOnlyItsOwnPageWithTheToken(t *testing.T) {
	s := serve(t)
	if !strings.HasPrefix(s.host, "127.0.0.1:") || len(s.token) < 26 || s.token == serve(t).token {
		t.Errorf("listens on %s with the token %q", s.host, s.token)
	}
	for _, route := range []string{"GET /api/plans", "GET /api/events", "POST /api/graph", "POST /api/confirm", "GET /api/unknown", "GET /api/plans?token=" + s.token} {
		s.want(401, "no-token", route, "", "Authorization", "")
		s.want(401, "no-token", route, "", "Authorization", "Bearer "+s.token[1:])
	}
	for _, route := range []string{"GET /", "GET /api/plans"} {
		for _, host := range []string{"blog.invalid", "localhost.blog.invalid:80", "127.0.0.1.blog.invalid"} {
			s.want(403, "foreign-host", route, "", "Host", host)
		}
		for _, origin := range []string{"http://blog.invalid", "null", "http://127.0.0.1:1"} {
			s.want(403, "foreign-origin", route, "", "Origin", origin)
		}
		s.want(200, "", route, "", "Origin", "http://"+s.host)
	}
	header, page := s.want(200, "app.js", "GET /", "", "Authorization", "")
	if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || strings.Contains(page, s.token) {
		t.Errorf("the policy is %q, and the page %s", policy, page)
	}
	s.try(2, "serve", "--addr", "blog.invalid:0")
	s.try(2, "serve", "--addr", "127.0.0.1")
	s.try(5, "serve", "--addr", s.host)
}

func TestServeGivesOnlyPlanFilesAndLogsAndRunsNothing(t *testing.T) {
	s := serve(t)
	s.want(200, `"id":"a"`, "POST /api/graph", `{"outputs": {"a": true, "gone": 1}}`)
	s.want(200, "echo checked", "POST /api/document", `{"path": "steps/a/STEP.md"}`)
	if s.read("ran") != "" {
		t.Error("looking ran a check")
	}
	s.flow("done", "a")
	logs, _ := filepath.Glob(filepath.Join(s.dir, ".flow/logs/*.log"))
	s.want(200, "echo checked", "GET /api/log?path=.flow/logs/"+filepath.Base(logs[0]), "")
	_ = os.Symlink(filepath.Join(s.dir, "notes.md"), filepath.Join(s.dir, ".flow/logs/link.log")) // Windows may not allow it
	const kept = ".flow/run/evidence/turn/"
	s.write(sample.Files{kept + "page.svg": `<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><script>1</script></svg>`})
	if header, _ := s.want(200, "<script>", "GET /api/kept?path="+kept+"page.svg", ""); header.Get("Content-Type") != "text/plain; charset=utf-8" {
		t.Errorf("a worker's SVG is served as %s", header.Get("Content-Type"))
	}
	_ = os.Symlink(filepath.Join(s.dir, "notes.md"), filepath.Join(s.dir, kept, "link.png"))
	_ = os.Symlink(s.dir, filepath.Join(s.dir, kept, "up"))
	for _, path := range []string{"notes.md", kept + "../../../../notes.md", kept + "link.png", kept + "up/notes.md", kept} {
		s.want(400, "no-log", "GET /api/kept?path="+url.QueryEscape(path), "")
		s.want(400, "no-log", "GET /api/transcript?path="+url.QueryEscape(path), "")
	}
	for _, path := range []string{"notes.md", ".git/config", ".flow/logs/../../notes.md", ".flow/logs/link.log", filepath.ToSlash(s.dir) + "/notes.md"} {
		s.want(400, "no-file", "POST /api/document", `{"path": "`+path+`"}`)
		s.want(400, "no-file", "POST /api/improve", `{"path": "`+path+`"}`)
		s.want(400, "no-log", "GET /api/log?path="+url.QueryEscape(path), "")
		s.want(400, "bad-path", "POST /api/drafts", `{"message": "m", "edits": [{"op": "write", "path": "`+path+`", "text": "x"}]}`)
	}
	s.want(404, "", "GET /notes.md", "")
	s.want(400, "no-plan", "POST /api/graph?plan=steps", "")
	s.want(400, "cannot be read", "POST /api/graph", `{"edits": 1}`)
}

func TestServeRefusesAClickOnWhatHasChangedSince(t *testing.T) {
	s := serve(t)
	first := s.flow("status").Revision
	s.write(sample.Files{"GOAL.md": "- R1: less\n"})
	s.want(409, "stale", "POST /api/confirm", `{"seen": "`+first+`"}`)
	s.want(409, "stale", "POST /api/revert", `{"seen": "`+first+`", "revision": "`+first+`"}`)
	draft, _ := s.try(4, "add", "c", "--as", "builder")
	s.want(400, "which version", "POST /api/drafts/"+draft.Draft+"/approve", `{}`)
	s.want(409, "amended", "POST /api/drafts/"+draft.Draft+"/approve", `{"seen": "0000"}`)
}

func TestOnlyAPersonWhoReadADraftOverrulesItsRejection(t *testing.T) {
	s := serve(t)
	draft, _ := s.try(4, "add", "c", "--as", "builder")
	route := "POST /api/drafts/" + draft.Draft + "/commit"
	overrule := `{"overrule": "` + draft.Digest + `"}`
	s.want(403, "approval-required", route, overrule) // it approves nothing that was not rejected
	s.flow("review", draft.Draft, "--reject", "-m", "no", "--as", "critic")
	s.want(403, "rejected", route, `{}`)
	s.want(409, "amended", route, `{"overrule": "0000"}`)
	s.rig.serve("FLOW_AGENT=other").want(403, "rejected", route, overrule)
	s.want(200, "committed", route, overrule)
}

func TestServeConfirmsOnlyTheHandEditsThatWereShown(t *testing.T) {
	s := serve(t)
	s.write(sample.Files{"IMPLEMENTATION.md": "---\nprotect: [notes.md]\n---\n"})
	s.flow("confirm")
	shown := func(says string) string {
		var inbox struct{ Result struct{ Digest string } }
		_, reply := s.want(200, says, "GET /api/inbox", "")
		s.check(json.Unmarshal([]byte(reply), &inbox))
		return `{"seen": "` + inbox.Result.Digest + `"}`
	}
	s.write(sample.Files{"GOAL.md": "- R1: less\n"})
	// A protected file is no part of the plan's revision.
	for _, unseen := range []sample.Files{{"notes.md": "weakened\n"}, {"notes.md": "gutted\n"}, {"GOAL.md": "- R1: least\n"}} {
		seen := shown("R1")
		s.write(unseen)
		s.want(409, "stale", "POST /api/confirm", seen)
		s.want(409, "stale", "POST /api/confirm", `{"seen": "`+s.flow("status").Revision+`"}`)
	}
	seen := shown("notes.md is changed")
	s.flow("add", "c")
	s.want(200, "notes.md is changed", "POST /api/confirm", seen)
	shown(`"unconfirmed":[]`)

	// A half-typed file asks for nothing by itself, but is listed with whatever it would be confirmed with.
	s.write(sample.Files{"steps/a/STEP.md": "---\ncheck: [echo\n---\n# A\n"})
	shown(`"unconfirmed":[]`)
	s.write(sample.Files{"notes.md": "again\n"})
	shown("a loses its check")
}

func TestAServerThatAnAgentStartedActsAsThatAgent(t *testing.T) {
	s := serve(t, "CLAUDECODE=1")
	s.want(200, `"agent":true`, "GET /api/plans", "")
	s.want(403, "needs-person", "POST /api/confirm", `{"seen": "`+s.flow("status").Revision+`"}`)
	s.want(403, "needs-person", "POST /api/answer", `{"entry": "E-1", "text": "yes"}`)
	s.want(200, `"state":"pending"`, "POST /api/drafts", `{"message": "m", "edits": [{"op": "remove", "step": "a"}]}`)
	s.want(403, "approval-required", "POST /api/drafts/"+s.flow("drafts").Drafts[0].Draft+"/commit", `{}`)
}
