package hooks

import (
	"strings"
	"testing"
)

func TestShellSyntaxIsReadAsBashReadsIt(t *testing.T) {
	dir := project(t)
	for command, refused := range map[string]bool{
		"for f in a b; do rm GOAL.md; done":                             true,
		"case x in x) rm GOAL.md;; esac":                                true,
		"f() { rm GOAL.md; }; f":                                        true,
		"export A=$(rm GOAL.md)":                                        true,
		"time rm GO\\AL.md":                                             true,
		"{ cd build; } > GOAL.md":                                       true,
		"rm $(pwd)/GOAL.md":                                             true,
		"rm ${PWD}/GOAL.md\r\n":                                         true,
		"bash -c \"rm $PWD/GOAL.md\"":                                   true,
		"sh <<< 'rm GOAL.md'":                                           true,
		"sh <<-E\n\trm GOAL.md\n\tE":                                    true,
		"cat <<E\n$(rm GOAL.md)\nE":                                     true,
		"cat > GOAL.md <<E\nnever closed":                               true,
		"cat > GOAL.md <<'E'\r\nx\r\nE\r\n":                             true,
		"rm GOAL.md\necho 'never closed":                                true,
		"rm GOAL.md; echo ${(f)zsh}":                                    true,
		"cat > GOAL.md <<'E'\n" + strings.Repeat("long\n", 1<<17) + "E": true,
		"cat <<'E'\n$(rm GOAL.md)\nE":                                   false,
		"cat <<E\n\\`rm GOAL.md\\`\nE":                                  false,
		"case x in rm) GOAL.md;; esac":                                  false,
		"rm ${PWD%/*}/GOAL.md ~/GOAL.md \\*.md":                         false,
		"bash -c \"rm $dir/GOAL.md $(x)GOAL.md\"":                       false,
		"((a > GOAL.md))":                                               false,
		strings.Repeat("(", 4<<20):                                      false,
		strings.Repeat("$(", 4<<20):                                     false,
		strings.Repeat("a|", 4<<20):                                     false,
	} {
		if got := refusal(t, dir, "Bash", map[string]any{"command": command}); (got != "") != refused {
			t.Errorf("%.80q gave %q", command, got)
		}
	}
}

// The parser hands back part of a tree after an error, and following that must not panic.
func FuzzAnyScriptCanBeFollowed(f *testing.F) {
	for _, seed := range []string{
		"a=(1 $(b)) c >x <<E | { d; } &\n${e:-`f`} $((1+2))\nE", "if [[ a =~ b ]]; then time coproc c @(d) <(e); fi",
		"for ((;;)) do case $'a' in b) let c++;; esac; done", "f() (declare -a b[1]=c); bash -c \"$PWD/$(pwd)\" <<<a\necho '",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		s := shell{intent: &intent{}}
		// With no working folder and no slash, no path is known, so nothing on disk is looked at.
		s.run(parseShell(strings.ReplaceAll(script, "/", "")))
		if len(s.writes)+len(s.drops) > 0 {
			t.Errorf("it was read as %+v", s.intent)
		}
	})
}
