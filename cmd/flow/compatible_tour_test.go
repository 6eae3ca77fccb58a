package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

// addTour makes the calls in testdata/releases/tour, whose head explains them, and adds what each one answers.
func (s surface) addTour(t *testing.T) {
	tour, err := txtar.ParseFile("testdata/releases/tour")
	if err != nil {
		t.Fatal(err)
	}
	files := sample.Files{}
	for _, file := range tour.Files {
		files[file.Name] = string(file.Data)
	}
	r := newRig(t, files)
	r.commitToGit()
	page, agent := r.serve(), mcpProject{t, r.dir, r.command("flow").Env}.connect("builder")
	s.addTools(agent)

	latest, calls := map[string]string{}, 0
	for line := range strings.Lines(string(tour.Comment)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		calls++
		subject := fmt.Sprintf("call %03d %s", calls, line)
		kind, rest, _ := strings.Cut(os.Expand(line, func(name string) string { return latest[name] }), " ")
		target, body, _ := strings.Cut(rest, " ")
		var reply []byte
		switch kind {
		case "write":
			r.write(sample.Files{target: body + "\n"})
			continue
		case "flow":
			cmd := r.command("flow", append(strings.Fields(rest), "--json")...)
			cmd.Stdin = strings.NewReader(files["stdin"])
			reply, _ = cmd.Output()
			s.add(subject, "exit=%d", cmd.ProcessState.ExitCode())
		case "mcp":
			reply = []byte(agent.try(target, body).text)
		default:
			response := page.request(kind+" "+target, body)
			mediaType, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
			s.add(subject, "status=%d", response.StatusCode)
			if s.add(subject, "type=%s", mediaType); mediaType == "application/json" {
				reply, err = io.ReadAll(response.Body)
				r.check(err)
			}
			r.check(response.Body.Close())
		}
		var value any
		if len(reply) > 0 {
			r.check(json.Unmarshal(reply, &value))
			s.addFields(subject, "", value)
		}
		for _, name := range []string{"draft", "digest", "entry", "id", "revision", "log"} {
			for _, path := range [][]string{{name}, {"result", name}, {"entries", "0", name}} {
				if found := follow(value, path); found != "<missing>" && found != "" {
					latest[name] = found
				}
			}
		}
	}
}
