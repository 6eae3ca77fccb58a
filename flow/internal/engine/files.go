package engine

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// A project is the files around a plan, on disk or in git's index, by their paths from the work folder.
type project struct {
	*version
	tx   *planTx
	find func(glob string) ([]string, error)
	sums func(files []string) ([]string, error)

	found  map[string][]string
	summed map[string]string
}

func (tx *planTx) projectOnDisk() *project {
	ignored := sync.OnceValue(func() map[string]bool {
		repo, _ := tx.repo()
		if repo == nil {
			return nil
		}
		paths, _ := repo.IgnoredPaths(tx.ctx)
		return paths
	})
	skip := func(file string) bool {
		repo, _ := tx.repo()
		if repo == nil {
			return false
		}
		inRepo := path.Join(tx.workPrefix(repo), file)
		return ignored()[inRepo] || ignored()[inRepo+"/"]
	}
	return &project{
		tx: tx, version: tx.current(),
		find: func(glob string) ([]string, error) { return globs.Walk(tx.workDir(), glob, skip) },
		sums: func(files []string) (sums []string, err error) {
			sums = make([]string, len(files))
			for i := 0; i < len(files) && err == nil; i++ {
				sums[i], err = globs.SumFile(tx.workDir(), files[i])
			}
			return sums, err
		},
	}
}

func (tx *planTx) projectInIndex(repo *git.Repo, staged []git.Entry, v *version) *project {
	prefix := tx.workPrefix(repo)
	return &project{
		tx: tx, version: v,
		find: func(glob string) (files []string, _ error) {
			base := path.Join(prefix, globs.Base(glob))
			for _, e := range staged {
				if !e.Regular || base != "." && !strings.HasPrefix(e.Path, base) {
					continue
				}
				if file := globs.Relative(prefix, e.Path); globs.Match([]string{glob}, file) {
					files = append(files, file)
				}
			}
			return files, nil
		},
		sums: func(files []string) (sums []string, _ error) {
			for batch := range slices.Chunk(files, 512) {
				entries := make([]git.Entry, len(batch))
				for i, file := range batch {
					file = path.Join(prefix, file)
					entries[i] = git.Entry{Path: file, OID: blobAt(staged, file), Regular: true}
				}
				blobs, err := repo.Contents(tx.ctx, entries...)
				if err != nil {
					return nil, err
				}
				for i, blob := range blobs {
					sum, _ := globs.Sum(bytes.NewReader(blob))
					if len(blob) > plan.MaxFileSize { // it came cut short
						sum, _ = globs.SumFile(tx.workDir(), batch[i])
					}
					sums = append(sums, sum)
				}
			}
			return sums, nil
		},
	}
}

// match returns the files that the globs name, in order, with their digests. Plan files are
// left out: they have rules of their own, and a proof could never cover the file that holds it.
func (p *project) match(patterns []string) ([]string, map[string]string, error) {
	if p.found == nil {
		p.found, p.summed = map[string][]string{}, map[string]string{}
	}
	var files []string
	for _, glob := range patterns {
		if _, known := p.found[glob]; !known {
			found, err := p.find(glob)
			if err != nil {
				return nil, nil, err
			}
			p.found[glob] = slices.DeleteFunc(found, func(file string) bool { return p.isPlanFile(file) })
		}
		files = append(files, p.found[glob]...)
	}
	slices.Sort(files)
	files = slices.Compact(files)
	unsummed := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return p.summed[file] != "" })
	sums, err := p.sums(unsummed)
	for i, sum := range sums {
		p.summed[unsummed[i]] = sum
	}
	return files, p.summed, err
}

// isPlanFile reports whether a path from the work folder is a file of the plan, or of one that it extends.
func (p *project) isPlanFile(file string) bool {
	file = p.tx.inPlan(file)
	return p.plan.File(file) != nil || p.tx.ancestorOf(file) != ""
}

// watched digests the files that a step watches, or returns "" if it has no globs.
func (p *project) watched(step *plan.Step) (string, error) {
	if len(step.Watch) == 0 {
		return "", nil
	}
	files, sums, err := p.match(step.Watch)
	return digestFiles(files, sums), err
}

func digestFiles(files []string, sums map[string]string) string {
	var list []byte
	for _, file := range files {
		list = append(list, file+"\x00"+sums[file]+"\n"...)
	}
	return revision.Sum(list).String()[:16]
}

// watchChanged returns the finished steps whose watched files are not what their proof saw.
func (p *project) watchChanged() (changed []*plan.Step, _ error) {
	for _, step := range p.plan.Steps {
		if len(step.Watch) == 0 || step.Status != plan.MarkedDone || !p.plan.Proven(step) {
			continue
		}
		digest, err := p.watched(step)
		if err != nil {
			return nil, err
		}
		if digest != step.Proof.Watched {
			changed = append(changed, step)
		}
	}
	return changed, nil
}

// watchChanges warns of those steps. One edit often concerns many, so they share a warning.
func (p *project) watchChanges() ([]plan.Diagnostic, error) {
	changed, err := p.watchChanged()
	if changed == nil {
		return nil, err
	}
	first, hint := changed[0], watchHint(changed)
	if len(changed) == 1 {
		return []plan.Diagnostic{warning("watch-changed", first.Path, first.StatusAt, hint, "files that %s watches have changed since its proof: %s", first.ID, words.List(first.Watch))}, nil
	}
	ids := make([]string, len(changed))
	for i, step := range changed {
		ids[i] = step.ID
	}
	return []plan.Diagnostic{warning("watch-changed", first.Path, first.StatusAt, hint, "files that %d steps watch have changed since their proofs: %s", len(ids), words.List(ids))}, nil
}

func watchHint(changed []*plan.Step) phrase.Text {
	switch first := changed[0]; {
	case !slices.ContainsFunc(changed, func(s *plan.Step) bool { return len(s.Checks) > 0 }):
		return phrase.Of("%[1]s has no check to run again: reopen it with `{flow set %[1]s status=todo}`, and finish it again", first.ID)
	case len(changed) == 1:
		return phrase.Of("`{flow verify %s --update}` runs its checks again", first.ID)
	}
	return phrase.Of("`{flow verify --update}` runs their checks again")
}
