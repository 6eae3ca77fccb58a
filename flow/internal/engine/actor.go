package engine

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/flow/flow/flow/internal/agents"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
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
