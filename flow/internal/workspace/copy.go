package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/paths"
)

// Mirror makes the files those of the user's checkout as it is, ignored ones too. It copies only what differs in size, mode or time.
func (w *Workspace) Mirror(ctx context.Context) error {
	if err := w.makeFolders(); err != nil {
		return err
	}
	m := mirror{from: w.pool.repo.Top, to: w.Top, leftOut: w.leftOut}
	m.cache, _ = paths.Resolve(cacheDir())
	if err := m.folder(ctx, m.from, m.to); err != nil {
		return err
	}
	return w.tree.FurnishAsCopy(ctx, w.pool.borrowed)
}

// A mirror copies one folder to another, without flow's cache folder if that is inside.
type mirror struct {
	from, to, cache string
	leftOut         map[string]bool
}

// folder passes over what the user deletes meanwhile, or cannot read.
func (m mirror) folder(ctx context.Context, from, to string) error {
	entries, _ := os.ReadDir(from)
	wanted := map[string]bool{".git": from == m.from}
	for _, e := range entries {
		source, target := filepath.Join(from, e.Name()), filepath.Join(to, e.Name())
		info, err := e.Info()
		// A repository inside the checkout is copied. A .git that is no folder would lead back to the user's.
		if err != nil || e.Name() == ".git" && (from == m.from || !e.IsDir()) || e.Name() == ".flow" || source == m.cache || m.leftOut[source] {
			continue
		}
		wanted[e.Name()] = true
		if err := cmp.Or(ctx.Err(), m.entry(ctx, source, target, info)); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	have, err := os.ReadDir(to)
	for _, e := range have {
		if !wanted[e.Name()] {
			err = errors.Join(err, git.RemoveAll(filepath.Join(to, e.Name())))
		}
	}
	return err
}

func (m mirror) entry(ctx context.Context, source, target string, info fs.FileInfo) error {
	had, err := os.Lstat(target)
	switch {
	case err != nil:
	case info.IsDir() && had.IsDir():
		return m.folder(ctx, source, target)
	case info.Mode().IsRegular() && had.Mode() == info.Mode() && had.Size() == info.Size() && had.ModTime().Equal(info.ModTime()):
		return nil
	default:
		if err := git.RemoveAll(target); err != nil {
			return err
		}
	}
	switch {
	case info.IsDir():
		return errors.Join(os.Mkdir(target, 0o777), m.folder(ctx, source, target))
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := os.Readlink(source)
		return cmp.Or(err, os.Symlink(m.link(source, link), target))
	case !info.Mode().IsRegular():
		return nil
	}
	if err := git.CopyFile(source, target); err != nil || time.Since(info.ModTime()) > 2*time.Second {
		return err
	}
	// It could be written again within the same tick of the clock, so the copy gets a time that cannot match.
	return os.Chtimes(target, time.Time{}, info.ModTime().Add(time.Microsecond))
}

// link returns where the copy of a symbolic link must point: into the copy if it pointed into the checkout, and else where it did.
func (m mirror) link(source, link string) string {
	if !filepath.IsAbs(link) {
		if place := filepath.Join(filepath.Dir(source), link); !paths.Within(m.from, place) {
			return place
		}
	} else if place, _ := paths.Resolve(link); paths.Within(m.from, place) {
		inside, _ := filepath.Rel(m.from, place)
		return filepath.Join(m.to, inside)
	}
	return link
}
