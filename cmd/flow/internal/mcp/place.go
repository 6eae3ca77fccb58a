package mcp

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/flow/flow/cmd/flow/internal/worker"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/paths"
)

// locate resolves a folder that a tool was given, which need not exist, and finds the checkout that holds it.
// Worktrees are listed anew each time, since agents add them while the server runs.
func (s *server) locate(ctx context.Context, dir string) (folder, checkout string, err error) {
	start, _ := paths.Resolve(s.Dir)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(start, dir)
	}
	folder, _ = paths.Resolve(dir)
	checkouts, err := s.checkouts(ctx)
	for _, top := range checkouts {
		// A worktree may lie inside another.
		if paths.Within(top, folder) && len(top) > len(checkout) {
			checkout = top
		}
	}
	if err == nil && checkout == "" {
		err = outside(folder, checkouts[0])
	}
	for name := range strings.SplitSeq(strings.TrimPrefix(folder, checkout), string(filepath.Separator)) {
		if err == nil && (strings.EqualFold(name, ".git") || strings.EqualFold(name, ".flow")) {
			err = usage("give a folder of the project", "%s is inside %s", folder, name)
		}
	}
	return folder, checkout, err
}

func (s *server) checkouts(ctx context.Context) ([]string, error) {
	start, _ := paths.Resolve(s.Dir)
	existing := nearestExisting(start)
	checkouts, err := flow.Checkouts(ctx, existing)
	if err == nil && start != existing && checkouts[0] == existing && len(checkouts) == 1 {
		return []string{start}, nil // the folder is yet to be made, and its parent is not ours
	}
	return checkouts, err
}

// open finds the plan for a call. With no folder, that is the one that the command line would find.
func (s *server) open(ctx context.Context, dir string, actor flow.Actor) (*flow.Engine, error) {
	own, ownErr := flow.Find(ctx, s.Dir, actor)
	if dir == "" || own != nil && dir == own.Dir() {
		return own, ownErr
	}
	folder, checkout, err := s.locate(ctx, dir)
	if worker.Plan(ctx, folder, s.Getenv) != folder {
		return flow.Open(s.Getenv("FLOW_PLAN"), actor)
	} else if err != nil {
		return nil, err
	}
	p, err := flow.Open(folder, actor)
	if err != nil {
		return nil, err
	}
	// The search goes upward, and from a worktree that has no plan it could reach the main checkout's.
	start, _ := paths.Resolve(s.Dir)
	if found, _ := paths.Resolve(p.Dir()); !paths.Within(checkout, found) && (own == nil || p.Dir() != own.Dir() || !paths.Within(checkout, start)) {
		return nil, flow.NewError(flow.Usage, "no-plan", "a worktree has the plan once that is committed to git and merged; `list {\"what\":\"plans\"}` shows the plans there are",
			"there is no plan at %s or above it in %s", folder, checkout)
	}
	return p, nil
}

func outside(folder, home string) error {
	return flow.NewError(flow.NotAllowed, "outside", "`list {\"what\":\"plans\"}` shows the plans that this server can reach; another project needs its own server",
		"%s is not in %s or one of its worktrees", folder, home)
}

// nearestExisting returns a path, or else the closest folder above it that exists.
func nearestExisting(path string) string {
	if _, err := os.Stat(path); err != nil && filepath.Dir(path) != path {
		return nearestExisting(filepath.Dir(path))
	}
	return path
}
