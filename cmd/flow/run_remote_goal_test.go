//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

func TestTwoClonesPlanAndJudgeOnce(t *testing.T) {
	t.Parallel()
	const role = `echo $FLOW_TASK >>$TEAM/turns; ` + held + `
test $FLOW_TASK = plan && mkdir -p steps/a && printf -- '---\nserves: [R1]\ncheck: test -f a.txt\n---\n' >steps/a/STEP.md
echo '{"requirements": [{"id": "R1", "met": true}]}'
`
	team := newTeamRig(t, "", appendWork, sample.Files{"GOAL.md": "- R1: It works.\n", "role.sh": role})
	slow := team.clone("slow")
	slow.write(sample.Files{"IMPLEMENTATION.md": strings.Replace(slow.read("IMPLEMENTATION.md"), "roles:\n", "run: {planner: p, judge: j}\nroles:\n  p: {run: sh role.sh}\n  j: {run: sh role.sh}\n", 1)})
	slow.git("commit", "-qam", "plan and judge")
	slow.git("push", "-q")
	quick := team.clone("quick")
	first := team.start(slow)
	team.awaitFile("held")
	second := team.start(quick)
	team.await("the second run to wait", func() bool {
		return strings.Contains(team.shared("quick/.flow/run/journal.jsonl"), "at work in another clone")
	})
	team.letGo()
	first.ends(0, "finished:")
	second.ends(0, "finished:")
	if turns := team.shared("turns"); turns != "plan\njudge\n" {
		t.Errorf("the turns were %q", turns)
	}
	team.level(slow, quick)
}
