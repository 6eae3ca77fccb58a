package main

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/hooks"
	"github.com/flow/flow/cmd/flow/internal/setup"
	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
)

func setupCommand(a *app) *cobra.Command {
	var opts setup.Options
	var record bool
	cmd := &cobra.Command{
		Use:   "setup " + strings.Join(setup.Agents(), "|"),
		Short: "Set up the coding agent that you work beside",
		Long: `Teach a coding agent to work from this project's plan. It gets flow's MCP server
and skills, a section in its instruction file, and hooks that stop it from
editing the plan directly. git gets flow's pre-commit hook, and the plan gets a
reviewer for the agent's drafts. If there is no plan yet, run "flow init" or
"flow import" first.

It writes only in the project, and keeps what the files already hold. Commit the
result. Running it again changes nothing, and --undo takes it all out.`,
		Example: `  flow setup claude --dry-run
  flow setup claude
  flow setup codex --record-prompts
  flow setup claude --undo`,
		Args:              takes(1, 1),
		ValidArgsFunction: oneOf(setup.Agents()...),
	}
	cmd.RunE = a.do(func(ctx context.Context, args []string) (*view, error) {
		if opts.Agent = args[0]; !slices.Contains(setup.Agents(), opts.Agent) {
			return nil, usage(phrase.Of("use one of %s", strings.Join(setup.Agents(), ", ")), "flow cannot set up %q", opts.Agent)
		}
		if cmd.Flags().Changed("record-prompts") {
			if opts.RecordPrompts = &record; opts.Undo {
				return nil, usage("{--undo} stops the recording too; {--record-prompts}=false stops only that", "{--undo} and {--record-prompts} do not go together")
			}
		}
		p, err := a.open()
		if err != nil {
			return nil, err
		}
		opts.Program, _ = os.Executable() // without it, git's hook looks only on the PATH
		result, err := setup.Run(ctx, p, a.actor(), opts)
		if _, missing := exec.LookPath("flow"); missing != nil && result != nil && !opts.Undo {
			result.Notes = append(result.Notes, "flow is not on the PATH, where the agent will look for it; add its folder to the PATH")
		}
		return show(result, func(p *terminal.Printer, r *setup.Result) {
			if printSetup(p, r); err == nil && !opts.Undo && !opts.DryRun && len(r.Changes) > 0 {
				p.Line("Commit these files, so that every clone has them.")
				p.Line(nextIsStart)
			}
		}), err
	})
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show what would change, and write nothing")
	cmd.Flags().BoolVar(&opts.Undo, "undo", false, "take out what was added for this agent (a person only)")
	cmd.Flags().BoolVar(&record, "record-prompts", false, "copy each prompt that you send into VOICE.md, which is committed")
	cmd.AddCommand(setupHookCommand(a))
	return cmd
}

func printSetup(p *terminal.Printer, r *setup.Result) {
	for _, c := range r.Changes {
		verb := strings.TrimSuffix(c.Action, "e") + "ed"
		if r.DryRun {
			verb = "would " + c.Action
		}
		p.Line("%s %s", verb, terminal.Bold.Of(c.Path))
		if at := strings.Index(c.Diff, "\n@@"); at >= 0 && !c.Own && (r.DryRun || c.Action == "update" || c.Action == "propose") {
			p.Diff(c.Diff[at+1:])
		}
	}
	hook := r.Hook != nil && r.Hook.Changed
	switch {
	case hook && !r.DryRun:
		printHook(p, r.Hook)
	case hook && r.Hook.Installed:
		p.Line("would install %s", r.Hook.Path)
	case hook:
		p.Line("would remove flow's hook from %s", r.Hook.Path)
	case len(r.Changes) == 0:
		p.Line("nothing to change for %s in %s", r.Agent, r.Dir)
	}
	printNotes(p, r.Notes)
}

// setupHookCommand is the command line that users' settings files hold, so it can never change.
func setupHookCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "hook AGENT",
		Short:  "Answer an event that an agent's hook gives on standard input",
		Hidden: true,
		Args:   takes(1, 1),
		RunE: a.do(func(ctx context.Context, args []string) (*view, error) {
			payload, err := a.readInput("-")
			var reply hooks.Reply
			if err == nil {
				reply, err = hooks.Handle(ctx, args[0], payload, a.getenv)
			}
			// Agents take exit code 2 as a refusal, and 1 as a hook that failed, after which they go on.
			if err != nil {
				return nil, flow.NewError(flow.Invalid, "hook", "the agent goes on without this hook; `{flow doctor}` checks the plan", "%v", err)
			}
			a.json = true
			return &view{data: reply}, nil
		}),
	}
}
