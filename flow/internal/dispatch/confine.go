package dispatch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/flow/flow/flow/internal/descent"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/relay"
	"github.com/flow/flow/flow/internal/shell"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/internal/workspace/sandbox"
	"github.com/flow/flow/flow/paths"
	"github.com/flow/flow/flow/plan"
)

// bounds are what a run keeps its commands from.
type bounds struct {
	// folders are the user's checkouts, their git folder, and the folder of the workspaces.
	folders []string
	// relays is where each command in a workspace gets a folder to reach the run through. It is inside one of the folders.
	relays      string
	findSandbox func() (*sandbox.Sandbox, error)
}

func (r *run) findBounds(ctx context.Context) error {
	folders, err := engine.Checkouts(ctx, r.agent.Home().ProjectDir())
	r.bounds = bounds{folders: folders, findSandbox: sync.OnceValues(sandbox.Find)}
	if repo := r.checkout.Repo; repo != nil {
		pool := workspace.DirOf(r.agent.Home().Dir())
		// The folder above it has other plans' workspaces too.
		all, _ := paths.Resolve(filepath.Dir(pool))
		r.bounds.folders, r.bounds.relays = append(r.bounds.folders, repo.CommonDir, all), filepath.Join(pool, "relays")
	} else {
		r.bounds.findSandbox = func() (*sandbox.Sandbox, error) {
			return nil, errors.New("a plan outside git has no workspaces")
		}
	}
	return err
}

// refusal says why the system cannot keep commands in as the policy demands, or is nil.
func (b bounds) refusal(config plan.RunConfig) error {
	if config.Wrap != "" && runtime.GOOS == "windows" {
		return fault.New(fault.NotAllowed, fault.NoSandbox, "run flow in WSL, or take `wrap` out of the policy", "run.wrap does not work on Windows")
	}
	if config.Sandbox != "required" {
		return nil
	}
	if _, err := b.findSandbox(); err != nil {
		return fault.New(fault.NotAllowed, fault.NoSandbox, "fix that, or write `sandbox: true` to go on without one", "the policy requires a sandbox, and %v", err)
	}
	return nil
}

// as starts commands whose calls of flow are the caller's, whatever they do to their environment.
func (r *run) as(caller descent.Caller) shell.Launcher {
	return func(ctx context.Context, c shell.Command) (shell.Result, error) {
		caller := caller
		caller.Plan, caller.Folders = r.agent.Dir(), r.bounds.folders
		mark, forget, err := descent.Register(caller)
		if err != nil {
			r.noteOnce("a worker that clears its environment variables could pass for a person, because " + err.Error())
		} else {
			defer forget()
			c.Mark = mark
		}
		return shell.Run(ctx, c)
	}
}

// A confinement is the terms on which a worker or a check runs in a workspace.
type confinement struct {
	*run
	caller descent.Caller
	box    *sandbox.Sandbox // or nil
	wrap   string
	// writable are the workspace's top folder, and any others that the sandbox must leave open.
	writable []string
	// refusal is why nothing may start.
	refusal error
}

// confine applies the policy as it is now to the workspace at top.
func (r *run) confine(caller descent.Caller, top string, writable ...string) *confinement {
	config := r.policy.Load().Run
	c := &confinement{run: r, caller: caller, wrap: config.Wrap, writable: append(writable, top), refusal: r.bounds.refusal(config)}
	if c.refusal != nil {
		r.stop(c.refusal)
	} else if config.Sandbox != "" {
		var err error
		if c.box, err = r.bounds.findSandbox(); err != nil {
			r.noteOnce("there is no sandbox, so workers and checks can write your checkout: " + err.Error())
		}
	}
	if c.box != nil || c.wrap != "" {
		c.useRelay()
	}
	return c
}

// useRelay has the command change the plan through the run.
func (c *confinement) useRelay() {
	if c.caller.Relay == "" {
		c.caller.Relay = relay.Folder(c.bounds.relays, c.agent.Dir())
	}
}

// env names the way to the run, if the command cannot write the plan itself.
func (c *confinement) env() []string {
	if c.caller.Relay == "" {
		return nil
	}
	return []string{relay.Variable + "=" + c.caller.Relay}
}

// launch is a [shell.Launcher], for one command at a time.
func (c *confinement) launch(ctx context.Context, command shell.Command) (shell.Result, error) {
	if c.refusal != nil {
		return shell.Result{}, c.refusal
	}
	if c.caller.Relay != "" {
		stop, err := relay.Serve(ctx, c.caller.Relay, c.agent.As(engine.Actor{Name: c.caller.Name, Agent: true}).AnswerRelayed)
		if err != nil {
			return shell.Result{}, err
		}
		defer stop()
	}
	command.Env, command.Wrap = slices.Concat(command.Env, c.env()), c.wrap
	// Its git must find the workspace's repository or none, even if flow was started by a hook, or the home folder is in git.
	command.Unset = slices.Concat(command.Unset, git.LocationVariables())
	command.Env = append(command.Env, "GIT_CEILING_DIRECTORIES="+c.pool.Dir+string(os.PathListSeparator)+os.Getenv("GIT_CEILING_DIRECTORIES"))
	if c.box != nil {
		command.Sandbox = c.box.Prefix(c.bounds.folders, append([]string{c.caller.Relay}, c.writable...))
		// A build tool's daemon would serve the next workspace from this one's sandbox, where it cannot write there.
		command.NoDaemons = true
	}
	return c.as(c.caller)(ctx, command)
}
