package web

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// A catalogue holds the plans that are served, by their folders' paths in the repository.
type catalogue struct {
	top, first string
	actor      flow.Actor
	// serving ends when the server does.
	serving context.Context

	mu    sync.Mutex
	sites map[string]*site
}

// A site is one plan.
type site struct {
	engine *flow.Engine
	feed   feed
	// good has each step as it last was without errors.
	good atomic.Pointer[map[string]shape]
}

func newCatalogue(ctx context.Context, first *flow.Engine, actor flow.Actor) (*catalogue, error) {
	c := &catalogue{top: first.ProjectDir(), actor: actor, serving: ctx}
	// With git broken, the plan is still served, and says so.
	if tops, err := flow.Checkouts(ctx, c.top); err == nil && len(tops) > 0 {
		c.top = tops[0]
	}
	c.first = c.id(first.Dir())
	c.sites = map[string]*site{c.first: {engine: first.WithMemory()}}
	return c, ctx.Err()
}

func (c *catalogue) id(dir string) string {
	rel, _ := filepath.Rel(c.top, dir) // both are absolute
	return filepath.ToSlash(rel)
}

// find looks for the repository's plans, and returns the ids of those that are there now.
func (c *catalogue) find(ctx context.Context) []string {
	dirs, _ := flow.Plans(ctx, c.top)
	c.mu.Lock()
	defer c.mu.Unlock()
	found := map[string]bool{c.first: true}
	for _, dir := range dirs {
		id := c.id(dir)
		if c.sites[id] == nil {
			engine, err := flow.Open(dir, c.actor)
			if err != nil || engine.Dir() != dir {
				continue
			}
			c.sites[id] = &site{engine: engine.WithMemory()}
		}
		found[id] = true
	}
	return slices.Sorted(maps.Keys(found))
}

func (c *catalogue) list(ctx context.Context) (any, error) {
	ids, titles := c.find(ctx), map[string]string{}
	for _, id := range ids {
		titles[id] = titleIn(filepath.Join(c.top, filepath.FromSlash(id)))
	}
	return map[string]any{"plans": ids, "titles": titles, "first": c.first, "top": c.top, "actor": c.actor}, ctx.Err()
}

// titleIn gives [plan.Plan.Title] without reading a plan's steps, of which there may be thousands.
func titleIn(dir string) string {
	entries, _ := os.ReadDir(dir)
	titles := map[plan.Role]string{}
	for _, entry := range entries {
		if role := plan.RoleOf(entry.Name()); role.Marks() && entry.Type().IsRegular() {
			data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			titles[role] = plan.Parse(entry.Name(), data).Title
		}
	}
	return cmp.Or(titles[plan.WorkflowFile], titles[plan.GoalFile])
}

// site takes the plan's id as a key, and never as a path.
func (c *catalogue) site(r *http.Request) (*site, error) {
	id := r.URL.Query().Get("plan")
	if id == "" {
		id = c.first
	}
	known := func() *site {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.sites[id]
	}
	if known() == nil {
		c.find(r.Context())
		c.findBranch(r.Context(), id)
	}
	if s := known(); s != nil {
		return s, nil
	}
	return nil, usage("no-plan", "choose one from the list of plans", "this repository has no plan in %q", id)
}
