package hooks

import (
	"slices"
	"strings"
)

const hooksPath = "core.hookspath"

func (s shell) git(args []word) {
	otherHooks := false
	var gitDir []word
	for len(args) > 1 && strings.HasPrefix(args[0].text, "-") {
		name, attached, joined := strings.Cut(args[0].text, "=")
		value := args[0]
		value.text, args = attached, args[1:]
		if !joined && slices.Contains([]string{"-C", "-c", "--config-env", "--git-dir", "--work-tree", "--namespace"}, name) {
			value, args = args[0], args[1:]
		}
		switch name {
		case "-C":
			s.dir = s.folder([]word{value})
		case "-c", "--config-env":
			otherHooks = otherHooks || strings.HasPrefix(strings.ToLower(value.text), hooksPath+"=")
		case "--git-dir":
			gitDir = []word{value}
		}
	}
	if len(args) == 0 {
		return
	}
	repo := s.dir
	if gitDir != nil {
		repo = s.folder(gitDir)
	}
	switch verb, args := args[0].text, args[1:]; verb {
	case "commit":
		if otherHooks || skipsHooks(args) {
			s.skipsCheck = append(s.skipsCheck, repo)
		}
	case "config":
		s.gitConfig(repo, args)
	case "rm":
		if flags, files := options(args, ""); !flags.has("--cached", "-n", "--dry-run") {
			s.drops = append(s.drops, s.paths(files...)...)
		}
	case "mv":
		if flags, _ := options(args, ""); !flags.has("-n", "--dry-run") {
			s.transfer(args, true)
		}
	}
}

// gitConfig knows both `git config --unset KEY` and the newer `git config unset KEY`.
func (s shell) gitConfig(repo string, args []word) {
	flags, operands := options(args, "f", "--file", "--blob", "--type", "--default", "--comment", "--value")
	if len(operands) > 0 && slices.Contains([]string{"get", "set", "unset", "remove-section", "rename-section"}, operands[0].text) {
		flags, operands = append(flags, option{name: "--" + operands[0].text}), operands[1:]
	}
	if len(operands) == 0 || flags.has("--get", "--get-all", "--get-regexp", "--get-urlmatch") {
		return
	}
	key := strings.ToLower(operands[0].text)
	changesKey := key == hooksPath && (len(operands) > 1 || flags.has("--unset", "--unset-all"))
	dropsSection := key == "core" && flags.has("--remove-section", "--rename-section")
	if !changesKey && !dropsSection {
		return
	}
	if file, named := flags.value("-f", "--file"); named {
		repo = s.folder([]word{file})
	} else if flags.has("--global", "--system") {
		repo = ""
	}
	s.movesHooks = append(s.movesHooks, repo)
}

func skipsHooks(args []word) (skips bool) {
	for i, arg := range args {
		// These take a value only in the same word, so -uno holds no -n.
		if at := strings.IndexAny(arg.text, "uSmFCct"); at > 0 && arg.text[0] == '-' && arg.text[1] != '-' && (arg.text[at] == 'u' || arg.text[at] == 'S') {
			args[i].text = arg.text[:at+1]
		}
	}
	flags, _ := options(args, "mFCct", "--message", "--file", "--author", "--date", "--trailer", "--template", "--reuse-message", "--reedit-message", "--fixup", "--squash")
	for _, flag := range flags {
		switch flag.name {
		case "-n", "--no-verify", "--no-verif", "--no-veri": // git takes any unambiguous start of a name
			skips = true
		case "--verify":
			skips = false
		}
	}
	return skips && !flags.has("--dry-run")
}
