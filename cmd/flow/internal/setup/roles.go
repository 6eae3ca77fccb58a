package setup

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// Roles gives the policy what it lacks of a planner, an implementer, a reviewer and a judge, and changes nothing that the user wrote.
// They use the given agent, or else one that a role uses already, or else the first that is installed. It returns what it did, a line each.
// With no such agent, a plan that can be run as it is goes without a planner and a judge, unless there are new words to plan.
func Roles(ctx context.Context, p *flow.Engine, agent string, newWords bool) (done []string, err error) {
	if agent != "" && !slices.Contains(Agents(), agent) {
		return nil, flow.NewError(flow.Usage, "usage", phrase.Of("use %s", strings.Join(Agents(), ", ")), "flow cannot start an agent called %q", agent)
	}
	// The policy in force has what the plan inherits, too.
	now, err := p.Sketch(ctx, flow.SketchOptions{})
	if err != nil {
		return nil, err
	}
	policy := now.Before.Policy()
	_, err = p.EditRules(ctx, "set up the roles of a run", func(data []byte) ([]byte, error) {
		var settings []setting
		reviewer, isNew := untouched(data)
		if done = nil; isNew {
			data, settings, done = rulesFor(detectProject(os.DirFS(p.ProjectDir())), now.Before)
		}
		if reviewer != "" {
			data, settings = withRoleLine(data, "reviewer", reviewer), append(settings, reviewBy())
		}
		if policy.Unreadable {
			return nil, flow.NewError(flow.Invalid, "invalid-plan", "`{flow check}` shows the errors; then `{flow start}` carries on", "the policy in %s cannot be read", plan.RulesFile)
		}
		roles, others := missingRoles(policy)
		if len(roles) > 0 {
			chosen, err := chooseAgent(agent, policy)
			canRun := len(now.Before.Steps) > 0 && !slices.Contains(roles, "implementer") && !slices.Contains(roles, "reviewer")
			if err != nil && agent == "" && canRun && (!newWords || !slices.Contains(roles, "planner")) {
				done = append(done, "no coding agent is installed, so the run goes without these roles: "+strings.Join(roles, ", "))
				return data, nil
			} else if err != nil {
				return nil, err
			}
			for _, name := range roles {
				if isNew {
					data = withRoleLine(data, name, chosen)
				} else {
					settings = append(settings, setting{"roles", name, roleFor(chosen)})
				}
			}
			done = append(done, chosen+" takes these roles: "+strings.Join(roles, ", "))
		} else if agent != "" {
			done = append(done, "the roles in "+string(plan.RulesFile)+" stay as they are, so "+agent+" is given none")
		}
		for _, s := range slices.Concat(settings, others) {
			if s.in(data) != nil {
				return nil, flow.NewError(flow.Invalid, "bad-value", "`{flow check}` says what is wrong; then `{flow start}` carries on", "flow cannot use the policy's %s.%s", s.parent, s.key)
			}
			var err error
			if data, err = s.add(data); err != nil {
				return nil, flow.NewError(flow.Invalid, "bad-value", "fix that; then `{flow start}` carries on", "the roles cannot be added to %s: %v", plan.RulesFile, err)
			}
		}
		return data, nil
	})
	return done, err
}

// untouched reports whether a policy is missing or is still as `flow setup` wrote it, and returns the reviewer that it has then.
func untouched(data []byte) (reviewer string, ok bool) {
	for _, agent := range append(Presets(), "") {
		if written, _ := (policyPart{agent, &addedPolicy{}}).add(nil); digest(written) == digest(data) {
			return agent, true
		}
	}
	return "", data == nil
}

// withRoleLine adds a role to what rulesFor wrote. A line each is easier to edit than the one line that a setting starts.
func withRoleLine(data []byte, name, agent string) []byte {
	return bytes.Replace(data, []byte("\n---\n"), []byte("\n  "+name+": "+roleFor(agent)+"\n---\n"), 1)
}

