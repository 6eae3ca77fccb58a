package source

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// A Tree is a stored set of files: a git commit, git's index, or a revision in the history.
type Tree struct {
	// Outside has the plans that this one extends. With none, it extends nothing.
	Outside plan.Source

	paths []string // sorted
	// known returns a file that need not be read, or nil.
	known func(i int) *plan.File
	read  func(indexes []int) ([][]byte, error)
}

// Git returns the files of entries that lie under prefix. It takes from disk what is the same there.
func Git(entries []git.Entry, prefix string, disk *Disk, contents func([]git.Entry) ([][]byte, error)) *Tree {
	from, _ := slices.BinarySearchFunc(entries, prefix, func(e git.Entry, prefix string) int { return strings.Compare(e.Path, prefix) })
	entries = entries[from:]
	t := &Tree{paths: make([]string, 0, len(entries))}
	for _, e := range entries {
		file, inside := strings.CutPrefix(e.Path, prefix)
		if !inside {
			break
		}
		t.paths = append(t.paths, file)
	}
	t.known = func(i int) *plan.File { return disk.asInGit(t.paths[i], entries[i]) }
	t.read = func(indexes []int) ([][]byte, error) {
		wanted := make([]git.Entry, len(indexes))
		for n, i := range indexes {
			wanted[n] = entries[i]
		}
		return contents(wanted)
	}
	return t
}

// Snapshot returns the files of a revision. It takes from current what is the same there.
func Snapshot(snapshot *revision.Snapshot, current *plan.Plan) *Tree {
	t := &Tree{paths: make([]string, len(snapshot.Manifest))}
	for i, f := range snapshot.Manifest {
		t.paths[i] = f.Path
	}
	t.known = func(i int) *plan.File {
		if f := current.File(t.paths[i]); f != nil && f.Digest == snapshot.Manifest[i].Digest {
			return f
		}
		return nil
	}
	t.read = func(indexes []int) ([][]byte, error) {
		all := make([][]byte, len(indexes))
		return all, parallel(len(indexes), func(n int) (err error) {
			all[n], err = snapshot.Read(t.paths[indexes[n]])
			return err
		})
	}
	return t
}

// List implements plan.Source.
func (t *Tree) List(folder string) ([]plan.Name, error) {
	if t.Outside != nil && isOutside(folder) {
		return t.Outside.List(folder)
	}
	if folder != "" {
		folder += "/"
	}
	var names []plan.Name
	from, _ := slices.BinarySearch(t.paths, folder)
	for i := from; i < len(t.paths) && strings.HasPrefix(t.paths[i], folder); i++ {
		name, _, isFolder := strings.Cut(t.paths[i][len(folder):], "/")
		if len(names) > 0 && names[len(names)-1].Name == name {
			continue
		}
		n := plan.Name{Name: name, Folder: isFolder}
		if !isFolder {
			f := t.known(i)
			n.Symlink = f != nil && f.Irregular != ""
		}
		names = append(names, n)
	}
	return names, nil
}

// Files implements plan.Source.
func (t *Tree) Files(paths []string) ([]*plan.File, error) {
	if t.Outside != nil && len(paths) > 0 && isOutside(paths[0]) {
		return t.Outside.Files(paths)
	}
	files := make([]*plan.File, len(paths))
	var unread, places []int
	next := 0
	for n, file := range paths {
		// Paths mostly come in order.
		i, found := next, next < len(t.paths) && t.paths[next] == file
		if !found {
			file = t.actualPath(file)
			i, found = slices.BinarySearch(t.paths, file)
		}
		if next = i + 1; !found {
			if t.isFolder(file) {
				files[n] = plan.Irregular(file, aFolder)
			}
		} else if files[n] = t.known(i); files[n] == nil {
			unread, places = append(unread, i), append(places, n)
		}
	}
	if unread == nil {
		return files, nil
	}
	all, err := t.read(unread)
	if err != nil {
		return nil, err
	}
	return files, parallel(len(all), func(n int) error {
		files[places[n]] = plan.Parse(t.paths[unread[n]], all[n])
		return nil
	})
}

func (t *Tree) isFolder(name string) bool {
	i, _ := slices.BinarySearch(t.paths, name+"/")
	return i < len(t.paths) && strings.HasPrefix(t.paths[i], name+"/")
}

// actualPath returns the path as the tree spells it, which may differ in letter case.
func (t *Tree) actualPath(file string) string {
	parent, name := path.Split(file)
	if _, found := slices.BinarySearch(t.paths, file); found || parent == "" {
		return file
	}
	names, _ := t.List(strings.TrimSuffix(parent, "/"))
	return parent + cmp.Or(actualName(names, name), name)
}

// Read returns the bytes of the file at exactly this path, or nil if there is none.
func (t *Tree) Read(file string) ([]byte, error) {
	i, found := slices.BinarySearch(t.paths, file)
	if !found {
		return nil, nil
	}
	all, err := t.read([]int{i})
	if err != nil {
		return nil, err
	}
	return append([]byte{}, all[0]...), nil
}
