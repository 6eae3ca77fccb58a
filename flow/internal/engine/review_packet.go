package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

func (tx *planTx) reviewPacket(d *draft) (role.Packet, error) {
	packet := role.Packet{Task: panel.ReviewTask, Key: "verdict", Choices: []string{panel.Approve, "reject"}}
	diff, err := tx.diff(d)
	if err != nil {
		return packet, err
	}
	if len(diff)+len(d.Message) > panel.MaxDiff {
		return packet, fault.New(fault.Invalid, fault.TooLarge, "split it into smaller drafts, or ask a person to review it", "the diff of draft %s is larger than the limit of 1 MiB for a role", d.ID)
	}
	described, err := tx.describe(d)
	if err != nil {
		return packet, err
	}
	if err := tx.addBackground(&packet); err != nil {
		return packet, err
	}
	var effects, overlaps strings.Builder
	for _, e := range d.Effects {
		if e.Loosens {
			effects.WriteString("LOOSENS THE PLAN: ")
		}
		effects.WriteString(e.Text + "\n")
	}
	for _, o := range described.Overlaps {
		fmt.Fprintf(&overlaps, "draft %s by %s also changes %s\n", o.Draft, o.Author, words.List(o.Files))
	}
	var whole []string
	for _, file := range described.Files {
		if c := d.Files[file]; plan.RoleOf(file) == plan.StepFile && c.Old != nil && c.New != nil {
			whole = append(whole, "==> "+file+" <==\n"+markdown.Decode(c.New))
		}
	}
	packet.Add("The draft", fmt.Sprintf("id: %s\ndigest: %s\nclass: %s\nauthor: %s\nmessage: %s", d.ID, d.Digest, d.Class, described.Author, d.Message))
	packet.Add("What the draft changes in the graph", effects.String())
	packet.Add("Other open drafts that overlap", overlaps.String())
	packet.Add("The draft's diff", diff)
	packet.Add("The changed steps in full, as they would be", panel.LinesThatFit(whole))
	return packet, nil
}

// addBackground adds what a role with no tools and no memory must know of the plan.
func (tx *planTx) addBackground(packet *role.Packet) error {
	b, err := tx.baseline()
	if err != nil {
		return err
	}
	loosened, err := b.loosened()
	if err != nil {
		return err
	}
	for _, doc := range []struct {
		role  plan.Role
		title string
	}{{plan.GoalFile, "The goal"}, {plan.StandardsFile, "The standards"}, {plan.RulesFile, "The working rules"}} {
		text, err := prose(tx.current(), doc.role)
		if err != nil {
			return err
		}
		packet.Add(doc.title, text)
		if err := tx.addInherited(packet, doc.role, doc.title, loosened); err != nil {
			return err
		}
		// Show the confirmed text too, or the author could remove a must-not by hand while the review runs.
		if slices.ContainsFunc(loosened, func(e plan.Effect) bool { return plan.RoleOf(e.File) == doc.role }) {
			confirmed, _ := b.version()
			was, err := prose(confirmed, doc.role)
			if err != nil {
				return err
			}
			if was != text {
				packet.Add(doc.title+", before a hand edit that no person has confirmed; this still holds", was)
			}
		}
	}
	var steps, entries []string
	for _, step := range tx.plan.Steps {
		steps = append(steps, stepLine(step))
	}
	for _, m := range slices.Backward(tx.plan.Memos) {
		if e := describeEntry(m); slices.Contains([]plan.EntryKind{plan.Decision, plan.Fact, plan.Question, plan.Answer}, m.Kind) && m.SupersededBy == nil {
			first, _, _ := strings.Cut(strings.TrimSpace(e.Text), "\n\n")
			line := fmt.Sprintf("%s %s (%s) by %s: %.1000s", e.ID, e.Kind, e.State, e.Author, first)
			if e.Kind == plan.Fact {
				line += " [source: " + cmp.Or(e.Source, "none") + "]"
			}
			entries = append(entries, line)
		}
	}
	packet.Add("What the plan must not do", strings.Join(tx.mustNots(), "\n"))
	addUserWords(packet, tx.plan)
	packet.Add("The steps", panel.LinesThatFit(steps))
	packet.Add("Decisions, facts and questions, newest first", panel.LinesThatFit(entries))
	return nil
}

func (tx *planTx) mustNots() []string {
	mustNots := []string{}
	for _, r := range tx.plan.Items(plan.GoalFile) {
		if r.MustNot {
			mustNots = append(mustNots, r.ID+": "+r.Text)
		}
	}
	return mustNots
}

// prose leaves out the front matter, where the other roles' prompts are.
func prose(v *version, doc plan.Role) (string, error) {
	data, err := v.read(PathOf(v.plan, doc))
	return bodyOf(data), err
}

func stepLine(step *plan.Step) string {
	parts := []string{fmt.Sprintf("%s (%s): %s", step.ID, step.Status, step.Title)}
	if parent := step.PartOf(); parent != nil {
		parts = append(parts, "part of "+parent.ID)
	}
	for _, need := range step.Needs {
		parts = append(parts, "needs "+need.Step)
	}
	for _, ref := range step.Serves {
		parts = append(parts, "serves "+ref.ID)
	}
	for _, check := range step.Checks {
		parts = append(parts, "check `"+check.Run+"`")
	}
	return strings.Join(parts, "; ")
}

func addUserWords(packet *role.Packet, p *plan.Plan) {
	var said []string
	for _, item := range slices.Backward(p.Items(plan.VoiceFile)) {
		said = append(said, item.ID+": "+item.Text)
	}
	packet.Add("The user's own words, newest first", panel.LinesThatFit(said))
}