func roleFor(agent string) string {
	if command := setupOf(agent).acp; command != "" {
		return "{agent: acp, run: " + command + "}"
	}
	return "{agent: " + agent + "}"
}

// missingRoles returns the roles to add, and the settings that put them to use.
func missingRoles(policy plan.Policy) (roles []string, settings []setting) {
	add := func(name string) string {
		if policy.Role(name) == nil {
			roles, policy.Roles = append(roles, name), append(slices.Clip(policy.Roles), plan.RoleConfig{Name: name})
		}
		return policy.Role(name).Name
	}
	if policy.Run.Planner == "" {
		policy.Run.Planner, settings = add("planner"), append(settings, setting{"run", "planner", "planner"})
	}
	if policy.Run.Judge == "" {
		policy.Run.Judge, settings = add("judge"), append(settings, setting{"run", "judge", "judge"})
	}
	if policy.Reviewers == nil && !policy.PersonOnly && policy.Role("reviewer") == nil {
		policy.Reviewers, settings = []string{add("reviewer")}, append(settings, reviewBy())
	}
	// This comes last, since a run takes a role that has none of those jobs.
	if policy.Implementer() == nil {
		add("implementer")
	}
	order := []string{"planner", "implementer", "reviewer", "judge"}
	return slices.DeleteFunc(order, func(name string) bool { return !slices.Contains(roles, name) }), settings
}

// chooseAgent takes an agent with no preset only if it is asked for, since other programs have the names agent and copilot too.
func chooseAgent(asked string, policy plan.Policy) (string, error) {
	if asked != "" {
		program, _, _ := strings.Cut(cmp.Or(setupOf(asked).acp, asked), " ")
		if _, err := exec.LookPath(program); err != nil {
			return "", flow.NewError(flow.NotAllowed, "no-role", "install it, or leave out {--agent}; then `{flow start}` carries on", "%s is not installed: %s is not on the PATH", asked, program)
		}
		return asked, nil
	}
	var candidates []string
	for _, role := range policy.Roles {
		candidates = append(candidates, role.Agent)
	}
	// A preset has the name of its program.
	for _, name := range append(candidates, Presets()...) {
		if _, err := exec.LookPath(name); err == nil && slices.Contains(Presets(), name) {
			return name, nil
		}
	}
	return "", flow.NewError(flow.NotAllowed, "no-role", "install one, name cursor or copilot with {--agent}, or write roles of your own in IMPLEMENTATION.md; then `{flow start}` carries on",
		"no coding agent is installed: flow looked for %s", strings.Join(Presets(), ", "))
}

// rulesFor is a new IMPLEMENTATION.md, with the settings to add to it.
func rulesFor(found project, p *plan.Plan) (data []byte, settings []setting, done []string) {
	least := plan.GradeProven
	// Most imported lists have no checks, and under proven each of their steps would stop for a person.
	open := slices.DeleteFunc(slices.Clone(p.Steps), func(s *plan.Step) bool { return s.Status == plan.MarkedDone || s.Status == plan.MarkedDropped })
	if len(open) > 0 && !slices.ContainsFunc(open, (*plan.Step).Checked) {
		least = plan.GradeReviewed
		done = append(done, "no open step has a check, so a reviewer's approval is enough to finish one (evidence: reviewed); to add a check: flow set ID check=COMMAND")
	}
	text := "---\nevidence: " + string(least) + "\nrun:\n  sandbox: true\nroles:\n---\n" + rulesHeading +
		"\n- Give new behaviour a test that the step's check runs. flow sees for itself that the check fails without the new code.\n"
	if found.test != "" {
		text, done = text+"- The project's tests run with `"+found.test+"`.\n", append(done, "the tests run with: "+found.test)
	}
	if found.setup != "" {
		settings, done = append(settings, setting{"run", "setup", found.setup}), append(done, "each workspace is set up with: "+found.setup)
	}
	return []byte(text), settings, done
}
