package main

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/flow/flow/cmd/flow/internal/templates"
	"github.com/flow/flow/flow/phrase"
)

// With -v, this lists every template.
func TestTemplatesAreConstantAndSuggestRealCommands(t *testing.T) {
	t.Parallel()
	all, err := templates.List()
	if err != nil || len(all) < 500 {
		t.Fatalf("found %d templates: %v", len(all), err)
	}
	root := rootCommand(newApp(nil, io.Discard, io.Discard, func(string) string { return "" }))
	for _, template := range all {
		if testing.Verbose() {
			t.Logf("%q", template.Text)
		}
		for _, mistake := range mistakesIn(template, root) {
			t.Errorf("%s: %s: %q", template.At, mistake, template.Text)
		}
	}
}

func TestMistakesInTemplatesAreFound(t *testing.T) {
	root := rootCommand(newApp(nil, io.Discard, io.Discard, func(string) string { return "" }))
	for text, want := range map[string]string{
		"":                                "is computed",
		"run `flow done %s`":              "plain text",
		"give it: flow done %s":           "plain text",
		"leave out --output":              "plain text",
		"it costs %.2f":                   "verb",
		"run `{flow finish %s}`":          "no command",
		"run `{flow hook add}`":           "no command",
		"run `{flow done %s --update}`":   "no flag --update",
		"give {--colour}":                 "no flag --colour",
		"run `{flow verify --update %s}`": "takes no value",
	} {
		if got := strings.Join(mistakesIn(templates.Template{Text: text}, root), "; "); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

var (
	supportedVerb = regexp.MustCompile(`%%|%(\[[1-9]\])?[sdvq]`)
	otherProgram  = regexp.MustCompile("`git [^`]*`")
	plainCommand  = regexp.MustCompile("`flow [^`]+`|\\B--[a-z]|: flow (\\w+)")
)

func mistakesIn(template templates.Template, root *cobra.Command) (mistakes []string) {
	if template.Text == "" {
		return []string{"this text is computed; give fault.New or flow.NewError constants, and use phrase.Of for the values of a hint"}
	}
	if strings.Contains(supportedVerb.ReplaceAllString(template.Text, ""), "%") {
		mistakes = append(mistakes, "it has a verb other than %s, %d, %v and %q")
	}
	prose := template.Example("x").Render(func(phrase.Action) string { return "…" })
	for _, match := range plainCommand.FindAllStringSubmatch(otherProgram.ReplaceAllString(prose, ""), -1) {
		if _, _, err := root.Find([]string{match[1]}); match[1] == "" || err == nil {
			mistakes = append(mistakes, "a command or a flag is in plain text; put it in {braces}")
		}
	}
	for _, action := range template.Actions("x") {
		if action.Flags["--help"] == nil { // every command has it
			mistakes = append(mistakes, mistakesInAction(action, root)...)
		}
	}
	return mistakes
}

func mistakesInAction(action phrase.Action, root *cobra.Command) (mistakes []string) {
	commands := root.Commands()
	if action.Command != "" {
		cmd, rest, err := root.Find(append([]string{action.Command}, action.Args...))
		if err != nil || len(rest) > 0 && cmd.HasSubCommands() && !strings.Contains(cmd.Use, rest[0]) && rest[0] != strings.ToUpper(rest[0]) {
			return []string{"there is no command " + action.Line}
		}
		commands = []*cobra.Command{cmd}
	} else {
		for _, cmd := range commands {
			commands = slices.Concat(commands, cmd.Commands())
		}
	}
	for name, values := range action.Flags {
		switch flag := findFlag(commands, name); {
		case flag == nil:
			mistakes = append(mistakes, "there is no flag "+name)
		case flag.NoOptDefVal != "" && len(values) > 0:
			mistakes = append(mistakes, name+" takes no value; put the arguments before it")
		}
	}
	return mistakes
}

func findFlag(commands []*cobra.Command, name string) (found *pflag.Flag) {
	for _, cmd := range commands {
		for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
			flags.VisitAll(func(flag *pflag.Flag) {
				if name == "--"+flag.Name || name == "-"+flag.Shorthand {
					found = flag
				}
			})
		}
	}
	return found
}
