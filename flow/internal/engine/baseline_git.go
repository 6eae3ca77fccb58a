package engine

import (
	"bytes"
	"encoding/hex"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
)

func hasPlan(entries []git.Entry, prefix string) bool {
	return slices.ContainsFunc(entries, func(e git.Entry) bool {
		name, inside := strings.CutPrefix(e.Path, prefix)
		return inside && !strings.Contains(name, "/") && plan.RoleOf(name).Marks()
	})
}

func blobAt(entries []git.Entry, path string) string {
	if i, found := slices.BinarySearchFunc(entries, path, func(e git.Entry, path string) int { return strings.Compare(e.Path, path) }); found {
		return entries[i].OID
	}
	return ""
}

// gitTree returns the plan among git's entries. The plans that it extends are as HEAD has them.
func (tx *planTx) gitTree(repo *git.Repo, entries []git.Entry) *source.Tree {
	around := tx.aroundAt(repo, repo.Head)
	tree := source.Git(entries, repo.Prefix, tx.disk, around.Contents)
	tree.Outside = around
	return tree
}

// blobOf returns git's id for a file's bytes, or "" for no file.
func blobOf(data []byte) string {
	if data == nil {
		return ""
	}
	id := git.BlobID(data)
	return hex.EncodeToString(id[:])
}

// versionOf returns the last index in versions, which are ids from blobOf or from git, of what git's blob of a file holds, or -1.
// With a filter or converted line ends, that blob is not the bytes on disk.
func (b *baseline) versionOf(file, blob string, versions []string) int {
	last := func(ids ...string) int {
		for i, version := range slices.Backward(versions) {
			if slices.Contains(ids, version) {
				return i
			}
		}
		return -1
	}
	if i := last(blob); i >= 0 || blob == "" {
		return i
	}
	contents, err := b.tx.recent.Contents(b.tx.ctx, b.repo, git.Entry{Path: b.repo.Prefix + file, OID: blob, Regular: true})
	if err != nil {
		return -1
	}
	lf := bytes.ReplaceAll(contents[0], []byte("\r\n"), []byte("\n"))
	return last(blobOf(contents[0]), blobOf(lf), blobOf(bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))))
}

// asInHead returns an overridden file's bytes if they are just what HEAD has.
func (b *baseline) asInHead(file string) (data []byte, is bool) {
	if b.repo == nil || b.Files[file] == nil {
		return nil, false
	}
	data, err := b.tx.current().read(file)
	return data, err == nil && b.versionOf(file, blobAt(b.head, b.repo.Prefix+file), []string{blobOf(data)}) == 0
}

// dropCommitted removes the overrides of files that git has committed since. It also looks at commits that HEAD
// has visited and left, or switching back to the first branch would make an old override apply again.
func (b *baseline) dropCommitted() error {
	if b.Pinned {
		b.storedBaseline = storedBaseline{Files: map[string]*override{}}
	}
	if len(b.Files)+len(b.Protected) > 0 {
		const most = 20
		visited := slices.DeleteFunc(b.repo.Visited(b.Mark), func(commit string) bool { return commit == b.repo.Head })
		visited = visited[:min(len(visited), most)]
		b.dropCommittedFiles(visited)
		b.dropCommittedProtected(visited)
	}
	b.Mark, b.ProtectedAt = b.repo.Mark(), b.repo.Head
	return b.tx.ctx.Err()
}

// inCommit returns the blob of each file under prefix, or nothing if the commit has been pruned.
func (b *baseline) inCommit(commit, prefix string, files []string) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = path.Join(prefix, file)
	}
	if len(paths) == 0 {
		return nil
	}
	blobs, _ := b.repo.Lookup(b.tx.ctx, commit, paths)
	return blobs
}

func (b *baseline) dropCommittedFiles(visited []string) {
	committed := func(file, blob string) {
		o := b.Files[file]
		if o == nil {
			delete(b.Files, file)
		} else if i := b.versionOf(file, blob, o.Blobs); i < 0 || i == len(o.Blobs)-1 {
			delete(b.Files, file)
		}
	}
	reset := b.repo.ResetSince(b.Mark)
	for file := range b.Files {
		if committed(file, blobAt(b.head, b.repo.Prefix+file)); b.Files[file] != nil && reset {
			b.Files[file].Reset = true
		}
	}
	for _, commit := range visited {
		files := slices.Collect(maps.Keys(b.Files))
		for i, blob := range b.inCommit(commit, b.repo.Prefix, files) {
			committed(files[i], blob)
		}
	}
}

func (b *baseline) dropCommittedProtected(visited []string) {
	if len(visited) == 0 && b.ProtectedAt == b.repo.Head {
		return
	}
	files, prefix := slices.Collect(maps.Keys(b.Protected)), b.tx.workPrefix(b.repo)
	then := b.inCommit(b.ProtectedAt, prefix, files)
	for _, commit := range append(visited, b.repo.Head) {
		for i, blob := range b.inCommit(commit, prefix, files) {
			if len(then) != len(files) || then[i] != blob {
				delete(b.Protected, files[i])
			}
		}
	}
}

// noteBehind is for a git commit that flow made without some of its own changes to plan files. It records
// that commit's versions as confirmed, so that the difference is not taken for a hand edit.
func (tx *planTx) noteBehind(inHead map[string][]byte) error {
	b, err := tx.baseline()
	if err != nil || b.repo == nil {
		return err
	}
	for file, data := range inHead {
		if o := b.Files[file]; o != nil && len(o.Blobs) > 0 {
			o.Blobs = slices.Insert(o.Blobs, len(o.Blobs)-1, blobOf(data))
		}
	}
	state := b.state()
	if tx.unedited {
		state[unedited] = []byte(tx.revision)
	}
	return tx.history.Put(state)
}
