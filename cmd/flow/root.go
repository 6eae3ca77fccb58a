package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func (a *app) run(ctx context.Context, args []string) int {
	root := rootCommand(a, args...)
	allowHelpAll(root)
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

// commandGroups lists the commands in the order of `flow --help --all`.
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
		{"Notes, decisions and questions:", []command{
			{"note", noteCommand}, {"entries", entriesCommand}, {"retract", retractCommand}, {"restore", restoreCommand},
			{"ask", askCommand}, {"answer", answerCommand}, {"vote", voteCommand}, {"say", sayCommand},
			{"compact", compactCommand},
		}},
		{"Look back, and undo:", []command{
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
		Long:  about + "\n\n" + exitCodes,
		Example: `  flow start 'A page where visitors can search my posts'
  flow status
  flow report --since last`,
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
	flags.StringVarP(&a.dir, "dir", "C", "", "look for the plan in `folder` (default: $FLOW_PLAN, or here)")
	flags.StringVar(&a.as, "as", "", "act as the agent `name` (default: $FLOW_AGENT, or detected)")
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
	leadWithEverydayCommands(root, a.out)
	return root
}

func init() { cobra.EnableCommandSorting = false }
