package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func importCommand(a *app) *cobra.Command {
	var into string
	var opts flow.ImportOptions
	cmd := &cobra.Command{
		Use:   "import [SOURCE]",
		Short: "Make steps and requirements from a plan in another format",
		Long: `Read a Markdown plan; the files of Kiro, spec-kit, OpenSpec, GSD, Backlog.md, Task Master, Beads, ralph or
DeepSeek Flow; or the output of gh issue list --json or flow export (- is standard input).
With no source it finds the one that this project has, or lists them if there are several.
It reports all that it guessed or left out. Into an existing plan it is a draft, which is committed
at once if it needs no approval; otherwise it stays pending, and flow exits 4.`,
		Example: `  flow import --dry-run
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
	cmd.Flags().StringVar(&into, "into", "", "the `folder` of the plan to start or add to (default: the plan here, or else this folder)")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "print the report, and write nothing")
	cmd.Flags().BoolVar(&opts.Update, "update", false, "bring in what the source has gained since; what was edited here stays")
	cmd.Flags().BoolVar(&opts.Commands, "commands", false, "let the source's commands become checks and run steps")
	cmd.Flags().StringVar(&opts.Prefix, "prefix", "", "put this `text` before every id")
	cmd.Flags().StringVar(&opts.Tasks, "tasks", "", "`what` a Markdown file's tasks are: boxes, numbers, headings, rows or bullets (default: detected)")
	cmd.Flags().StringVar(&opts.Tag, "tag", "", "the `name` of the Task Master list to import (default: master)")
	completeFlag(cmd, "into", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	completeFlag(cmd, "tasks", oneOf("boxes", "numbers", "headings", "rows", "bullets"))
	return cmd
}

// importFolders returns the plan's folder, and the project's.
func (a *app) importFolders(into string) (dir, project string) {
	dir, project = a.start(), a.start()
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

func printFound(p *terminal.Printer, found []flow.FoundSource) {
	var rows [][]any
	for _, f := range found {
		about := fmt.Sprintf("%s: %s, %d done", f.Format, plural(f.Steps, "step"), f.Done)
		switch {
		case f.Imported:
			about = "imported already"
		case f.Format == "":
			about = "needs --tasks or a repair; importing it says which"
		case f.Requirements > 0:
			about += ", " + plural(f.Requirements, "requirement")
		}
		rows = append(rows, []any{f.Path, terminal.Dim.Of(about)})
	}
	p.Line("found %s:", plural(len(found), "task list"))
	p.Table("  ", rows)
}

// printImported lists the steps, each under its parent, and then the requirements.
func printImported(p *terminal.Printer, i *flow.Imported) {
	steps, done, edges, depth := 0, 0, 0, map[string]int{}
	var rows [][]any
	for _, step := range i.Steps {
		if edges += len(step.Needs); !step.Group {
			if steps++; step.Status == plan.MarkedDone {
				done++
			}
		}
		title := headline(step.Title)
		if step.Updated {
			title += " (updated)"
		}
		depth[step.ID] = depth[step.Parent] + 1
		rows = append(rows, []any{strings.Repeat("  ", depth[step.ID]-1) + step.ID, terminal.State(step.Status), title})
	}
	more := ""
	if steps < len(i.Steps) {
		more = ", " + plural(len(i.Steps)-steps, "group")
	}
	if len(i.Requirements) > 0 {
		more += ", " + plural(len(i.Requirements), "requirement")
	}
	for _, r := range i.Requirements {
		rows = append(rows, []any{r.ID, "", headline(r.Text)})
	}
	p.Line("read %s: %s, %s done, %s%s, from %s", i.Format, plural(steps, "step"), done, plural(edges, "edge"), more, strings.Join(i.Sources, ", "))
	p.Table("  ", rows)
}

func printImport(p *terminal.Printer, i *flow.Imported, sayNext bool) {
	if i.Found != nil {
		printFound(p, i.Found)
		return
	}
	if len(i.Steps)+len(i.Requirements) > 0 {
		printImported(p, i)
	}
	for _, note := range i.Report {
		where := note.File
		if note.Line > 0 {
			where = fmt.Sprintf("%s:%d", where, note.Line)
		}
		p.Line("%s: %s [%s]", terminal.Yellow.Of(where), note.Message, note.Code)
	}
	switch {
	case i.Draft == nil && i.Revision == "" && len(i.Steps)+len(i.Requirements) == 0 && i.Format != "flow":
		p.Line("nothing new in %s", strings.Join(i.Sources, ", "))
	case i.DryRun:
		p.Line("nothing was written; without --dry-run this goes into %s", i.Dir)
	case i.Draft != nil:
		printDraft(p, i.Draft, sayNext)
	default:
		p.Line("started a plan in %s", i.Dir)
	}
}

// printSources points to the task lists beside a plan that has no steps.
func printSources(p *terminal.Printer, sources []string) {
	if len(sources) == 1 {
		p.Line("There are tasks in %s. Bring them in with: flow import", sources[0])
	} else if len(sources) > 1 {
		p.Line("There are tasks in %s and %s. List them with: flow import", sources[0], plural(len(sources)-1, "other file"))
	}
}
