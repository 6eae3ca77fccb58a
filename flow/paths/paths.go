// Package paths says where a path really leads, also when what it names does not exist yet.
package paths

import (
	"errors"
	"os"
	"path/filepath"
)

// mostLinks is how many Linux follows.
const mostLinks = 40

// Resolve makes a path absolute and follows its symbolic links, also those whose target is missing.
// With an error it returns the path as far as it got, at which nothing can be opened.
func Resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path, err
	}
	return resolve(absolute, 0)
}

func resolve(path string, links int) (string, error) {
	real, err := filepath.EvalSymlinks(path)
	switch {
	case err == nil:
		return real, nil
	case filepath.Dir(path) == path:
		return path, err
	case links > mostLinks:
		return path, errors.New("its symbolic links go round in a circle")
	}
	dir, err := resolve(filepath.Dir(path), links)
	if path = filepath.Join(dir, filepath.Base(path)); err != nil {
		return path, err
	}
	if target, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		return resolve(target, links+1)
	}
	return path, nil
}

// Within reports whether path is the folder or lies inside it. It follows no links.
func Within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}
