package git

import (
	"context"
	"strings"
)

// Folders returns what a commit has directly in each of the folders, which are prefixes. A folder's path ends in a slash.
func (r *Repo) Folders(ctx context.Context, commit string, folders []string) ([]Entry, error) {
	if err := checkRefs(commit); err != nil {
		return nil, err
	}
	// Without -t, a folder is left out when something in it is asked for too.
	args := []string{"ls-tree", "-t", "-z", commit, "--"}
	for _, folder := range folders {
		args = append(args, ":(literal)./"+folder)
	}
	out, err := r.output(ctx, args...)
	var entries []Entry
	for record := range strings.SplitSeq(out, "\x00") {
		if info, path, ok := strings.Cut(record, "\t"); ok {
			fields := strings.Fields(info)
			if fields[1] == "tree" {
				path += "/"
			}
			entries = append(entries, Entry{path, fields[2], isRegular(fields[0])})
		}
	}
	return entries, err
}
