//go:build unix

package git

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// contraryConfig would break any reader of git's porcelain.
const contraryConfig = `git config color.ui always; git config diff.renames copies; git config diff.external false
git config diff.noprefix true; git config diff.relative true; git config core.abbrev 5; git config diff.ignoreSubmodules all`

func pathsOf(entries []Entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.Path)
	}
	return names
}

func TestIndexAgreesWithGitsTrees(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			f, ctx := newFixture(t, "--object-format="+format), t.Context()
			for _, name := range []string{"same", "edited", "gone", "moved", "linked", "untracked", "d", "d.x", "完 \"成\"\t\n"} {
				f.write("p*/"+name, name)
			}
			f.write("plan/outside", "")
			f.sh(contraryConfig + "; touch 'p*/empty' 'p*/intended'; git add .; git rm -q --cached 'p*/intended'; git add -N .")
			first := must(f.repo().Index(ctx, "p*/"))
			f.equal([]int{len(first.Staged), len(first.Head)}, []int{10, 0})

			f.sh(`git commit -qm one; cd 'p*'; echo more >>edited; rm gone d linked; mv moved zz; mkdir d; touch d/new-empty
				ln -s same linked; git add . ':!intended'; git rm -q --cached untracked; git add -N untracked
				git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),p*/module"`)
			r := f.repo()
			for _, prefix := range []string{"", "p*/", "p*/d/", "p*/module/", "none/"} {
				index := must(r.Index(ctx, prefix))
				f.equal(index.Head, must(r.Tree(ctx, "HEAD", prefix)))
				f.equal(index.Staged, must(r.Tree(ctx, f.sh("git write-tree"), prefix)))
			}
			for _, e := range must(r.Index(ctx, "")).Staged {
				f.equal(e.Regular, e.Path != "p*/linked" && e.Path != "p*/module")
			}
		})
	}
}

func TestIndexDuringAConflict(t *testing.T) {
	f := newFixture(t)
	f.sh(`echo 0 | tee both ours-gone clean; git add .; git commit -qm base
		git switch -qc side; echo 1 | tee both ours-gone; git commit -qam side
		git switch -q main; echo 2 >both; rm ours-gone; git commit -qam main; ! git merge side`)
	r := f.repo()
	index := must(r.Index(t.Context(), ""))
	f.equal(index.Unmerged, []string{"both", "ours-gone"})
	f.equal(pathsOf(index.Staged), []string{"clean"})
	f.equal(index.Head, must(r.Tree(t.Context(), "HEAD", "")))
}

func TestLookupAndBlobs(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	f.write("d/new\nline", "text")
	f.write("d/large", strings.Repeat("x", maxBlob+5))
	f.sh("git add .; git commit -qm one")
	r := f.repo()
	text := fmt.Sprintf("%x", BlobID([]byte("text")))
	asked, want := []string{"d/new\nline", "d", "d/*", "../x", ""}, []string{text, "", "", "", ""}
	f.equal(must(r.Lookup(ctx, "HEAD", asked)), want)
	for i := range maxPathspecs {
		asked, want = append(asked, fmt.Sprint("d/", i)), append(want, "")
	}
	f.equal(must(r.Lookup(ctx, "HEAD", asked)), want)

	blobs := must(r.Blobs(ctx, []string{f.sh("git rev-parse HEAD:d/large"), text}))
	f.equal([]any{len(blobs[0]), string(blobs[1])}, []any{16<<20 + 1, "text"})
	for _, id := range []string{strings.Repeat("1", 40), r.Head, "HEAD:d/large"} {
		if _, err := r.Blobs(ctx, []string{id, text}); err == nil || !strings.Contains(err.Error(), id) {
			t.Errorf("%s: got %v", id, err)
		}
	}
}

func TestChangedGoesByContent(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"touched", "mode", "d/ed\"it\ned", "d/staged", "dd", "gone", "untracked", "reverted"} {
		f.write(name, name+"\n")
	}
	f.sh(contraryConfig + `; printf 'a\r\n' >crlf; echo a >converted; ln -s dd link; git add .; git commit -qm one
		git config core.autocrlf true; printf 'a\r\n' >converted; touch -t 200101010000 touched crlf; rm link gone; ln -s dd link
		chmod -x mode; echo x | tee -a d/* dd new reverted; git add new d/staged reverted; echo reverted >reverted
		git rm -q --cached untracked`)
	r := f.repo()
	list := func(commit string, staged bool, prefixes ...string) (names []string) {
		for _, c := range must(r.Changed(t.Context(), commit, staged, prefixes)) {
			names = append(names, string(c.Status)+c.Path)
			if staged && c.Status != 'D' {
				f.equal(c.OID, f.sh("git rev-parse :"+c.Path))
			}
		}
		return names
	}
	index := must(os.ReadFile(f.dir + "/.git/index"))
	f.equal(list(r.Head, false), []string{"Md/ed\"it\ned", "Md/staged", "Mdd", "Dgone", "Anew"})
	f.equal(list(r.Head, true), []string{"Md/staged", "Anew", "Mreverted", "Duntracked"})
	f.equal(list("", true, "dd", "d*"), []string{"Add"})
	f.equal(list(r.Head, true, append(strings.Fields(strings.Repeat("x ", maxPathspecs)), "d/", "new")...), []string{"Md/staged", "Anew"})
	f.equal(must(os.ReadFile(f.dir+"/.git/index")), index)
}

func TestIgnored(t *testing.T) {
	f := newFixture(t)
	f.sh("echo '*.log' >.gitignore; touch tracked.log; git add -f tracked.log")
	for path, want := range map[string]bool{"a/b.log": true, "-x.log": true, ":!x.log": true, "a.md": false, "tracked.log": false} {
		if got := f.repo().Ignored(t.Context(), path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}
