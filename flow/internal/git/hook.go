package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/flow/flow/flow/internal/atomicfile"
)

// ErrForeignHook means that flow did not write the hook that is there.
var ErrForeignHook = errors.New("not flow's hook")

// A Hook is the state of flow's pre-commit hook.
type Hook struct {
	Path      string // where the script is, or would be
	Installed bool
	Changed   bool   // this call changed something
	Kept      string // the hook that was there before, which also runs; "" if none
}

// Hook reports whether flow's hook is installed.
func (r *Repo) Hook(ctx context.Context) (Hook, error) {
	current, kept, err := r.hookFiles(ctx)
	return hookState(current, kept), err
}

// InstallHook makes every commit run the hook that is there now and then
// `flow check --staged`. The script uses program if flow is not on PATH. A
// script that somebody has edited is left as it is.
func (r *Repo) InstallHook(ctx context.Context, program string) (Hook, error) {
	current, kept, err := r.hookFiles(ctx)
	if err != nil {
		return Hook{}, err
	}
	if program != "" {
		if program, err = filepath.Abs(program); err != nil {
			return Hook{}, err
		}
	}
	text := script(program)
	ours, intact := recognise(current.text)
	if ours && !intact {
		text = current.text
	}
	if current.text == text && current.runs {
		return hookState(current, kept), nil
	}

	err = os.MkdirAll(filepath.Dir(current.path), 0o777)
	if err == nil && current.exists && !ours {
		// It is copied and not moved, so that no commit finds the hook missing.
		err = current.copyTo(kept)
	}
	if err == nil {
		err = atomicfile.WriteSynced(current.path, []byte(text), 0o755)
	}
	if err != nil {
		return Hook{}, fmt.Errorf("cannot install the hook: %w", err)
	}
	hook := Hook{Path: current.path, Installed: true, Changed: true}
	if executable(kept.path) {
		hook.Kept = kept.path
	}
	return hook, nil
}

// UninstallHook removes flow's hook and puts back the one that it replaced,
// whose path is then in Kept. It refuses to remove a hook that flow did not write.
func (r *Repo) UninstallHook(ctx context.Context) (Hook, error) {
	current, kept, err := r.hookFiles(ctx)
	if err != nil || !current.exists {
		return hookState(current, kept), err
	}
	switch ours, intact := recognise(current.text); {
	case !ours:
		return hookState(current, kept), fmt.Errorf("%s is %w, so it stays; if it calls flow, take that line out by hand", current.path, ErrForeignHook)
	case !intact:
		return hookState(current, kept), fmt.Errorf("%s has been edited since flow wrote it, so it stays; delete it by hand, and rename %s to %s if there is one",
			current.path, keptName, filepath.Base(current.path))
	}

	hook := Hook{Path: current.path, Changed: true}
	// The pre-commit program fails when it finds itself as the hook to run first.
	reinstalled := filepath.Base(current.path) == legacyName && strings.Contains(kept.text, preCommitMark)
	if kept.exists && !reinstalled {
		hook.Kept = current.path
		err = os.Rename(kept.path, current.path)
	} else if err = os.Remove(current.path); err == nil && reinstalled {
		err = kept.shelve()
	}
	if err != nil {
		return Hook{}, fmt.Errorf("cannot remove the hook: %w", err)
	}
	return hook, nil
}

// hookFiles returns what is in the place of flow's script, and of the kept hook.
func (r *Repo) hookFiles(ctx context.Context) (current, kept hookFile, err error) {
	out, err := r.output(ctx, "rev-parse", "--git-path", "hooks")
	if err != nil {
		return current, kept, err
	}
	dir := resolve(r.Top, strings.TrimSuffix(out, "\n"))
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return current, kept, fmt.Errorf("git looks for hooks in %s, which is not a folder; see `git config core.hooksPath`", dir)
	}
	if current, err = readHook(filepath.Join(dir, hookName)); err != nil {
		return current, kept, err
	}
	// The pre-commit program runs one other hook. That is flow's if it was
	// installed first. If it is the user's, flow must go there too, or the next
	// `pre-commit install` would move flow's script over it.
	if legacy := filepath.Join(dir, legacyName); current.runs && strings.Contains(current.text, preCommitMark) && exists(legacy) {
		if current, err = readHook(legacy); err != nil {
			return current, kept, err
		}
	}
	kept, err = readHook(filepath.Join(dir, keptName))
	return current, kept, err
}

func hookState(current, kept hookFile) Hook {
	ours, _ := recognise(current.text)
	hook := Hook{Path: current.path, Installed: ours && current.runs}
	if hook.Installed && kept.runs {
		hook.Kept = kept.path
	}
	return hook
}
