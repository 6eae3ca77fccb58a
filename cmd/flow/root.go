package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
)

func (a *app) run(ctx context.Context, args []string) int {
	root := rootCommand(a, args...)
	root.SetArgs(args)
	root.SetOut(a.stdout)
	cmd, err := root.ExecuteContextC(ctx)
	if _, isOurs := errors.AsType[*flow.Error](err); err != nil && !isOurs {
		a.json = a.json || wantsJSON(args)
	}
	if a.answered.Swap(true) {
		return int(flow.IO)
	}
	return a.finish(a.result, err, cmd.CommandPath())
}

type commandGroup struct {
	title    string
	commands []command
}

type command struct {
	name  string
	build func(*app) *cobra.Command
}

// commandGroups lists the commands in the order of the help.
func commandGroups() []commandGroup {
	return []commandGroup{
		{"Look at the plan:", []command{
			{"status", statusCommand}, {"check", checkCommand}, {"show", showCommand}, {"why", whyCommand},
			{"graph", graphCommand}, {"eval", evalCommand}, {"watch", watchCommand}, {"serve", serveCommand},
		}},
		{"Do the work:", []command{
			{"next", nextCommand}, {"claim", claimCommand}, {"context", contextCommand}, {"release", releaseCommand},
			{"tick", tickCommand}, {"done", doneCommand}, {"verify", verifyCommand},
		}},
		{"Run unattended:", []command{
			{"start", startCommand}, {"run", runCommand}, {"stop", stopCommand}, {"report", reportCommand},
		}},
		{"Change the plan:", []command{
			{"add", addCommand}, {"set", setCommand}, {"rename", renameCommand}, {"remove", removeCommand},
			{"propose", proposeCommand}, {"archive", archiveCommand},
		}},
		{"Review and commit drafts:", []command{
			{"drafts", draftsCommand}, {"diff", diffCommand}, {"review", reviewCommand}, {"commit", commitCommand},
			{"rebase", rebaseCommand}, {"discard", discardCommand},
		}},
		{"Remember:", []command{
			{"note", noteCommand}, {"entries", entriesCommand}, {"retract", retractCommand}, {"restore", restoreCommand},
			{"ask", askCommand}, {"answer", answerCommand}, {"vote", voteCommand}, {"say", sayCommand},
			{"compact", compactCommand},
		}},
		{"History:", []command{
			{"log", logCommand}, {"undo", undoCommand}, {"revert", revertCommand}, {"confirm", confirmCommand},
		}},
		{"Set up:", []command{
			{"init", initCommand}, {"import", importCommand}, {"export", exportCommand}, {"setup", setupCommand},
			{"hook", hookCommand}, {"mcp", mcpCommand}, {"lsp", lspCommand}, {"doctor", doctorCommand},
		}},
	}
}

// onlyNeeded returns what a command line asks for if it needs no other command, and otherwise "".
// Building them all is a twentieth of the start, which every call of a hook pays.
func onlyNeeded(args []string) string {
	if slices.Equal(args, []string{"--version"}) {
		return args[0]
	}
	for _, group := range commandGroups() {
		if len(args) > 0 && slices.ContainsFunc(group.commands, func(c command) bool { return c.name == args[0] }) {
			return args[0]
		}
	}
	return ""
}

// rootCommand has the commands that args need. Without args it has them all.
func rootCommand(a *app, args ...string) *cobra.Command {
	var showVersion bool
	root := &cobra.Command{
		Use:   "flow",
		Short: "Keep the plan of a long job in Markdown, and share it safely with coding agents",
		Long: `flow keeps the plan of a long job in Markdown files. A person edits them in any editor.
An agent's write is a draft: validated, reviewed, validated again and committed
atomically, or rejected as stale. A step is done when its check has passed.

Exit codes: 0 fine; 1 invalid plan or draft, or a failed check; 2 usage, or no such
plan, step or draft; 3 stale, conflict or already claimed; 4 approval missing, or
not allowed; 5 I/O.`,
		Example: `  flow init
  flow add search --check 'go test ./search/...'
  flow next
  flow done search`,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !showVersion {
				return cmd.Help()
			}
			a.result = &view{map[string]string{"version": version()}, func(p *terminal.Printer) { p.Line("flow %s", version()) }}
			return nil
		},
	}
	root.Flags().BoolVar(&showVersion, "version", false, "print the version")
	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "dir", "C", "", "look for the plan from this `folder` (default: $FLOW_PLAN, or the working folder)")
	flags.StringVar(&a.as, "as", "", "act as the agent with this `name` (default: $FLOW_AGENT, or detected)")
	flags.BoolVar(&a.json, "json", false, "print one JSON object, on failure too")
	_ = root.MarkPersistentFlagDirname("dir") // the flag exists

	only := onlyNeeded(args)
	for _, group := range commandGroups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, c := range group.commands {
			if only == "" || only == c.name {
				cmd := c.build(a)
				cmd.GroupID = group.title
				root.AddCommand(cmd)
			}
		}
	}
	root.SetHelpCommandGroupID("Set up:")
	root.SetCompletionCommandGroupID("Set up:")
	return root
}

func init() { cobra.EnableCommandSorting = false }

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
