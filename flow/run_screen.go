package flow

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

// screen takes out of the work what git must never merge. A worker's edits of the plan's files go through
// the write path instead, as its draft; anything that loosens the plan is undone, and costs the round.
func (t *task) screen(ctx context.Context) error {
	repo := t.site.repo
	deltas, err := repo.Between(ctx, t.work.Base, t.work.Commit)
	if err != nil {
		return err
	}
	undo := map[string]git.Blob{}
	var edits []git.Delta
	var refused []string
	if err := t.engine.peek(ctx, func(s *scene) error {
		policies, err := s.policies()
		for _, d := range deltas {
			if why := t.site.forbids(s, d, protectGlobs(policies...)); why != "" {
				undo[d.Path], refused = d.Old, append(refused, d.Path+" "+why)
			} else if t.site.isPlanFile(s, d.Path) {
				undo[d.Path], edits = d.Old, append(edits, d)
			}
		}
		return err
	}); err != nil {
		return err
	}
	if len(undo) > 0 {
		// Undone first, so that a crash cannot have the same edits proposed twice.
		tree, err := repo.Amend(ctx, t.work.Commit, undo)
		if err == nil {
			err = t.keep(ctx, t.work.Base, tree)
		}
		if err != nil {
			return err
		}
		if refused == nil {
			t.tell(journal.Record{Kind: journal.Checking, Commit: t.work.Commit, Output: t.job.output, Text: "its edits of the plan become a draft"})
			if refused, err = t.propose(ctx, edits); err != nil {
				return err
			}
		}
	}
	if refused != nil {
		return &setback{Text: "it changed what it may not, and that was undone: " + refused[0],
			Detail: strings.Join(refused, "\n") + "\nDo the step as it stands. If the step or its check is wrong, say so with `flow ask`."}
	}
	if i := slices.IndexFunc(deltas, func(d git.Delta) bool { return t.bench.Dangles(ctx, d) }); i >= 0 {
		return &setback{Text: "it points the submodule " + deltas[i].Path + " at a commit that no remote is known to have",
			Detail: "Nobody could fetch it. Check out a commit of its remote there; or, for plain files, `git rm --cached` the folder."}
	}
	if files, err := repo.Unresolved(ctx, t.work); err != nil {
		return err
	} else if len(files) > 0 {
		return &setback{Text: "conflict markers are left in " + listOf(files)}
	}
	return t.engine.peek(ctx, t.mustBeComplete)
}

// forbids says why a worker may not make this change, or returns "".
func (st *site) forbids(s *scene, d git.Delta, protect []string) string {
	file := relative(st.prefix, d.Path)
	switch {
	case slices.ContainsFunc(strings.Split(d.Path, "/"), func(name string) bool { return strings.EqualFold(name, ".flow") }):
		return "is in flow's own folder"
	case s.workDir() != s.dir && !strings.Contains(file, "/") && plan.RoleOf(file).Marks():
		return "would hide the plan in " + agentFolder
	case st.isPlanFile(s, d.Path):
		if d.New.Exists() && !d.New.Regular() {
			return "is a plan file, and cannot be a link"
		}
	case d.New.Exists() && slices.ContainsFunc(s.plan.Files, func(f *plan.File) bool { return strings.HasPrefix(st.repo.Prefix+f.Path, d.Path+"/") }):
		return "is a folder of the plan"
	case d.Old.Exists() && globs.Match(protect, file):
		return "is protected"
	}
	return ""
}

// isPlanFile reports whether a path in the repository is a file of the plan, or would become one.
func (st *site) isPlanFile(s *scene, inRepo string) bool {
	file, inside := strings.CutPrefix(inRepo, st.repo.Prefix)
	if !inside || pathProblem(file) != "" {
		return false
	}
	return s.plan.File(spelledIn(s.plan, file)) != nil || plan.RoleOf(file) != plan.StepFile || strings.EqualFold(path.Dir(path.Dir(file)), "steps")
}

// propose makes a draft, in the implementer's name, of what it did to its copies of the plan's files.
func (t *task) propose(ctx context.Context, edits []git.Delta) (refused []string, err error) {
	files := map[string]*change{}
	for _, d := range edits {
		c := &change{}
		for blob, data := range map[*git.Blob]*[]byte{&d.Old: &c.Old, &d.New: &c.New} {
			if blob.Regular() {
				read, err := t.site.repo.Blobs(ctx, []string{blob.OID})
				if err != nil {
					return nil, err
				}
				*data = append([]byte{}, read[0]...)
			}
		}
		files[strings.TrimPrefix(d.Path, t.site.repo.Prefix)] = c
	}
	author := *t.engine
	author.actor.Name = t.cast.implementer.Name
	err = author.write(ctx, func(s *scene) error {
		d := s.newDraft("edits made while working on " + t.key)
		for file, c := range files {
			now, err := s.current().read(file)
			if err != nil {
				return err
			}
			d.Files[file] = c.checkedOutLike(now)
		}
		refused = nil
		if err := d.moveTo(s.current()); codeOf(err) == "conflict" {
			refused = []string{"its edits of the plan's files conflict with the plan as it is now; use flow's commands for those"}
			return nil
		} else if err != nil || len(d.Files) == 0 {
			return err
		}
		if _, err := s.judge(d, s.current()); err != nil {
			return err
		}
		for _, e := range d.Effects {
			if e.Class == plan.ProtectedClass {
				refused = append(refused, e.File+": "+e.Text)
			}
		}
		for _, problem := range d.Diagnostics {
			refused = append(refused, problem.File+": "+problem.Message)
		}
		if refused != nil {
			return nil
		}
		// A draft that is kept for review is no failure.
		if err := s.submit(d); !d.stored {
			return err
		}
		return nil
	})
	return refused, err
}

// checkedOutLike gives a change between two of git's blobs the line ends that git gave the file on disk.
func (c *change) checkedOutLike(onDisk []byte) *change {
	crlf := func(data []byte) bool { return strings.Contains(string(data), "\r\n") }
	if c.Old == nil || c.New == nil || crlf(c.Old) || crlf(c.New) || isUTF16(c.Old) || !crlf(onDisk) {
		return c
	}
	convert := func(data []byte) []byte { return []byte(strings.ReplaceAll(string(data), "\n", "\r\n")) }
	return &change{Old: convert(c.Old), New: convert(c.New)}
}

// mustBeComplete asks for the ticks and the output without which the step cannot finish.
func (t *task) mustBeComplete(s *scene) error {
	step, err := t.current(s)
	if err != nil {
		return err
	}
	var open []string
	for _, box := range s.openBoxes(step) {
		open = append(open, box.Source+"  ("+box.Hint+")")
	}
	if open != nil {
		return &setback{Text: "not all its boxes are ticked", Detail: strings.Join(open, "\n")}
	}
	if err := s.mustFeedGates(t.job); err != nil {
		return &setback{Text: err.Error(), Detail: "Write the output as JSON to the file that $FLOW_OUTPUT names."}
	}
	return nil
}
