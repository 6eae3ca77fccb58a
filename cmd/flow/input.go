package main

import (
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// takes accepts from least to most arguments; most is -1 for any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		hint := phrase.Of("usage: %s", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		switch {
		case len(args) < least:
			return usage(hint, "%s needs %s, and got %d", cmd.Name(), phrase.Count(least, "argument"), len(args))
		case most >= 0 && len(args) > most:
			return usage(phrase.Of("%s; put text with spaces in quotes", hint), "%s does not take the argument %q", cmd.Name(), args[most])
		}
		return nil
	}
}

// takesText explains the error that a text gets if it opens with a dash, as a list or front matter does.
func takesText(cmd *cobra.Command) *cobra.Command {
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return flow.NewError(flow.Usage, "usage", phrase.Of("a text that starts with a dash goes last, after --; %s", helpHint(cmd.CommandPath())),
			"%s", headline(err.Error()))
	})
	return cmd
}

func usage(hint phrase.Text, template string, values ...any) error {
	return flow.NewError(flow.Usage, "usage", hint, template, values...)
}

// readInput reads a file, or standard input for "-".
func (a *app) readInput(name string) ([]byte, error) {
	// A patch may hold several files, each as large as the limit.
	const most = 8 * plan.MaxFileSize
	from := a.stdin
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return nil, usage("name a file that can be read, or - for standard input", "%v", err)
		}
		defer f.Close()
		from = f
	} else if a.readText {
		return nil, usage("put the other text in a file", "standard input can be read only once")
	}
	a.readText = a.readText || name == "-"
	data, err := io.ReadAll(io.LimitReader(from, most+1))
	switch {
	case err != nil:
		return nil, usage("name a file that can be read, or - for standard input", "%v", err)
	case len(data) > most:
		return nil, flow.NewError(flow.Invalid, "too-large", "keep large text in a file outside the plan, and link to it", "%s is far larger than the limit of 16 MiB for a plan file", name)
	}
	return data, nil
}

// textArg returns an argument, or for "-" standard input without its final line end.
func (a *app) textArg(arg string) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	data, err := a.readInput(arg)
	return strings.TrimSuffix(strings.TrimSuffix(string(data), "\n"), "\r"), err
}

func labelFlag(cmd *cobra.Command, labels *[]string) {
	cmd.Flags().StringSliceVar(labels, "label", nil, "only steps with this `label`; if repeated, with all of them")
}
