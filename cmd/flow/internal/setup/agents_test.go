package setup

import (
	"slices"
	"testing"

	"github.com/flow/flow/flow/plan"
)

func TestEveryPresetCanBeSetUp(t *testing.T) {
	var presets []string
	for _, agent := range plan.Agents() {
		if agent.Preset != "" {
			presets = append(presets, agent.Preset)
		}
	}
	if !slices.Equal(Presets(), presets) {
		t.Errorf("agentSetups has %q, and the presets are %q", Presets(), presets)
	}
	for _, s := range agentSetups() {
		if s.places == nil || s.skills == "" || s.next == "" {
			t.Errorf("%s needs its places, skills and next", s.name)
		}
	}
}
