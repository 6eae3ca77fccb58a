package engine

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// IsRequirementID goes by the form alone. An inherited id starts with a path, and a draft's is in lower case.
func IsRequirementID(id string) bool { return strings.HasPrefix(path.Base(id), "R") }

// judge records a person's verdict on a requirement.
func (e *Engine) judge(ctx context.Context, id string, met bool, reason string) (*Draft, error) {
	if err := e.requirePerson("accept or reject a requirement", "say what you found with `{flow ask TEXT}`"); err != nil {
		return nil, err
	}
	if met {
		reason = cmp.Or(reason, "Accepted.")
	} else if strings.TrimSpace(reason) == "" {
		return nil, fault.New(fault.Usage, fault.BadUsage, "say what is wrong, so that it can be fixed: {--reject -m WHY}", "a rejection needs a reason")
	}
	return e.addEntry(ctx, reason, func(ed *edit, entry *plan.Entry) error {
		states := ed.plan.States(plan.Given{})
		all := states.Requirements()
		i := slices.IndexFunc(all, func(r plan.Requirement) bool { return r.ID == id })
		if i < 0 {
			return fault.New(fault.Usage, fault.BadUsage, "`{flow status}` lists the requirements", "there is no requirement %q", id)
		} else if !all[i].ReadyToJudge() {
			return fault.New(fault.NotAllowed, fault.NotReady, phrase.Of("`{flow show %s}` lists its steps; to ask for something else, use `{flow say TEXT}`", id), "%s cannot be judged until it has steps, and they are done", id)
		}
		*entry = VerdictEntry(id, states.Subject(all[i]), met, reason)
		if repo, _ := ed.repo(); repo != nil {
			entry.Commit = ShortCommit(repo.Head)
		}
		return nil
	})
}

// VerdictEntry returns the entry for a verdict on a requirement whose [plan.States.Subject] was subject.
func VerdictEntry(id, subject string, met bool, reason string) plan.Entry {
	if met {
		return plan.Entry{Kind: plan.Verdict, Accepts: id, For: subject, Text: reason}
	}
	return plan.Entry{Kind: plan.Verdict, Rejects: id, For: subject, Text: reason}
}

// ShortCommit returns a commit's id as a verdict has it.
func ShortCommit(id string) string { return id[:min(len(id), 12)] }

func (tx *planTx) lastVerdict(like *plan.Memo) *plan.Memo {
	if all := tx.plan.Verdicts(cmp.Or(like.Rejects, like.Accepts)); len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

// unmet is [Unmet], and once no step is left also what the judge is yet to see.
func (tx *planTx) unmet(states *plan.States, requirements []plan.Requirement) []string {
	return append(Unmet(requirements), tx.unjudged(states, requirements)...)
}

// unjudged returns what a run would still give its judge, though it is not open: must-nots that have no verdict,
// and whatever was accepted before a later step changed the code.
func (tx *planTx) unjudged(states *plan.States, requirements []plan.Requirement) (ids []string) {
	if tx.plan.Policy().Run.Judge == "" || tx.labels != nil || !tx.plan.HasSteps() || slices.ContainsFunc(tx.plan.Steps, func(s *plan.Step) bool { return !states.Of(s).Settled() }) {
		return nil
	}
	sinceLastResult, differs := map[*plan.Memo]bool{}, map[string]bool{}
	for _, m := range slices.Backward(tx.plan.Memos) {
		if m.Kind == plan.Result && m.Was == "" {
			break
		}
		sinceLastResult[m] = true
	}
	for _, r := range requirements {
		if r.State != "met" && r.State != "must-not" {
			continue
		}
		verdict := states.VerdictOn(r)
		if verdict == nil {
			ids = append(ids, r.ID)
		} else if repo, _ := tx.repo(); repo != nil && !sinceLastResult[verdict] {
			if _, known := differs[verdict.Commit]; !known {
				differs[verdict.Commit] = CodeDiffers(tx.ctx, repo, tx.plan, verdict.Commit, repo.Head)
			}
			if differs[verdict.Commit] {
				ids = append(ids, r.ID)
			}
		}
	}
	return ids
}

// CodeDiffers reports whether anything but the plan's files differs between a commit, such as one that a verdict names, and tip.
// It is also true if that cannot be told: a rebase or a shallow clone may lack the commit.
func CodeDiffers(ctx context.Context, repo *git.Repo, p *plan.Plan, commit, tip string) bool {
	if commit == "" || strings.Trim(commit, "0123456789abcdef") != "" { // or an entry could give git an option
		return true
	}
	deltas, err := repo.Between(ctx, commit, tip)
	return err != nil || slices.ContainsFunc(deltas, func(d git.Delta) bool {
		file, inside := strings.CutPrefix(d.Path, repo.Prefix)
		return !inside || !IsPlanFile(p, file)
	})
}

// AddUserView adds what the user asked for and decided, and nothing that a worker has said.
func (v *View) AddUserView(packet *role.Packet) error {
	goal, err := prose(v.tx.current(), plan.GoalFile)
	var decided []string
	for _, m := range slices.Backward(v.Plan.Memos) {
		if m.Kind == plan.Decision && !m.Agent && m.Current() {
			decided = append(decided, m.Text)
		}
	}
	packet.Add("The goal", goal)
	addUserWords(packet, v.Plan)
	packet.Add("What the user has decided, newest first", panel.LinesThatFit(decided))
	// A question about a step can quote its worker.
	v.AddAnswers(packet, func(question *plan.Memo) bool { return question.About == "" })
	return err
}

// AddAnswers adds those of the answered questions that keep picks, each with its answer.
func (v *View) AddAnswers(packet *role.Packet, keep func(question *plan.Memo) bool) {
	var pairs []string
	for _, m := range slices.Backward(v.Plan.Memos) {
		if m.Kind == plan.Question && m.Current() && m.Answer() != nil && keep(m) {
			pairs = append(pairs, "Question: "+m.Text+"\nAnswer: "+m.Answer().Text+"\n")
		}
	}
	packet.Add("What the user has answered, newest first", panel.LinesThatFit(pairs))
}

// HasUnconfirmed reports whether a hand edit loosens the plan, and no person has confirmed it.
func (v *View) HasUnconfirmed() bool {
	effects, err := v.tx.unconfirmed()
	return len(effects) > 0 || err != nil
}
