package git

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/shutdown"
)

// At returns the entry that has the blob at a path.
func (b Blob) At(path string) Entry { return Entry{path, b.OID, b.Regular()} }

// Contents returns the bytes that a checkout would give each entry, through its smudge filter and in its working-tree
// encoding, or nil for one that is no plain file. Line ends are converted only where the attribute eol asks for it.
// A file over 16 MiB is cut to 16 MiB and a byte.
func (r *Repo) Contents(ctx context.Context, entries ...Entry) ([][]byte, error) {
	var request strings.Builder
	wanted := 0
	for _, e := range entries {
		if !e.Regular {
			continue
		} else if !isID(e.OID) {
			return nil, fmt.Errorf("%q is not a git object id", e.OID)
		}
		// The path only selects the attributes, and must stay on its line.
		request.WriteString(e.OID + " " + strings.ReplaceAll(e.Path, "\n", " ") + "\n")
		wanted++
	}
	contents := make([][]byte, len(entries))
	if wanted == 0 {
		return contents, nil
	}
	// git reports a blob's size from before the filter, so a random line separates the files instead.
	mark := rand.Text()
	out := &splitter{mark: []byte("\n" + mark + "\n"), pending: []byte("\n")}
	cmd := r.command(ctx, "-c", "core.autocrlf=false", "-c", "core.eol=lf", "cat-file", "--batch="+mark, "--filters", "--buffer")
	cmd.Stdin, cmd.Stdout = strings.NewReader(request.String()), out
	if err := explain(ctx, cmd, shutdown.Command(ctx, cmd)); err != nil {
		return nil, err
	}
	_, _ = out.Write(out.mark[1:])
	if len(out.parts) != wanted+1 {
		_, err := r.Blobs(ctx, regularIDs(entries)) // it names the object that is missing
		return nil, cmp.Or(err, errors.New("git cat-file did not give every file"))
	}
	read := out.parts[1:]
	for i, e := range entries {
		if e.Regular {
			contents[i], read = read[0], read[1:]
		}
	}
	return contents, nil
}

func regularIDs(entries []Entry) (ids []string) {
	for _, e := range entries {
		if e.Regular {
			ids = append(ids, e.OID)
		}
	}
	return ids
}

// A splitter cuts what is written to it at each mark, and keeps up to maxBlob bytes of each part.
type splitter struct {
	mark  []byte
	parts [][]byte
	// part is the start of the next part, and pending are the last bytes, in which a mark may begin.
	part, pending []byte
}

func (s *splitter) Write(p []byte) (int, error) {
	keep := func(data []byte) { s.part = append(s.part, data[:min(len(data), maxBlob-len(s.part))]...) }
	rest := slices.Concat(s.pending, p)
	for {
		before, after, found := bytes.Cut(rest, s.mark)
		if !found {
			break
		}
		keep(before)
		s.parts, s.part, rest = append(s.parts, s.part), []byte{}, after
	}
	safe := max(len(rest)-len(s.mark), 0)
	keep(rest[:safe])
	s.pending = rest[safe:]
	return len(p), nil
}
