package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var record = flag.String("record", "", "record what the program offers as the promises of this `release`")

// A surface holds what a caller can rely on, as facts about subjects: commands, tools, and the calls of the tour.
type surface map[string][]string

// required marks a fact that is asked of the caller. Such a fact may go, but may not come.
const required = "required:"

func TestCompatibleProgram(t *testing.T) {
	t.Parallel()
	now := surface{}
	root := rootCommand(newApp(nil, io.Discard, io.Discard, func(string) string { return "" }))
	root.InitDefaultCompletionCmd()
	now.addCommand(root)
	now.addTour(t)
	if *record != "" {
		if err := os.WriteFile("testdata/releases/"+*record+".program", []byte(now.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	files, _ := filepath.Glob("testdata/releases/*.program")
	if len(files) == 0 {
		t.Fatal("no release is recorded")
	}
	for _, file := range files {
		released, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, change := range now.breaks(string(released)) {
			t.Errorf("since %s: %s", filepath.Base(file), change)
		}
	}
}

func TestOnlyAdditionsKeepAProgramCompatible(t *testing.T) {
	released := surface{"call": {"exit=0", "id:string", required + "id"}}.String()
	for _, c := range []struct {
		now  surface
		want string
	}{
		{surface{"call": {"exit=0", "id:string", "more:bool"}, "other": {required + "id"}}, ""},
		{surface{"other": {"exit=0", "id:string"}}, "call is gone"},
		{surface{"call": {"exit=1", "id:string"}}, "call no longer has exit=0"},
		{surface{"call": {"exit=0", "id:number"}}, "call no longer has id:string"},
		{surface{"call": {"exit=0", "id:string", required + "more"}}, "call now has required:more"},
	} {
		if got := strings.Join(c.now.breaks(released), "\n"); got != c.want {
			t.Errorf("%v: got %q, want %q", c.now, got, c.want)
		}
	}
}

// String gives one line for each subject, with a tab before its facts.
func (s surface) String() string {
	var text strings.Builder
	for _, subject := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintf(&text, "%s\t%s\n", subject, strings.Join(slices.Compact(slices.Sorted(slices.Values(s[subject]))), " "))
	}
	return text.String()
}

func (s surface) breaks(released string) (changes []string) {
	for line := range strings.Lines(released) {
		subject, list, _ := strings.Cut(line, "\t")
		before, now := strings.Fields(list), s[subject]
		if now == nil {
			changes = append(changes, subject+" is gone")
			continue
		}
		for _, fact := range before {
			if !strings.HasPrefix(fact, required) && !slices.Contains(now, fact) {
				changes = append(changes, subject+" no longer has "+fact)
			}
		}
		for _, fact := range now {
			if strings.HasPrefix(fact, required) && !slices.Contains(before, fact) {
				changes = append(changes, subject+" now has "+fact)
			}
		}
	}
	return changes
}

func (s surface) add(subject, format string, args ...any) {
	s[subject] = append(s[subject], fmt.Sprintf(format, args...))
}

func (s surface) addCommand(cmd *cobra.Command) {
	subject := "command " + cmd.CommandPath()
	for count := range 5 {
		if cmd.ValidateArgs(make([]string, count)) == nil {
			s.add(subject, "arguments=%d", count)
		}
	}
	for _, alias := range cmd.Aliases {
		s.add(subject, "alias=%s", alias)
	}
	addFlag := func(f *pflag.Flag) {
		s.add(subject, "--%s:%s=%s", f.Name, f.Value.Type(), f.DefValue)
		if f.Shorthand != "" {
			s.add(subject, "-%s=--%s", f.Shorthand, f.Name)
		}
		if f.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			s.add(subject, required+"--%s", f.Name)
		}
	}
	cmd.LocalFlags().VisitAll(addFlag)
	cmd.InheritedFlags().VisitAll(addFlag)
	for _, sub := range cmd.Commands() {
		s.addCommand(sub)
	}
}

// A parameter is the part of a tool's JSON schema that says which calls it accepts.
type parameter struct {
	Type           string
	Enum, Required []string
	Items          *parameter
	Properties     map[string]*parameter
}

func (s surface) addParameter(subject, path string, p *parameter) {
	s.add(subject, "%s:%s", path, p.Type)
	if p.Enum != nil {
		s.add(subject, "%s%s=listed", required, path)
	}
	for _, value := range p.Enum {
		s.add(subject, "%s=%s", path, value)
	}
	for _, name := range p.Required {
		s.add(subject, "%s%s.%s", required, path, name)
	}
	if p.Items != nil {
		s.addParameter(subject, path+"[]", p.Items)
	}
	for name, inner := range p.Properties {
		s.addParameter(subject, path+"."+name, inner)
	}
}

func (s surface) addTools(c mcpClient) {
	for tool, err := range c.Tools(c.Context(), nil) {
		var input parameter
		if err != nil || json.Unmarshal([]byte(follow(tool.InputSchema, nil)), &input) != nil {
			c.Fatalf("the tools cannot be listed: %v", err)
		}
		s.addParameter("tool "+tool.Name, "", &input)
	}
	for prompt, err := range c.Prompts(c.Context(), nil) {
		if err != nil {
			c.Fatal(err)
		}
		for _, argument := range prompt.Arguments {
			s.add("prompt "+prompt.Name, "%s", argument.Name)
		}
	}
	for template, err := range c.ResourceTemplates(c.Context(), nil) {
		if err != nil {
			c.Fatal(err)
		}
		s.add("resource "+template.Name, "%s", template.URITemplate)
	}
}

// addFields adds the path and the type of every field, and the values that programs act on.
func (s surface) addFields(subject, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			s.addFields(subject, path+"."+name, inner)
		}
	case []any:
		s.add(subject, "%s:list", path)
		for _, inner := range value {
			s.addFields(subject, path+"[]", inner)
		}
	case string:
		if slices.Contains([]string{".code", ".state", ".class", ".severity"}, filepath.Ext(path)) {
			s.add(subject, "%s=%s", path, value)
		} else {
			s.add(subject, "%s:string", path)
		}
	case float64:
		s.add(subject, "%s:number", path)
	case bool:
		s.add(subject, "%s:bool", path)
	case nil:
		s.add(subject, "%s:null", path)
	}
}
