package lsp

// After a change here, `go test ./cmd/flow/internal/lsp -update` writes docs/schema again.

func stepShape() shape {
	edge := []shape{
		{key: "step", about: "The step whose output is read.", scalar: anyText, names: aStep},
		{key: "field", about: "A dotted path into that output, such as data.count.", scalar: anyText},
		{key: "is", about: "How the value is read as true or false. The default is truthy.", scalar: anyText, values: []string{"truthy", "falsy", "nonEmpty"}},
	}
	return shape{about: "The front matter of a STEP.md. Other keys are yours, and are kept.", keys: []shape{
		{key: "needs", about: "The steps that come first. An edge into or out of a gate may be {step, field, is}.",
			scalar: anyText, names: aStep, list: true, keys: edge, required: []string{"step"}},
		{key: "serves", about: "The requirements in GOAL.md that this step delivers.", scalar: anyText, names: anItem, list: true},
		{key: "check", about: "Commands that must all pass before the step is done.", scalar: anyText, list: true, required: []string{"run"}, keys: []shape{
			{key: "run", about: "The command.", scalar: anyText},
			{key: "expect", about: "A regular expression that some line of its output must match.", scalar: anyText},
			{key: "tests", about: "The least number of tests that must pass.", scalar: count},
			{key: "count", about: "A regular expression that counts the tests that passed.", scalar: anyText},
		}},
		{key: "timeout", about: "The limit for each command, such as 90s or 10m. The default is an hour.", scalar: duration},
		{key: "watch", about: "Globs of the files that the finished step vouches for.", scalar: anyText, list: true},
		{key: "status", about: "What the file says of the step. One that has a check becomes done through `flow done`.",
			scalar: anyText, values: []string{"todo", "blocked", "done", "dropped"}},
		{key: "output", about: "The step's result, any JSON value.", scalar: anyValue},
		{key: "kind", about: "The step's part in the graph. A merge waits for every need to settle, and is skipped only if none came through.",
			scalar: anyText, values: []string{"task", "input", "output", "merge"}},
		{key: "gate", about: "Makes this a gate, whose value is computed from its needs.",
			scalar: anyText, values: []string{"if", "not", "and", "or", "nand", "nor", "xor", "xnor"}},
		{key: "run", about: "A command that is the step. Its output is {ok, exit, data}.", scalar: anyText},
		{key: "loop", about: "Finishing this step reopens an earlier one, and what follows that.", required: []string{"to", "max"}, keys: []shape{
			{key: "to", about: "The step to go back to.", scalar: anyText, names: aStep},
			{key: "max", about: "The most rounds, from 1 to 1000.", scalar: count},
		}},
		{key: "each", about: "An array in another step's output. `flow run` starts a worker for each element.",
			scalar: anyText, names: aStep, keys: edge, required: []string{"step"}},
		{key: "role", about: "The role in IMPLEMENTATION.md that does this step in `flow run`.", scalar: anyText, names: aRole},
		{key: "round", about: "How many rounds the loop has made. flow counts them.", scalar: count, flows: true},
		{key: "proof", about: "What passed, and for what. Only flow writes this.", flows: true, keys: []shape{
			{key: "asked", about: "A digest of the step's id and text, its commands and its requirements.", scalar: anyText, flows: true},
			{key: "watched", about: "A digest of the watched files.", scalar: anyText, flows: true},
			{key: "output", about: "A digest of the output.", scalar: anyText, flows: true},
			{key: "tests", about: "How many tests passed.", scalar: count, flows: true},
			{key: "by", about: "Who finished the step.", scalar: anyText, flows: true},
			{key: "at", about: "When it was finished.", scalar: anyText, flows: true},
		}},
	}}
}

func policyShape() shape {
	budget := []shape{
		{key: "time", about: "A length of time, such as 2h.", scalar: duration},
		{key: "tokens", about: "A number of tokens, such as 500k.", scalar: amount},
		{key: "usd", about: "US dollars, such as 5 or 0.50.", scalar: amount},
	}
	return shape{about: "The front matter of IMPLEMENTATION.md. Other keys are yours, and are kept.", keys: []shape{
		{key: "review", about: "Who must approve an agent's drafts.", keys: []shape{
			{key: "done", about: "Whether every `flow done` by an agent waits for review.", scalar: boolean},
			{key: "by", about: "The panel: the roles whose approval counts. A person's always does.", scalar: anyText, names: aRole, values: []string{"person"}, list: true},
			{key: "need", about: "How many of the panel must approve.", scalar: anyText, values: []string{"one", "majority", "all"}},
			{key: "started", about: "Whether only reviewers that flow itself started count.", scalar: boolean},
		}},
		{key: "roles", about: "The programs that flow can start, by name.", keys: []shape{
			{about: "A role: a command, or a map with agent or run.", scalar: anyText, keys: []shape{
				{key: "agent", about: "A coding agent that flow knows how to start.", scalar: anyText, values: []string{"claude", "codex", "gemini", "opencode"}},
				{key: "run", about: "A command of your own, in place of agent.", scalar: anyText},
				{key: "model", about: "The model's name.", scalar: anyText},
				{key: "prompt", about: "Instructions for this role.", scalar: anyText},
				{key: "timeout", about: "How long it may take, such as 10m.", scalar: duration},
				{key: "advisory", about: "Whether it is only heard, and has no vote.", scalar: boolean},
				{key: "window", about: "How many tokens its model can hold, such as 200k.", scalar: amount},
			}},
		}},
		{key: "protect", about: "Globs of other files. Changing or deleting one counts as loosening the plan.", scalar: anyText, list: true},
		{key: "lease", about: "How long a claim lasts without being renewed. The default is 1h.", scalar: duration},
		{key: "claims", about: "Where claims are kept.", keys: []shape{
			{key: "remote", about: "A git remote that holds the claims too, so that clones share them.", scalar: anyText},
		}},
		{key: "run", about: "How `flow run` works.", keys: []shape{
			{key: "rounds", about: "How many times a step goes to its implementer before a person is asked.", scalar: amount},
			{key: "setup", about: "A command that makes a fresh worktree ready for work.", scalar: anyText},
			{key: "notify", about: "A command to run when the run has finished, or needs a person.", scalar: anyText},
			{key: "silence", about: "How long a worker may print nothing.", scalar: duration},
			{key: "backoff", about: "The first pause after a rate limit or a broken stream.", scalar: duration},
		}},
		{key: "budget", about: "What `flow run` may spend.", keys: []shape{
			{key: "step", about: "The bounds for each step.", keys: budget},
			{key: "run", about: "The bounds for one whole run.", keys: budget},
		}},
	}}
}
