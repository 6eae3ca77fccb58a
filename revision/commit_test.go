package revision

import (
	"errors"
	"io/fs"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestCommitChangesFilesHistoryAndStateTogether(t *testing.T) {
	base := samplePlan()
	next := base.with("WORKFLOW.md", "# New\n", "steps/b/STEP.md", "", "docs/深/STEP.md", "# C\n")
	s := realStore(t, base)
	entry := Entry{
		Time: time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC), Author: "builder", Agent: true,
		Message: "not UTF-8: \xff", Draft: "d1", Approvers: []string{"ann", "bo"},
	}
	inUpdate(t, s, func(tx *Tx) {
		noError(t, tx.Record(base.manifest(), base.read, Entry{}, State{"drafts/d1": []byte("draft")}))
		noError(t, tx.Commit(base.changesTo(next), next.manifest(), nil, entry, State{"drafts/d1": nil, "closed/d1": {}}))
		wantSnapshot(t, tx, next)
	})
	wantPlan(t, s, next)
	if _, err := os.Stat(s.osPath("steps/b")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the emptied folder: %v, want it gone", err)
	}
	inView(t, s, func(tx *Tx) {
		log, err := tx.Log(0)
		noError(t, err)
		entry.Revision, entry.Parent = next.id(), base.id()
		entry.Paths = []string{"WORKFLOW.md", "docs/深/STEP.md", "steps/b/STEP.md"}
		if len(log) != 2 || !reflect.DeepEqual(log[0], entry) || log[1].Time.IsZero() || tx.Head() != next.id() {
			t.Errorf("the log is %+v, want two entries from %+v", log, entry)
		}
		wantSnapshot(t, tx, base)
		wantSnapshot(t, tx, next)
		if _, err := tx.Get("drafts/d1"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the removed record: %v", err)
		}
		if names, err := tx.List("closed"); err != nil || !slices.Equal(names, []string{"d1"}) {
			t.Errorf("closed holds %q, %v", names, err)
		}
		if errs := tx.Verify(); len(errs) > 0 {
			t.Error(errs)
		}
	})
}

func TestCommitNamesEveryStaleFileAndWritesNothing(t *testing.T) {
	base := samplePlan()
	edited := base.with("WORKFLOW.md", "mine", "steps/a/STEP.md", "", "new.md", "mine too")
	s := realStore(t, edited)
	err := commitPlan(s, base, base.with("WORKFLOW.md", "x", "steps/a/STEP.md", "x", "steps/b/STEP.md", "x", "new.md", "x"), nil)
	stale, ok := errors.AsType[*StaleError](err)
	if !ok || !slices.Equal(stale.Paths, []string{"WORKFLOW.md", "new.md", "steps/a/STEP.md"}) {
		t.Fatalf("got %v", err)
	}
	wantPlan(t, s, edited)
}

func TestFilesJoinAndLeaveWithoutBeingChanged(t *testing.T) {
	onDisk := samplePlan().with("docs/x/STEP.md", "# X\n")
	base := samplePlan()
	result := onDisk.with("WORKFLOW.md", "links x", "steps/a/STEP.md", "", "steps/b/STEP.md", "")
	s := realStore(t, onDisk)
	inUpdate(t, s, func(tx *Tx) {
		noError(t, tx.Record(base.manifest(), base.read, Entry{}, nil))
		changes := base.changesTo(base.with("WORKFLOW.md", "links x", "steps/b/STEP.md", "unlinked"))
		noError(t, tx.Commit(changes, result.manifest(), onDisk.read, Entry{}, nil))
		wantSnapshot(t, tx, result)
	})
	wantPlan(t, s, onDisk.with("WORKFLOW.md", "links x", "steps/b/STEP.md", "unlinked"))
}

func TestCommitKeepsModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	base := samplePlan()
	s := realStore(t, base)
	noError(t, os.Chmod(s.osPath("WORKFLOW.md"), 0o777))
	noError(t, os.Chmod(s.osPath("steps/a/STEP.md"), 0o400))
	usual, err := os.Stat(s.osPath("steps/b/STEP.md"))
	noError(t, err)
	next := base.with("WORKFLOW.md", "x", "steps/a/STEP.md", "", "plain.md", "x")
	changes := append(base.changesTo(next), Change{Path: "moved.md", New: []byte("# A\n"), ModeFrom: "steps/a/STEP.md"})
	inUpdate(t, s, func(tx *Tx) { noError(t, tx.Commit(changes, next.manifest(), next.read, Entry{}, nil)) })
	for name, want := range map[string]fs.FileMode{"WORKFLOW.md": 0o777, "moved.md": 0o400, "plain.md": usual.Mode()} {
		info, err := os.Stat(s.osPath(name))
		if noError(t, err); info.Mode() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
		}
	}
}

