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
)

// Mirror makes the files those of the user's checkout as it is, ignored ones too. It copies only what differs in size, mode or time.
func (w *Workspace) Mirror(ctx context.Context, head string) error {
	if err := w.makeFolders(); err != nil {
		return err
	}
	if err := mirror(ctx, w.pool.repo.Top, w.Top); err != nil {
		return err
	}
	if err := w.tree.ReadIndex(ctx, head); err != nil {
		return err
	}
	return w.tree.Furnish(w.pool.borrowed, head, head)
}

// mirror passes over what the user deletes meanwhile, or cannot read.
func mirror(ctx context.Context, from, to string) error {
	entries, _ := os.ReadDir(from)
	wanted := map[string]bool{".git": true}
	for _, e := range entries {
		source, target := filepath.Join(from, e.Name()), filepath.Join(to, e.Name())
		info, err := e.Info()
		if err != nil || e.Name() == ".git" || e.Name() == ".flow" || source == cacheDir() {
			continue
		}
		wanted[e.Name()] = true
		if err := cmp.Or(ctx.Err(), mirrorOne(ctx, source, target, info)); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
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

func mirrorOne(ctx context.Context, source, target string, info fs.FileInfo) error {
	had, err := os.Lstat(target)
	switch {
	case err != nil:
	case info.IsDir() && had.IsDir():
		return mirror(ctx, source, target)
	case info.Mode().IsRegular() && had.Mode() == info.Mode() && had.Size() == info.Size() && had.ModTime().Equal(info.ModTime()):
		return nil
	default:
		if err := git.RemoveAll(target); err != nil {
			return err
		}
	}
	switch {
	case info.IsDir():
		return errors.Join(os.Mkdir(target, 0o777), mirror(ctx, source, target))
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := os.Readlink(source)
		return cmp.Or(err, os.Symlink(link, target))
	case !info.Mode().IsRegular():
		return nil
	}
	if err := git.CopyFile(source, target); err != nil || time.Since(info.ModTime()) > 2*time.Second {
		return err
	}
	// It could be written again within the same tick of the clock, so the copy gets a time that cannot match.
	return os.Chtimes(target, time.Time{}, info.ModTime().Add(time.Microsecond))
}
