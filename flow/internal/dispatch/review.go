package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/internal/brief"
	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// review has the panel judge the work, each role in a fresh context. They start in the user's
// checkout, so that no instructions or settings that the worker wrote can reach them.
func (t *task) review(ctx context.Context, p *plan.Plan) error {
	packet, err := t.codePacket(ctx, p)
	if err != nil {
		return err
	}
	var turns []*panel.Turn
	var names []string
	for _, config := range t.roles.panel {
		turns, names = append(turns, &panel.Turn{Role: config, Packet: t.packetFor(config, packet)}), append(names, config.Name)
	}
	if err := t.stepBudget(); err != nil {
		return err
	}
	t.report(journal.Record{Kind: journal.Reviewing, Role: strings.Join(names, ", ")})
	env := append(pathToFlow(), "FLOW_STEP="+t.key, "FLOW_ROUND="+strconv.Itoa(t.progress().Rounds+1), slotVariable(t.slot.Work), "FLOW_WORKTREE="+t.slot.Check.Dir)
	asker := t.metered(t.key, env, t.roles.implementer.Name, t.lastWorker())
	at := role.Place{Work: t.engine.ProjectDir(), Plan: t.engine.Dir()}
	panel.Hear(ctx, asker, at, turns, nil)
	// A model that garbles one answer seldom garbles two.
	again := slices.DeleteFunc(slices.Clone(turns), func(h *panel.Turn) bool { return h.Absent == nil })
	for _, h := range again {
		h.Absent = nil
	}
	if panel.Hear(ctx, asker, at, again, nil); ctx.Err() != nil {
		return ctx.Err()
	}
	return t.countVerdicts(turns)
}

// packetFor adds what only this reviewer gets.
func (t *task) packetFor(config plan.RoleConfig, packet role.Packet) role.Packet {
	var own []string
	for _, f := range t.progress().Findings {
		for i := 0; f.HandOver != nil && i < len(f.HandOver.Reviews); i++ {
			if r := f.HandOver.Reviews[i]; r.Reviewer == config.Name {
				did := "rejected"
				if r.Approve {
					did = "approved"
				}
				own = append(own, fmt.Sprintf("In round %d you %s it:\n%s\n", f.Round, did, r.Text))
			}
		}
	}
	const newest = 3
	packet.Add("Your own earlier findings, oldest first", strings.Join(own[max(len(own)-newest, 0):], "\n"))
	if config.Agent == "" {
		packet.Task += "\nIf you can read files, the whole project with this change is in the folder that $FLOW_WORKTREE names. The one that you start in lacks it."
	}
	return packet
}

// countVerdicts counts them as those on a draft are counted.
func (t *task) countVerdicts(turns []*panel.Turn) error {
	policy := *t.policy.Load()
	var verdicts []panel.Verdict
	policy.Reviewers = nil
	var approvals []journal.Approval
	var absent *panel.Absence
	said := &plan.HandOver{}
	for _, h := range turns {
		if policy.Reviewers = append(policy.Reviewers, h.Role.Name); h.Absent != nil {
			if t.report(journal.Record{Kind: journal.Note, Text: "no verdict: " + h.Role.Name + " " + h.Absent.Why}); !h.Role.Advisory {
				absent = h.Absent
			}
			continue
		}
		approves := h.Answer.Choice == panel.Approve
		verdicts = append(verdicts, panel.Verdict{Reviewer: h.Role.Name, Agent: true, Started: true, Approve: approves, Advisory: h.Role.Advisory,
			Message: h.Answer.Reason, Statement: h.Answer.Statement})
		said.Reviews = append(said.Reviews, plan.CodeReview{Reviewer: h.Role.Name, Approve: approves, Text: h.Answer.Words})
		said.FollowUps = union(said.FollowUps, h.Answer.FollowUps)
		if approves && !h.Role.Advisory {
			approvals = append(approvals, journal.Approval{Role: h.Role.Name, Reason: h.Answer.Reason})
		}
	}
	policy.Roles = t.roles.panel
	var veto *roundFailure
	var objections []string
	for _, v := range verdicts {
		if v.Approve {
			continue
		}
		objections = append(objections, v.Reviewer+": "+cmp.Or(v.Statement, v.Message))
		if veto == nil && panel.Vetoes(v, verdicts, policy) {
			veto = &roundFailure{Text: v.Reviewer + " rejected it: " + words.Summary(v.Message)}
		}
	}
	switch {
	case veto != nil:
		veto.Detail, veto.HandOver = strings.Join(objections, "\n\n"), said
		return veto
	case len(approvals) < panel.Quorum(policy):
		return cmp.Or[error](t.stepBudget(), t.question(fmt.Sprintf("Its checks pass, but it could not be reviewed: %s %s. Answer once that is fixed.", absent.Role, absent.Why)))
	}
	for _, objection := range objections {
		t.report(journal.Record{Kind: journal.Note, Text: "an objection that was overruled, from " + objection})
	}
	t.report(journal.Record{Kind: journal.Merging, Commit: t.work.Commit, Approvals: approvals, HandOver: said, Evidence: checks.ToJSON(t.job.Evidence)})
	return nil
}

