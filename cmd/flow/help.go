package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
)

const about = `flow keeps the plan of a long job in Markdown files, and has coding agents work
through it. A step with a check is done only when that check has passed.`

const exitCodes = `Exit codes: 0 success; 1 the plan or draft is invalid, or a check failed;
2 wrong usage, or no such plan, step or draft; 3 a stale draft, a conflict, or a
step that someone else has claimed; 4 an approval or a person is needed, or the
caller is not allowed; 5 the disk or git failed, or flow was interrupted.`

// leadWithEverydayCommands makes flow's own help one screen, unless --all is given.
func leadWithEverydayCommands(root *cobra.Command, p *terminal.Printer) {
	all := root.Flags().Bool("all", false, "list every command in the help")
	fullHelp := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmd != root || *all {
			fullHelp(cmd, args)
		} else {
			printShortHelp(p, root)
		}
	})
}

// allowHelpAll makes `flow help --all` work as `flow --help --all` does.
func allowHelpAll(root *cobra.Command) {
	if root.InitDefaultHelpCmd(); root.HasSubCommands() {
		subcommand(root, "help").Flags().AddFlag(root.Flags().Lookup("all"))
	}
}

func printShortHelp(p *terminal.Printer, root *cobra.Command) {
	p.Block("", about)
	for _, group := range []struct {
		title string
		names []string
	}{
		{"Begin:", []string{"start", "import", "init", "setup"}},
		{"Get the work done:", []string{"add", "done", "run", "stop"}},
		{"Follow it:", []string{"status", "report", "review", "serve"}},
	} {
		p.Line("\n%s", terminal.Bold.Of(group.title))
		for _, name := range group.names {
			p.Line("  %s%s", terminal.Pad(name, len("import")), subcommand(root, name).Short)
		}
	}
	p.Line("\n%s", `"flow COMMAND --help" explains a command, with examples.`)
	p.Line("%s", `"flow --help --all" lists every command, the common flags and the exit codes.`)
}

func subcommand(parent *cobra.Command, name string) *cobra.Command {
	commands := parent.Commands()
	return commands[slices.IndexFunc(commands, func(c *cobra.Command) bool { return c.Name() == name })]
}
