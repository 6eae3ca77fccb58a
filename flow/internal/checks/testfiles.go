package checks

import (
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/plan"
)

// usualTests are the names that the common languages give to tests, their data and their runners' configuration.
var usualTests = []string{
	"**/{test,tests,Test,Tests,spec,specs,__tests__,__snapshots__,__mocks__,testdata,e2e,*.Tests,*.Test}/**",
	"**/{*_test,*_tests,*.test,*_spec,*.spec,*.cy,test_*,test,tests}.*",
	"**/{*Test,*Tests,*Spec}.{java,kt,scala,groovy,cs,fs,php,swift}",
	"**/{test*,check*,verify*,run-tests,run_tests,runtests}.{sh,bash,ps1,bat,cmd}",
	"**/*.{bats,snap,golden,feature}",
}

// runnerSettings count as tests whatever the policy says, since they decide which tests run.
var runnerSettings = []string{
	"**/{conftest.py,pytest.ini,.pytest.ini,tox.ini,noxfile.py,sitecustomize.py,usercustomize.py,.rspec,phpunit.xml,phpunit.xml.dist,nextest.toml,bunfig.toml}",
	"**/{jest.config,jest.setup,vitest.config,vitest.setup,vitest.workspace,playwright.config,cypress.config,karma.conf,ava.config,.mocharc,setupTests}.*",
}

// A builder's files say both how the project is built and what its checks run. They count as tests for a check that calls it.
var builders = []struct{ programs, files string }{
	{"make gmake", "**/{Makefile,makefile,GNUmakefile,*.mk}"},
	{"just", "**/{justfile,Justfile,.justfile}"},
	{"task", "**/Taskfile.{yml,yaml}"},
	{"npm npx pnpm yarn bun jest vitest mocha", "**/{package.json,package-lock.json,pnpm-lock.yaml,yarn.lock,bun.lock,bun.lockb}"},
	{"deno", "**/deno.{json,jsonc}"},
	{"pytest tox", "**/{pyproject.toml,setup.cfg,uv.lock,poetry.lock}"},
	{"rake", "**/Rakefile"},
}

// IsTest reports whether a file, by its path from where checks run, is a test under the policy.
func IsTest(policy plan.Policy, file string) bool {
	if len(policy.Tests) > 0 {
		return globs.Match(policy.Tests, file) || named(runnerSettings, file)
	}
	return named(usualTests, file) || named(runnerSettings, file)
}

// named goes by the name alone, so it also finds files outside the folder where checks run.
func named(patterns []string, file string) bool {
	for strings.HasPrefix(file, "../") {
		file = file[len("../"):]
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) })
}

// builderFiles returns globs of the files that say what these checks run.
func builderFiles(list []plan.Check) (patterns []string) {
	var called []string
	for _, check := range list {
		called = append(called, strings.FieldsFunc(check.Run, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`;&|()'"/`, c) })...)
	}
	for _, b := range builders {
		if slices.ContainsFunc(strings.Fields(b.programs), func(program string) bool { return slices.Contains(called, program) }) {
			patterns = append(patterns, b.files)
		}
	}
	return patterns
}
