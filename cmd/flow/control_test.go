//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow/plan"
)

func TestControlCharactersNeverReachTheTerminal(t *testing.T) {
	// A title change, a bell, a backspace, a delete, a C1 escape and a right-to-left override.
	const raw, inYAML = "<\x1b]0;x\x07\b\x7f\u009b\u202e>", `<\e]0;x\a\b\x7f\x9b\u202e>`
	files := sample.Files{
		"WORKFLOW.md":        "# Plan " + raw + "\n",
		"GOAL.md":            "# Goal " + raw + "\n\n- R1: " + raw + "\n",
		"STANDARDS.md":       "- S1: " + raw + "\n",
		"PROGRESS.md":        raw + "\n",
		"IMPLEMENTATION.md":  "---\nroles:\n  judge: {run: cat noise}\n---\n" + raw + "\n",
		"noise":              raw + "\rover\x9b\n",
		"new.md":             "# New " + raw + "\n",
		"broken.md":          "---\nneeds: [\"" + inYAML + "\"]\n---\n" + raw + "\n",
		sample.Path("a"):     "---\ncheck: \"cat noise # " + inYAML + "\"\nserves: [R1]\n---\n# A " + raw + "\n\n- [ ] " + raw + "\n",
		sample.Path("fails"): "---\ncheck: cat noise; false\n---\n# Fails " + raw + "\n",
		sample.Path("b"):     "---\nneeds: [\"odd\\u202e\"]\n---\n",
		// A folder's name is an id, and part of a path. With the other characters it is an error, as it is after BREAK.
		sample.Path("odd\u202e"): "# Odd\n",
	}
	// Each line is a command, after its exit code or * for any. ? is the control characters, and capitals are what was last made.
	script := `0 status | 0 next | 0 check | 0 show a | 0 show b | 0 show R1 | 0 show GOAL.md | 0 show ODD | 2 show ? | 0 why b | 0 graph | 0 graph --format dot
		| 0 graph --format svg | 0 eval --values {"a":1} | 0 context | 0 context a | 0 claim ODD --as me | 0 status | 0 release ODD --as me | 1 done a | 0 tick a 1
		| 0 done a | 1 done fails | 0 verify | 0 add c --title ? | 0 set c ticket=x? | 0 rename c d | 2 rename d ? | 0 remove d
		| 0 propose -m ? --put steps/e/STEP.md=new.md --as me | 0 drafts | 0 diff DRAFT | 0 review DRAFT | * review DRAFT --run --role judge | 0 review DRAFT --reject -m ? | 4 commit DRAFT
		| 0 note ? | 0 rebase DRAFT | 0 review DRAFT --approve | 0 commit DRAFT | 1 propose -m ? --put steps/f/STEP.md=broken.md --put ?=new.md | 0 discard DRAFT
		| 0 note ? --kind decision | 0 retract ENTRY -m ? | 0 restore ENTRY | 0 ask ? --step b | 0 why b | * vote ENTRY --role judge | 0 answer ENTRY ? | 0 entries | 0 compact | 0 context b
		| 2 serve --addr ? | 0 run --dry-run | 4 run | 0 report | 2 report --since ? | 0 show a | 0 diff a | 1 undo a -m ? | 2 undo ? | 2 confirm ? | 0 say ? | 0 stop | 2 start ? --agent ? | 2 archive ? | 0 log | 0 revert FIRST | 0 confirm | 0 doctor | 0 hook install | * export | * import ? --into imported | 2 setup ? | 2 init ? --template ? | 2 ? | 2 status --? | 2 status -C ?
		| BREAK | 1 check | 1 check --format github | 1 check --staged | 1 status | 1 next | 1 graph | 0 show bad? | 0 why bad? | 1 claim bad? | 0 context | 1 doctor | 0 watch`
	for _, flags := range [][]string{nil, {"--json"}} {
		t.Run(strings.Join(append([]string{"flow"}, flags...), " "), func(t *testing.T) {
			t.Parallel()
			r, ran, spelled := newRig(t, files), map[string]bool{}, 0
			r.commitToGit()
			made := map[string]string{"FIRST": r.flow("status").Revision, "ODD": "odd\u202e"}
			for line := range strings.SplitSeq(script, "|") {
				args := strings.Fields(line)
				if args[0] == "BREAK" {
					r.write(sample.Files{sample.Path("bad" + raw): files["broken.md"], "WORKFLOW.md": "[x](<" + raw + "/STEP.md>)\n"})
					r.git("add", ".")
					continue
				}
				for i, arg := range args {
					if args[i] = strings.ReplaceAll(arg, "?", raw); made[arg] != "" {
						args[i] = made[arg]
					}
				}
				exit, output := r.controlOutput(append(args[1:], flags...))
				if !utf8.ValidString(output) || strings.ContainsFunc(output, func(c rune) bool { return c != '\n' && c != '\t' && terminal.Unsafe(c) }) {
					t.Errorf("%s printed %q", line, output)
				}
				if args[0] != "*" && args[0] != exit {
					t.Errorf("%s exited with %s: %s", line, exit, output)
				}
				ran[args[1]], spelled = true, spelled+strings.Count(output, "]0;x")
				r.controlIDs(made)
			}
			if spelled < 50 {
				t.Errorf("the text was shown only %d times", spelled)
			}
			for _, cmd := range rootCommand(newApp(nil, nil, nil, func(string) string { return "" })).Commands() {
				// mcp and lsp talk to a program.
				if !ran[cmd.Name()] && cmd.Name() != "mcp" && cmd.Name() != "lsp" {
					t.Errorf("give `flow %s` some control characters here", cmd.Name())
				}
			}
		})
	}
}

// controlOutput runs flow to its end, or `flow watch` until it has reported.
func (r *rig) controlOutput(args []string) (exit, output string) {
	cmd := r.command("flow", args...)
	pipe, err := cmd.StdoutPipe()
	r.check(err)
	cmd.Stderr = cmd.Stdout
	r.check(cmd.Start())
	reader := bufio.NewReader(pipe)
	if _, _ = reader.Peek(1); args[0] == "watch" {
		r.check(cmd.Process.Signal(os.Interrupt))
	}
	data, err := io.ReadAll(reader)
	r.check(err)
	_ = cmd.Wait() // the caller judges the exit code
	return strconv.Itoa(cmd.ProcessState.ExitCode()), string(data)
}

// controlIDs notes the open draft, and the newest decision or question.
func (r *rig) controlIDs(made map[string]string) {
	if drafts, _ := filepath.Glob(filepath.Join(r.dir, ".flow/state/drafts/d*")); len(drafts) > 0 {
		made["DRAFT"] = filepath.Base(drafts[0])
	}
	for _, entry := range plan.Parse("PROGRESS.md", []byte(r.read("PROGRESS.md"))).Entries {
		if entry.Kind == plan.Decision || entry.Kind == plan.Question {
			made["ENTRY"] = entry.ID
		}
	}
}
