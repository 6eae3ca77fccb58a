package main

import (
	"io"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/terminal"
)

func printedBy(t *testing.T, line string, more ...string) string {
	t.Helper()
	var out strings.Builder
	if exit := newApp(nil, &out, &out, func(string) string { return "" }).run(t.Context(), append(strings.Fields(line), more...)); exit != 0 {
		t.Fatalf("flow %s exited with %d: %s", line, exit, &out)
	}
	return out.String()
}

func mustFit80Columns(t *testing.T, text string) {
	t.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		if terminal.Width(line) > 80 {
			t.Errorf("this is wider than 80 columns: %s", line)
		}
	}
}

func TestHelpIsOneScreenOfEverydayCommands(t *testing.T) {
	help := printedBy(t, "--help")
	// The prompt takes the last of 24 lines.
	if mustFit80Columns(t, help); strings.Count(help, "\n") > 23 || !strings.Contains(help, "\n  start ") || strings.Contains(help, "\n  rebase ") || !strings.Contains(help, "flow --help --all") {
		t.Errorf("the help is:\n%s", help)
	}
	for _, line := range []string{"", "-h", "help"} {
		if other := printedBy(t, line); other != help {
			t.Errorf("flow %s prints:\n%s", line, other)
		}
	}
}

func TestEveryCommandIsOneFlagAwayAndExplainsItself(t *testing.T) {
	all, offered := printedBy(t, "--help --all"), "\n"+printedBy(t, "__complete", "")
	for _, line := range []string{"--all --help", "help --all"} {
		if other := printedBy(t, line); other != all {
			t.Errorf("flow %s prints:\n%s", line, other)
		}
	}
	mustFit80Columns(t, all)
	for _, group := range commandGroups() {
		for _, c := range group.commands {
			cmd := c.build(newApp(nil, io.Discard, io.Discard, func(string) string { return "" }))
			if !strings.Contains(all, "\n  "+c.name+" ") || !strings.Contains(offered, "\n"+c.name+"\t") {
				t.Errorf("%s is missing from the full help, or from completion", c.name)
			}
			if mustFit80Columns(t, cmd.Long+"\n"+cmd.Example); cmd.Long == "" || !strings.HasPrefix(printedBy(t, c.name+" --help"), cmd.Long) {
				t.Errorf("the help of %s does not explain it", c.name)
			}
		}
	}
}
