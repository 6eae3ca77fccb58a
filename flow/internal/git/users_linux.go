package git

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const seesCommands = true

// userCommands returns the git processes that are changing this checkout. Its locks do not show them all:
// `git commit` holds none while the editor is open, and fails in the end if the branch has moved.
func (r *Repo) userCommands() (pids []int) {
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
		if line, _ := os.ReadFile("/proc/" + name + "/cmdline"); changesCheckout(strings.Split(string(line), "\x00")) && !isAncestor(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func changesCheckout(args []string) bool {
	if filepath.Base(args[0]) != "git" {
		return false
	}
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; arg {
		case "-c", "-C", "--git-dir", "--work-tree":
			i++
		case "stash":
			return !slices.Contains(args, "list") && !slices.Contains(args, "show")
		case "add", "am", "checkout", "cherry-pick", "commit", "merge", "mv", "pull", "rebase", "reset", "restore", "revert", "rm", "sparse-checkout", "switch":
			return true
		default:
			if !strings.HasPrefix(arg, "-") {
				return false
			}
		}
	}
	return false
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
