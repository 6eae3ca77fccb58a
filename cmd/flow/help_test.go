package main

import (
	"io"
	"strings"
	"testing"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range rootCommand(newApp(nil, io.Discard, io.Discard, func(string) string { return "" })).Commands() {
		if cmd.Hidden {
			continue
		}
		if cmd.Short == "" || cmd.GroupID == "" || !strings.Contains(cmd.Example, "flow "+cmd.Name()) {
			t.Errorf("%s lacks a summary, a group or an example", cmd.Name())
		}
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
