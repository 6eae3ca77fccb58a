package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/flow/flow/flow/internal/atomicfile"
)

const (
	driverKey   = "merge.flow.driver"
	driverMark  = " merge=flow"
	driverTitle = "# flow merges the plan in "
)

// driverCommand falls back on git's own merge unless a flow says that it merged the file (0) or marked a
// conflict (3). So a missing flow, an older one and a file outside any plan all get an ordinary merge.
func driverCommand(program string) string {
	return `for f in flow ` + strings.ReplaceAll(shellQuote(program), "%", "%%") + `; do said=$("$f" hook merge -- %O %A %B %P 2>&1); ` +
		`case $? in 0) exit 0;; 3) printf '%%s\n' "$said" >&2; exit 1;; esac; done; ` +
		`git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1`
}

// InstallDriver makes git merge with flow the files in these folders that have these names, in any letter case.
// The patterns go in info/attributes, which holds on every branch and leaves the work tree clean.
func (r *Repo) InstallDriver(ctx context.Context, program string, folders, names []string) (changed bool, err error) {
	if program != "" {
		if program, err = filepath.Abs(program); err != nil {
			return false, err
		}
	}
	command, err := r.driver(ctx)
	if want := driverCommand(program); err == nil && command != want {
		_, err = r.output(ctx, "config", "--local", "--replace-all", driverKey, want)
		changed = true
	}
	if err != nil {
		return false, err
	}
	var lines strings.Builder
	literal := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	for _, folder := range folders {
		lines.WriteString(driverTitle + strconv.Quote(folder) + "\n")
		for _, name := range names {
			lines.WriteString(`"` + quoted.Replace(path.Join("/", literal.Replace(folder), anyCase(name))) + `"` + driverMark + "\n")
		}
	}
	written, err := r.setAttributes(lines.String())
	return changed || written, err
}

// UninstallDriver undoes InstallDriver.
func (r *Repo) UninstallDriver(ctx context.Context) (changed bool, err error) {
	if changed, err = r.setAttributes(""); err != nil {
		return false, err
	}
	if _, err = r.output(ctx, "config", "--local", "--unset-all", driverKey); exitedWith(err, 5) {
		return changed, nil
	}
	return true, err
}

// DriverFolders returns the folders that InstallDriver was last given.
func (r *Repo) DriverFolders() (folders []string, err error) {
	text, err := r.attributes()
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), driverTitle); ok {
			if folder, err := strconv.Unquote(rest); err == nil {
				folders = append(folders, folder)
			}
		}
	}
	return folders, err
}

// UsesDriver reports whether git would merge a file with flow.
func (r *Repo) UsesDriver(ctx context.Context, file string) (bool, error) {
	command, err := r.driver(ctx)
	if command == "" {
		return false, err
	}
	out, err := r.output(ctx, "check-attr", "-z", "merge", "--", file)
	return strings.HasSuffix(out, "\x00flow\x00"), err
}

func (r *Repo) driver(ctx context.Context) (string, error) {
	out, err := r.output(ctx, "config", "--local", "--get", driverKey)
	if exitedWith(err, 1) {
		return "", nil
	}
	return strings.TrimSuffix(out, "\n"), err
}

func (r *Repo) attributesPath() string { return filepath.Join(r.CommonDir, "info", "attributes") }

func (r *Repo) attributes() (string, error) {
	data, err := os.ReadFile(r.attributesPath())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(data), err
}

// setAttributes replaces flow's lines. They go first, so that the user's own lines win.
func (r *Repo) setAttributes(text string) (changed bool, err error) {
	old, err := r.attributes()
	if err != nil {
		return false, err
	}
	rest, marked := strings.CutPrefix(old, "\uFEFF")
	if marked {
		text = "\uFEFF" + text
	}
	for line := range strings.Lines(rest) {
		if !strings.HasPrefix(line, driverTitle) && !strings.HasSuffix(strings.TrimSpace(line), `"`+driverMark) {
			text += line
		}
	}
	name := realPath(r.attributesPath())
	switch text {
	case old:
		return false, nil
	case "":
		err = os.Remove(name)
	default:
		if err = os.MkdirAll(filepath.Dir(name), 0o777); err == nil {
			err = atomicfile.WriteSynced(name, []byte(text), 0o644)
		}
	}
	if err != nil {
		return false, fmt.Errorf("cannot write git's attributes: %w", err)
	}
	return true, nil
}

func anyCase(pattern string) string {
	var b strings.Builder
	for _, c := range pattern {
		if unicode.IsLetter(c) {
			b.WriteString("[" + string(unicode.ToUpper(c)) + string(unicode.ToLower(c)) + "]")
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}
