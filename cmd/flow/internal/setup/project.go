package setup

import (
	"encoding/json"
	"io/fs"
	"regexp"
	"strings"
)

// A project is how its tests are run, and what must be installed first. Either may be unknown.
type project struct{ test, setup string }

// detectProject goes by the files at the top. The planner runs the command, so a wrong guess costs little.
func detectProject(files fs.FS) (found project) {
	has := func(pattern string) bool {
		matches, _ := fs.Glob(files, pattern)
		return len(matches) > 0
	}
	if data, err := fs.ReadFile(files, "package.json"); err == nil {
		tool := "npm"
		found.setup = "npm install --no-audit --no-fund"
		for _, lock := range [][2]string{{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock*", "bun"}} {
			if has(lock[0]) {
				tool, found.setup = lock[1], lock[1]+" install"
			}
		}
		var manifest struct{ Scripts struct{ Test string } }
		// npm init writes a script that only fails.
		if _ = json.Unmarshal(data, &manifest); manifest.Scripts.Test != "" && !strings.Contains(manifest.Scripts.Test, "no test specified") {
			found.test = tool + " run test"
		}
	}
	if makefile, _ := fs.ReadFile(files, "Makefile"); regexp.MustCompile(`(?m)^test *:`).Match(makefile) {
		found.test = "make test"
	}
	for _, usual := range [][2]string{
		{"go.mod", "go test ./..."}, {"Cargo.toml", "cargo test"}, {"uv.lock", "uv run pytest"}, {"poetry.lock", "poetry run pytest"},
		{"pyproject.toml", "python3 -m pytest"}, {"pytest.ini", "python3 -m pytest"}, {"setup.py", "python3 -m pytest"},
		{"gradlew", "./gradlew test"}, {"pom.xml", "mvn test"}, {"*.sln", "dotnet test"}, {"*.csproj", "dotnet test"}, {"deno.json*", "deno test"},
		{"mix.exs", "mix test"}, {".rspec", "bundle exec rspec"}, {"phpunit.xml*", "vendor/bin/phpunit"}, {"Package.swift", "swift test"},
	} {
		if found.test == "" && has(usual[0]) {
			found.test = usual[1]
		}
	}
	return found
}
