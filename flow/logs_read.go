package flow

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// LastLog returns the path of the newest log of a step's checks, or "" if this checkout has none.
func (e *Engine) LastLog(step string) string {
	logs, _ := os.ReadDir(e.storePath("logs"))
	for _, log := range slices.Backward(logs) {
		if parts := strings.SplitN(log.Name(), "-", 3); len(parts) == 3 && parts[2] == step+".log" {
			return ".flow/logs/" + log.Name()
		}
	}
	return ""
}

// ReadLog returns a log of checks or a worker's transcript by its path in the plan's folder, without
// the middle of a long one. It reads no other file, and follows no symbolic link.
func (e *Engine) ReadLog(file string) (string, error) {
	missing := refuse(Usage, "no-log", "only the newest logs are kept, in .flow/logs/ and .flow/run/logs/", "%q is not a log of this plan", file)
	if !fs.ValidPath(file) || strings.ContainsAny(file, `\:`) || !strings.HasPrefix(file, ".flow/logs/") && !strings.HasPrefix(file, ".flow/run/logs/") {
		return "", missing
	}
	full := filepath.Join(e.dir, filepath.FromSlash(file))
	info, err := os.Lstat(full)
	if err != nil || !info.Mode().IsRegular() {
		return "", missing
	}
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if info, err := os.Lstat(filepath.Join(e.dir, filepath.FromSlash(folder))); err != nil || !info.IsDir() {
			return "", missing
		}
	}
	text := logEnds(full)
	if half := len(text) / 2; int64(len(text)) < info.Size() && text != "" {
		text = text[:half] + "\n[… " + plural(int(info.Size())-len(text), "byte") + " left out …]\n" + text[half:]
	}
	return text, nil
}
