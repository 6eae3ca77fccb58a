package role

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/flow/flow/flow/internal/agents"
	"github.com/flow/flow/flow/internal/shell"
)

// newDriver returns the driver for a preset, or for a role's own command if preset is "".
func newDriver(preset string) agents.Driver {
	if preset == agents.ACP {
		return agents.NewACP()
	}
	for _, agent := range agents.All() {
		if preset != "" && agent.Preset == preset {
			return agent.NewDriver()
		}
	}
	return agents.Driver{Worker: func(agents.Workplace) agents.Launch { return agents.Launch{} }, Reader: &plainReader{}}
}

// prepare makes a command start an agent. It returns a folder to remove afterwards.
func prepare(command *shell.Command, l agents.Launch, model string) (scratch string, err error) {
	command.Line, command.Env = l.Line, slices.Clone(l.Env)
	for i, arg := range l.Args {
		name := fmt.Sprint("FLOW_ARG_", i)
		command.Line, command.Env = command.Line+" "+agents.ShellWord(name), append(command.Env, name+"="+arg)
	}
	if model != "" {
		command.Line += " --model " + agents.ShellWord("FLOW_MODEL")
	}
	if !l.Isolated && l.Files == nil {
		return "", nil
	}
	if scratch, err = os.MkdirTemp("", "flow-role-"); l.Isolated {
		command.Dir = scratch
	}
	if l.FilesEnv != nil {
		command.Env = append(command.Env, l.FilesEnv(scratch)...)
	}
	for name, text := range l.Files {
		if err == nil {
			err = os.WriteFile(filepath.Join(scratch, name), []byte(text), 0o600)
		}
	}
	if err == nil && l.Fill != nil {
		err = l.Fill(scratch)
	}
	return scratch, err
}
