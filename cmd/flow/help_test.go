package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestEveryCommandHasAnExampleAndIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range rootCommand(newApp(nil, io.Discard, io.Discard, func(string) string { return "" })).Commands() {
		if cmd.Hidden {
			continue
		}
		if cmd.Short == "" || cmd.GroupID == "" || !strings.Contains(cmd.Example, "flow "+cmd.Name()) {
			t.Errorf("%s lacks a summary, a group or an example", cmd.Name())
		}
		_, row, _ := strings.Cut(string(manual), "\n| `"+cmd.Name())
		if row, _, _ = strings.Cut(row, "\n"); row == "" {
			t.Errorf("docs/commands.md has no row for %s", cmd.Name())
		}
		cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && !strings.Contains(row, "--"+flag.Name) && (flag.Shorthand == "" || !strings.Contains(row, "-"+flag.Shorthand+" ")) {
				t.Errorf("docs/commands.md does not give %s --%s", cmd.Name(), flag.Name)
			}
		})
	}
}

func TestEveryCommandIsListedUnderItsOwnName(t *testing.T) {
	a := newApp(nil, io.Discard, io.Discard, func(string) string { return "" })
	for _, group := range commandGroups() {
		for _, c := range group.commands {
			if name := c.build(a).Name(); name != c.name {
				t.Errorf("%s is listed as %s", name, c.name)
			}
		}
	}
}
