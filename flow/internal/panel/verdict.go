package panel

import (
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/plan"
)

// A Verdict is one reviewer's approval or rejection of one version of a draft.
type Verdict struct {
	Reviewer string    `json:"reviewer"`
	Agent    bool      `json:"agent"`
	Approve  bool      `json:"approve"`
	Message  string    `json:"message"`
	Time     time.Time `json:"time"`
	Digest   string    `json:"digest"`
	// Started is set when flow itself started the reviewer, so that it is known to be that role, and not a caller using its name.
	Started bool `json:"started"`
	// Advisory is set for a role that had no vote.
	Advisory bool `json:"advisory,omitempty"`
	// Statement is a role's whole answer, word for word, when it said more than the Message.
	Statement string `json:"statement,omitempty"`
	// Reply is the written answer to a dissent.
	Reply *Reply `json:"reply,omitempty"`
	// Absent is set in the stored record of a role that gave no verdict. A Draft lists those roles under Missing.
	Absent *Absence `json:"absent,omitempty"`
}

// A Reply is the written answer to a role's dissent.
type Reply struct {
	Author string    `json:"author"`
	Agent  bool      `json:"agent"`
	Text   string    `json:"text"`
	Time   time.Time `json:"time"`
}

// Voters are the panel's roles that are not advisory.
func Voters(policy plan.Policy) []string {
	return slices.DeleteFunc(slices.Clone(policy.Reviewers), func(name string) bool { return policy.Role(name).Advisory })
}

// Quorum is how many approvals the policy needs.
func Quorum(policy plan.Policy) int {
	switch n := len(Voters(policy)); policy.Need {
	case "all":
		return max(n, 1)
	case "majority":
		return n/2 + 1
	}
	return 1
}

// Counts reports whether an agent's approval counts under the policy.
func Counts(v Verdict, policy plan.Policy) bool {
	role := policy.Role(v.Reviewer)
	if role == nil {
		return !v.Started && !policy.StartedOnly && len(policy.Reviewers) == 0
	}
	return v.Started && !role.Advisory && (len(policy.Reviewers) == 0 || slices.Contains(policy.Reviewers, role.Name))
}

// Vetoes reports whether a role's rejection stands among the verdicts. It does unless the role is advisory, or a majority can still outvote it.
func Vetoes(v Verdict, among []Verdict, policy plan.Policy) bool {
	role, voters := policy.Role(v.Reviewer), Voters(policy)
	switch {
	case v.Advisory || role != nil && role.Advisory:
		return false
	case role == nil || policy.Need != "majority" || !slices.Contains(voters, role.Name):
		return true
	}
	mayApprove := slices.DeleteFunc(voters, func(name string) bool {
		return slices.ContainsFunc(among, func(given Verdict) bool {
			return given.Started && given.Agent && !given.Approve && strings.EqualFold(given.Reviewer, name)
		})
	})
	return len(mayApprove) < Quorum(policy)
}
