package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func importCommand(a *app) *cobra.Command {
	var into string
	var opts flow.ImportOptions
	cmd := &cobra.Command{
		Use:   "import [SOURCE]",
		Short: "Turn the task list that you have into a plan",
		Long: `Turn a task list into steps and requirements. With no SOURCE, flow looks for the
one that this project has, and lists them if there are several. It never changes
the source, and reports all that it guessed or left out.

It reads Markdown; the files of Kiro, spec-kit, OpenSpec, GSD, Backlog.md, Task
Master, Beads, ralph and DeepSeek Flow; and the output of "gh issue list --json"
or "flow export". For SOURCE, - reads standard input.

If there is a plan already, the steps are added to it. An agent's import is then
kept as a draft until someone approves it, and flow exits with 4.`,
		Example: `  flow import --dry-run
  flow import
  flow import specs/001-login --into .agent --prefix login-
  flow import --update`,
		Args: takes(0, 1),
		RunE: a.do(func(ctx context.Context, args []string) (_ *view, err error) {
			from := ""
			if len(args) > 0 {
				if from = args[0]; from == "" {
					return nil, flow.NewError(flow.Usage, "no-source", "name a file or a folder, or - for standard input", "there is no file or folder %q", from)
				}
			}
			if from == "-" {
				if opts.Data, err = a.readInput(from); err != nil {
					return nil, err
				}
			}
			dir, project := a.importFolders(into)
			opts.Project = project
			imported, err := flow.Import(ctx, from, dir, opts, a.actor())
			return show(imported, func(p *terminal.Printer, i *flow.Imported) { printImport(p, i, err == nil) }), err
		}),
	}
	cmd.Flags().StringVar(&into, "into", "", "the plan's `folder` (default: the plan here, or this folder)")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "print the report, and write nothing")
	cmd.Flags().BoolVar(&opts.Update, "update", false, "add what is new in the source, and keep your edits")
	cmd.Flags().BoolVar(&opts.Commands, "commands", false, "let the source's commands run, as checks and steps")
	cmd.Flags().StringVar(&opts.Prefix, "prefix", "", "put this `text` before every id")
	cmd.Flags().StringVar(&opts.Tasks, "tasks", "", "`what` a Markdown file's tasks are: boxes, numbers, headings, rows or bullets (default: detected)")
	cmd.Flags().StringVar(&opts.Tag, "tag", "", "the `name` of the Task Master list to import (default: master)")
	completeFlag(cmd, "into", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	completeFlag(cmd, "tasks", oneOf("boxes", "numbers", "headings", "rows", "bullets"))
	return cmd
}

// importFolders returns the plan's folder, and the project's.
func (a *app) importFolders(into string) (dir, project string) {
	dir, project = a.startDir(), a.startDir()
	if engine, err := a.open(); err == nil {
		dir, project = engine.Dir(), engine.ProjectDir()
	}
	if filepath.IsAbs(into) {
		return into, project
	} else if into != "" {
		return filepath.Join(a.dir, into), project
	}
	return dir, project
}
