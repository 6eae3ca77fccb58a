package engine

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// Follow calls changed once it is watching, and again whenever something that the engine reports may have
// changed: a plan file, a draft, a claim, a run's record or git's HEAD. It returns when ctx ends.
// changed is called from more than one goroutine.
func (e *Engine) Follow(ctx context.Context, changed func()) error {
	places := []string{e.storePath("state"), e.storePath("state/" + openFolder), e.storePath("run"), e.storePath("logs")}
	if err := e.view(ctx, func(tx *planTx) error {
		places = append(places, tx.claimsPath())
		for _, folder := range tx.plan.Ancestors() {
			places = append(places, tx.planAt(folder).dir)
		}
		if repo, _ := tx.repo(); repo != nil {
			places = append(places, filepath.Join(repo.GitDir, "logs", "HEAD"))
		}
		return nil
	}); err != nil {
		return err
	}
	var polling sync.WaitGroup
	defer polling.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// These few places lie in folders that come and go, some outside the plan, so they are polled.
	last := fileStamps(places)
	polling.Go(func() {
		for ticks := time.Tick(150 * time.Millisecond); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if now := fileStamps(places); now != last {
				last = now
				changed()
			}
		}
	})
	relevant := func(file string) bool { return plan.RoleOf(file) != "" }
	return fault.Wrap(revision.Watch(ctx, e.dir, e.watchedFolders, relevant, func() error {
		changed()
		return nil
	}))
}

// RecordEdits adds the plan to the history, if it was edited by hand since its last revision. It renews no claim.
func (e *Engine) RecordEdits(ctx context.Context) error {
	edited := false
	err := e.view(ctx, func(tx *planTx) error {
		edited = tx.plan.Exists() && tx.history.Head() != tx.revision
		return nil
	})
	if err != nil || !edited {
		return err
	}
	if err := e.mustWrite(); err != nil {
		return err
	}
	return fault.Wrap(e.writeStore(ctx, func(history *revision.Tx) error {
		return e.begin(ctx, history, (*planTx).recordHandEdits, nil)
	}))
}

// fileStamps gives the size and time of each place that is a file, and of the files directly in each that is a folder.
func fileStamps(places []string) string {
	var b strings.Builder
	note := func(info fs.FileInfo, err error) {
		if err == nil && !info.IsDir() {
			fmt.Fprintln(&b, info.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, place := range places {
		note(os.Lstat(place))
		entries, _ := os.ReadDir(place)
		for _, entry := range entries {
			note(entry.Info())
		}
	}
	return b.String()
}
