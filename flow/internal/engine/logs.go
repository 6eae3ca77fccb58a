package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/brief"
	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
)

// logPath returns where a log of checks is, or with "" their folder.
func (e scope) logPath(name string) string { return filepath.Join(e.records().storePath("logs"), name) }

// LastLog returns the path of the newest log of a step's checks, or "" if this checkout has none.
func (e *Engine) LastLog(step string) string {
	logs, _ := os.ReadDir(e.logPath(""))
	for _, log := range slices.Backward(logs) {
		parts := strings.SplitN(log.Name(), "-", 3)
		if len(parts) == 3 && (parts[2] == step+".log" || parts[2] == "verify.log" && log.Type().IsRegular() && e.failedIn(log.Name(), step)) {
			return ".flow/logs/" + log.Name()
		}
	}
	return ""
}

// failedIn reports whether a log of `flow verify`, which is of many steps, tells of this one's failure.
func (e *Engine) failedIn(log, step string) bool {
	text := checks.LogEnds(e.logPath(log))
	return strings.Contains(text, "\n"+checks.LogFailed+"the check of "+step+", `")
}

// ReadLog returns a log of checks or a worker's transcript by its path in the plan's folder, without
// the middle of a long one. It reads no other file, and follows no symbolic link.
func (e *Engine) ReadLog(file string) (string, error) {
	full, info := e.record(file, ".flow/logs/", ".flow/run/logs/")
	if info == nil || !info.Mode().IsRegular() {
		return "", fault.New(fault.Usage, fault.NoLog, "only the newest logs are kept, in .flow/logs/ and .flow/run/logs/", "%q is not a log of this plan", file)
	}
	text := checks.LogEnds(full)
	if half := len(text) / 2; int64(len(text)) < info.Size() && text != "" {
		text = text[:half] + "\n[… " + words.Plural(int(info.Size())-len(text), "byte") + " left out …]\n" + text[half:]
	}
	return text, nil
}

// OpenLog starts the log of a step's checks.
func (e scope) OpenLog(name string) (*checks.Log, error) {
	if err := e.mustWrite(); err != nil {
		return nil, err
	}
	dir, err := e.records().store.Dir("logs")
	if err != nil {
		return nil, err
	}
	return checks.OpenLog(dir, name)
}

// lastFailure returns the newest failed run of a wanted step that has not passed since, or nil.
// Logs are a convenience, so one that cannot be read is passed over.
func (e scope) lastFailure(wanted func(step string) bool) *brief.Failure {
	logs, _ := os.ReadDir(e.logPath(""))
	passed := map[string]bool{}
	for _, log := range slices.Backward(logs) {
		parts := strings.SplitN(strings.TrimSuffix(log.Name(), ".log"), "-", 3)
		step := parts[len(parts)-1]
		if !log.Type().IsRegular() || step != "verify" && !wanted(step) {
			continue
		}
		text := strings.TrimSuffix(checks.LogEnds(e.logPath(log.Name())), "\n")
		last := strings.LastIndexByte(text, '\n') + 1
		verdict, failed := strings.CutPrefix(text[last:], checks.LogFailed)
		// The log of `flow verify` is of many steps, and its verdict names the one that failed.
		if of, _, _ := strings.Cut(strings.TrimPrefix(verdict, "the check of "), ", `"); step == "verify" && wanted(of) {
			step = of
		}
		if failed && wanted(step) && !passed[step] {
			return &brief.Failure{Verdict: verdict, Output: text[:last], Path: ".flow/logs/" + log.Name()}
		}
		passed[step] = passed[step] || verdict == checks.LogPassed
	}
	return nil
}