func (t *task) codePacket(ctx context.Context, p *plan.Plan) (role.Packet, error) {
	packet := role.Packet{Task: panel.CodeReviewTask, Key: "verdict", Choices: []string{panel.Approve, "reject"}, FollowUps: true}
	change, err := panel.ReadChange(ctx, t.checkout.Repo, t.work.Base, t.work.Commit)
	if err != nil {
		return packet, err
	}
	change.Fit(role.WithFallbacks(*t.policy.Load(), t.roles.panel...))
	diff := change.Diff
	if len(diff) > panel.MaxDiff {
		return packet, &roundFailure{Text: "the change is larger than the limit of 1 MiB for a review", Detail: "Have git ignore what is generated or downloaded, or propose smaller steps."}
	}
	deltas, err := t.checkout.Repo.Between(ctx, t.work.Base, t.work.Commit)
	if err != nil {
		return packet, err
	}
	ofTests, err := t.editedTests(ctx, p.Policy(), deltas)
	if err != nil {
		return packet, err
	}
	notes := slices.Concat(t.evidenceNotes(diff), t.editedCheckFiles(deltas), ofTests)
	if err := t.engine.View(ctx, func(v *engine.View) error {
		step, err := v.Unchanged(t.job)
		if err != nil {
			return err
		}
		data, err := v.Read(step.Path)
		if err == nil {
			err = v.AddBackground(&packet)
		}
		packet.Add("The step", "id: "+step.ID+"\n"+markdown.Decode(data))
		return err
	}); err != nil {
		return packet, err
	}
	var earlier []string
	for _, f := range t.progress().Findings {
		earlier = append(earlier, f.Text)
	}
	packet.Add("What flow noticed", strings.Join(notes, "\n"))
	packet.Add("Why earlier attempts were returned", panel.LinesThatFit(slices.Compact(earlier)))
	packet.Add("The step's output", string(t.job.Output))
	for _, config := range t.roles.panel {
		if config.Window > 0 && brief.Tokens(diff) > brief.Room(config.Window) {
			return packet, &roundFailure{Text: "the change is too large for " + config.Name + " to read whole", Detail: "Make it smaller, or propose smaller steps."}
		}
	}
	if change.LeftOut != nil {
		packet.Folder = t.slot.Check.Top
		t.report(journal.Record{Kind: journal.Note, Text: "the reviewers get only a summary of " + change.Names()})
	}
	code := panel.Code{Repo: t.checkout.Repo, Tree: t.work.Commit, Prefix: t.checkout.Prefix, Deltas: deltas, Change: change,
		Step: t.job.Step, CheckOutput: t.checkOutput, Said: t.progress().HandOver}
	return packet, code.AddTo(ctx, &packet, t.roles.panel)
}

// editedCheckFiles lists the changed files that a check names.
func (t *task) editedCheckFiles(deltas []git.Delta) (notes []string) {
	list := slices.Clone(t.job.Step.Checks)
	for _, standard := range t.job.Standards {
		for _, command := range standard.Checks {
			list = append(list, plan.Check{Run: command})
		}
	}
	for _, d := range deltas {
		file := globs.Relative(t.checkout.Prefix, d.Path)
		if d.Old.Exists() && slices.ContainsFunc(list, func(c plan.Check) bool { return strings.Contains(c.Run, file) }) {
			notes = append(notes, "The change touches "+file+", which a check names. If that file does the checking, see that it was not weakened.")
		}
	}
	return notes
}

// editedTests names the test files that lost lines. No grade shows an old test that was emptied beside a true new one.
func (t *task) editedTests(ctx context.Context, policy plan.Policy, deltas []git.Delta) (notes []string, err error) {
	tests := slices.DeleteFunc(slices.Clone(deltas), func(d git.Delta) bool {
		return !d.Old.Exists() || !checks.IsTest(policy, globs.Relative(t.checkout.Prefix, d.Path))
	})
	if len(tests) == 0 {
		return nil, nil
	}
	lost, err := t.checkout.Repo.LinesLostBetween(ctx, t.work.Base, t.work.Commit)
	var files []string
	for _, d := range tests {
		if lost[d.Path] > 0 {
			files = append(files, globs.Relative(t.checkout.Prefix, d.Path))
		}
	}
	if files == nil {
		return nil, err
	}
	return []string{"The change removes or rewrites lines of the tests in " + words.List(files) + ". See that no test was weakened."}, err
}
