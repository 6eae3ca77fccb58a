package source

import (
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/plan"
)

// isOutside reports whether a path leads out of the plan's folder, to a plan that it extends.
func isOutside(name string) bool { return name == ".." || strings.HasPrefix(name, "../") }

// Around is the folders around a plan, as git has them. It is the [Tree.Outside] of a commit or of the index.
type Around struct {
	// Prefix is the plan's folder in the repository.
	Prefix string
	Disk   *Disk
	// Entries returns at least what is directly in these folders of the repository.
	Entries  func(folders []string) ([]git.Entry, error)
	Contents func([]git.Entry) ([][]byte, error)

	listed  []string
	entries []git.Entry
}

// folder returns a folder's prefix in the repository, and entries that cover it.
func (a *Around) folder(name string) (prefix string, _ []git.Entry, err error) {
	if prefix = path.Join(a.Prefix, name) + "/"; isOutside(prefix) {
		return prefix, nil, nil
	}
	if prefix = strings.TrimPrefix(prefix, "./"); !slices.Contains(a.listed, prefix) {
		// The way to another plan mostly leads through the folders above this one, so one question covers them all.
		a.listed = append(a.listed, prefix, "")
		for i := range len(a.Prefix) - 1 {
			if a.Prefix[i] == '/' {
				a.listed = append(a.listed, a.Prefix[:i+1])
			}
		}
		a.entries, err = a.Entries(a.listed)
	}
	return prefix, a.entries, err
}

// List implements plan.Source.
func (a *Around) List(folder string) (names []plan.Name, err error) {
	prefix, entries, err := a.folder(folder)
	if prefix == "" {
		names = append(names, plan.Name{Name: ".git", Folder: true}) // as on disk, where it marks the top
	}
	for _, e := range entries {
		rest, inside := strings.CutPrefix(e.Path, prefix)
		name, _, isFolder := strings.Cut(rest, "/")
		if inside && name != "" && (len(names) == 0 || names[len(names)-1].Name != name) {
			names = append(names, plan.Name{Name: name, Folder: isFolder, Symlink: !isFolder && !e.Regular})
		}
	}
	return names, err
}

// Files implements plan.Source.
func (a *Around) Files(paths []string) ([]*plan.File, error) {
	files := make([]*plan.File, len(paths))
	for n, file := range paths {
		prefix, entries, err := a.folder(path.Dir(file))
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(entries, func(e git.Entry) bool { return e.Path == prefix+path.Base(file) })
		if i < 0 {
			continue
		}
		if files[n] = a.Disk.asInGit(file, entries[i]); files[n] == nil {
			data, err := a.Contents(entries[i : i+1])
			if err != nil {
				return nil, err
			}
			files[n] = plan.Parse(file, data[0])
		}
	}
	return files, nil
}

// asInGit returns the file that git has as this entry, or nil if it has to be read from git.
func (d *Disk) asInGit(file string, e git.Entry) *plan.File {
	if !e.Regular {
		return plan.Irregular(file, "a symbolic link or a submodule")
	}
	var blob [20]byte
	if len(e.OID) == 2*len(blob) {
		if _, err := hex.Decode(blob[:], []byte(e.OID)); err == nil {
			return d.Known(file, blob)
		}
	}
	return nil
}
