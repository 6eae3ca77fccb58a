package plan

import "github.com/flow/flow/flow/internal/agents"

// policyKeys describes the keys that reader.policy reads. A test keeps the two in step.
func policyKeys() []Key {
	budget := []Key{
		{Name: "time", Help: "A length of time, such as 2h.", Type: durationType},
		{Name: "tokens", Help: "A number of tokens, such as 500k.", Type: amountType},
		{Name: "usd", Help: "US dollars, such as 5 or 0.50.", Type: amountType},
	}
	return []Key{
		{Name: "review", Help: "Who must approve an agent's drafts.", Keys: []Key{
			{Name: "done", Help: "Whether every `flow done` by an agent waits for review.", Type: booleanType},
			{Name: "by", Help: "The panel: the roles whose approval counts. A person's always does.", Type: textType, RefersTo: aRole, Values: []string{"person"}, List: true},
			{Name: "need", Help: "How many of the panel must approve. The default is one.", Type: textType, Values: []string{"one", "majority", "all"}},
			{Name: "started", Help: "Whether only reviewers that flow itself started count.", Type: booleanType},
		}},
		{Name: "roles", Help: "The programs that flow can start, by name.", Keys: []Key{
			{Help: "A role: a command, or a map with agent or run.", Type: textType, Keys: []Key{
				{Name: "agent", Help: "A coding agent that flow knows how to start.", Type: textType, Values: append(agents.Presets(), agents.ACP)},
				{Name: "run", Help: "A command of your own, in place of agent. With agent: acp, the command that starts the agent.", Type: textType},
				{Name: "model", Help: "The model's name.", Type: textType},
				{Name: "prompt", Help: "Instructions for this role, which are added to flow's own.", Type: textType},
				{Name: "timeout", Help: "How long a turn may take. The default is 10m for a verdict, and 2h for work.", Type: durationType},
				{Name: "advisory", Help: "Whether the role only gives advice, and has no vote.", Type: booleanType},
				{Name: "window", Help: "How many tokens its model can hold, which bounds its prompt. The default is 128k.", Type: amountType},
				{Name: "fallback", Help: "The role that takes over in a run while this one's agent is out of quota.", Type: textType, RefersTo: aRole},
			}},
		}},
		{Name: "extends", Help: "The folder of another plan, such as ../.. This plan takes its standards, rules, policy, must-nots and decisions, and runs commands where it does.", Type: textType},
		{Name: "tests", Help: "Globs of the test files. Without them, the usual names in the common languages count.", Type: textType, List: true},
		{Name: "evidence", Help: "The lowest grade with which an agent may finish a step. Below it, a person has to approve.", Type: textType, Values: []string{"proven", "checked", "reviewed", "claimed"}},
		{Name: "protect", Help: "Globs of other files. Changing or deleting one counts as loosening the plan.", Type: textType, List: true},
		{Name: "lease", Help: "How long a claim lasts after its holder's last command. The default is 1h.", Type: durationType},
		{Name: "claims", Help: "Where claims are kept.", Keys: []Key{
			{Name: "remote", Help: "A git remote that holds the claims too, so that clones share them.", Type: textType},
		}},
		{Name: "run", Help: "How `flow run` works.", Keys: []Key{
			{Name: "rounds", Help: "How many attempts a worker gets at a step before flow asks a person. The default is 3.", Type: amountType},
			{Name: "planner", Help: "The role that adds steps when a requirement has none, a step is stuck, or the judge has rejected the result.", Type: textType, RefersTo: aRole},
			{Name: "judge", Help: "The role that uses the product, and accepts or rejects each requirement.", Type: textType, RefersTo: aRole},
			{Name: "replans", Help: "How many turns the planner gets for one cause before a person is asked. The default is 5.", Type: amountType},
			{Name: "setup", Help: "A command that makes a workspace ready, such as npm ci.", Type: textType},
			{Name: "notify", Help: "A command to run when the run has finished, or needs a person.", Type: textType},
			{Name: "deliver", Help: "A command for the end of a run, such as one that opens a pull request. FLOW_REPORT names the report.", Type: textType},
			{Name: "silence", Help: "How long a worker may print nothing before flow stops it. The default is 15m.", Type: durationType},
			{Name: "backoff", Help: "How long to wait after a rate limit or a lost connection. The default is 5s. It doubles up to 180 times that, for 30 tries.", Type: durationType},
			{Name: "sandbox", Help: "Whether workers and checks are kept from writing your checkout. With required, a run refuses to start where there is no sandbox.", Type: booleanType, Values: []string{"required"}},
			{Name: "wrap", Help: "A prefix for the command of each worker and check, such as one that runs it in a container.", Type: textType},
		}},
		{Name: "budget", Help: "What `flow run` may spend.", Keys: []Key{
			{Name: "step", Help: "The most that one step may spend.", Keys: budget},
			{Name: "run", Help: "The most that one whole run may spend.", Keys: budget},
		}},
	}
}
