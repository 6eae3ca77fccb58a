package agents

import "runtime"

// A Driver starts an agent once, with no earlier session, and reads what it prints.
type Driver struct {
	// Reviewer starts it with as few tools as it allows.
	Reviewer Launch
	// Inspector is Reviewer with the tools to read a folder of the project.
	Inspector func(folder string) Launch
	// ReadsOwnFolder is set if the Inspector would take instructions from that folder, and so needs a copy in the one that it starts in.
	ReadsOwnFolder bool
	// Worker starts it with the tools to change files.
	Worker func(Workplace) Launch
	Reader Reader
}

// A Workplace is what a worker must be able to reach.
type Workplace struct {
	// Env holds the variables that flow sets for it, as NAME=VALUE.
	Env []string
	// Writable are the folders, besides the one that it starts in, that its sandbox must let it write.
	Writable []string
	// UsesProduct is set for a judge, who must be able to start the product and look at it.
	UsesProduct bool
	// USD is what is left of its budget, or 0 if there is none.
	USD float64
}

// A Launch is one way to start an agent. The prompt goes on standard input, and a role's model is added as --model.
type Launch struct {
	Line string
	Args []string // follow the line, each as one word whatever it holds
	Env  []string
	// Isolated starts it in an empty folder that holds only flow's files. In the project's folder, it
	// would load instructions, hooks and servers that a draft's author can write.
	Isolated bool
	// Files are written to that folder, or to a temporary one. FilesEnv, if not nil, returns the variables that lead to them.
	Files    map[string]string
	FilesEnv func(folder string) []string
	// Fill, if not nil, adds more files to the folder.
	Fill func(folder string) error
	// Prompt, if not nil, adapts the prompt to the agent.
	Prompt func(string) string
	// NoisePrefix starts the lines that only show that it is alive. The transcript leaves them out.
	NoisePrefix string
}

// repeatFlag gives a flag once for each value.
func repeatFlag(flag string, values []string) (args []string) {
	for _, value := range values {
		args = append(args, flag+"="+value)
	}
	return args
}

// ShellWord is how the shell spells a variable's value as one word.
func ShellWord(name string) string {
	if runtime.GOOS == "windows" {
		return `"%` + name + `%"`
	}
	return `"$` + name + `"`
}
