package revision

import (
	"bytes"
	"strings"
	"time"
)

// gitFile reads one file's diff, from its "diff --git" line.
func (r *patchReader) gitFile() (Patch, error) {
	start := *r
	name := patchGitName(strings.TrimPrefix(r.peek(), "diff --git "))
	p := Patch{OldPath: name, NewPath: name}
	var created, deleted, renamed, modeChanged bool
header:
	for r.take(); ; r.take() {
		line := r.peek()
		switch {
		case r.atBinary():
			return p, r.binaryError()
		case r.at("copy from "):
			return p, r.errorf("a copy cannot be applied; make the patch with `git diff --no-renames`")
		case r.at("rename from "):
			p.OldPath, renamed = patchUnquote(line[len("rename from "):]), true
		case r.at("rename to "):
			p.NewPath, renamed = patchUnquote(line[len("rename to "):]), true
		case r.at("new file mode "):
			created = true
		case r.at("deleted file mode "):
			deleted = true
		case r.at("new mode "):
			modeChanged = true
		case r.at("old mode "), r.at("index "), r.at("similarity index "), r.at("dissimilarity index "):
		default:
			break header
		}
		if !r.at("rename ") && (strings.HasSuffix(line, " 120000") || strings.HasSuffix(line, " 160000")) {
			return p, r.errorf("the patch changes a symbolic link or a submodule; leave it out")
		}
	}

	switch {
	case r.atNames():
		plain, err := r.plainFile()
		if err != nil {
			return p, err
		}
		p.hunks, p.crlf = plain.hunks, plain.crlf
		if name == "" && !renamed {
			return plain, nil
		}
		created, deleted = created || plain.OldPath == "", deleted || plain.NewPath == ""
	case !created && !deleted && !renamed && !modeChanged:
		return p, r.errorf(`expected the "---" and "+++" lines that name the file`)
	}
	if p.OldPath == "" || p.NewPath == "" || created && deleted {
		return p, start.errorf("cannot tell which file this is about; make the patch with `git diff`")
	}
	if created {
		p.OldPath = ""
	}
	if deleted {
		p.NewPath = ""
	}
	return p, nil
}

// plainFile reads one file's diff, from its "---" line.
func (r *patchReader) plainFile() (Patch, error) {
	start := *r
	p := Patch{crlf: bytes.HasSuffix(r.rest[:skipLines(r.rest, 0, 1)], []byte("\r\n"))}
	oldName, oldStamp, _ := strings.Cut(r.peek()[len("--- "):], "\t")
	r.take()
	newName, newStamp, _ := strings.Cut(r.peek()[len("+++ "):], "\t")
	r.take()
	oldName, newName = patchUnquote(oldName), patchUnquote(newName)
	name := patchPlainName(oldName, newName)
	if name == "" || name == patchNoFile {
		return p, start.errorf(`the "---" and "+++" lines name no file`)
	}
	p.OldPath, p.NewPath = name, name
	switch {
	case oldName == patchNoFile, isEpoch(oldStamp) && r.at("@@ -0,0 "):
		p.OldPath = ""
	case newName == patchNoFile, isEpoch(newStamp) && strings.HasSuffix(r.peek(), " +0,0 @@"):
		p.NewPath = ""
	}
	err := r.hunks(&p)
	return p, err
}

// isEpoch recognises the date that `diff -N` gives to a missing file.
func isEpoch(stamp string) bool {
	t, err := time.Parse("2006-01-02 15:04:05 -0700", stamp)
	return err == nil && t.Unix() == 0
}
