package setup

import (
	"testing"
	"testing/fstest"
)

func TestTheTestCommandIsFound(t *testing.T) {
	const tested = `{"scripts": {"test": "vitest"}}`
	for name, c := range map[string]struct {
		files map[string]string
		want  project
	}{
		"nothing":            {nil, project{}},
		"go":                 {map[string]string{"go.mod": ""}, project{test: "go test ./..."}},
		"a makefile first":   {map[string]string{"go.mod": "", "Makefile": "all:\r\ntest: all\r\n"}, project{test: "make test"}},
		"no such target":     {map[string]string{"Cargo.toml": "", "Makefile": "test-all:\n"}, project{test: "cargo test"}},
		"pnpm":               {map[string]string{"package.json": tested, "pnpm-lock.yaml": ""}, project{"pnpm run test", "pnpm install"}},
		"as npm init leaves": {map[string]string{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, project{setup: "npm install --no-audit --no-fund"}},
		"uv":                 {map[string]string{"pyproject.toml": "", "uv.lock": ""}, project{test: "uv run pytest"}},
	} {
		files := fstest.MapFS{}
		for file, text := range c.files {
			files[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := detectProject(files); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
