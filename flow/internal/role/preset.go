package role

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/flow/flow/flow/internal/shell"
)

// A preset starts a coding agent with no earlier session, and reads what it prints.
type preset struct {
	judge  launch // with as few tools as the agent allows
	worker func(Job) launch
	reader reader
}

// A launch is one way to start an agent.
type launch struct {
	line string
	args []string // follow the line, each as one word whatever it holds
	env  []string
	// apart starts it in a folder of its own, with these files. In the project's, it
	// would load instructions, hooks and servers that a draft's author can write.
	apart bool
	files map[string]string
	// noise starts the lines that only show that it is alive, which the transcript does without.
	noise string
}

// presetFor returns a preset that serves once.
func presetFor(agent string) preset {
	switch agent {
	case "claude":
		return claude()
	case "codex":
		return codex()
	case "gemini":
		return gemini()
	case "opencode":
		return openCode()
	}
	return preset{worker: func(Job) launch { return launch{} }, reader: &plainReader{}}
}

// prepare makes a command start the agent. It returns a folder to remove afterwards.
func (l launch) prepare(command *shell.Command, model string) (scratch string, err error) {
	command.Line, command.Env = l.line, slices.Clone(l.env)
	for i, arg := range l.args {
		name := fmt.Sprint("FLOW_ARG_", i)
		command.Line, command.Env = command.Line+" "+variable(name), append(command.Env, name+"="+arg)
	}
	if model != "" {
		command.Line += " --model " + variable("FLOW_MODEL")
	}
	if !l.apart {
		return "", nil
	}
	command.Dir, err = os.MkdirTemp("", "flow-role-")
	for name, text := range l.files {
		if err == nil {
			err = os.WriteFile(filepath.Join(command.Dir, name), []byte(text), 0o600)
		}
	}
	return command.Dir, err
}

// variable is how the shell spells a variable's value as one word.
func variable(name string) string {
	if runtime.GOOS == "windows" {
		return `"%` + name + `%"`
	}
	return `"$` + name + `"`
}

// each gives a flag once for each value.
func each(flag string, values []string) (args []string) {
	for _, value := range values {
		args = append(args, flag+"="+value)
	}
	return args
}
