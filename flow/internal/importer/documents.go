package importer

import (
	"maps"
	"path"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/flow/flow/flow/plan"
)

// carryDocuments returns the goal, the standards and the other documents of an export that can be written.
func (g *Graph) carryDocuments(opts Options) map[string][]byte {
	files := map[string][]byte{}
	at := Place{File: g.Sources[0]}
	for _, name := range slices.Sorted(maps.Keys(g.documents)) {
		role, data := plan.RoleOf(name), []byte(g.documents[name])
		existing := opts.Into.Document(role)
		switch f := plan.Parse(name, data); {
		case role == plan.WorkflowFile || existing != nil && existing.Text == f.Text:
		case opts.Into.Exists() || existing != nil:
			g.note(notCarried, at, "%s is left out, since the plan keeps its own documents", name)
		case opts.Prefix != "" && (len(f.Entries) > 0 || f.Archive != nil || role == plan.VoiceFile):
			g.note(notCarried, at, "%s is left out, since the plan's memory names the steps without the prefix", name)
		case holdsCommands(f) && !opts.Commands:
			g.note(commandInert, at, "%s is left out, since it holds commands; --commands brings it in", name)
		default:
			files[name] = data
		}
	}
	return files
}

func holdsCommands(f *plan.File) bool {
	return f.Archive != nil || f.Policy != nil && len(f.Policy.Roles) > 0 || slices.ContainsFunc(f.Items, func(item plan.Item) bool { return len(item.Checks) > 0 })
}

// sameGoal reports whether R1 means in the plan what it meant in the source.
func (g *Graph) sameGoal(into *plan.Plan) bool {
	goal, name := into.Document(plan.GoalFile), string(plan.GoalFile)
	return goal != nil && goal.Text == plan.Parse(name, []byte(g.documents[name])).Text
}

// intact reports whether the steps can be what and where they were, as an exported WORKFLOW.md and proofs expect.
func (g *Graph) intact(into *plan.Plan) bool {
	paths := map[string]bool{}
	for _, s := range g.Steps {
		if paths[fold(s.path)] = true; norm.NFC.String(path.Base(path.Dir(s.path))) != s.ID {
			return false
		}
	}
	links := plan.Parse(string(plan.WorkflowFile), []byte(g.documents[string(plan.WorkflowFile)])).Links
	return !into.Exists() && !slices.ContainsFunc(links, func(l plan.Link) bool { return !paths[fold(l.Path)] })
}
