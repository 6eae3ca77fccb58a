package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func importCommand(a *app) *cobra.Command {
	var into string
	var opts flow.ImportOptions
	cmd := &cobra.Command{
		Use:   "import SOURCE",
		Short: "Make steps from a plan in another format; never overwrites",
		Long: `Read a Markdown plan, OpenSpec's or spec-kit's tasks.md, a Backlog.md folder, Task Master's
tasks.json, DeepSeek Flow's flow.json or folder, or the output of flow export (- is standard input).
It reports all that it guessed or left out. Into an existing plan it is a draft, which is committed
at once if it needs no approval; otherwise it stays pending, and flow exits 4.`,
		Example: `  flow import TODO.md --dry-run
  flow import specs/001-login/tasks.md --into .agent --prefix login-`,
		Args: takes(1, 1),
		RunE: a.do(func(ctx context.Context, args []string) (_ *view, err error) {
			if args[0] == "-" {
				if opts.Data, err = a.readInput(args[0]); err != nil {
					return nil, err
				}
			}
			imported, err := flow.Import(ctx, args[0], a.importFolder(into), opts, a.actor())
			return show(imported, func(p *terminal.Printer, i *flow.Imported) { printImport(p, i, err == nil) }), err
		}),
	}
	cmd.Flags().StringVar(&into, "into", "", "the `folder` of the plan to start or add to (default: the plan here, or else this folder)")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "print the report, and write nothing")
	cmd.Flags().BoolVar(&opts.Commands, "commands", false, "let the source's commands become checks and run steps")
	cmd.Flags().StringVar(&opts.Prefix, "prefix", "", "put this `text` before every id")
	cmd.Flags().StringVar(&opts.Tasks, "tasks", "", "`what` a Markdown file's tasks are: boxes, numbers, headings, rows or bullets (default: detected)")
	cmd.Flags().StringVar(&opts.Tag, "tag", "", "the `name` of the Task Master list to import (default: master)")
	completeFlag(cmd, "into", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	completeFlag(cmd, "tasks", oneOf("boxes", "numbers", "headings", "rows", "bullets"))
	return cmd
}

func (a *app) importFolder(into string) string {
	if filepath.IsAbs(into) {
		return into
	}
	if into != "" {
		return filepath.Join(a.dir, into)
	}
	if engine, err := a.open(); err == nil {
		return engine.Dir()
	}
	return a.start()
}

func printImport(p *terminal.Printer, i *flow.Imported, sayNext bool) {
	done, edges := 0, 0
	var rows [][]any
	for _, step := range i.Steps {
		if edges += len(step.Needs); step.Status == plan.MarkedDone {
			done++
		}
		rows = append(rows, []any{step.ID, terminal.State(step.Status), headline(step.Title)})
	}
	p.Line("read %s: %s, %s done, %s", i.Format, plural(len(i.Steps), "step"), done, plural(edges, "edge"))
	p.Table("  ", rows)
	for _, note := range i.Report {
		where := note.File
		if note.Line > 0 {
			where = fmt.Sprintf("%s:%d", where, note.Line)
		}
		p.Line("%s: %s [%s]", terminal.Yellow.Of(where), note.Message, note.Code)
	}
	switch {
	case i.DryRun:
		p.Line("nothing was written; without --dry-run this goes into %s", i.Dir)
	case i.Draft != nil:
		printDraft(p, i.Draft, sayNext)
	default:
		p.Line("started a plan in %s", i.Dir)
	}
}
