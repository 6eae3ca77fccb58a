package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Recent remembers what git said of one folder, for as long as HEAD and the index stay as they are, so that a
// process that lasts starts no git for a look that finds nothing new. A nil Recent remembers nothing.
type Recent struct {
	mu    sync.Mutex
	stamp string
	repo  *Repo
	index *Index
	// tip and branch are as of tipStamp.
	tipStamp, tip, branch string
	// blobs are by path and id. older are those from before HEAD or the index last changed,
	// which are dropped at the next change unless they are asked for again.
	blobs, older map[Entry][]byte
}

// Find is [Find].
func (c *Recent) Find(ctx context.Context, dir string) (*Repo, error) {
	if c == nil {
		return Find(ctx, dir)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	stamp := ""
	if c.repo != nil {
		if stamp = c.repo.stamp(); stamp != "" && stamp == c.stamp {
			return c.repo, nil
		}
	}
	repo, err := Find(ctx, dir)
	c.stamp, c.repo, c.index = stamp, repo, nil
	c.blobs, c.older = nil, c.blobs
	return repo, err
}

// Index is [Repo.Index] of the repository's own prefix. The result is shared, and must not be changed.
func (c *Recent) Index(ctx context.Context, repo *Repo) (Index, error) {
	if c == nil {
		return repo.Index(ctx, repo.Prefix)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.repo == repo && c.index != nil {
		return *c.index, nil
	}
	index, err := repo.Index(ctx, repo.Prefix)
	if err == nil && c.repo == repo {
		c.index = &index
	}
	return index, err
}

// Tip is [Repo.Tip].
func (c *Recent) Tip(ctx context.Context, repo *Repo) (commit, branch string, err error) {
	if c == nil {
		return repo.Tip(ctx)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if stamp := repo.stamp(); stamp == "" || stamp != c.tipStamp {
		// What was read while HEAD moved belongs to neither stamp.
		if c.tip, c.branch, err = repo.Tip(ctx); err != nil || repo.stamp() != stamp {
			stamp = ""
		}
		c.tipStamp = stamp
	}
	return c.tip, c.branch, err
}

// Contents is [Repo.Contents]. The contents are shared, and must not be changed.
func (c *Recent) Contents(ctx context.Context, repo *Repo, entries ...Entry) ([][]byte, error) {
	if c == nil {
		return repo.Contents(ctx, entries...)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.blobs == nil {
		c.blobs = map[Entry][]byte{}
	}
	for _, e := range entries {
		if data := c.older[e]; data != nil {
			c.blobs[e] = data
		}
	}
	missing := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return c.blobs[e] != nil })
	read, err := repo.Contents(ctx, missing...)
	if err != nil {
		return nil, err
	}
	for i, data := range read {
		c.blobs[missing[i]] = data
	}
	blobs := make([][]byte, len(entries))
	for i, e := range entries {
		blobs[i] = c.blobs[e]
	}
	return blobs, nil
}

// stamp differs once HEAD or the index has changed. It is "" if that cannot be told.
func (r *Repo) stamp() string {
	head, err := os.ReadFile(filepath.Join(r.GitDir, "HEAD"))
	if err != nil || r.inheritedIndex() != "" || exists(filepath.Join(r.CommonDir, "reftable")) {
		return ""
	}
	if ref, symbolic := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: "); symbolic {
		// A branch that is only in packed-refs gets a file of its own when it next moves.
		commit, err := os.ReadFile(filepath.Join(r.CommonDir, filepath.FromSlash(ref)))
		if err != nil || strings.HasPrefix(string(commit), "ref: ") {
			return ""
		}
		head = append(head, commit...)
	}
	index, err := os.Open(filepath.Join(r.GitDir, "index"))
	if err != nil {
		return ""
	}
	defer index.Close()
	info, err := index.Stat()
	if err != nil {
		return ""
	}
	checksum := make([]byte, 20)
	_, _ = index.ReadAt(checksum, info.Size()-20) // with index.skipHash there is none, and the time must do
	return fmt.Sprintf("%s %d %d %x", head, info.Size(), info.ModTime().UnixNano(), checksum)
}
