package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// judgeTries is how often a judge is started for one answer before a person is asked.
const judgeTries = 2

// A hearing is what one start of the judge is about.
type hearing struct {
	packet role.Packet
	// ids are the requirements, subjects what each verdict is bound to, and commit the code.
	ids      []string
	subjects map[string]string
	commit   string
	plan     *plan.Plan
}

// judge has the judge use the product. Each requirement ends with a verdict, or in a question.
func (t *task) judge(ctx context.Context) error {
	name, left, complaint := t.roles.implementer.Name, t.judged, ""
	for range judgeTries {
		h, err := t.prepareHearing(ctx, left, complaint)
		if err != nil || h.ids == nil {
			return err
		}
		given, problem, err := t.runJudge(ctx, h)
		if overBudget, asks := errors.AsType[question](err); asks {
			complaint = "was stopped. " + string(overBudget)
			break
		} else if err != nil {
			return err
		}
		left = slices.DeleteFunc(h.ids, func(id string) bool { return slices.Contains(given, id) })
		if complaint = problem; len(left) == 0 {
			return nil
		}
		t.record(journal.Record{Kind: journal.Note, Role: name, Text: "it " + complaint})
	}
	var causes []planning.Cause
	for _, id := range left {
		causes = append(causes, planning.Cause{Kind: planning.NoVerdict, Of: id})
	}
	way := phrase.Of("Answering starts the judge again. Or judge for yourself, with `{flow review %[1]s --approve}` or `{flow review %[1]s --reject -m WHY}`.", left[0])
	return t.askAbout(context.WithoutCancel(ctx), name, fmt.Sprintf("The judge gave no verdict on %s: it %s\n\n%s", strings.Join(left, ", "), complaint, way.String()), causes...)
}

// prepareHearing leaves out a requirement that has been given new steps meanwhile.
func (t *task) prepareHearing(ctx context.Context, ids []string, complaint string) (*hearing, error) {
	h := &hearing{packet: role.Packet{Task: panel.JudgeTask}, subjects: map[string]string{}}
	return h, t.engine.View(ctx, func(v *engine.View) (err error) {
		// No step lands under the plan's lock, so this commit has the work of all that are done.
		if h.commit, err = t.checkout.Tip(ctx); err != nil {
			return err
		}
		h.plan = v.Plan
		states := v.Plan.States(plan.Given{})
		var asked, earlier, overruled []string
		for _, r := range states.Requirements() {
			if !slices.Contains(ids, r.ID) || !r.ReadyToJudge() {
				continue
			}
			h.ids, h.subjects[r.ID] = append(h.ids, r.ID), states.Subject(r)
			if r.MustNot {
				r.Text = "(must not) " + r.Text
			}
			asked = append(asked, r.ID+": "+r.Text)
			all := v.Plan.Verdicts(r.ID)
			if len(all) > 0 && all[len(all)-1].Rejects != "" {
				earlier = append(earlier, r.ID+": "+all[len(all)-1].Text)
			}
			for i, m := range all {
				if i > 0 && !m.Agent && m.Rejects == "" && m.Current() && all[i-1].Rejects != "" {
					overruled = append(overruled, r.ID+" was rejected: "+all[i-1].Text+"\nThe user accepted it all the same: "+m.Text)
				}
			}
		}
		if complaint != "" {
			h.packet.Task += "\n\nThis is a second try. The last judge " + complaint
		}
		err = v.AddUserView(&h.packet)
		h.packet.Add("Why these were rejected last time; see whether that is fixed, and try the rest anew", panel.LinesThatFit(earlier))
		h.packet.Add("What the user has overruled; reject nothing for these reasons again", panel.LinesThatFit(overruled))
		h.packet.Add("The requirements for you to judge", strings.Join(asked, "\n"))
		return err
	})
}

