package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	out, err := output(dir, env, program, args...)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(out)
}

// clone returns another checkout of this commit, taken from a git URL.
func clone(t *testing.T, options ...string) string {
	top := must(filepath.Abs("../../../.."))
	if _, err := os.Stat(filepath.Join(top, ".git")); err != nil || testing.Short() {
		t.Skip("this builds flow from a git checkout")
	}
	dir := t.TempDir()
	run(t, dir, nil, "git", append(append([]string{"clone", "-q", "--depth=1", "--no-tags"}, options...), fileURL(top), ".")...)
	return dir
}

func fileURL(path string) string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/")
}

func unpack(name string) tree {
	data := must(os.ReadFile(name))
	if strings.HasSuffix(name, ".tar.gz") {
		return must(untar(must(gzip.NewReader(bytes.NewReader(data)))))
	}
	files := tree{}
	for _, f := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		files[f.Name] = file{must(io.ReadAll(must(f.Open()))), f.Mode()&0o100 != 0}
	}
	return files
}

func TestAnArchive(t *testing.T) {
	checkout, out, home := clone(t), filepath.Join(t.TempDir(), "out"), t.TempDir()
	if err := release(checkout, out, []target{host}, io.Discard); err != nil {
		t.Fatal(err)
	}
	archive := must(filepath.Glob(filepath.Join(out, "flow_*")))[0]
	if err := unpack(archive).write(home); err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(home, strings.TrimSuffix(strings.TrimSuffix(filepath.Base(archive), ".zip"), ".tar.gz"))
	program, sums := filepath.Join(folder, host.program()), string(must(os.ReadFile(filepath.Join(out, "SHA256SUMS"))))
	version := strings.Split(filepath.Base(archive), "_")[1]
	read := func(name string) string { return string(must(os.ReadFile(filepath.Join(folder, name)))) }

	t.Run("has its checksum and says its commit", func(t *testing.T) {
		if want := fmt.Sprintf("%x  %s\n", sha256.Sum256(must(os.ReadFile(archive))), filepath.Base(archive)); sums != want {
			t.Errorf("SHA256SUMS has %q, want %q", sums, want)
		}
		if got, want := run(t, home, nil, program, "--version"), "flow "+version+"+"+run(t, checkout, nil, "git", "rev-parse", "HEAD")[:12]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	t.Run("is the same from an untidy clone and other settings", func(t *testing.T) {
		other, said := clone(t, "--config=core.autocrlf=true"), new(strings.Builder)
		run(t, other, nil, "git", "tag", "v"+version)
		if err := (tree{"flow/internal/engine/templates/minimal/stray.txt": {}, "README.md": {}}).write(other); err != nil {
			t.Fatal(err)
		}
		for name, value := range map[string]string{"GOFLAGS": "-tags=netgo", "GOAMD64": "v3", "CGO_ENABLED": "1", "TZ": "Asia/Shanghai"} {
			t.Setenv(name, value)
		}
		if err := release(filepath.Join(other, "docs"), filepath.Join(other, ".release"), []target{host}, said); err != nil {
			t.Fatal(err)
		}
		if got := string(must(os.ReadFile(filepath.Join(other, ".release", "SHA256SUMS")))); got != sums || !strings.Contains(said.String(), "left out") {
			t.Errorf("got %s after %s, and it said: %s", got, sums, said)
		}
		if status := run(t, other, nil, "git", "status", "--porcelain"); strings.Contains(status, ".release") {
			t.Errorf("git sees the archives: %s", status)
		}
	})
	t.Run("is refused under the tag of another version", func(t *testing.T) {
		s := &source{commit: run(t, checkout, nil, "git", "rev-parse", "HEAD")[:12], tags: []string{"v99.0.0"}}
		if _, err := s.version(program); err == nil || !strings.Contains(err.Error(), "tagged v99.0.0") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("gives notice of all that is in the program", func(t *testing.T) {
		notices, want := read("THIRD-PARTY-NOTICES.txt"), []string{"standard library: LICENSE", "Apache License", "@xyflow/react"}
		for _, module := range must(buildinfo.ReadFile(program)).Deps {
			want = append(want, "\n"+module.Path+" "+module.Version+": ")
		}
		for _, part := range want {
			if !strings.Contains(notices, part) {
				t.Errorf("there is no %q", part)
			}
		}
	})
	t.Run("has completions, and a man page with each command's flags", func(t *testing.T) {
		if !strings.HasPrefix(read("completions/_flow"), "#compdef flow") || !strings.Contains(read("completions/flow.ps1"), "Register-ArgumentCompleter") {
			t.Error("a completion script is for another shell")
		}
		offered := func(words ...string) (names []string) {
			for line := range strings.Lines(run(t, home, nil, program, append([]string{"__complete"}, words...)...)) {
				if name, _, described := strings.Cut(line, "\t"); described {
					names = append(names, name)
				}
			}
			return names
		}
		commands := offered("")
		if len(commands) < 40 {
			t.Errorf("found only %s", commands)
		}
		for _, name := range commands {
			_, options, _ := strings.Cut(read("man/man1/flow-"+name+".1"), ".SH OPTIONS")
			for _, flag := range offered(name, "--") {
				if !strings.Contains(options, roff(flag)) {
					t.Errorf("the page of %s lacks %s", name, flag)
				}
			}
		}
		if _, err := exec.LookPath("mandoc"); err == nil {
			run(t, home, nil, "mandoc", append([]string{"-Tlint", "-Wwarning"}, must(filepath.Glob(filepath.Join(folder, "man/man1/*")))...)...)
		}
	})
	t.Run("does the main job", func(t *testing.T) { mainJob(t, program) })
	t.Run("starts from a sentence", func(t *testing.T) { startFromASentence(t, program) })
}

func TestAZipHoldsWhatATarballDoes(t *testing.T) {
	files, date := tree{"flow.exe": {[]byte("program"), true}, "docs/计划.md": {data: []byte("text\n")}}, time.Unix(1e9, 0).UTC()
	dir := t.TempDir()
	if err := (tree{"a.zip": {data: must(files.zip("top", date))}, "a.tar.gz": {data: must(files.tarball("top", date))}}).write(dir); err != nil {
		t.Fatal(err)
	}
	want := fmt.Sprint(tree{"top/flow.exe": files["flow.exe"], "top/docs/计划.md": files["docs/计划.md"]})
	for _, entry := range must(fs.ReadDir(os.DirFS(dir), ".")) {
		if got := fmt.Sprint(unpack(filepath.Join(dir, entry.Name()))); got != want {
			t.Errorf("%s holds %s, want %s", entry.Name(), got, want)
		}
	}
}

func TestSoftwareWithoutALicenceStopsTheRelease(t *testing.T) {
	module := tree{
		"go.mod":           {data: []byte("module m\ngo 1.26\nrequire other.test/lib v1.0.0\nreplace other.test/lib => ./lib\n")},
		"cmd/flow/main.go": {data: []byte("package main\nimport _ \"other.test/lib\"\nfunc main() {}\n")},
		"lib/go.mod":       {data: []byte("module other.test/lib\n")},
		"lib/license.go":   {data: []byte("package lib\n")},
	}
	for _, c := range []struct{ add, want string }{
		{page + "dist/index.html", "no licence for npm packages"},
		{page + "dist/NOTICES.txt", "no licence for other.test/lib"},
		{"lib/COPYING", "terms in " + page + "dist/NOTICES.txt"},
	} {
		module[c.add] = file{data: []byte("terms in " + c.add)}
		s := &source{dir: t.TempDir(), files: module}
		if err := module.write(s.dir); err != nil {
			t.Fatal(err)
		}
		if notices, err := s.notices(host); !strings.Contains(fmt.Sprint(string(notices), err), c.want) {
			t.Errorf("with %s: got %.200q and %v, want %q", c.add, notices, err, c.want)
		}
	}
}

func TestHelpStaysTextInAManPage(t *testing.T) {
	page, _ := command{[]string{"x"}, "Do it"}.manPage(".flow holds 'a\\b'…\n\nUsage:\n  flow x\n\nExamples:\n  flow x --a\n\n  .so b\n\nFlags:\n  -m, --message string   why\n", "1", time.Time{})
	for _, want := range []string{`\&.flow holds \(aqa\eb\(aq\[u2026]`, "flow x \\-\\-a\n\n\\&.so b", "\\fB\\-m, \\-\\-message string\\fR\nwhy"} {
		if !strings.Contains(page, want) {
			t.Errorf("there is no %q in:\n%s", want, page)
		}
	}
}

func TestCheckFailsOnWhatVetFindsInATest(t *testing.T) {
	dir := t.TempDir()
	if err := (tree{
		"go.mod":                        {data: []byte("module m\ngo 1.26\n")},
		"cmd/flow/main.go":              {data: []byte("package main\nfunc main() {}\n")},
		"a/a_" + host.os() + "_test.go": {data: []byte("package a\nfunc _(n int) { n = n }\n")},
	}).write(dir); err != nil {
		t.Fatal(err)
	}
	if err := check(dir, []target{host}, io.Discard); err == nil || !strings.Contains(err.Error(), "self-assignment") {
		t.Errorf("vet gave %v", err)
	}
}
