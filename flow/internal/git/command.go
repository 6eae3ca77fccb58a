package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/shutdown"
)

// maxPathspecs bounds the paths on a command line. git compares every entry
// with each of them, so beyond this it is quicker to filter its output.
const maxPathspecs = 64

// A failure is a git command that ran and did not succeed.
type failure struct {
	command string
	exit    int
	words   string
}

func (f *failure) Error() string {
	if f.words == "" {
		return fmt.Sprintf("git %s: exit status %d", f.command, f.exit)
	}
	return fmt.Sprintf("git %s: %s", f.command, f.words)
}

func exitedWith(err error, exit int) bool {
	var failed *failure
	return errors.As(err, &failed) && failed.exit == exit
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(r.settings, args)...)
	cmd.Dir, cmd.Env = r.Top, r.env
	endCleanly(cmd, r.held)
	cmd.Stderr = new(strings.Builder)
	// A daemon that git starts, such as a file monitor, can keep the pipes open.
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// output runs git and returns what it printed, even if it failed.
func (r *Repo) output(ctx context.Context, args ...string) (string, error) {
	return capture(ctx, r.command(ctx, args...))
}

// capture returns one string, so that parsers can slice it and not copy.
func capture(ctx context.Context, cmd *exec.Cmd) (string, error) {
	var out strings.Builder
	cmd.Stdout = &out
	err := explain(ctx, cmd, shutdown.Command(ctx, cmd))
	return out.String(), err
}

// explain adds git's own words to the error of a finished command.
func explain(ctx context.Context, cmd *exec.Cmd, err error) error {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &exit):
		words := strings.TrimSpace(fmt.Sprint(cmd.Stderr))
		return &failure{subcommand(cmd.Args[1:]), exit.ExitCode(), strings.TrimPrefix(words, "fatal: ")}
	}
	return fmt.Errorf("cannot run git: %w", err)
}

func subcommand(args []string) string {
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

// withPaths ends a command line with paths that are neither options nor globs.
// With none, or with "" among them, the command covers everything.
func withPaths(args []string, paths ...string) []string {
	args = append(args, "--")
	unlimited := len(args)
	for _, path := range paths {
		if path == "" {
			return args[:unlimited]
		}
		args = append(args, ":(literal)"+path)
	}
	return args
}

// narrow returns few enough paths for a command line that cover all of paths.
func narrow(paths []string) []string {
	if len(paths) <= maxPathspecs {
		return paths
	}
	common := paths[0]
	for _, path := range paths {
		for !strings.HasPrefix(path, common) {
			common = common[:len(common)-1]
		}
	}
	return []string{common[:strings.LastIndexByte(common, '/')+1]}
}

// Command returns a git command for this work tree, for callers that start it in a way of their own.
func (r *Repo) Command(ctx context.Context, args ...string) *exec.Cmd { return r.command(ctx, args...) }

func splitNUL(out string) []string {
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}

// outputUpTo returns what git prints, or its first most bytes and one more.
func (r *Repo) outputUpTo(ctx context.Context, most int, args ...string) (string, error) {
	cmd, out := r.command(ctx, args...), &head{left: most + 1}
	cmd.Stdout = out
	err := explain(ctx, cmd, shutdown.Command(ctx, cmd))
	return out.text.String(), err
}

// A head keeps the start of what it is given.
type head struct {
	text strings.Builder
	left int
}

func (h *head) Write(p []byte) (int, error) {
	n := min(len(p), h.left)
	h.text.Write(p[:n])
	h.left -= n
	return len(p), nil
}
