package revision

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// patchGit returns a function that runs git in dir, with no configuration.
func patchGit(t *testing.T, dir string) func(args ...string) (string, error) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	return func(args ...string) (string, error) {
		var stderr bytes.Buffer
		cmd := exec.Command("git", append([]string{"-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
		out, err := cmd.Output()
		if err != nil {
			err = fmt.Errorf("git %v: %w: %s", args, err, &stderr)
		}
		return string(out), err
	}
}

func patchApplyAll(files map[string]string, diff string) (map[string]string, error) {
	patches, err := ParsePatch([]byte(diff))
	if err != nil {
		return nil, err
	}
	files = maps.Clone(files)
	for _, p := range patches {
		data, err := p.Apply([]byte(files[p.OldPath]))
		if err != nil {
			return nil, err
		}
		delete(files, p.OldPath)
		if p.NewPath != "" {
			files[p.NewPath] = string(data)
		}
	}
	return files, nil
}

func TestPatchesTravelToAndFromGit(t *testing.T) {
	before := map[string]string{
		"with space.md": "a\n", "x b/x": "b\n", "完成/STEP.md": "c\n", "crlf": "\ufeff# T\r\n\r\nx\r\n", "open": "d",
		"gone": "e\n", "gone empty": "", "emptied": "f\n", "old é": diffNumbered(1, 40), "moved": "only moved\n", "dashes": "-- x\n- \n",
	}
	after := map[string]string{
		"with space.md": "A\n", "x b/x": "B\n", "完成/STEP.md": "C\n", "crlf": "\ufeff# U\r\n\r\nx\r\n", "open": "d\nD",
		"made": "new\n", "made é empty": "", "emptied": "", "new é": diffNumbered(2, 41), "sub/moved": "only moved\n", "dashes": "++ x\n",
	}
	dir := t.TempDir()
	git := patchGit(t, dir)
	must := func(args ...string) string {
		t.Helper()
		out, err := git(args...)
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	write := func(name, text string) {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	content := func(files map[string]string, name string) []byte {
		if text, ok := files[name]; ok {
			return append([]byte{}, text...)
		}
		return nil
	}

	must("init", "-q")
	for name, text := range before {
		write(name, text)
	}
	must("add", ".")
	must("commit", "-qm", "before")
	all, ours := maps.Clone(before), ""
	maps.Copy(all, after)
	for name := range all {
		ours += Unified(name, content(before, name), content(after, name))
	}
	write(".git/ours.diff", ours)
	must("apply", "--index", ".git/ours.diff")
	must("commit", "-qm", "after")

	for _, args := range []string{
		"diff HEAD^", "diff HEAD^ --no-renames", "diff HEAD^ -U0", "diff HEAD^ --no-prefix", "format-patch -1 --stdout",
		"-c core.quotepath=false -c diff.mnemonicprefix=true -c diff.suppressBlankEmpty=true diff HEAD^",
	} {
		if got, err := patchApplyAll(before, must(strings.Fields(args)...)); err != nil || !maps.Equal(got, after) {
			t.Errorf("git %s: got %q, %v", args, got, err)
		}
	}
}

func TestPatchesFromOtherTools(t *testing.T) {
	const hunk, stamp, epoch = "@@ -1 +1 @@\n-a\n+b\n", "\t2026-01-02 03:04:05.000000000 +0100\n", "\t1970-01-01 01:00:00.000000000 +0100\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	type files = map[string]string
	for name, c := range map[string]struct {
		diff          string
		before, after files
	}{
		"backup first":       {"--- s/f.orig" + stamp + "+++ s/f" + stamp + hunk, files{"s/f": "a\n"}, files{"s/f": "b\n"}},
		"scratch copy last":  {"--- ./f" + stamp + "+++ /tmp/x" + stamp + hunk, files{"f": "a\n"}, files{"f": "b\n"}},
		"two folders":        {"diff -ru old/f new/f\n--- old/f" + stamp + "+++ new/f" + stamp + hunk, files{"f": "a\n"}, files{"f": "b\n"}},
		"diff -N deletes":    {"--- old/f" + stamp + "+++ new/f" + epoch + "@@ -1 +0,0 @@\n-a\n", files{"f": "a\n"}, files{}},
		"plain creation":     {"--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n", files{}, files{"f": "a\n"}},
		"plain deletion":     {"--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", files{"f": "a\n"}, files{}},
		"fenced":             {"Try:\n```diff\n--- f\n+++ f\n" + hunk + "```\n", files{"f": "a\n"}, files{"f": "b\n"}},
		"no last newline":    {"--- f\n+++ f\n" + strings.TrimSpace(hunk), files{"f": "a\n"}, files{"f": "b\n"}},
		"saved on Windows":   {"\ufeff" + crlf("--- a/f\n+++ b/f\n"+hunk), files{"f": "a\n"}, files{"f": "b\n"}},
		"and for a CRLF one": {crlf("--- a/f\n+++ b/f\n" + hunk), files{"f": "a\r\n"}, files{"f": "b\r\n"}},
	} {
		if got, err := patchApplyAll(c.before, c.diff); err != nil || !maps.Equal(got, c.after) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestBadPatchesNameTheLine(t *testing.T) {
	const names, git = "--- a/f\n+++ b/f\n", "diff --git a/f b/f\n"
	for diff, want := range map[string]string{
		"hello\n": "patch line 1: no unified diff",
		git + "index 1..2\nGIT binary patch\nliteral 1\n":           "patch line 3: a binary patch",
		"Binary files a/f and b/f differ\n":                         "patch line 1: a binary patch",
		git + "new file mode 120000\n":                              "patch line 2: the patch changes a symbolic link",
		"diff --git a/f b/g\ncopy from f\ncopy to g\n":              "patch line 2: a copy",
		git + "@@ -1 +1 @@\n":                                       "patch line 2: expected the",
		names + "@@\n-a\n":                                          "patch line 3: a hunk's header needs line numbers",
		names + "@@ -1,99999999999999999999 +1 @@\n":                "patch line 3: a hunk's header",
		names + "@@ -1,2 +1,2 @@\n-a\n+A\n":                         "patch line 6: the hunk has fewer lines",
		names + "@@ -1 +1 @@\n-a\n+A\n+lost\n":                      "patch line 6: the hunk has more lines",
		names + "@@ -1 +1 @@\n-a\n+A\n\n+lost\n":                    "patch line 7: the hunk has more lines",
		names + "@@ -2 +2 @@\n-b\n+B\n@@ -1 +1 @@\n-a\n+A\n":        "patch line 6: this hunk starts before",
		names + "@@ -1 +1 @@\n-a\n+A\nprose\n@@ -2 +2 @@\n-b\n+B\n": "patch line 7: a hunk must follow",

		names + "@@ -1 +1 @@\n-b\n+B\n":                  `f:1: the patch expects "b\n" but finds "a\n"`,
		names + "@@ -2 +2 @@\n-b\r\n+B\r\n":              `f:2: the patch expects "b\r\n" but finds "b\n"`,
		names + "@@ -3 +3 @@\n-c\n+C\n":                  `f:3: the patch expects "c\n" but finds the end of the file`,
		names + "@@ -9,0 +10 @@\n+z\n":                   "f:3: the patch expects at least 9 lines",
		names + "@@ -1 +1 @@\n-a\n+A\n\\ No newline\n":   `f:2: the patch expects the end of the file but finds "b\n"`,
		"--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n":    `f:2: the patch expects the end of the file but finds "b\n"`,
		"--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+made\n": "f:1: the patch creates this file, but it exists",
	} {
		patches, err := ParsePatch([]byte(diff))
		if err == nil {
			_, err = patches[0].Apply([]byte("a\nb\n"))
		}
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", diff, err, want)
		}
	}
}

func FuzzParsePatch(f *testing.F) {
	f.Add([]byte(Unified("é \"", []byte("a\nb"), []byte("a\n\nc\n"))), []byte("a\nb"))
	f.Add([]byte("diff --git a/x b/y\nrename from x\nrename to y\n"), []byte("a"))
	f.Add([]byte("--- f\r\n+++ f\r\n@@ -1,2 +1 @@\r\n\r\n-a\r\n\\\r\n"), []byte("\na"))
	f.Add([]byte(Unified("f", []byte("a\n"), nil)), []byte("a\n"))
	f.Fuzz(func(t *testing.T, diff, old []byte) {
		patches, err := ParsePatch(diff)
		if err != nil && !strings.HasPrefix(err.Error(), "patch line ") {
			t.Fatalf("the error names no line: %v", err)
		}
		original := bytes.Clone(old)
		for _, p := range patches {
			if p.OldPath == "" && p.NewPath == "" {
				t.Fatal("a patch names no file")
			}
			got, err := p.Apply(old)
			if err == nil && (got == nil) != (p.NewPath == "") || !bytes.Equal(old, original) {
				t.Fatalf("%+v gave %q and left %q", p, got, old)
			}
		}
	})
}
