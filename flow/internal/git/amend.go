package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const treeMode = "40000"

// A folder is a tree object: what it has under each name.
type folder map[string]Blob

// Amend returns a tree or commit's tree with these paths set. As in git's index, a file takes the place of a folder and a
// folder that of a file. It rewrites only the folders on the way to the paths, where an index would cost as much as the whole tree.
func (r *Repo) Amend(ctx context.Context, tree string, blobs map[string]Blob) (string, error) {
	if len(blobs) == 0 {
		return tree, nil
	}
	folders := foldersOf(blobs)
	if err := r.readFolders(ctx, tree, folders); err != nil {
		return "", err
	}
	root, objects := r.setIn(folders, blobs)
	return root, r.writeTrees(ctx, objects)
}

// sides returns two trees that have only the changed paths: as they were, and as they are to be.
func (r *Repo) sides(ctx context.Context, deltas []Delta) (before, after string, err error) {
	was, is := map[string]Blob{}, map[string]Blob{}
	for _, d := range deltas {
		was[d.Path], is[d.Path] = d.Old, d.New
	}
	before, objects := r.setIn(foldersOf(was), was)
	after, more := r.setIn(foldersOf(is), is)
	return before, after, r.writeTrees(ctx, append(objects, more...))
}

// foldersOf returns an empty folder for each one on the way to the paths.
func foldersOf(blobs map[string]Blob) map[string]folder {
	folders := map[string]folder{}
	for file := range blobs {
		for dir := path.Dir(file); folders[dir] == nil; dir = path.Dir(dir) {
			folders[dir] = folder{}
		}
	}
	return folders
}

// setIn sets the paths in the folders, and returns the id of the top one and the tree objects to store.
func (r *Repo) setIn(folders map[string]folder, blobs map[string]Blob) (root string, objects [][]byte) {
	store := func(f folder) string {
		data := f.encode()
		h := r.objectHash("tree", int64(len(data)))
		h.Write(data)
		objects = append(objects, data)
		return hex.EncodeToString(h.Sum(nil))
	}
	// Backwards, all that is in a folder comes before the folder.
	paths := slices.Concat(slices.Collect(maps.Keys(folders)), slices.Collect(maps.Keys(blobs)))
	slices.Sort(paths)
	for _, at := range slices.Backward(slices.Compact(paths)) {
		parent, name := folders[path.Dir(at)], path.Base(at)
		blob, isSet := blobs[at]
		inside, isFolder := folders[at]
		switch wasFolder := parent[name].Mode == treeMode; {
		case at == ".":
		case blob.Exists():
			parent[name] = blob
		case len(inside) > 0:
			parent[name] = Blob{treeMode, store(inside)}
		case wasFolder && isFolder, !wasFolder && isSet:
			delete(parent, name)
		}
	}
	root = store(folders["."])
	return root, objects
}

// readFolders fills in each folder with what a tree has there.
func (r *Repo) readFolders(ctx context.Context, tree string, folders map[string]folder) error {
	args, dirs := []string{"ls-tree", "-z", "-t", "--full-tree", tree}, []string{"."}
	for dir := range folders {
		dirs = append(dirs, dir+"/")
	}
	if len(dirs) > maxPathspecs {
		args, dirs = slices.Insert(args, 1, "-r"), nil
	}
	out, err := r.output(ctx, withPaths(args, dirs...)...)
	for _, record := range splitNUL(out) { // "MODE KIND OID\tPATH"
		about, file, _ := strings.Cut(record, "\t")
		if f, fields := folders[path.Dir(file)], strings.Fields(about); f != nil && len(fields) == 3 {
			f[path.Base(file)] = Blob{strings.TrimPrefix(fields[0], "0"), fields[2]}
		}
	}
	return err
}

// encode gives the bytes of the tree object, in which a folder is sorted as if its name ended in a slash.
func (f folder) encode() []byte {
	keys := make([]string, 0, len(f))
	for name, b := range f {
		if b.Mode == treeMode {
			name += "/"
		}
		keys = append(keys, name)
	}
	slices.Sort(keys)
	var data bytes.Buffer
	for _, key := range keys {
		name := strings.TrimSuffix(key, "/")
		id, _ := hex.DecodeString(f[name].OID) // git gave it
		data.WriteString(f[name].Mode + " " + name + "\x00")
		data.Write(id)
	}
	return data.Bytes()
}

// writeTrees stores tree objects with one command. `git mktree` would not sync them.
func (r *Repo) writeTrees(ctx context.Context, objects [][]byte) error {
	dir, err := os.MkdirTemp("", "flow-trees-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var names strings.Builder
	for i, data := range objects {
		name := filepath.Join(dir, fmt.Sprint(i))
		if err := os.WriteFile(name, data, 0o600); err != nil {
			return err
		}
		names.WriteString(name + "\n")
	}
	_, err = r.write(ctx, names.String(), "hash-object", "-w", "-t", "tree", "--no-filters", "--stdin-paths")
	return err
}
