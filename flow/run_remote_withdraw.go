package flow

import (
	"context"
	"slices"

	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

// newResults returns the results that git's HEAD lacks, oldest first.
func (sh *share) newResults(s *scene) (results []*plan.Memo, err error) {
	index, err := s.index()
	if err != nil {
		return nil, err
	}
	head, err := load("", s.gitTree(sh.site.repo, index.Head))
	if err != nil {
		return nil, err
	}
	for _, m := range s.plan.Memos {
		if m.Kind == plan.Result && head.plan.Memo(m.ID) == nil {
			results = append(results, m)
		}
	}
	return results, nil
}

// unpushed returns, for each step, the first result that the run has recorded and git's HEAD lacks.
func (sh *share) unpushed(s *scene) (map[string]string, error) {
	results, err := sh.newResults(s)
	first := map[string]string{}
	for _, m := range slices.Backward(results) {
		if m.Author == runName {
			first[m.Step] = m.ID
		}
	}
	return first, err
}

// withdraw takes back the run's results for steps that another clone has taken or moved on before they were pushed.
func (sh *share) withdraw(ctx context.Context) error {
	for {
		var step, entry string
		if err := sh.agent.peek(ctx, func(s *scene) error {
			rivals := s.rivals()
			if !slices.ContainsFunc(s.plan.Memos, func(m *plan.Memo) bool { return m.Kind == plan.Result && rivals[m.Step] != rival{} }) {
				return nil
			}
			results, err := sh.unpushed(s)
			for id := range results {
				// What was sent is on the branch, though HEAD is not there yet.
				if rivals[id] != (rival{}) && sh.sent == nil {
					step, entry = id, results[id]
				}
			}
			return err
		}); err != nil || entry == "" {
			return err
		}
		if err := sh.agent.write(ctx, func(s *scene) error { return sh.undo(s, step, entry) }); err != nil {
			return err
		}
		sh.record(journal.Record{Kind: journal.Reopened, Step: step, Text: "another clone got there first, so the result here is withdrawn"})
	}
}

// undo reverts the revision that added an entry.
func (sh *share) undo(s *scene, step, entry string) error {
	log, _ := s.tx.Log(0)
	for _, e := range log {
		before, err := s.at(e.Parent)
		if err != nil || e.Parent == "" {
			break
		} else if before.plan.Memo(entry) != nil {
			continue
		}
		after, err := s.at(e.Revision)
		if err != nil || e.Author != runName {
			break
		}
		changes, err := changesBetween(after, before)
		if err != nil {
			return err
		}
		// The file stays for whatever was added since.
		if file := pathOf(s.plan, plan.ProgressFile); changes[file] != nil && changes[file].New == nil {
			if is, _ := s.current().read(file); !same(is, changes[file].Old) {
				changes[file].New = []byte(plan.ProgressHeading)
			}
		}
		d, err := sh.absorb(s, "withdraw the result of "+step, changes)
		if err != nil {
			return err
		} else if len(d.Files) > 0 {
			return sh.commitUnreviewed(s, d)
		}
		break
	}
	return sh.cannotPull("put the plan's files back with `git restore`", "another clone has overtaken the result of "+step+" here")
}
