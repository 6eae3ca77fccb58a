package engine

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// A PlanCopy is the plan's files in another folder, for an agent to edit as it likes.
type PlanCopy struct {
	Dir      string    `json:"dir"`
	Revision string    `json:"revision"`
	Made     time.Time `json:"made"`
	// Holds are the drafts whose changes the copy started with.
	Holds []string `json:"holds,omitempty"`
	// InGit digests the files that the folder had in another version before, so that a `git clean` there passes for no edit.
	InGit map[string]string `json:"in_git,omitempty"`
}

// CopyPlan makes the plan in dir the same as this one, with the changes of those of the drafts that still apply.
func (v *View) CopyPlan(dir string, drafts []string) (*PlanCopy, error) {
	tx := v.tx
	c := &PlanCopy{Dir: dir, Revision: tx.revision, Made: now()}
	there, err := versionIn(dir)
	if err != nil {
		return nil, err
	}
	files, err := changesBetween(there, tx.current())
	if err != nil {
		return nil, err
	}
	c.InGit = map[string]string{}
	for file, change := range files {
		c.InGit[file] = revision.Sum(change.Old).String()
	}
	for _, id := range drafts {
		if d, err := tx.loadDraft(id); err == nil && d.Revision == "" && d.moveTo(tx.current()) == nil {
			maps.Copy(files, d.Files)
			c.Holds = append(c.Holds, id)
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for file, change := range files {
		switch name := filepath.FromSlash(file); {
		case pathProblem(file) != "":
		case change.New == nil:
			err = root.RemoveAll(name)
		default:
			err = cmp.Or(root.MkdirAll(filepath.Dir(name), 0o777), root.WriteFile(name, change.New, 0o666))
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

func versionIn(dir string) (*version, error) {
	disk := source.NewDisk(dir, filepath.Join(dir, ".flow", "cache"), nil)
	defer disk.Close()
	p, err := plan.Load(disk)
	return &version{plan: p, source: disk, bytes: disk.Read}, err
}

// Gathered is all that an agent did to the plan while it had a copy.
type Gathered struct {
	// Draft is "" if it proposed nothing. The draft is discarded, and can still be read, if there is an Objection.
	Draft     string
	Objection *Objection
	// Questions are those that it asked. Decided is set if it recorded a decision, and Committed if it had a draft of its own committed.
	Questions          []string
	Decided, Committed bool
}

// An Objection says why a draft does not go to review. With Keep, most of it is worth starting from.
type Objection struct {
	Why  string
	Keep bool
}

// A Vetting is a draft that has been validated, with the plan before and after it.
type Vetting struct {
	Before, After *plan.Plan
	Effects       []plan.Effect
	Errors        []plan.Diagnostic
	// Asked is set if its author has asked questions too.
	Asked bool
}

// GatherCopy makes one draft of the caller's edits of a copy and of the drafts that it has proposed since the copy was made.
// It takes the place of those, and of the drafts in replaces. vet may keep it from review.
func (e *Engine) GatherCopy(ctx context.Context, c *PlanCopy, message string, replaces []string, vet func(Vetting) *Objection) (g Gathered, err error) {
	err = e.update(ctx, func(tx *planTx) error {
		g = tx.doneSince(c)
		open, err := tx.openDrafts()
		if err != nil {
			return err
		}
		own := slices.DeleteFunc(slices.Clone(open), func(d *draft) bool { return !d.Authors[0].is(tx.actor) || d.Time.Before(c.Made) })
		d := tx.newDraft(message)
		if d.Files, err = tx.editsOf(c); err != nil {
			return err
		}
		if err := d.combine(own, tx.current()); fault.CodeOf(err) == fault.MergeConflict {
			g.Objection = &Objection{Why: "it conflicts with other changes to " + fault.As(err).Diagnostics[0].File}
		} else if err != nil {
			return err
		}
		if len(d.Files) > 0 && g.Objection == nil {
			after, err := tx.validate(d, tx.current())
			if err != nil {
				return err
			}
			g.Objection = vet(Vetting{tx.plan, after, d.Effects, d.Diagnostics, len(g.Questions) > 0})
		}
		closing := revision.State{}
		if len(d.Files) > 0 {
			if g.Draft = d.ID; g.Objection == nil {
				err = tx.save(d)
			} else {
				d.stored, d.Discarded = true, true
				closing = tx.closingRecords(d)
			}
		}
		for _, old := range open {
			if slices.Contains(own, old) || slices.Contains(replaces, old.ID) {
				old.Discarded = true
				maps.Copy(closing, tx.closingRecords(old))
			}
		}
		if err != nil || len(closing) == 0 {
			return err
		}
		return tx.history.Put(closing)
	})
	return g, err
}

// editsOf finds none in a copy that is gone, or whose starting point the history has lost.
func (tx *planTx) editsOf(c *PlanCopy) (map[string]*Change, error) {
	base, baseErr := tx.at(c.Revision)
	edited, err := versionIn(c.Dir)
	if baseErr != nil || err != nil || len(edited.plan.Files) == 0 {
		return map[string]*Change{}, nil //nolint:nilerr // else no later run could get past this copy
	}
	files, err := changesBetween(base, edited)
	maps.DeleteFunc(files, func(file string, change *Change) bool {
		return plan.RoleOf(file) == plan.VoiceFile || c.InGit[file] == revision.Sum(change.New).String()
	})
	return files, err
}

// combine carries the draft onto base, and adds the changes of others. The later of two new versions of a new file counts.
func (d *draft) combine(others []*draft, base *version) error {
	if err := d.moveTo(base); err != nil {
		return err
	}
	for _, stored := range others {
		other := *stored
		if err := other.moveTo(base); err != nil {
			return err
		}
		for file, c := range other.Files {
			if mine := d.Files[file]; mine != nil && c.Old != nil {
				merged, line := applyChange(file, c, mine.New)
				if line > 0 {
					return fault.With(fault.New(fault.Conflict, fault.MergeConflict, "", "two drafts change %s", file), []plan.Diagnostic{{File: file}})
				}
				c = &Change{Old: c.Old, New: merged}
			}
			d.Files[file] = c
		}
	}
	return nil
}

// doneSince finds what the caller has written in the plan itself since a copy was made.
func (tx *planTx) doneSince(c *PlanCopy) (g Gathered) {
	before, err := tx.at(c.Revision)
	if err != nil {
		return g
	}
	for _, m := range tx.plan.Memos {
		if before.plan.Memo(m.ID) == nil && tx.actor.is(Actor{m.Author, m.Agent}) {
			if g.Decided = g.Decided || m.Kind == plan.Decision; m.Kind == plan.Question {
				g.Questions = append(g.Questions, m.ID)
			}
		}
	}
	for e := range tx.newestFirst {
		if e.Revision == c.Revision {
			break
		}
		g.Committed = g.Committed || tx.actor.is(Actor{e.Author, e.Agent}) && slices.ContainsFunc(e.Paths, func(file string) bool { return plan.RoleOf(file) != plan.ProgressFile })
	}
	return g
}

// A DraftFate is what has become of a draft.
type DraftFate struct {
	// State goes by the verdicts alone. It is DraftInvalid too for a draft that conflicts, and DraftDiscarded for one that is not known here.
	State DraftState
	// Why is what stands against it, in full. ByPerson is set if that is a person's rejection.
	Why      string
	ByPerson bool
	// Awaits is the approval that it needs, and ForPerson is set if no reviewer can give that.
	Awaits    string
	ForPerson bool
}

// Fate says what has become of a draft.
func (v *View) Fate(id string) DraftFate {
	tx := v.tx
	d, err := tx.loadDraft(id)
	switch {
	case err == nil && d.Discarded && d.personsRejection() != nil:
		v := d.personsRejection()
		return DraftFate{State: DraftDiscarded, Why: v.Reviewer + " rejected and discarded it: " + v.Message}
	case err != nil || d.Discarded:
		return DraftFate{State: DraftDiscarded}
	case d.Revision != "":
		return DraftFate{State: DraftCommitted}
	}
	r, _ := tx.ruleOnVerdicts(d) // it rules by the policies that can be read
	if r.state == DraftRejected {
		return DraftFate{State: r.state, Why: r.veto.Reviewer + " rejected it: " + cmp.Or(r.veto.Statement, r.veto.Message), ByPerson: !r.veto.Agent}
	} else if len(d.Diagnostics) > 0 {
		return DraftFate{State: DraftInvalid, Why: "it adds an error: " + d.Diagnostics[0].File + ": " + d.Diagnostics[0].Message}
	} else if err := d.moveTo(tx.current()); err != nil {
		return DraftFate{State: DraftInvalid, Why: err.Error()}
	}
	return DraftFate{State: r.state, Awaits: r.awaits, ForPerson: d.Class == plan.ProtectedClass}
}
