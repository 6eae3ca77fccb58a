package hooks

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An intent is what a tool call would do, as far as that is plain. What is not plain is let through:
// a false alarm stops honest work, and the git hook and CI still see the result.
type intent struct {
	writes []string // files whose bytes change, through any symbolic link
	drops  []string // files, links and folders that go away
	// These say where git is to commit without its hooks, and to look for them elsewhere from now on.
	// "" stands for what may be any repository.
	skipsCheck, movesHooks []string
	callsHook              bool // the agent poses as its own hook
}

// A shell follows a script's working folder, which is "" once only the real shell could know it.
type shell struct {
	*intent
	dir   string
	depth int
}

// maxDepth bounds how many shells inside shells are followed.
const maxDepth = 32

// run follows statements in a shell of their own, so a cd among them ends with them.
func (s shell) run(list []*syntax.Stmt) {
	if s.depth++; s.depth > maxDepth {
		return
	}
	for _, stmt := range list {
		syntax.Walk(stmt, s.visit)
	}
}

// visit takes every branch, loop and function body to run once, in the order written.
func (s *shell) visit(node syntax.Node) (descend bool) {
	switch node := node.(type) {
	case *syntax.Subshell:
		s.run(node.Stmts)
	case *syntax.CmdSubst:
		s.run(node.Stmts)
	case *syntax.ProcSubst:
		s.run(node.Stmts)
	case *syntax.Stmt:
		s.statement(node)
	default:
		return true
	}
	return false
}

func (s *shell) statement(stmt *syntax.Stmt) {
	outputs, input := redirections(stmt)
	s.writes = append(s.writes, s.paths(outputs...)...)
	for _, r := range stmt.Redirs {
		syntax.Walk(r, s.visit)
	}
	if stmt.Cmd != nil {
		syntax.Walk(stmt.Cmd, s.visit)
	}
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return
	}
	var words []word
	for _, arg := range call.Args {
		words = append(words, readWord(arg))
	}
	if words = unwrap(words); len(words) == 0 {
		return
	}
	if name := program(words[0]); name == "cd" || name == "pushd" || name == "popd" {
		_, operands := options(words[1:], "")
		s.dir = s.folder(operands)
	} else {
		s.call(name, words[1:], input)
	}
}

func program(w word) string { return strings.TrimSuffix(path.Base(w.text), ".exe") }

// unwrap drops what stands before a command's name: programs that run the rest, with their flags and assignments.
func unwrap(words []word) []word {
	wrappers := []string{"time", "command", "builtin", "exec", "env", "sudo", "nohup", "nice", "timeout"}
	for i, w := range words {
		flagOrNumber := i > 0 && strings.IndexAny(w.text, "-0123456789") == 0
		if !flagOrNumber && !strings.Contains(w.text, "=") && !slices.Contains(wrappers, program(w)) {
			return words[i:]
		}
	}
	return nil
}

func (s shell) call(name string, args []word, input string) {
	switch name {
	case "tee", "sponge":
		_, files := options(args, "")
		s.writes = append(s.writes, s.paths(files...)...)
	case "truncate":
		_, files := options(args, "sr", "--size", "--reference")
		s.writes = append(s.writes, s.paths(files...)...)
	case "rm", "unlink":
		flags, files := options(args, "")
		for _, file := range s.paths(files...) {
			if flags.has("-r", "-R", "--recursive") || !isFolder(file) {
				s.drops = append(s.drops, file)
			}
		}
	case "mv", "cp", "ln", "install":
		s.transfer(args, name == "mv")
	case "sed", "gsed":
		s.inPlace(args, "efl")
	case "perl":
		s.inPlace(args, "eEIMm")
	case "dd":
		for _, arg := range args {
			if file, ok := strings.CutPrefix(arg.text, "of="); ok && !arg.unknown {
				s.writes = append(s.writes, s.paths(word{text: file})...)
			}
		}
	case "sh", "bash", "zsh", "dash":
		if flags, operands := options(args, "o"); flags.has("-c") && len(operands) > 0 {
			s.run(parseShell(operands[0].text))
		} else if len(operands) == 0 {
			s.run(parseShell(input))
		}
	case "apply_patch", "applypatch":
		if len(args) > 0 {
			input = args[0].text
		}
		s.patch(input)
	case "git":
		s.git(args)
	case "flow":
		_, operands := options(args, "C", "--dir", "--as")
		s.callsHook = s.callsHook || len(operands) > 1 && operands[0].text == "setup" && operands[1].text == "hook"
	}
}

func (s shell) inPlace(args []word, valued string) {
	flags, files := options(args, valued, "--expression", "--file")
	if !flags.has("-e", "-E", "-f", "--expression", "--file") && len(files) > 0 {
		files = files[1:] // the script
	}
	if flags.has("-i", "--in-place") {
		s.writes = append(s.writes, slices.DeleteFunc(s.paths(files...), isFolder)...)
	}
}

func (s shell) transfer(args []word, moves bool) {
	flags, sources := options(args, "tSm", "--target-directory", "--suffix")
	target, named := flags.value("-t", "--target-directory")
	if !named {
		if len(sources) < 2 {
			return
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	if moves {
		s.drops = append(s.drops, s.paths(sources...)...)
	}
	for _, target := range s.paths(target) {
		if !isFolder(target) {
			s.writes = append(s.writes, target)
		}
		for _, source := range s.paths(sources...) {
			to := target
			if isFolder(target) {
				to = filepath.Join(target, filepath.Base(source))
			}
			if step := filepath.Join(source, "STEP.md"); exists(step) {
				s.writes = append(s.writes, filepath.Join(to, "STEP.md"))
			} else if to != target && !isFolder(to) {
				s.writes = append(s.writes, to)
			}
		}
	}
}

// patch reads the format of apply_patch, in which a line of a file's text starts with a space, + or -.
func (s shell) patch(text string) {
	for line := range strings.Lines(text) {
		verb, file, _ := strings.Cut(strings.TrimRight(line, " \r\n"), ": ")
		switch verb {
		case "*** Add File", "*** Update File", "*** Move to":
			s.writes = append(s.writes, s.paths(word{text: file})...)
		case "*** Delete File":
			s.drops = append(s.drops, s.paths(word{text: file})...)
		}
	}
}

// paths returns the absolute paths that the words are known to name.
func (s shell) paths(words ...word) (paths []string) {
	for _, w := range words {
		file := filepath.FromSlash(w.text)
		if w.unknown || file == "" || s.dir == "" && !filepath.IsAbs(file) {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(s.dir, file)
		}
		if !w.pattern {
			paths = append(paths, filepath.Clean(file))
			continue
		}
		matches, _ := filepath.Glob(file) // a malformed pattern names nothing
		paths = append(paths, slices.DeleteFunc(matches, func(match string) bool {
			return filepath.Base(match)[0] == '.' && filepath.Base(file)[0] != '.'
		})...)
	}
	return paths
}

func (s shell) folder(operands []word) string {
	if paths := s.paths(operands...); len(paths) == 1 {
		return paths[0]
	}
	return ""
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
