package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/git"
)

const (
	// MaxSize bounds what a plan's workspaces keep between runs.
	MaxSize = 20 << 30
	// maxIdle is how long those of a plan stay when no run uses them.
	maxIdle = 30 * 24 * time.Hour
)

// existing returns the workspaces that have been made, by their slots.
func (p *Pool) existing() (all []*Workspace) {
	entries, _ := os.ReadDir(p.Dir)
	for _, e := range entries {
		kind, number, _ := strings.Cut(e.Name(), "-")
		if slot, err := strconv.Atoi(number); err == nil {
			all = append(all, p.workspace(kind, slot))
		}
	}
	slices.SortStableFunc(all, func(a, b *Workspace) int { return a.Slot - b.Slot })
	return all
}

// Trim ends a run. It keeps the lowest of its slots that fit in MaxSize, and removes the workspaces of plans that have long had no run.
func (p *Pool) Trim(ctx context.Context, slots int) {
	var total int64
	for _, w := range p.existing() {
		if w.Slot < slots {
			total += Size(ctx, w.Top)
		}
		if _, err := os.Stat(filepath.Join(w.private, stepFile)); err != nil && (w.Slot >= slots || total > MaxSize) {
			_ = w.Remove() // the next run tries again
		}
	}
	others, _ := os.ReadDir(filepath.Dir(p.Dir))
	for _, e := range others {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > maxIdle {
			dir := filepath.Join(filepath.Dir(p.Dir), e.Name())
			_ = clearFolder(dir)
			for _, ifEmpty := range []string{privateFolder, branchesFolder, ""} {
				_ = os.Remove(filepath.Join(dir, ifEmpty))
			}
		}
	}
}

// Size adds up the files in a folder, as far as it gets before ctx ends.
func Size(ctx context.Context, dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, e fs.DirEntry, _ error) error {
		if e != nil && e.Type().IsRegular() {
			if info, err := e.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return ctx.Err()
	})
	return bytes
}

// Clear removes a plan's workspaces, but for those that have a worker's only copy of its work.
func Clear(planDir string) error { return clearFolder(DirOf(planDir)) }

func clearFolder(dir string) error {
	entries, _ := os.ReadDir(dir)
	var errs []error
	for _, e := range entries {
		private := filepath.Join(dir, privateFolder, e.Name())
		if _, err := os.Stat(filepath.Join(private, stepFile)); err != nil && e.Name() != privateFolder && e.Name() != branchesFolder {
			errs = append(errs, git.RemoveAll(filepath.Join(dir, e.Name())), git.RemoveAll(private))
		}
	}
	return errors.Join(errs...)
}
