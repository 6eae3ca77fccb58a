package git

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const seesCommands = true

// userCommands returns the git processes in this checkout that run one of the commands. Its locks do not show them all:
// `git commit` holds none while the editor is open, and fails in the end if the branch has moved.
func (r *Repo) userCommands(commands []string) (pids []int) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		// git goes to the top of the work tree as it starts.
		if dir, _ := os.Readlink("/proc/" + name + "/cwd"); dir != r.Top {
			continue
		}
		if line, _ := os.ReadFile("/proc/" + name + "/cmdline"); slices.Contains(commands, commandOf(strings.Split(string(line), "\x00"))) && !isAncestor(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// commandOf returns the command that a git process runs, or "" if it is no git or only shows a stash.
func commandOf(args []string) string {
	if filepath.Base(args[0]) != "git" {
		return ""
	}
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-c" || arg == "-C" || arg == "--git-dir" || arg == "--work-tree":
			i++
		case arg == "stash" && (slices.Contains(args, "list") || slices.Contains(args, "show")):
			return ""
		case !strings.HasPrefix(arg, "-"):
			return arg
		}
	}
	return ""
}

// isAncestor is for a run that one of git's hooks has started.
func isAncestor(pid int) bool {
	for at := os.Getppid(); at > 0; {
		if at == pid {
			return true
		}
		status, _ := os.ReadFile("/proc/" + strconv.Itoa(at) + "/status")
		_, rest, _ := strings.Cut(string(status), "\nPPid:")
		parent, _, _ := strings.Cut(rest, "\n")
		at, _ = strconv.Atoi(strings.TrimSpace(parent))
	}
	return false
}
