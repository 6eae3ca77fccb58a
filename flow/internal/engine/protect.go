package engine

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/plan"
)

// protectGlobs returns what any of the policies protects: its globs, and the files that its roles' commands name.
func (tx *planTx) protectGlobs(policies ...plan.Policy) (patterns []string) {
	for _, policy := range policies {
		patterns = append(patterns, policy.Protect...)
	}
	return append(patterns, tx.roleFiles(policies...)...)
}

// roleFiles returns the project's files that the roles' commands name. Whoever can change those decides what the roles say.
func (tx *planTx) roleFiles(policies ...plan.Policy) (files []string) {
	top := tx.workDir()
	for _, policy := range policies {
		for _, config := range policy.Roles {
			for _, word := range role.Words(config.Run) {
				name := word
				if !filepath.IsAbs(name) {
					name = filepath.Join(top, name)
				}
				// A missing file may be one that was deleted. A folder would protect all that is in it.
				if info, err := os.Stat(name); err == nil && info.IsDir() || err != nil && !strings.ContainsAny(word, "./") {
					continue
				}
				target, _ := filepath.EvalSymlinks(name)
				files = append(files, tx.projectPath(name), tx.projectPath(target))
			}
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == "" || strings.ContainsAny(file, `*?[{\`) })
}

// projectPath returns the way from the work folder to a file, or "" if that is outside the repository or, with none, the project.
func (tx *planTx) projectPath(name string) string {
	file, err := filepath.Rel(tx.workDir(), name)
	if err != nil {
		return ""
	}
	file, prefix := filepath.ToSlash(file), ""
	if repo, _ := tx.repo(); repo != nil {
		prefix = tx.workPrefix(repo)
	}
	if !filepath.IsLocal(path.Join(prefix, file)) {
		return ""
	}
	return file
}

// changedInGit returns the protected files that a commit has and that are changed or deleted
// on disk, or in the index if staged is set, each with its digest now.
func (p *project) changedInGit(repo *git.Repo, commit string, staged bool, patterns []string) (map[string]string, error) {
	tx, changed := p.tx, map[string]string{}
	if len(patterns) == 0 {
		return changed, nil
	}
	prefix := tx.workPrefix(repo)
	var bases []string
	for _, glob := range patterns {
		base := path.Join(prefix, globs.Base(glob))
		if base == "." || base == ".." || strings.HasPrefix(base, "../") {
			bases = nil
			break
		}
		bases = append(bases, base)
	}
	changes, err := repo.Changed(tx.ctx, commit, staged, bases)
	if err != nil {
		return nil, err
	}
	var present []string
	for _, c := range changes {
		file := globs.Relative(prefix, c.Path)
		if c.Status == 'A' || !globs.Match(patterns, file) || p.isPlanFile(file) {
			continue
		}
		if changed[file] = ""; c.Status != 'D' {
			present = append(present, file)
		}
	}
	sums, err := p.sums(present)
	for i, sum := range sums {
		changed[present[i]] = sum
	}
	return changed, err
}

// changedProtected returns the protected files on disk that may differ from the baseline, with their digests.
func (b *baseline) changedProtected(patterns []string) (map[string]string, error) {
	project, changed := b.tx.projectOnDisk(), map[string]string{}
	if b.repo != nil {
		var err error
		if b.changed == nil || !slices.Equal(patterns, b.changedFor) {
			if changed, err = project.changedInGit(b.repo, b.repo.Head, false, patterns); err != nil {
				return changed, err
			}
			b.changed, b.changedFor = changed, patterns
		}
		return maps.Clone(b.changed), nil
	}
	files := slices.DeleteFunc(slices.Collect(maps.Keys(b.Protected)), func(file string) bool { return !globs.Match(patterns, file) })
	sums, err := project.sums(files)
	for i, sum := range sums {
		changed[files[i]] = sum
	}
	return changed, err
}

// changedProtected is for the files that the written or the confirmed policy protects.
func (tx *planTx) changedProtected() (map[string]string, error) {
	policies, err := tx.policies()
	if err != nil {
		return nil, err
	}
	b, _ := tx.baseline()
	return b.changedProtected(tx.protectGlobs(policies...))
}

// protectedEffects lists the changed files that are not as they were confirmed.
func (e scope) protectedEffects(changed, confirmed map[string]string) []plan.Effect {
	var effects []plan.Effect
	for _, file := range slices.Sorted(maps.Keys(changed)) {
		if sum, ok := confirmed[file]; ok && sum == changed[file] {
			continue
		}
		verb := "changed"
		if changed[file] == "" {
			verb = "deleted"
		}
		effects = append(effects, plan.Effect{Class: plan.ProtectedClass, Text: "the protected file " + file + " is " + verb,
			File: e.inPlan(file), Pos: plan.Pos{Line: 1, Column: 1}, Loosens: true, Everywhere: true})
	}
	return effects
}

// noteProtected stores the digests of protected files that git does not track, unless they are stored already.
func (b *baseline) noteProtected(patterns []string) error {
	files, sums, err := b.tx.projectOnDisk().match(patterns)
	for _, file := range files {
		if b.Protected == nil {
			b.Protected = map[string]string{}
		}
		if _, known := b.Protected[file]; !known {
			b.Protected[file] = sums[file]
		}
	}
	return err
}

func (b *baseline) confirmProtected(patterns []string) (err error) {
	if b.repo == nil {
		b.Protected = nil
		return b.noteProtected(patterns)
	}
	b.Protected, err = b.changedProtected(patterns)
	return err
}
