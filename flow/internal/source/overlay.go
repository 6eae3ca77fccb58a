package source

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// An Overlay is a source as it would be with some files put or deleted.
type Overlay struct {
	Base plan.Source
	// Changed holds the new files by path, and nil for a deleted one.
	Changed map[string]*plan.File
}

// List implements plan.Source.
func (o Overlay) List(folder string) ([]plan.Name, error) {
	names, err := o.Base.List(folder)
	if err != nil {
		return nil, err
	}
	prefix := folder
	if folder != "" {
		prefix += "/"
	}
	added, deleted := map[string]plan.Name{}, map[string]bool{}
	for file, f := range o.Changed {
		if rest, inside := strings.CutPrefix(file, prefix); inside && f == nil {
			deleted[rest] = true
		} else if inside {
			name, _, isFolder := strings.Cut(rest, "/")
			added[name] = plan.Name{Name: name, Folder: isFolder}
		}
	}
	names = slices.DeleteFunc(slices.Clone(names), func(n plan.Name) bool {
		delete(added, n.Name)
		return deleted[n.Name]
	})
	for _, n := range added {
		names = append(names, n)
	}
	return names, nil
}

// Read returns a file that the overlay has not changed. One that it has, if it is an archive, holds its own text.
func (o Overlay) Read(file string) ([]byte, error) {
	if base, ok := o.Base.(interface{ Read(string) ([]byte, error) }); ok {
		return base.Read(file)
	}
	return nil, errors.ErrUnsupported
}

// Files implements plan.Source.
func (o Overlay) Files(paths []string) ([]*plan.File, error) {
	// A step's file is asked for by its usual name, however it is spelled.
	put := make(map[string]*plan.File, len(o.Changed))
	for file, f := range o.Changed {
		if f != nil && f.Step != nil {
			put[path.Dir(file)+"/"+string(plan.StepFile)] = f
		} else if f != nil {
			put[file] = f
		}
	}
	files, err := o.Base.Files(paths)
	if err != nil {
		return nil, err
	}
	for i, file := range paths {
		if f := files[i]; f != nil && f.Irregular != "" {
			continue // a draft cannot replace it
		} else if f != nil {
			if _, changed := o.Changed[f.Path]; changed {
				files[i] = nil
			}
		}
		if f := put[file]; f != nil {
			files[i] = f
		}
	}
	return files, nil
}
