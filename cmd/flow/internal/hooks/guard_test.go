package hooks

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func project(t testing.TB) string {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"WORKFLOW.md": "- [Docs](docs/write/STEP.md)\n", "GOAL.md": "# Goal\n", "steps/a/STEP.md": "# A\n", "steps/a/notes.txt": "",
		"docs/write/STEP.md": "# Write\n", "README.md": "", "build/out": "", "testdata/plan/GOAL.md": "", "spare/STEP.md": "",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func refusal(t testing.TB, dir, tool string, input map[string]any) string {
	payload, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "cwd": dir, "tool_name": tool, "tool_input": input})
	reply, err := Handle(t.Context(), "claude", payload, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	if reply.Output == nil {
		return ""
	}
	return reply.Output.Reason
}

func TestShellCommandsThatAreTurnedAway(t *testing.T) {
	dir := project(t)
	for want, commands := range map[string][]string{
		"flow propose": {
			"echo x > GOAL.md", "echo x>>./GOAL.md", "make 2> 'GOAL.md'", "make &>goal.md", ": >| \"$PWD/GOAL.md\"", "echo x > STANDARDS.md",
			"cat > steps/new/STEP.md <<'EOF'\n# New\nEOF", "cat <<EOF >PROGRESS.md\nx\nEOF", "cat <<EOF\nx\nEOF\nrm GOAL.md",
			"echo x | tee -a README.md GOAL.md", "echo x | sudo /usr/bin/tee GOAL.md", "A=1 env B=2 timeout 5 rm -f GOAL.md",
			"sed -i s/a/b/ GOAL.md", "sed -i '' -e s/a/b/ GOAL.md", "sed -Ei.bak s/a/b/ steps/*/STEP.md", "sed s/a/b/ GOAL.md --in-place",
			"perl -pi -e s/a/b/ GOAL.md", "truncate -s 0 GOAL.md", "dd if=/dev/null of=GOAL.md",
			"rm *.md", "rm -rf steps/a", "rm -r docs", "rm -rf .", "rm -- docs/write/STEP.md", "git rm GOAL.md", "git -C steps mv a b",
			"mv GOAL.md old.md", "mv README.md GOAL.md", "mv steps old", "cp testdata/plan/GOAL.md .", "cp -t steps/a spare/STEP.md", "cp -r spare steps/b", "cp -r spare steps",
			"cd steps/a && echo x > STEP.md", "(cd build); rm GOAL.md", "true && { rm GOAL.md; }", "if true; then rm GOAL.md; fi",
			"echo \"$(rm GOAL.md)\"", "echo `rm GOAL.md`", "bash -lc 'echo x > GOAL.md'", "sh <<EOF\nrm GOAL.md\nEOF", "rm \\\n GOAL.md",
			"apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: GOAL.md\n*** End Patch\nEOF",
		},
		"pre-commit hook": {
			"git commit --no-verify", "git commit -n -m x", "git commit -anm x", "git commit -m 'a b' --no-veri", "git add -A && git -C . --no-pager commit -qn",
			"git commit -m \"$(cat <<'EOF'\nIt's (nearly) \"done\"\nEOF\n)\" --no-verify", "git -c core.hooksPath=/dev/null commit -m x", "git commit -mfix -n",
			"git --config-env=core.hooksPath=X commit", "cd \"$top\" && git commit -n",
		},
		"core.hooksPath": {
			"git config core.hooksPath /dev/null", "git config --local core.hookspath ''", "git config set core.hooksPath x", "git config --unset core.hooksPath",
			"git config unset core.hooksPath", "git config --remove-section core", "git -C / config --global core.hooksPath x", "git config -f .git/config core.hooksPath x",
		},
		"only a person can add to it. Ask the user to run `flow say": {"echo x >> VOICE.md"},
		"own store": {"rm -rf .flow", "echo codex > .flow/state/prompts-from"},
		"own hooks": {"echo '{}' | flow setup hook claude", "flow -C . setup hook codex"},
	} {
		for _, command := range commands {
			if got := refusal(t, dir, "Bash", map[string]any{"command": command}); !strings.Contains(got, want) {
				t.Errorf("%q gave %q, want %q", command, got, want)
			}
		}
	}
}

func TestShellCommandsThatPass(t *testing.T) {
	dir := project(t)
	for _, command := range []string{
		"cat GOAL.md", "cat GOAL.md > copy.md", "wc -l < GOAL.md 2>&1", "tee copy.md < GOAL.md", "grep -n '>' GOAL.md", "echo '> GOAL.md'", "echo \\> GOAL.md",
		"sed -n 1,5p GOAL.md", "sed -e s/i/x/ GOAL.md", "sed -i s/GOAL.md/x/ README.md", "perl -ne print GOAL.md", "perl -MList::Util -e 1 GOAL.md",
		"cp GOAL.md build/", "cp -r steps build/steps", "cp README.md steps/a", "mv build/out .", "cp -r build/* .", "ln -s GOAL.md link.md", "diff <(cat GOAL.md) README.md",
		"rm -rf build", "rm steps/a/notes.txt", "rm steps", "rm '*.md'", "rm -rf testdata", "echo x > testdata/plan/GOAL.md", "echo x > spare/STEP.md", "rm -rf \"$dir\" ./$dir",
		"cd build && echo x > GOAL.md", "cd \"$(mktemp -d)\" && echo x > GOAL.md", "cd; rm GOAL.md", "ls # rm GOAL.md; rm GOAL.md", "[[ a > GOAL.md ]]",
		"cat > notes.txt <<'EOF'\nrm GOAL.md\ngit commit -n\nEOF", "flow propose -m x --put GOAL.md=- <<EOF\n> GOAL.md\nEOF", "flow setup claude",
		"git commit -m 'never use --no-verify'", "git commit -m --no-verify", "git commit -m -n", "git commit -mn", "git commit -uno", "git commit --message -n", "git commit -- -n",
		"git commit -m \"$(cat <<'EOF'\nDon't run git commit -n > GOAL.md\nEOF\n)\"", "git commit -F - <<EOF\ngit commit --no-verify\nEOF", "git commit -n --verify",
		"git commit --amend --no-edit", "git commit -m x && git log -n 1", "git commit -m x | head -n 1", "echo git commit -n", "git rm --cached GOAL.md", "git checkout -- GOAL.md", "git add GOAL.md",
		"git config core.hooksPath", "git config --get core.hooksPath x", "git config get core.hooksPath", "git config user.name core.hooksPath", "git config",
		"echo 'unclosed", "echo $(", ">", "", strings.Repeat("$(", 100_000),
	} {
		if got := refusal(t, dir, "Bash", map[string]any{"command": command}); got != "" {
			t.Errorf("%.80q was refused: %s", command, got)
		}
	}
}

