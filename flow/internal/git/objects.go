package git

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// maxBlob is one byte over the limit on a plan's files, so that callers can
// tell a file that is too large without holding all of it.
const maxBlob = 16<<20 + 1

// Tree returns the files that commit has under prefix, sorted by path.
func (r *Repo) Tree(ctx context.Context, commit, prefix string) ([]Entry, error) {
	var entries []Entry
	err := r.listTree(ctx, commit, []string{prefix}, func(e Entry, _ string) {
		if strings.HasPrefix(e.Path, prefix) {
			entries = append(entries, e)
		}
	})
	return entries, err
}

// Lookup returns the blob id that commit has at each path, or "" where it has no file.
func (r *Repo) Lookup(ctx context.Context, commit string, paths []string) ([]string, error) {
	ids := make([]string, len(paths))
	valid := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !fs.ValidPath(strings.ToValidUTF8(path, "?")) || path == "."
	})
	if len(valid) == 0 {
		return ids, nil
	}
	found := make(map[string]string, len(valid))
	err := r.listTree(ctx, commit, narrow(valid), func(e Entry, kind string) {
		if kind == "blob" {
			found[e.Path] = e.OID
		}
	})
	if err != nil {
		return nil, err
	}
	for i, path := range paths {
		ids[i] = found[path]
	}
	return ids, nil
}

func (r *Repo) listTree(ctx context.Context, commit string, paths []string, visit func(e Entry, kind string)) error {
	if err := checkRefs(commit); err != nil {
		return err
	}
	out, err := r.output(ctx, withPaths([]string{"ls-tree", "-r", "-z", commit}, paths...)...)
	if err != nil {
		return err
	}
	for record := range strings.SplitSeq(out, "\x00") {
		if info, path, ok := strings.Cut(record, "\t"); ok {
			mode, info, _ := strings.Cut(info, " ")
			kind, oid, _ := strings.Cut(info, " ")
			visit(Entry{path, oid, isRegular(mode)}, kind)
		}
	}
	return nil
}

// Blobs returns the content of each blob. One over 16 MiB is cut to 16 MiB and a byte.
func (r *Repo) Blobs(ctx context.Context, oids []string) ([][]byte, error) {
	if len(oids) == 0 {
		return nil, nil
	}
	for _, oid := range oids {
		if !isID(oid) {
			return nil, fmt.Errorf("%q is not a git object id", oid)
		}
	}
	cmd := r.command(ctx, "cat-file", "--batch", "--buffer")
	cmd.Stdin = strings.NewReader(strings.Join(oids, "\n") + "\n")
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, explain(ctx, cmd, err)
	}
	out := bufio.NewReaderSize(pipe, 64<<10)
	blobs := make([][]byte, len(oids))
	for i := 0; i < len(oids) && err == nil; i++ {
		blobs[i], err = readBlob(out)
	}
	if err != nil {
		// Closing the pipe stops git, if it has not stopped by itself.
		_ = pipe.Close()
	}
	waitErr := explain(ctx, cmd, cmd.Wait())
	if waitErr != nil && (err == nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		return nil, waitErr
	}
	if err != nil {
		return nil, err
	}
	return blobs, nil
}

// readBlob reads "OID blob SIZE\nCONTENT\n".
func readBlob(out *bufio.Reader) ([]byte, error) {
	header, err := out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	oid, rest, _ := strings.Cut(strings.TrimSpace(header), " ")
	size, err := strconv.ParseInt(strings.TrimPrefix(rest, "blob "), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("git has no file with the id %s (%s); `git fsck` shows whether the repository is damaged", oid, rest)
	}
	data := make([]byte, min(size, maxBlob))
	if _, err := io.ReadFull(out, data); err != nil {
		return nil, err
	}
	_, err = out.Discard(int(size) - len(data) + 1)
	return data, err
}

// BlobID returns the id that a SHA-1 repository gives to data.
func BlobID(data []byte) (id [20]byte) {
	h := sha1.New()
	var header [32]byte
	h.Write(append(strconv.AppendInt(append(header[:0], "blob "...), int64(len(data)), 10), 0))
	h.Write(data)
	h.Sum(id[:0])
	return id
}

// objectHash starts the id of an object; its content is still to be written.
func (r *Repo) objectHash(kind string, size int64) hash.Hash {
	h := sha1.New()
	if r.sha256 {
		h = sha256.New()
	}
	fmt.Fprintf(h, "%s %d\x00", kind, size)
	return h
}

func (r *Repo) emptyID(kind string) string {
	return hex.EncodeToString(r.objectHash(kind, 0).Sum(nil))
}

// Folders returns what a commit has directly in each of the folders, which are prefixes. A folder's path ends in a slash.
func (r *Repo) Folders(ctx context.Context, commit string, folders []string) ([]Entry, error) {
	if err := checkRefs(commit); err != nil {
		return nil, err
	}
	// Without -t, a folder is left out when something in it is asked for too.
	args := []string{"ls-tree", "-t", "-z", commit, "--"}
	for _, folder := range folders {
		args = append(args, ":(literal)./"+folder)
	}
	out, err := r.output(ctx, args...)
	var entries []Entry
	for record := range strings.SplitSeq(out, "\x00") {
		if info, path, ok := strings.Cut(record, "\t"); ok {
			fields := strings.Fields(info)
			if fields[1] == "tree" {
				path += "/"
			}
			entries = append(entries, Entry{path, fields[2], isRegular(fields[0])})
		}
	}
	return entries, err
}
