//go:build unix

package source

import (
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// describe leaves out messages, since git cannot tell a symbolic link from a submodule.
func describe(p *plan.Plan) string {
	var b strings.Builder
	for _, f := range p.Files {
		fmt.Fprintf(&b, "%s %x %t\n", f.Path, f.Digest[:4], f.Irregular != "")
	}
	for _, s := range p.Steps {
		fmt.Fprintln(&b, s.ID, s.Title, s.Needs)
	}
	for _, d := range p.Diagnostics {
		fmt.Fprintln(&b, d.File, d.Pos, d.Code)
	}
	return b.String()
}

func agree(t *rapid.T, name string, src plan.Source, want *plan.Plan) {
	t.Helper()
	if got := loaded(t, src); describe(got) != describe(want) {
		t.Fatalf("%s has:\n%s\nand the disk:\n%s", name, describe(got), describe(want))
	}
}

// inGit returns the folder as git would list it. It takes from disk what is known there.
func (s scratch) inGit(t *rapid.T, disk *Disk) *Tree {
	entries, blobs := []git.Entry{{Path: "other/WORKFLOW.md"}, {Path: "plans/GOAL.md"}}, map[string][]byte{}
	s.walk(t, func(file string, regular bool) {
		data, _ := os.ReadFile(s.at(file))
		id := git.BlobID(data)
		entry := git.Entry{Path: "plan/" + file, OID: hex.EncodeToString(id[:]), Regular: regular}
		entries, blobs[entry.OID] = append(entries, entry), data
	})
	slices.SortFunc(entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
	return Git(entries, "plan/", disk, func(wanted []git.Entry) (all [][]byte, _ error) {
		for _, e := range wanted {
			all = append(all, blobs[e.OID])
		}
		return all, nil
	})
}

// prune removes empty folders, which git cannot hold.
func (s scratch) prune(folder string) {
	entries, _ := os.ReadDir(s.at(folder))
	for _, entry := range entries {
		if inner := path.Join(folder, entry.Name()); entry.IsDir() {
			s.prune(inner)
			_ = os.Remove(s.at(inner))
		}
	}
}

func TestGitAgreesWithTheDisk(t *testing.T) {
	s := newScratch(t)
	rapid.Check(t, func(t *rapid.T) {
		s.start(t)
		actions, earlier := s.edits(), s.uncached()
		actions[""] = func(t *rapid.T) {
			s.prune("")
			disk := s.cached()
			defer disk.Close()
			want := loaded(t, disk)
			agree(t, "git", s.inGit(t, s.uncached()), want)
			agree(t, "git, with the files on disk", s.inGit(t, disk), want)
			agree(t, "git, with other files on disk", s.inGit(t, earlier), want)
			earlier = disk
		}
		t.Repeat(actions)
	})
}

func TestMemoryAgreesWithTheDisk(t *testing.T) {
	s := newScratch(t)
	rapid.Check(t, func(t *rapid.T) {
		s.start(t)
		// The second trusts even one small file, and even in the tick after it changed.
		actions, memories := s.edits(), []*Memory{NewMemory(), {}}
		actions[""] = func(t *rapid.T) {
			want := loaded(t, s.uncached())
			for _, memory := range memories {
				var plans [2]*plan.Plan
				for i := range plans {
					p, disk, err := memory.Load(s.dir, s.cacheDir, func() error { return nil })
					must(t, err)
					agree(t, "the disk that it read", disk, want)
					disk.Close()
					if plans[i] = p; describe(p) != describe(want) {
						t.Fatalf("memory has:\n%s\nand the disk:\n%s", describe(p), describe(want))
					}
				}
				if plans[0] != plans[1] && !slices.ContainsFunc(want.Files, func(f *plan.File) bool { return f.Irregular != "" }) {
					t.Fatalf("the plan was built again, though no file changed:\n%s", describe(want))
				}
			}
		}
		t.Repeat(actions)
	})
}

// A draft and the history hold only regular files. Folders are of one letter case here: a draft's
// view keeps a folder that it empties, so a link does not fall back on another spelling of it.
func TestDraftsAndTheHistoryAgreeWithTheDisk(t *testing.T) {
	s, store, ctx := newScratch(t), revision.Open(t.TempDir()), t.Context()
	paths := anyPath().Filter(func(file string) bool { return path.Dir(file) == strings.ToLower(path.Dir(file)) })
	rapid.Check(t, func(t *rapid.T) {
		s.start(t)
		for range 4 {
			before := s.inGit(t, s.uncached())
			old, changed := loaded(t, before), map[string]*plan.File{}
			for _, file := range rapid.SliceOfN(paths, 1, 3).Draw(t, "paths") {
				// A draft spells a step's file anew by deleting it, and not by putting a second beside it.
				s.walk(t, func(other string, _ bool) {
					if path.Dir(other) == path.Dir(file) && strings.EqualFold(other, file) {
						s.clear(t, other)
						changed[other] = nil
					}
				})
				if rapid.Bool().Draw(t, "put") {
					text := anyText().Draw(t, "text")
					s.put(t, file, text)
					changed[file] = plan.Parse(file, []byte(text))
				}
			}
			disk := s.uncached()
			want := loaded(t, disk)
			agree(t, fmt.Sprint("a draft of ", slices.Sorted(maps.Keys(changed))), Overlay{Base: before, Changed: changed}, want)

			var manifest revision.Manifest
			s.walk(t, func(file string, _ bool) {
				data, _ := disk.Read(file)
				manifest = append(manifest, revision.File{Path: file, Digest: revision.Sum(data)})
			})
			slices.SortFunc(manifest, func(a, b revision.File) int { return strings.Compare(a.Path, b.Path) })
			must(t, store.Update(ctx, func(tx *revision.Tx) error {
				must(t, tx.Record(manifest, disk.Read, revision.Entry{}, nil))
				snapshot, err := tx.Snapshot(manifest.ID())
				if err == nil {
					agree(t, "the history", Snapshot(snapshot, old), want)
				}
				return err
			}))
		}
	})
}
