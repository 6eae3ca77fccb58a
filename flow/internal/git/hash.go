package git

import (
	"context"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// hashWorkTree fills in the ids of files that git only knows to be touched, or
// no longer tracks. `git diff` would do that, but it also rewrites the index.
func (r *Repo) hashWorkTree(ctx context.Context, diffs []difference) error {
	var unsure []*difference
	var names strings.Builder
	for i := range diffs {
		d := &diffs[i]
		if isZero(d.oldID) || !isZero(d.newID) {
			continue
		}
		id, mode := r.hashFile(r.path(d.path))
		if id == "" {
			continue
		}
		if d.status == 'D' {
			d.status, d.newMode = 'M', mode
		}
		if d.newID = id; id != d.oldID && isRegular(mode) {
			unsure = append(unsure, d)
			names.WriteString(`"` + quote(d.path) + "\"\n")
		}
	}
	if len(unsure) == 0 {
		return nil
	}
	// Other bytes can be the same content, once git has converted the line ends.
	cmd := r.command(ctx, "hash-object", "--stdin-paths")
	cmd.Stdin = strings.NewReader(names.String())
	out, err := capture(ctx, cmd)
	for _, d := range unsure {
		d.newID, out, _ = strings.Cut(out, "\n")
	}
	return err
}

// hashFile returns the blob id and mode of a file's own bytes, or "" if it has none.
func (r *Repo) hashFile(name string) (id, mode string) {
	if target, err := os.Readlink(name); err == nil {
		h := r.objectHash("blob", int64(len(target)))
		h.Write([]byte(filepath.ToSlash(target)))
		return hex.EncodeToString(h.Sum(nil)), "120000"
	}
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return "", ""
	}
	f, err := os.Open(name)
	if err != nil {
		return "", ""
	}
	defer f.Close()
	h := r.objectHash("blob", info.Size())
	if _, err := io.CopyN(h, f, info.Size()); err != nil {
		return "", ""
	}
	return hex.EncodeToString(h.Sum(nil)), "100644"
}
