package engine

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

const pathHint = "a draft can change the plan's own documents, steps/ID/STEP.md, and a STEP.md that WORKFLOW.md links to"

// validate validates a draft on the whole plan as it would be, and classes it. It returns that plan.
func (tx *planTx) validate(d *draft, base *version) (*plan.Plan, error) {
	if d.Blind && d.Base == base.revision {
		if err := d.moveTo(base); err != nil {
			return nil, err
		}
	}
	problems := slices.Clone(d.Refused)
	overlay, moved := source.Overlay{Base: base.source, Changed: map[string]*plan.File{}}, map[string]string{}
	for file, c := range d.Files {
		if problem := tx.placeProblem(file, c, base); problem != "" {
			problems = append(problems, failure("bad-path", file, plan.Pos{}, pathHint, "%s", problem))
		} else {
			overlay.Changed[file] = parseOrNil(file, c.New)
		}
		if c.ModeFrom != "" {
			moved[file] = c.ModeFrom
		}
	}
	after, err := plan.Load(overlay)
	if err != nil {
		return nil, err
	}
	for file, f := range overlay.Changed {
		switch {
		case f == nil:
		case after.File(file) != f && base.plan.File(file) == nil:
			problems = append(problems, failure("bad-path", file, plan.Pos{}, pathHint, "this file would not be part of the plan"))
		case f.Step != nil && base.plan.Step(f.Step.ID) == nil && plan.IDProblem(f.Step.ID) != "":
			problems = append(problems, failure("bad-id", file, plan.Pos{}, "give the folder another name", "this cannot be a step's id: %s", plan.IDProblem(f.Step.ID)))
		case f.Step != nil && d.forgesProof(f.Step, base.plan):
			problems = append(problems, failure("proof-written", file, f.Step.StatusAt, phrase.Of("leave the proof as it was, and run `{flow done %s}`", f.Step.ID), "only flow writes a proof"))
		}
	}
	if len(d.Files) == 0 && len(problems) == 0 {
		problems = append(problems, failure("no-change", tx.markerPath(), plan.Pos{}, "amend the draft, or discard it", "the draft changes nothing"))
	}
	d.Digest = d.digest()
	d.Diagnostics = quoteSource(slices.Concat(problems, after.Added(base.plan)), func(file string) ([]byte, error) {
		if c := d.Files[file]; c != nil {
			return c.New, nil
		}
		return base.read(file)
	})
	d.Effects = plan.Compare(base.plan, after, plan.Origin{Finished: d.Finished, Reopened: d.Reopened, Moved: moved, TrustPerson: !d.byAgent(), TrustVerdicts: d.fromRun})
	d.Class = plan.ClassOf(d.Effects)
	return after, nil
}

// placeProblem says why a draft cannot write at this path now, or returns "".
func (tx *planTx) placeProblem(file string, c *Change, base *version) string {
	if problem := pathProblem(file); problem != "" || c.Old != nil || base.revision != tx.revision {
		return problem
	}
	// The plan does not have this file, so nothing may be there, and only folders on the way.
	parts := strings.Split(file, "/")
	for i := range parts {
		at := strings.Join(parts[:i+1], "/")
		info, err := os.Lstat(filepath.Join(tx.dir, filepath.FromSlash(at)))
		switch {
		case err != nil:
			return ""
		case info.Mode()&os.ModeSymlink != 0:
			return at + " is a symbolic link, which a draft never follows"
		case at == file:
			return "something is here that is not a file of this plan, and the draft would overwrite it"
		case !info.IsDir():
			return at + " is not a folder"
		}
	}
	return ""
}

// forgesProof reports whether a step has a proof that neither flow wrote nor the plan had.
func (d *draft) forgesProof(step *plan.Step, before *plan.Plan) bool {
	c := d.Files[step.Path]
	if step.Proof == nil || c.Sealed {
		return false
	}
	had := func(file string) bool {
		f := before.File(file)
		if f == nil || f.Step == nil {
			return false
		}
		if f.Step.Unreadable {
			return bytes.Contains(readable(d.Files[file].Old), []byte(step.Proof.Asked))
		}
		return f.Step.Proof != nil && *f.Step.Proof == *step.Proof
	}
	return !had(step.Path) && !slices.ContainsFunc(slices.Collect(maps.Keys(d.Files)), func(file string) bool { return d.Files[file].New == nil && had(file) })
}

func (d *draft) invalidError() error {
	if len(d.Diagnostics) == 0 {
		return nil
	}
	return fault.With(fault.New(fault.Invalid, fault.InvalidDraft, phrase.Of("nothing was written; fix it with `{flow propose --amend %s --put PATH=FILE}`, or drop it with `{flow discard %s}`", d.ID, d.ID),
		"draft %s is invalid: it adds %s", d.ID, phrase.Count(len(d.Diagnostics), "error")), d.Diagnostics)
}
