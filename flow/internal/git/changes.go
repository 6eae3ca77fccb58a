package git

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Change is a file whose content differs from a commit's.
type Change struct {
	Path   string
	Status byte   // 'A' added, 'M' modified or 'D' deleted
	OID    string // the new content, if it is staged
}

// A difference is one record of git's raw diff. An id of zeros is a side that
// is absent or, in the work tree, has not been hashed.
type difference struct {
	path             string
	oldMode, newMode string
	oldID, newID     string
	status           byte
}

// Changed compares commit, or nothing if that is "", with the index or the work
// tree. It looks at the given files and folders, or with none at everything.
// Only content counts, not times or permissions. Untracked files are not listed.
func (r *Repo) Changed(ctx context.Context, commit string, staged bool, prefixes []string) ([]Change, error) {
	var options []string
	if staged {
		options = []string{"--cached", "--ita-invisible-in-index"}
	}
	diffs, err := r.diffIndex(ctx, commit, narrow(prefixes), options...)
	if err != nil {
		return nil, err
	}
	if len(prefixes) > maxPathspecs {
		diffs = keepUnder(diffs, prefixes)
	}
	if !staged {
		if err := r.hashWorkTree(ctx, diffs); err != nil {
			return nil, err
		}
	}
	var changes []Change
	for _, d := range diffs {
		c := Change{Path: d.path, Status: 'M'}
		switch {
		case isZero(d.oldID):
			c.Status = 'A'
		case d.oldID == d.newID && isRegular(d.oldMode) == isRegular(d.newMode):
			continue
		case d.status == 'D':
			c.Status = 'D'
		}
		if staged && !isZero(d.newID) {
			c.OID = d.newID
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// Uncommitted returns the files of the work tree that differ from a commit, and those that git neither tracks nor ignores.
func (r *Repo) Uncommitted(ctx context.Context, commit string) ([]string, error) {
	changes, err := r.Changed(ctx, commit, false, nil)
	if err != nil {
		return nil, err
	}
	paths, err := r.Untracked(ctx)
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Ignored reports whether git ignores path. A tracked file is never ignored.
func (r *Repo) Ignored(ctx context.Context, path string) bool {
	// check-ignore refuses ":(literal)"; "./" keeps a leading colon from being magic.
	_, err := r.output(ctx, "check-ignore", "--quiet", "--", "./"+path)
	return err == nil
}

// diffIndex returns git's differences from commit, sorted by path.
func (r *Repo) diffIndex(ctx context.Context, commit string, paths []string, options ...string) ([]difference, error) {
	if commit == "" {
		commit = r.emptyID("tree")
	}
	if err := checkRefs(commit); err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"diff-index", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=untracked"}, options, []string{commit})
	out, err := r.output(ctx, withPaths(args, paths...)...)
	if err != nil {
		return nil, err
	}
	return parseRaw(out)
}

func parseRaw(out string) ([]difference, error) {
	diffs := make([]difference, 0, strings.Count(out, "\x00")/2)
	for out != "" {
		var d difference
		var info string
		info, out, _ = strings.Cut(out, "\x00")
		d.path, out, _ = strings.Cut(out, "\x00")
		info = strings.TrimPrefix(info, ":")
		for _, field := range []*string{&d.oldMode, &d.newMode, &d.oldID, &d.newID} {
			*field, info, _ = strings.Cut(info, " ")
		}
		if info == "" {
			return nil, fmt.Errorf("git's diff printed something unexpected about %q", d.path)
		}
		d.status = info[0]
		diffs = append(diffs, d)
	}
	slices.SortStableFunc(diffs, func(a, b difference) int { return strings.Compare(a.path, b.path) })
	return diffs, nil
}

func keepUnder(diffs []difference, prefixes []string) []difference {
	wanted := make(map[string]bool, len(prefixes))
	for _, prefix := range prefixes {
		wanted[path.Clean(prefix)] = true
	}
	return slices.DeleteFunc(diffs, func(d difference) bool {
		name := d.path
		for !wanted[name] && name != "." {
			name = path.Dir(name)
		}
		return !wanted[name]
	})
}

// LinesLost returns how many lines each file has lost or had changed since a commit, in the index or the work tree.
// It leaves out files that have only gained lines, or only moved. A binary file counts as one line.
func (r *Repo) LinesLost(ctx context.Context, commit string, staged bool) (map[string]int, error) {
	args := []string{"diff-index", "--numstat", "-z", "-M", "--diff-filter=DMRT", "--ignore-submodules"}
	if staged {
		args = append(args, "--cached")
	}
	return r.linesLost(ctx, append(args, commit, "--")...)
}

// LinesLostBetween is [Repo.LinesLost] from one commit to another.
func (r *Repo) LinesLostBetween(ctx context.Context, from, to string) (map[string]int, error) {
	return r.linesLost(ctx, "diff-tree", "-r", "--numstat", "-z", "-M", "--diff-filter=DMRT", "--ignore-submodules", from, to, "--")
}

func (r *Repo) linesLost(ctx context.Context, args ...string) (map[string]int, error) {
	out, err := r.output(ctx, args...)
	lost := map[string]int{}
	for fields := splitNUL(out); len(fields) > 0; fields = fields[1:] {
		parts := strings.SplitN(fields[0], "\t", 3)               // added, deleted, path
		if len(parts) == 3 && parts[2] == "" && len(fields) > 2 { // the old and the new path follow
			parts[2], fields = fields[1], fields[2:]
		}
		if len(parts) == 3 && parts[1] != "0" {
			n, _ := strconv.Atoi(parts[1])
			lost[parts[2]] = max(n, 1)
		}
	}
	return lost, err
}

// Untracked returns the files that git neither tracks nor ignores.
func (r *Repo) Untracked(ctx context.Context) ([]string, error) {
	out, err := r.output(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	return splitNUL(out), err
}

// IgnoredPaths returns the untracked files and folders that git ignores. A folder's path ends in "/".
func (r *Repo) IgnoredPaths(ctx context.Context) (map[string]bool, error) {
	out, err := r.output(ctx, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	paths := map[string]bool{}
	for _, path := range splitNUL(out) {
		paths[path] = true
	}
	return paths, err
}
