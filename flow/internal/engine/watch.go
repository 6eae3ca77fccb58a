package engine

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// Watch checks the plan now and after each save that changes the result, until ctx ends or fn fails.
// fn gets what Check returns.
func (e *Engine) Watch(ctx context.Context, opts CheckOptions, fn func(*Report, error) error) error {
	var last *Report
	relevant := func(file string) bool { return plan.RoleOf(file) != "" }
	return fault.Wrap(revision.Watch(ctx, e.dir, e.watchedFolders, relevant, func() error {
		report, err := e.Check(ctx, opts)
		if ctx.Err() != nil || report != nil && last != nil && report.Revision == last.Revision && slices.Equal(report.Diagnostics, last.Diagnostics) {
			return nil //nolint:nilerr // nothing new to tell
		}
		last = report
		return fn(report, err)
	}))
}

// watchedFolders returns every folder that loading the plan looks into, whether or not it is there yet.
func (e *Engine) watchedFolders() []string {
	disk := source.NewDisk(e.dir, e.storePath("cache"), nil)
	spy := &folderRecorder{Source: disk, folders: map[string]bool{".": true}}
	if p, err := plan.Load(spy); err == nil && p.Document(plan.WorkflowFile) != nil {
		for _, link := range p.Document(plan.WorkflowFile).Links {
			spy.note(link.Path)
		}
	}
	return slices.Sorted(maps.Keys(spy.folders))
}

// A folderRecorder notes which folders a plan is read from. It parses no step.
type folderRecorder struct {
	plan.Source
	folders map[string]bool
}

func (s *folderRecorder) note(file string) {
	if revision.CheckPath(file) != nil {
		return
	}
	for folder := path.Dir(file); !s.folders[folder]; folder = path.Dir(folder) {
		s.folders[folder] = true
	}
}

func (s *folderRecorder) List(folder string) ([]plan.Name, error) {
	s.note(path.Join(folder, string(plan.StepFile)))
	return s.Source.List(folder)
}

func (s *folderRecorder) Files(paths []string) ([]*plan.File, error) {
	files := make([]*plan.File, len(paths))
	for i, file := range paths {
		if s.note(file); plan.RoleOf(file) == plan.WorkflowFile {
			found, err := s.Source.Files([]string{file})
			if err != nil {
				return nil, err
			}
			files[i] = found[0]
		}
	}
	return files, nil
}
