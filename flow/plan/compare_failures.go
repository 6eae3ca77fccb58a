package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// bypassedFailures finds the ways round a failing command that leave the step's own file as it is.
// before and after are the states on either side of the change.
func (c *comparison) bypassedFailures(before, after *States) {
	var blocked map[string]bool
	var prior *States
	for _, s := range c.new.Steps {
		was := c.oldVersion(s)
		if was == nil || s.Gate != "" {
			continue
		}
		if how := c.lostElements(was, s, before, after); how != "" {
			c.addForStep(ProtectedClass, s, s.Each.At, "runs for each element of %s, which %s", s.Each.Step, how)
		}
		if was.Run == "" {
			continue
		}
		if blocked == nil {
			blocked, prior = c.old.blockedByCommand(), c.old.States(Given{})
		}
		switch state := after.Of(s); {
		case blocked[was.ID] && state == Skipped && before.Of(was) == Skipped && !prior.Of(was).Settled():
			c.addForStep(ProtectedClass, s, s.At, "is now skipped, though its command failed the last time")
		case blocked[was.ID] && state == Done && s.Each != nil && prior.Of(was) != Done && string(s.Output) == "[]":
			c.addForStep(ProtectedClass, s, s.At, "is finished with nothing run, though its command failed the last time")
		case s.Status == MarkedDone && s.commandFailed():
			if reader := c.changedReader(was, map[string]bool{}); reader != nil {
				c.addForStep(ProtectedClass, s, s.At, "has failed, and %s no longer handles that failure as before", reader.ID).Everywhere = true
			}
		}
	}
}

// lostElements says how the change takes away, or replaces, the array that a held `each` step goes through. It returns "" if it does not.
func (c *comparison) lostElements(was, s *Step, before, after *States) string {
	if was.Each == nil || s.Each == nil || !was.held() || after.Of(s) == Skipped || after.Of(s) == Dropped {
		return ""
	}
	old, source := c.old.Step(was.Each.Step), c.new.Step(s.Each.Step)
	if old == nil || source == nil || before.Of(old) == Skipped || before.Of(old) == Dropped {
		return ""
	}
	_, finished := c.results.Finished[old.ID]
	switch state := after.Of(source); {
	case state == Skipped || state == Dropped:
		return "is " + string(state)
	case state == Done && !finished && !bytes.Equal(old.Output, source.Output):
		return "has its output changed"
	}
	return ""
}

// blockedByCommand returns the steps whose last result is that their command failed.
func (p *Plan) blockedByCommand() map[string]bool {
	blocked := map[string]bool{}
	for _, m := range p.Memos {
		if m.reportsFinish() || m.Kind == Result && strings.HasPrefix(m.Text, "Blocked: its command") {
			blocked[m.About] = !m.reportsFinish()
		}
	}
	return blocked
}

func (e *Entry) reportsFinish() bool {
	return e.Kind == Result && strings.HasPrefix(e.Text, "Finished")
}

// commandFailed reports whether the output of a run step records a failure, for any element if it has `each`.
func (s *Step) commandFailed() bool {
	type result struct{ Exit int }
	results := make([]result, 1)
	if s.Run == "" || json.Unmarshal(s.Output, &results[0]) != nil && json.Unmarshal(s.Output, &results) != nil {
		return false
	}
	return slices.ContainsFunc(results, func(r result) bool { return r.Exit != 0 })
}

// changedReader follows an old step's result through the gates that read it, to the steps behind them.
// It returns the first of those that is gone, or that no longer reads or acts as it did.
func (c *comparison) changedReader(from *Step, seen map[string]bool) *Step {
	for _, was := range c.old.Users(from) {
		if was.Status == MarkedDropped || was.Gate == "" && from.Gate == "" {
			continue
		}
		now := c.new.Step(cmp.Or(c.renamed[was.ID], was.ID))
		if now == nil || now.Status == MarkedDropped || now.Gate != was.Gate || now.Kind != was.Kind || was.Loop != nil && now.Loop == nil {
			return was
		}
		gained, lost := c.needChanges(was, now)
		if was.Gate != "" && len(gained)+len(lost) > 0 ||
			slices.ContainsFunc(was.Needs, func(n Need) bool { return n.Step == from.ID && lost[c.afterRenames(n)] }) {
			return was
		}
		if was.Gate != "" && !seen[was.ID] {
			seen[was.ID] = true
			if reader := c.changedReader(was, seen); reader != nil {
				return reader
			}
		}
	}
	return nil
}
