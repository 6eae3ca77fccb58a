package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/paths"
)

// toolInput holds the arguments that matter, under the names that the agents' tools give them.
type toolInput struct {
	Path     string `json:"file_path"`
	FilePath string `json:"filePath"`
	Command  string `json:"command"`
	Patch    string `json:"patchText"`
	WorkDir  string `json:"workdir"`
	DirPath  string `json:"dir_path"`

	BarePath         string `json:"path"`
	WorkingDirectory string `json:"working_directory"`
}

func intentOf(e *event) *intent {
	var in toolInput
	_ = json.Unmarshal(e.ToolInput, &in) // the agent itself refuses arguments of the wrong type
	s := shell{intent: &intent{}, dir: e.Dir}
	switch strings.ToLower(e.Tool) {
	case "write", "edit", "multiedit", "write_file", "replace", "create", "str_replace_editor":
		if in.Command != "view" { // str_replace_editor reads too
			s.writes = s.paths(word{text: cmp.Or(in.Path, in.FilePath, in.BarePath)})
		}
	case "delete":
		s.drops = s.paths(word{text: cmp.Or(in.Path, in.BarePath)})
	case "apply_patch":
		s.patch(cmp.Or(in.Patch, in.Command))
	case "bash", "monitor", "run_shell_command", "shell":
		s.dir = s.folder([]word{{text: cmp.Or(in.WorkDir, in.DirPath, in.WorkingDirectory, ".")}})
		s.run(parseShell(in.Command))
	}
	return s.intent
}

// objection says why a tool call must not run, or returns "".
func objection(ctx context.Context, plans []*flow.Engine, e *event) string {
	in := intentOf(e)
	ours := func(repo string) bool {
		return repo == "" || slices.ContainsFunc(plans, func(p *flow.Engine) bool { return p.InRepository(ctx, repo) })
	}
	switch {
	case slices.ContainsFunc(in.movesHooks, ours):
		return "changing core.hooksPath would switch off git's pre-commit hook, which checks the plan. If it has to change, ask the user."
	case slices.ContainsFunc(in.skipsCheck, ours):
		return "this commit would skip git's pre-commit hook, which checks the plan. Commit with the hook; if it fails, fix what `flow check --staged` reports, or ask the user."
	case in.callsHook:
		return "`flow setup hook` is only for the agent's own hooks to call. For the brief, run `flow context`."
	}
	files := slices.Concat(in.drops, in.writes)
	for _, path := range in.writes {
		if real, err := paths.Resolve(path); err == nil && real != path {
			files = append(files, real)
		}
	}
	for _, p := range plans {
		for _, path := range files {
			if refusal, ok := errors.AsType[*flow.Error](p.CheckWrite(ctx, path)); ok && refusal.Kind == flow.NotAllowed {
				return refusal.Message + ". " + refusal.Hint
			}
		}
	}
	return ""
}
