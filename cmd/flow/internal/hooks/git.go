package hooks

import "strings"

func (s shell) git(args []word) {
	otherHooks := false
	for len(args) > 1 && strings.HasPrefix(args[0].text, "-") {
		switch args[0].text {
		case "-C":
			s.dir = s.folder(args[1:2])
		case "-c":
			otherHooks = otherHooks || strings.HasPrefix(strings.ToLower(args[1].text), "core.hookspath=")
		case "--git-dir", "--work-tree", "--namespace":
		default:
			args = args[1:]
			continue
		}
		args = args[2:]
	}
	if len(args) == 0 {
		return
	}
	switch verb, args := args[0].text, args[1:]; verb {
	case "commit":
		s.skipsCheck = s.skipsCheck || otherHooks || skipsHooks(args)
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