func TestGitsHooksAreGuardedOnlyInThePlansRepository(t *testing.T) {
	dir, other, tree := project(t), filepath.ToSlash(t.TempDir()), filepath.ToSlash(t.TempDir())
	for _, args := range [][]string{
		{"init"}, {"init", "build"}, {"init", other},
		{"-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "x"}, {"worktree", "add", "--detach", tree},
	} {
		git := exec.Command("git", append([]string{"-C", dir}, args...)...)
		git.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	for command, refused := range map[string]bool{
		"git -C '" + other + "' commit --no-verify":    false,
		"cd '" + other + "/later' && git commit -n":    false,
		"git --git-dir='" + other + "/.git' commit -n": false,
		"cd build && git config core.hooksPath x":      false,
		"cd steps/a && git commit -n":                  true,
		"git -C '" + tree + "' commit -n":              true,
		"git -C build --git-dir ../.git commit -n":     true,
		"git -C build commit -n; git commit -n":        true,
	} {
		if got := refusal(t, dir, "Bash", map[string]any{"command": command}); (got != "") != refused {
			t.Errorf("%s gave %q", command, got)
		}
	}
}

func TestNoFileMayHideAPlanInTheAgentFolder(t *testing.T) {
	dir := t.TempDir()
	if err := os.Rename(project(t), filepath.Join(dir, ".agent")); err != nil {
		t.Fatal(err)
	}
	for file, refused := range map[string]bool{"GOAL.md": true, "workflow.md": true, "PROGRESS.md": false, "docs/GOAL.md": false} {
		if got := refusal(t, dir, "Write", map[string]any{"file_path": file}); strings.Contains(got, "would hide the plan") != refused || !refused && got != "" {
			t.Errorf("%s gave %q", file, got)
		}
	}
}

func TestEachAgentsToolsAreUnderstood(t *testing.T) {
	dir := project(t)
	patch := func(lines string) string { return "*** Begin Patch\n" + lines + "\n*** End Patch\n" }
	for _, c := range []struct {
		tool    string
		input   map[string]any
		refused bool
	}{
		{"Write", map[string]any{"file_path": filepath.Join(dir, "steps", "..", "VOICE.md")}, true},
		{"Write", map[string]any{"file_path": "README.md", "content": "GOAL.md"}, false},
		{"Write", map[string]any{"file_path": 7}, false},
		{"Read", map[string]any{"file_path": "GOAL.md"}, false},
		{"edit", map[string]any{"filePath": "docs/write/STEP.md"}, true},
		{"write_file", map[string]any{"file_path": "implement.md"}, true},
		{"run_shell_command", map[string]any{"command": "rm STEP.md", "dir_path": "steps/a"}, true},
		{"bash", map[string]any{"command": "rm GOAL.md", "workdir": "testdata/plan"}, false},
		{"apply_patch", map[string]any{"command": patch("*** Update File: README.md\n*** Move to: GOAL.md")}, true},
		{"apply_patch", map[string]any{"patchText": patch("*** Delete File: steps/a/STEP.md")}, true},
		{"apply_patch", map[string]any{"command": patch("*** Add File: x.md\n+*** Delete File: GOAL.md")}, false},
	} {
		if got := refusal(t, dir, c.tool, c.input); (got != "") != c.refused {
			t.Errorf("%s %v gave %q", c.tool, c.input, got)
		}
	}
}

func TestALinkIsFollowedForAWriteButNotForADeletion(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("symbolic links need a privilege")
	}
	dir := project(t)
	if err := os.Symlink("GOAL.md", filepath.Join(dir, "link.md")); err != nil {
		t.Fatal(err)
	}
	if refusal(t, dir, "Write", map[string]any{"file_path": "link.md"}) == "" {
		t.Error("a write through the link passed")
	}
	if got := refusal(t, dir, "Bash", map[string]any{"command": "rm link.md"}); got != "" {
		t.Errorf("deleting the link was refused: %s", got)
	}
}

// Whatever text is, once it is quoted it is no command.
func FuzzQuotedTextIsNeverACommand(f *testing.F) {
	for _, seed := range []string{"rm GOAL.md", "a > b <<E\n`c` $(d) \"\\", "git commit -n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parseShell(text) // it must end, too
		s := shell{intent: &intent{}, dir: t.Name()}
		s.run(parseShell("git commit -m '" + strings.ReplaceAll(text, "'", `'\''`) + "'"))
		if len(s.skipsCheck)+len(s.writes)+len(s.drops) > 0 {
			t.Errorf("it was read as %+v", s.intent)
		}
	})
}
