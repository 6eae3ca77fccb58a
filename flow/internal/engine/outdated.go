package engine

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// mostVersions bounds the search for what an outdated step was finished for, in the history and again in git.
const mostVersions = 30

// whatChanged returns a diff from what an outdated step was finished for to what it asks now, or "" if that is not found.
func (tx *planTx) whatChanged(step *plan.Step) string {
	if step.Proof == nil || step.Proof.Asked == "" || tx.plan.Proven(step) {
		return ""
	}
	goal := PathOf(tx.plan, plan.GoalFile)
	for v := range tx.earlierVersions(goal, step.Path) {
		if was := v.plan.Step(step.ID); was != nil && v.plan.Asked(was) == step.Proof.Asked {
			return revision.Unified(step.ID, askedText(v, was), askedText(tx.current(), step))
		}
	}
	return ""
}

// askedText is all that a proof vouches for, as text.
func askedText(v *version, step *plan.Step) []byte {
	var b bytes.Buffer
	for _, ref := range step.Serves {
		if item := v.plan.Item(ref.ID); item != nil {
			fmt.Fprintf(&b, "%s: %s\n", item.ID, item.Text)
		}
	}
	for _, check := range step.Checks {
		fmt.Fprintf(&b, "check: %s\n", check)
	}
	if step.Run != "" {
		fmt.Fprintf(&b, "run: %s\n", step.Run)
	}
	data, _ := v.read(step.Path)
	b.WriteString(withoutTicks(bodyOf(data)))
	return b.Bytes()
}

// earlierVersions yields the plan as it was before each change to either file, newest first: from the history, and then from git.
func (tx *planTx) earlierVersions(goal, step string) iter.Seq[*version] {
	return func(yield func(*version) bool) {
		if v, err := tx.at(tx.history.Head()); err == nil && !yield(v) {
			return
		}
		log, _ := tx.history.Log(0)
		log = slices.DeleteFunc(log, func(e revision.Entry) bool {
			return e.Parent == "" || !slices.Contains(e.Paths, goal) && !slices.Contains(e.Paths, step)
		})
		for _, e := range log[:min(len(log), mostVersions)] {
			if v, err := tx.at(e.Parent); err == nil && !yield(v) {
				return
			}
		}
		repo, _ := tx.repo()
		if repo == nil {
			return
		}
		for _, commit := range repo.Touching(tx.ctx, mostVersions, repo.Prefix+goal, repo.Prefix+step) {
			if entries, err := repo.Tree(tx.ctx, commit, repo.Prefix); err == nil {
				if v, err := load("", tx.gitTree(repo, entries)); err == nil && !yield(v) {
					return
				}
			}
		}
	}
}
