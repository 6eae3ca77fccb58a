package source

import (
	"reflect"
	"testing"

	"github.com/flow/flow/flow/plan"
)

// A field that the cache dropped would weaken the policy, but only in large plans.
func TestCacheCarriesEveryPolicyField(t *testing.T) {
	policy := &plan.Policy{
		ReviewDone: true, Reviewers: []string{"a"}, Need: "all", PersonOnly: true, StartedOnly: true, Protect: []string{"b"}, Lease: 1, Unreadable: true,
		Roles:  []plan.RoleConfig{{Name: "a", Agent: "codex", Run: "c", Model: "d", Prompt: "e", Timeout: 2, Advisory: true, Window: 3}},
		Remote: "f", Run: plan.RunConfig{Rounds: 4, Setup: "g", Notify: "h", Silence: 5, Backoff: 6,
			StepBudget: plan.Budget{Time: 7, Tokens: 8, USD: 0.1}, RunBudget: plan.Budget{Time: 9, Tokens: 10, USD: 11}},
	}
	for _, v := range []reflect.Value{reflect.ValueOf(*policy), reflect.ValueOf(policy.Roles[0]), reflect.ValueOf(policy.Run), reflect.ValueOf(policy.Run.RunBudget)} {
		for i := range v.NumField() {
			if v.Field(i).IsZero() {
				t.Errorf("set %s here, and carry it in wirePolicy", v.Type().Field(i).Name)
			}
		}
	}
	out := &wire{}
	wirePolicy(out, policy)
	got := &plan.Policy{}
	wirePolicy(&wire{decoder: decoder{rest: string(out.buf)}, reading: true}, got)
	if !reflect.DeepEqual(got, policy) {
		t.Errorf("got %+v, want %+v", got, policy)
	}
}
