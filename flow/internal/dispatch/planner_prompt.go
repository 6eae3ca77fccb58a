package dispatch

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/dispatch/replan"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/plan"
)

// plannerPrompt is the planner's whole prompt.
func (t *task) plannerPrompt(v *engine.View, p plannerTurn) (string, error) {
	c := p.Copy
	folder, err := filepath.Rel(t.slot.Work.Dir, c.Dir)
	if err != nil {
		return "", err
	}
	packet := role.Packet{Task: fmt.Sprintf(panel.PlanTask, "./"+strings.TrimPrefix(filepath.ToSlash(folder)+"/", "./"), replan.MostNewSteps) + "\n\n# Why you were started"}
	if err := v.AddBackground(&packet); err != nil {
		return "", err
	}
	v.AddAnswers(&packet, func(*plan.Memo) bool { return true })
	empty := t.due[0].Kind == planning.Goal
	var earlier []string
	for _, d := range t.due {
		switch d.Kind {
		case planning.Goal:
			packet.Task += "\n\n" + panel.PlanGoal
		case planning.Said:
			if !empty {
				packet.Task += "\n\n" + fmt.Sprintf(panel.PlanWords, d.Of)
			}
		case planning.Unserved:
			packet.Task += "\n\n" + fmt.Sprintf(panel.PlanUnserved, strings.ReplaceAll(d.Of, " ", ", "))
		case planning.Rejected:
			packet.Task += "\n\n" + fmt.Sprintf(panel.PlanRejected, d.Of)
			packet.Add("The verdicts on "+d.Of+", newest first", t.verdictsOn(v.Plan, d.Of))
		case planning.Stuck:
			packet.Task += "\n\n" + fmt.Sprintf(panel.PlanStuck, d.Of)
			packet.Add("Why each round of "+d.Of+" was returned, newest first", t.findingsOn(d.Of))
		case planning.FollowUps:
			packet.Task += "\n\n" + panel.PlanFollowUps
			packet.Add("The follow-ups, newest first", followUpsIn(replan.Read(v.Plan, v.Fate).FollowUps()))
		}
		for _, text := range earlierTurns(d) {
			if !slices.Contains(earlier, text) {
				earlier = append(earlier, text)
			}
		}
	}
	if p.MayLoosen && !empty && t.due[0].Kind != planning.Said {
		packet.Task += "\n\n" + panel.PlanAnswered
	}
	if c.Holds != nil {
		packet.Task += "\n\nYour copy has the changes of your last draft, which is not in the plan. Go on from there, and deal with what was said of it."
	}
	packet.Add("Your earlier turns for this, newest first", panel.LinesThatFit(earlier))
	return packet.Briefing(t.roles.implementer, panel.PlanEnding), nil
}

func earlierTurns(d replan.Decision) (texts []string) {
	switch {
	case d.Fate.Why != "":
		texts = append(texts, "Draft "+d.Last.Draft+" is not in the plan: "+d.Fate.Why+"\n")
	case d.Fate.State == engine.DraftDiscarded:
		texts = append(texts, "Draft "+d.Last.Draft+" is not in the plan: it was discarded.\n")
	}
	if d.Last != nil {
		texts = append(texts, d.Last.Text+"\n")
	}
	for _, turn := range slices.Backward(d.Turns) {
		texts = append(texts, turn.Text+"\n")
	}
	return texts
}

func (t *task) verdictsOn(p *plan.Plan, id string) string {
	var lines []string
	for _, m := range slices.Backward(p.Verdicts(id)) {
		if m.Rejects == "" {
			continue
		}
		line := "Rejected by " + m.Author + ": " + m.Text + "\n"
		if m.Source != "" {
			line += "Its files are in " + filepath.Join(t.agent.Home().Dir(), m.Source) + "\n"
		}
		lines = append(lines, line)
	}
	return panel.LinesThatFit(lines)
}

func (t *task) findingsOn(step string) string {
	const most = 4000
	var lines []string
	for _, f := range slices.Backward(t.journal.Step(step).Findings) {
		detail := f.Detail
		if len(detail) > most { // a command says at its end why it failed, and a reviewer at the start
			detail = strings.ToValidUTF8(detail[:most/2]+"\n[…]\n"+detail[len(detail)-most/2:], "")
		}
		lines = append(lines, f.Text+"\n"+detail+"\n")
	}
	return panel.LinesThatFit(lines)
}

func followUpsIn(results []*plan.Memo) string {
	var lines []string
	for _, m := range slices.Backward(results) {
		for _, text := range m.HandOver().FollowUps {
			lines = append(lines, "From "+m.About+": "+text)
		}
	}
	return panel.LinesThatFit(lines)
}
