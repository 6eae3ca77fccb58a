package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/revision"
)

// patch applies all of a patch or none of it.
func (ed *edit) patch(data []byte) error {
	const hint = "make the patch again from the file as it is; `{flow diff}` still shows this one"
	patches, err := revision.ParsePatch(data)
	if err != nil {
		ed.refuseFile("bad-patch", "patch", "send the output of `git diff` or `diff -u`", "%v", err)
	}
	trial := &edit{planTx: ed.planTx, base: ed.base, draft: &draft{Files: maps.Clone(ed.draft.Files), Finished: slices.Clone(ed.draft.Finished)}}
	for _, patch := range patches {
		from, to := ed.patchPath(patch.OldPath), ed.patchPath(patch.NewPath)
		old, err := trial.read(cmp.Or(from, to))
		if err != nil {
			return err
		}
		var result []byte
		switch problem := cmp.Or(pathProblem(cmp.Or(from, to)), pathProblem(cmp.Or(to, from))); {
		case problem != "":
			ed.refuseFile("bad-path", cmp.Or(to, from), pathHint, "%s", problem)
			continue
		case from != "" && old == nil:
			err = errors.New("the plan has no such file")
		case from != to && to != "" && trial.has(to):
			err = errors.New("it would create a file that exists")
		default:
			result, err = patch.Apply(readable(old))
		}
		if err != nil {
			ed.refuseFile("bad-patch", cmp.Or(from, to), hint, "the patch does not apply: %v", err)
			continue
		}
		if from != "" && from != to {
			err = trial.put(from, nil)
		}
		if to != "" && err == nil {
			err = trial.put(to, encodedLike(old, result))
		}
		if err != nil {
			return err
		}
	}
	if len(ed.draft.Refused) > 0 {
		ed.draft.Patch = data
	} else {
		ed.draft.Files, ed.draft.Finished = trial.draft.Files, trial.draft.Finished
	}
	return nil
}

// patchPath allows for `git diff`, whose paths start from the top of the repository.
func (ed *edit) patchPath(file string) string {
	if file == "" {
		return ""
	}
	var prefixes []string
	if repo, _ := ed.repo(); repo != nil {
		prefixes = append(prefixes, repo.Prefix)
	}
	if ed.workDir() != ed.dir {
		prefixes = append(prefixes, ed.planPrefix())
	}
	for _, prefix := range prefixes {
		if inside, ok := strings.CutPrefix(file, prefix); ok && ed.base.plan.File(file) == nil {
			file = inside
			break
		}
	}
	return pathAsInPlan(ed.base.plan, file)
}
