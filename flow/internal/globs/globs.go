// Package globs finds and digests the files that watch and protect globs name.
// Paths are slash-separated and relative to the folder in which checks run.
package globs

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// Match reports whether any of the globs names the file, or a folder that holds it.
func Match(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		// A wildcard stays inside the folder; only a glob that starts with .. leaves it.
		if strings.Count("/"+file, "/../") > strings.Count("/"+glob+"/", "/../") {
			return false
		}
		return glob == "." || doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**/*", file)
	})
}

// Base returns the part of a glob before its first wildcard: "." or a path that all its matches are at or under.
func Base(glob string) string {
	if !strings.ContainsAny(glob, `*?[{\`) {
		return glob
	}
	base, _ := doublestar.SplitPattern(glob)
	return base
}

// Walk returns the files under root that a glob names. skip leaves out a file, or a folder (which
// it is given with a final "/"), unless the glob itself names it.
func Walk(root, glob string, skip func(path string) bool) ([]string, error) {
	base := Base(glob)
	start := filepath.Join(root, filepath.FromSlash(base))
	var files []string
	err := filepath.WalkDir(start, func(at string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			return nil
		} else if err != nil {
			return err
		}
		file := path.Join(base, filepath.ToSlash(at[len(start):]))
		switch name := entry.Name(); {
		case at != start && entry.IsDir() && (name == ".git" || name == ".flow" || skip(file+"/")):
			return filepath.SkipDir
		case entry.Type().IsRegular() && name != ".git" && Match([]string{glob}, file) && (at == start || !skip(file)):
			files = append(files, file)
		}
		return nil
	})
	return files, err
}

// Sum digests a file's content without its carriage returns, so that it is the same in every checkout.
func Sum(content io.Reader) (string, error) {
	hash, buf := sha256.New(), make([]byte, 16<<10)
	for {
		n, err := content.Read(buf)
		hash.Write(slices.DeleteFunc(buf[:n], func(b byte) bool { return b == '\r' }))
		if err == io.EOF {
			return hex.EncodeToString(hash.Sum(nil)[:8]), nil
		} else if err != nil {
			return "", err
		}
	}
}

// SumFile is Sum of a file under root, or "" if no regular file is there.
func SumFile(root, file string) (string, error) {
	name := filepath.Join(root, filepath.FromSlash(file))
	if info, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && !info.Mode().IsRegular() {
		return "", nil
	}
	f, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return Sum(f)
}

// Relative returns the way from a folder to a file, both given from the same place.
func Relative(folder, file string) string {
	rel, _ := filepath.Rel("/"+folder, "/"+file) // both are absolute
	return filepath.ToSlash(rel)
}