func TestCommitTakesTheLongestNames(t *testing.T) {
	name := strings.Repeat("步", 85) + "/" + strings.Repeat("%", 255)
	base := planFiles{name: "old"}
	s := realStore(t, base)
	noError(t, commitPlan(s, base, base.with(name, "new"), nil))
	wantPlan(t, s, base.with(name, "new"))
}

func TestCommitRefusesWhatItCannotDoSafely(t *testing.T) {
	s, outside := realStore(t, samplePlan()), realStore(t, planFiles{"file": "theirs"})
	if err := errors.Join(os.Symlink(outside.dir, s.osPath("out")), os.Symlink(outside.osPath("file"), s.osPath("link"))); err != nil {
		t.Skip(err)
	}
	theirs := new(Sum([]byte("theirs")))
	for want, changes := range map[string][]Change{
		"out is a symlink":            {{Path: "out/file", Old: theirs}},
		"link is a symlink":           {{Path: "link", Old: theirs}},
		"steps is a symlink, a fold":  {{Path: "steps"}},
		"WORKFLOW.md is a symlink or": {{Path: "WORKFLOW.md/x"}},
		"leads into .git":             {{Path: ".git/hooks/pre-commit"}},
		`has ".."`:                    {{Path: "x", ModeFrom: "../y"}},
		"x clashes":                   {{Path: "x"}, {Path: "x"}},
		"x/y clashes":                 {{Path: "x/y"}, {Path: "x"}},
		"disagrees":                   {{Path: "listed", New: []byte("other")}},
	} {
		result := planFiles{"listed": "this"}
		inUpdate(t, s, func(tx *Tx) { wantErrorText(t, tx.Commit(changes, result.manifest(), result.read, Entry{}, nil), want) })
	}
	inUpdate(t, s, func(tx *Tx) {
		wantErrorText(t, tx.Record(Manifest{{Path: "b"}, {Path: "a"}}, nil, Entry{}, nil), "sort it")
	})
	wantPlan(t, outside, planFiles{"file": "theirs"})
}

func TestCheckPath(t *testing.T) {
	for _, name := range []string{"a", "steps/步骤/STEP.md", ".agent/GOAL.md", "a b/..c", ".github/x", ".gitignore", "\xff"} {
		if err := CheckPath(name); err != nil {
			t.Error(err)
		}
	}
	for _, name := range []string{
		"", ".", "..", "../a", "a/../b", "/a", "C:/a", `a\b`, "a//b", "a/", "./a", "a\n", "a\x00", "a\x7f", "a\u009b",
		".git", "a/.GIT/b", ".Flow/head", ".git./x", ".git /x", "GIT~1/x", ".g\u200cit/x", ".git::$INDEX_ALLOCATION/x",
	} {
		if CheckPath(name) == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestStateRecords(t *testing.T) {
	s := realStore(t, nil)
	inUpdate(t, s, func(tx *Tx) {
		noError(t, tx.Put(State{"drafts/b": []byte("2"), "drafts/a": []byte("1"), "baseline": {}, "never/there": nil}))
		for _, name := range []string{"", "../head", "drafts", "baseline/x", "drafts/.synced"} {
			if tx.Put(State{name: []byte("x")}) == nil {
				t.Errorf("%q was accepted as a name", name)
			}
		}
		wantErrorText(t, tx.Put(State{"x": {}, "x/y": {}}), "both a record and a folder")
	})
	inView(t, s, func(tx *Tx) {
		for folder, want := range map[string][]string{"drafts": {"a", "b"}, "": {"baseline"}, "never": nil} {
			if names, err := tx.List(folder); err != nil || !slices.Equal(names, want) {
				t.Errorf("List(%q) = %q, %v", folder, names, err)
			}
		}
		if data, err := tx.Get("drafts/b"); err != nil || string(data) != "2" {
			t.Errorf("Get = %q, %v", data, err)
		}
		if _, err := tx.Get("../head"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Get outside the records: %v", err)
		}
		wantErrorText(t, tx.Put(State{"x": {}}), "use Update")
	})
}
