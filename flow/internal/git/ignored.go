package git

import (
	"context"
	"strings"
)

// IgnoredPaths returns the untracked files and folders that git ignores. A folder's path ends in "/".
func (r *Repo) IgnoredPaths(ctx context.Context) (map[string]bool, error) {
	out, err := r.output(ctx, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	paths := map[string]bool{}
	for path := range strings.SplitSeq(out, "\x00") {
		paths[path] = path != ""
	}
	return paths, err
}
