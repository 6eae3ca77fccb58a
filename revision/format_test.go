package revision

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

const fixtureNote = `A store of format 1 with its plan, cut off in the middle of a commit.
Every later version must open it, so never write it again. Files are in base64.
`

// fixtureVersions are the revisions in the fixture, oldest first.
func fixtureVersions() []planFiles {
	versions := []planFiles{samplePlan().with("PROGRESS.md", strings.Repeat("- an entry\n", 30))}
	for i := range 5 {
		last := versions[i]
		versions = append(versions, last.with(
			"PROGRESS.md", last["PROGRESS.md"]+fmt.Sprintln("- entry", i), "steps/b/STEP.md", "", "steps/步/STEP.md", "# C\n"))
	}
	return versions
}

// writeFixture makes the fixture of a new format, from the code of that day.
func writeFixture(t *testing.T, file string) {
	versions := fixtureVersions()
	s := realStore(t, versions[0])
	s.keep.packRevisions, s.keep.watched = 4, 2
	late, err := os.OpenFile(s.osPath("steps/b/STEP.md"), os.O_WRONLY, 0)
	noError(t, err)
	defer late.Close()
	for i, next := range versions[1:] {
		inUpdate(t, s, func(tx *Tx) {
			recordPlan(t, tx, versions[i])
			e := Entry{Author: "builder", Agent: true, Message: fmt.Sprint("note ", i), Draft: "d1", Approvers: []string{"ann"}}
			noError(t, tx.Commit(versions[i].changesTo(next), next.manifest(), next.read, e, State{"closed/d1": []byte("done")}))
		})
		_, err = late.WriteAt([]byte("late"), 0)
		noError(t, err)
	}
	last := versions[len(versions)-1]
	crashAfterSwaps(t, s, last, last.with("WORKFLOW.md", "never committed", "steps/a/STEP.md", "", "new/STEP.md", "nor this"))

	archive := &txtar.Archive{Comment: []byte(fixtureNote)}
	noError(t, fs.WalkDir(os.DirFS(s.dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if e.IsDir() {
			archive.Files = append(archive.Files, txtar.File{Name: name + "/"})
			return nil
		}
		data, err := os.ReadFile(s.osPath(name))
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: base64.StdEncoding.AppendEncode(nil, data)})
		return err
	}))
	noError(t, os.MkdirAll(filepath.Dir(file), 0o777))
	noError(t, os.WriteFile(file, txtar.Format(archive), 0o666))
}

func TestFormat1OpensWhole(t *testing.T) {
	if file := os.Getenv("REVISION_TEST_WRITE_FIXTURE"); file != "" {
		writeFixture(t, file)
	}
	archive, err := txtar.ParseFile("testdata/format1.txtar")
	noError(t, err)
	s, versions := realStore(t, nil), fixtureVersions()
	for _, f := range archive.Files {
		if strings.HasSuffix(f.Name, "/") {
			noError(t, os.MkdirAll(s.osPath(f.Name), 0o777))
			continue
		}
		data, err := base64.StdEncoding.DecodeString(string(f.Data))
		noError(t, err)
		saveFiles(t, s, planFiles{f.Name: string(data)})
	}
	last := versions[len(versions)-1]
	inView(t, s, func(tx *Tx) {
		log, err1 := tx.Log(0)
		record, err2 := tx.Get("closed/d1")
		noError(t, errors.Join(append(tx.Verify(), err1, err2)...))
		e := log[0]
		got := fmt.Sprintln(len(log), e.Author, e.Agent, e.Message, e.Draft, e.Approvers, e.Paths, e.Time.Year(), string(record))
		if want := "6 builder true note 4 d1 [ann] [PROGRESS.md] 2026 done\n"; got != want {
			t.Errorf("got %swant %s", got, want)
		}
		for _, files := range versions {
			wantSnapshot(t, tx, files)
		}
	})
	wantPlan(t, s, last)
	wantRescued(t, s, planFiles{"steps/b/STEP.md": "late"})
	rewrite(t, s, last, 1, "")
	wantWholeHistory(t, s, 7)
}

func TestRevisionIDsNeverChange(t *testing.T) {
	// The SHA-256 of each path's length as a varint, the path and its digest.
	for want, files := range map[string]planFiles{"e3b0c44298fc1c14": {}, "239740cd86aea25e": {"a": "b"}} {
		if got := files.id(); got != want {
			t.Errorf("%q is revision %s, want %s", files, got, want)
		}
	}
}
