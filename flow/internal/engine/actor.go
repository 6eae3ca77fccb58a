package engine

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flow/flow/flow/internal/agents"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// An Actor is who is calling. It keeps an agent from drifting or cutting corners.
// It is not authentication: any program with the user's rights can claim to be a person.
type Actor struct {
	Name  string `json:"name"`
	Agent bool   `json:"agent"`
}

// DetectActor tells from the environment, read through a function such as os.Getenv, whether a coding
// agent or a person is calling.
func DetectActor(getenv func(string) string) Actor {
	known, _ := agents.Detect(getenv)
	if name := cmp.Or(getenv("FLOW_AGENT"), known); name != "" {
		return Actor{Name: name, Agent: true}
	}
	return Actor{Name: cmp.Or(getenv("USER"), getenv("USERNAME"), getenv("LOGNAME"), "person")}
}

// is ignores letter case, so that "Builder" is no second opinion on "builder".
func (a Actor) is(other Actor) bool {
	return a.Agent == other.Agent && strings.EqualFold(a.Name, other.Name)
}

func (a Actor) checked() (Actor, error) {
	a.Name = strings.TrimSpace(a.Name)
	if a.Name == "" || len(a.Name) > 100 || !utf8.ValidString(a.Name) || strings.ContainsFunc(a.Name, unicode.IsControl) {
		return a, fault.New(fault.Usage, fault.BadUsage, "give a short name on one line, such as builder", "%q cannot be the caller's name", a.Name)
	}
	return a, nil
}

func (e scope) requirePerson(action, hint phrase.Text) error {
	if e.actor.Agent {
		return fault.New(fault.NotAllowed, fault.NeedsPerson, hint, "only a person can %s, and the caller is the agent %s", action, e.actor.Name)
	}
	return nil
}

// agentVariable returns the variable that makes the caller an agent, or "". A run's roles are agents whatever their variables.
func agentVariable(getenv func(string) string) string {
	if getenv("FLOW_ROLE") != "" {
		return ""
	} else if getenv("FLOW_AGENT") != "" {
		return "FLOW_AGENT"
	}
	_, variable := agents.Detect(getenv)
	return variable
}

// wayOutForPerson does not say how to unset the variable, since agents read it too.
const wayOutForPerson phrase.Text = "if you are a person, use a terminal that no agent or editor extension has opened"

// ExplainCaller adds to a refusal that rests on who is calling which variable made the caller an agent, and what a person can do.
func ExplainCaller(e *fault.Error, shown []plan.Diagnostic, getenv func(string) string) *fault.Error {
	restsOnCaller := []string{fault.NeedsPerson, fault.ApprovalRequired, fault.Unconfirmed, fault.NotAuthor, fault.NotHolder, fault.OwnDraft}
	variable := agentVariable(getenv)
	// Git's hook only warns a person of these.
	unconfirmed := func(d plan.Diagnostic) bool { return d.Code == fault.Unconfirmed && d.Severity == plan.Error }
	if variable == "" || !slices.Contains(restsOnCaller, e.Code) && !slices.ContainsFunc(shown, unconfirmed) {
		return e
	}
	hint := phrase.Of("you count as an agent because %s is set; %s", variable, wayOutForPerson)
	if e.Hint != "" {
		hint = phrase.Of("%s (%s)", e.Wording.Hint, hint)
	}
	explained := *e
	explained.Hint, explained.Wording.Hint = hint.String(), hint
	return &explained
}
