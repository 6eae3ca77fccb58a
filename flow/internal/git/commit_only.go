package git

import (
	"context"
	"strings"
)

// CommitOnly commits these files as they are on disk, and leaves whatever else is staged. It runs no hook.
func (r *Repo) CommitOnly(ctx context.Context, message string, paths []string) error {
	list := strings.Join(paths, "\x00")
	fromInput := []string{"--pathspec-from-file=-", "--pathspec-file-nul"}
	r = r.with("GIT_LITERAL_PATHSPECS=1")
	if _, err := r.write(ctx, list, append([]string{"add"}, fromInput...)...); err != nil {
		return err
	}
	_, err := r.write(ctx, list, append([]string{"-c", "core.hooksPath=/dev/null", "commit", "--quiet", "--only", "--message", message}, fromInput...)...)
	return err
}

// NotCommitted lists the files that differ from HEAD, and the new ones that git does not ignore.
func (r *Repo) NotCommitted(ctx context.Context) (paths []string, err error) {
	out, err := r.output(ctx, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for _, line := range splitNUL(out) {
		paths = append(paths, line[min(len("XY "), len(line)):])
	}
	return paths, err
}