// runJudge starts the judge once, and records its verdicts. It returns their ids, and a sentence on why any are missing.
func (t *task) runJudge(ctx context.Context, h *hearing) (given []string, problem string, err error) {
	w := t.slot.Judge
	if err := t.readyToCheck(ctx, w, "", h.commit, h.commit); err != nil {
		return nil, "", err
	}
	t.hideReports(h.plan)
	modified, err := w.Modified(ctx)
	if err != nil {
		return nil, "", err
	}
	evidence, err := scratchFolder()
	if err != nil {
		return nil, "", err
	}
	job := errand{in: w, task: "judge", scratch: evidence, env: []string{evidenceVariable + "=" + evidence},
		prompt: h.packet.Briefing(t.roles.implementer, panel.JudgeEnding), barred: barredFromAccepting(h.plan, *t.policy.Load())}
	said, last, err := t.runErrand(ctx, job, journal.Record{Kind: journal.Judging, Text: words.List(h.ids)})
	err = cmp.Or(t.awaitBranch(ctx), err)
	ctx = context.WithoutCancel(ctx) // an answer that was paid for is kept
	files, leftOut := t.keepFiles(evidence, "judge")
	if leftOut != "" {
		t.record(journal.Record{Kind: journal.Note, Role: t.roles.implementer.Name, Text: leftOut})
	}
	if failure, failed := errors.AsType[*role.Failure](err); failed {
		return nil, fmt.Sprintf("%s (see %s).", failure.Why, last.path), t.stopIfDiskFull(failure.Tail)
	} else if err != nil {
		return nil, "", err
	}
	judgements, unusable := h.packet.Judgements(said, h.ids, func(id string) bool { return engine.IsRequirementID(id) && h.plan.Item(id) != nil })
	now, err := w.Modified(ctx)
	if changed := slices.DeleteFunc(now, func(file string) bool { return slices.Contains(modified, file) }); len(changed) > 0 || err != nil {
		judgements = slices.DeleteFunc(judgements, func(j role.Judgement) bool { return *j.Met })
		unusable = fmt.Errorf("changed %s, so what it accepted is not what was built", cmp.Or(words.List(changed), "its workspace"))
	}
	if unusable != nil {
		problem = fmt.Sprintf("%v (see %s).", unusable, last.path)
	}
	for i, j := range judgements {
		judgements[i].Reason = last.signed(j.Reason)
	}
	given, err = t.recordVerdicts(ctx, h, judgements, files)
	return given, problem, err
}

// hideReports takes what workers have said of their work out of the judge's workspace.
func (t *task) hideReports(p *plan.Plan) {
	root, err := os.OpenRoot(t.slot.Judge.Top)
	if err != nil {
		return
	}
	defer root.Close()
	for _, f := range p.Files {
		if kind := plan.RoleOf(f.Path); kind == plan.ProgressFile || kind == plan.ArchiveFile || kind == plan.StepsArchive {
			_ = root.Remove(filepath.FromSlash(t.checkout.Repo.Prefix + f.Path)) // it may not be committed yet
		}
	}
}

func (t *task) recordVerdicts(ctx context.Context, h *hearing, judgements []role.Judgement, files []string) (ids []string, err error) {
	name := t.roles.implementer.Name
	var entries []plan.Entry
	now, err := t.currentPlan(ctx)
	if err != nil {
		return nil, err
	}
	for _, j := range judgements {
		ids = append(ids, j.ID)
		// A person who has judged it meanwhile has the last word.
		if slices.ContainsFunc(now.Verdicts(j.ID), func(m *plan.Memo) bool { return !m.Agent && h.plan.Memo(m.ID) == nil }) {
			continue
		}
		entry := engine.VerdictEntry(j.ID, h.subjects[j.ID], *j.Met, cmp.Or(strings.TrimSpace(j.Reason), "Accepted."))
		if entry.Commit = engine.ShortCommit(h.commit); files != nil {
			entry.Source = path.Dir(files[0])
		}
		entries = append(entries, entry)
	}
	if t.gotVerdicts = append(t.gotVerdicts, ids...); entries == nil {
		return ids, nil
	}
	t.changedPlan.Store(true)
	if _, err := t.agent.As(engine.Actor{Name: name, Agent: true}).AddEntries(ctx, "verdicts on "+words.List(ids), entries...); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Accepts != "" {
			t.record(journal.Record{Kind: journal.Accepted, Role: name, Text: entry.Accepts, Log: entry.Source})
		} else {
			t.record(journal.Record{Kind: journal.Rejected, Role: name, Text: entry.Rejects + ": " + entry.Text, Log: entry.Source})
		}
	}
	return ids, nil
}
