//go:build unix

package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv("PRINT_STAGED"); dir != "" {
		printStaged(dir)
		return
	}
	path := os.Getenv("PATH")
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	os.Clearenv()
	for name, value := range map[string]string{
		"PATH": path, "HOME": home, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "T", "GIT_AUTHOR_EMAIL": "t@example.com",
		"GIT_COMMITTER_NAME": "T", "GIT_COMMITTER_EMAIL": "t@example.com",
	} {
		os.Setenv(name, value)
	}
	m.Run()
}

// A fixture is a new repository.
type fixture struct {
	*testing.T
	dir string
}

func newFixture(t *testing.T, initOptions ...string) fixture {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	f := fixture{t, filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "the repo")}
	if err := os.Mkdir(f.dir, 0o755); err != nil {
		t.Fatal(err)
	}
	f.sh("git init -q -b main " + strings.Join(initOptions, " "))
	return f
}

func (f fixture) try(script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = f.dir
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (f fixture) sh(script string) string {
	f.Helper()
	out, err := f.try(script)
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

// write makes an executable file.
func (f fixture) write(name, text string) string {
	f.Helper()
	name = filepath.Join(f.dir, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		f.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o755); err != nil {
		f.Fatal(err)
	}
	return name
}

func (f fixture) repo() *Repo { return must(Find(f.Context(), f.dir)) }

// equal compares two values as they print.
func (f fixture) equal(got, want any) {
	f.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		f.Errorf("got  %q\nwant %q", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
