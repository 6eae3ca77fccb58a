package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// A TextFile is a file of a tree, with its content.
type TextFile struct {
	Path string
	Data []byte
}

// TextFiles reads those of the paths that are text files in a tree, up to room bytes in all.
// Those of the highest rank come first, and then the smallest.
func (r *Repo) TextFiles(ctx context.Context, tree string, paths []string, rank map[string]int, room int) (files []TextFile, tooLarge []string, err error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return strings.ContainsAny(path, "\r\n") })
	if len(paths) == 0 {
		return nil, nil, nil
	}
	cmd := r.command(ctx, "cat-file", "--batch-check")
	cmd.Stdin = strings.NewReader(tree + ":" + strings.Join(paths, "\n"+tree+":") + "\n")
	out, err := capture(ctx, cmd)
	if err != nil {
		return nil, nil, err
	}
	type blob struct {
		path, oid string
		size      int
	}
	var blobs []blob
	for i, line := range strings.SplitN(out, "\n", len(paths)) {
		b := blob{path: paths[i]}
		if _, err := fmt.Sscanf(line, "%s blob %d", &b.oid, &b.size); err == nil && isID(b.oid) {
			blobs = append(blobs, b)
		}
	}
	slices.SortStableFunc(blobs, func(a, b blob) int {
		return cmp.Or(cmp.Compare(rank[b.path], rank[a.path]), cmp.Compare(a.size, b.size))
	})
	var chosen, oids []string
	for _, b := range blobs {
		if b.size <= room {
			room, chosen, oids = room-b.size, append(chosen, b.path), append(oids, b.oid)
		} else {
			tooLarge = append(tooLarge, b.path)
		}
	}
	contents, err := r.Blobs(ctx, oids)
	for i, data := range contents {
		if !bytes.Contains(data, []byte{0}) {
			files = append(files, TextFile{chosen[i], data})
		}
	}
	return files, tooLarge, err
}
