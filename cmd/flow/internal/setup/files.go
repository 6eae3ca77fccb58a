package setup

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/paths"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// A file is one real file of the project, by however many links it is reached. Nil bytes stand for no file.
type file struct {
	name     string // from the project's folder, with slashes
	old, new []byte
}

func (f *file) changed() bool { return !same(f.old, f.new) }

var errLeaves = errors.New("leads out of the project, and flow writes only inside it")

// file reads a file once, so that every edit of it builds on the one before.
func (j *job) file(name string) (*file, error) {
	path, err := paths.Resolve(filepath.Join(j.dir, filepath.FromSlash(name)))
	if err != nil {
		return nil, err
	}
	rel, err := filepath.Rel(j.dir, path)
	if err != nil || revision.CheckPath(filepath.ToSlash(rel)) != nil {
		return nil, errLeaves
	}
	if i := slices.IndexFunc(j.files, func(f *file) bool { return f.name == filepath.ToSlash(rel) }); i >= 0 {
		return j.files[i], nil
	}
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	j.files = append(j.files, &file{filepath.ToSlash(rel), data, data})
	return j.files[len(j.files)-1], nil
}

func (j *job) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(j.dir, filepath.FromSlash(name)))
	return err == nil
}

func (j *job) path(f *file) string { return filepath.Join(j.dir, filepath.FromSlash(f.name)) }

func read(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > plan.MaxFileSize:
		return nil, errors.New("it is larger than the limit of 16 MiB")
	}
	return os.ReadFile(path)
}

// write stages every file beside its place and calls ready before it moves any in, so that a full disk, a folder
// that cannot be written, or a refusal from ready changes none of them.
func (j *job) write(files []*file, ready func() error) error {
	staged := map[*file]string{}
	var made []string
	defer func() {
		for _, temp := range staged {
			_ = os.Remove(temp) // it is gone if it was moved in
		}
		for _, dir := range slices.Backward(made) {
			_ = os.Remove(dir) // only if it stayed empty
		}
	}()
	for _, f := range files {
		if f.new == nil {
			continue
		}
		staged[f] = j.path(f) + ".flow-" + rand.Text()[:8]
		err := makeFolders(filepath.Dir(j.path(f)), &made)
		if err == nil {
			err = stage(staged[f], j.path(f), f.new)
		}
		if err != nil {
			return ioFailure(f.name, err, "nothing was written; fix that and run this again")
		}
	}
	for _, f := range files {
		if now, err := read(j.path(f)); err != nil || !same(now, f.old) {
			return stale(f.name)
		}
	}
	if err := ready(); err != nil {
		return err
	}
	for _, f := range files {
		var err error
		if f.new != nil {
			err = os.Rename(staged[f], j.path(f))
		} else if err = os.Remove(j.path(f)); err == nil {
			j.removeEmpty(filepath.Dir(j.path(f)))
		}
		if err != nil {
			return ioFailure(f.name, err, "fix that and run this again, which does the rest")
		}
	}
	return nil
}

func makeFolders(dir string, made *[]string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolders(filepath.Dir(dir), made); err != nil {
		return err
	}
	*made = append(*made, dir)
	return os.Mkdir(dir, 0o777)
}

func (j *job) removeEmpty(dir string) {
	for dir != j.dir && os.Remove(dir) == nil {
		dir = filepath.Dir(dir)
	}
}

// stage writes a file with the mode of the one that it will replace.
func stage(temp, replaced string, data []byte) error {
	f, err := os.OpenFile(temp, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	if info, missing := os.Stat(replaced); missing == nil {
		err = f.Chmod(info.Mode().Perm())
	}
	if err == nil {
		_, err = f.Write(data)
	}
	return errors.Join(err, f.Sync(), f.Close())
}

func ioFailure(name string, err error, hint phrase.Text) error {
	return flow.NewError(flow.IO, "io", hint, "%s cannot be written: %v", name, err)
}

func stale(name string) error {
	return flow.NewError(flow.Conflict, "stale", "nothing was written; run this again", "someone saved %s just now", name)
}

func unusable(name string, err error) error {
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return ioFailure(name, err, "nothing was written; fix that and run this again")
	}
	if errors.Is(err, errLeaves) {
		return flow.NewError(flow.Invalid, "bad-path", "nothing was written; replace the symbolic link with a copy, and run this again", "%s %v", name, err)
	}
	return flow.NewError(flow.Invalid, "bad-settings", "nothing was written; fix the file and run this again", "%s cannot be edited: %v", name, err)
}

func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }
