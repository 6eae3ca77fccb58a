// Package engine is the one write path: drafts, their review, the baseline, claims, finishing steps, and reading the plan.
// Package flow is its public face.
//
// Each call takes the plan's lock and builds a planTx: the files as they are now, parsed into a plan. Every change
// becomes a draft and ends in planTx.submit, which validates it, classes it, checks its approvals and commits it.
// A draft that only brings the plan into line with git, such as a shared run's pull, needs no review.
//
// Most of a run's writes are the calls that any agent makes. Finishing a step and taking in what git has must happen
// together with a move of the branch. For those, the engine locks the plan, validates a draft, and hands it to a
// callback, which moves the branch and then writes the draft.
//
// The files that a plan inherits are no part of its revision. A git tree reads them from its own commit, and the
// baseline from the other plan's baseline, so that an edit there is seen as one. A plan takes the lock of a plan that
// it extends, and never the reverse.
//
// Besides the store's own folders, .flow has these, which are outside commits:
//
//	cache/    parsed files
//	logs/     the output of checks
//	reviews/  a lock for each running review
//	code/     the git objects of each finish that waits for review
//	proved/   for each set of checks, the git tree at which they last proved a step, so that work counts once
//	claims/   leases, outside git only; in a repository they are in flow/ in git's common folder
//	run/      a run's lock, journal, transcripts, and the files that roles left
package engine
